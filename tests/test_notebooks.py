import re
from functools import partial
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

from iris_widgets import datasets

NOTEBOOKS = sorted((Path(__file__).resolve().parents[1] / "notebooks").glob("*.ipynb"))
OFFLINE = """import sys
def refuse(event, arguments):
    if event == "socket.getaddrinfo" and arguments[0] not in ("127.0.0.1", "localhost", None):
        raise OSError(f"The notebook looked up {arguments[0]}")
sys.addaudithook(refuse)"""


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.name)
def test_a_notebook_and_its_folded_answers_run_offline_and_leave_a_picture_of_each_explorer(path, tmp_path):
    notebook = nbformat.read(path, 4)
    text = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")
    answers = re.findall(r"```python\n([^`]*)```\s*</details>", text)
    assert answers
    assert "**Goals**" in text
    notebook.cells = [nbformat.v4.new_code_cell(OFFLINE), *notebook.cells, *map(nbformat.v4.new_code_cell, answers)]
    NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}, store_widget_state=False).execute()
    explorers = [cell for cell in notebook.cells if cell.cell_type == "code" and "iw.Explorer(" in cell.source]
    for widget, picture in (cell.outputs[-2:] for cell in explorers):
        assert "application/vnd.jupyter.widget-view+json" in widget.data
        assert "image/png" in picture.data
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    widgets = [output for output in outputs if "application/vnd.jupyter.widget-view+json" in output.get("data", {})]
    assert len(widgets) == len(explorers)  # a closed one, such as a progress bar, is an error once reopened
    assert [output.text for output in outputs if output.get("name") == "stderr"] == []


def test_the_readmes_example_runs(tmp_path, monkeypatch):
    (code,) = re.findall(r"```python\n(.*?)```", (NOTEBOOKS[0].parents[1] / "README.md").read_text(), re.DOTALL)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("iris_widgets.model.fast.fit.default_steps", lambda _cells: 100)
    monkeypatch.setattr(datasets, "simulated_screens", partial(datasets.simulated_screens, 800))
    exec(code, {})
    assert {file.name for file in tmp_path.iterdir()} == {"results.h5ad", "results.html"}
