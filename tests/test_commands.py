import re
import subprocess
import sys
from pathlib import Path

import pytest

from iris_widgets.commands import doctor, main
from tests.test_notebooks import NOTEBOOKS


def test_the_workshop_is_copied_whole_and_never_over_somebodys_work(tmp_path):
    command = [Path(sys.executable).with_name("iris-widgets"), "workshop", tmp_path / "a b", "--no-open"]
    subprocess.run(command, check=True)
    assert sorted(file.name for file in (tmp_path / "a b").iterdir()) == [file.name for file in NOTEBOOKS]
    (tmp_path / "a b" / "quickstart.ipynb").write_text("my notes")
    subprocess.run(command, check=True)
    assert (tmp_path / "a b" / "quickstart.ipynb").read_text() == "my notes"


def test_jupyterlab_is_opened_on_the_first_notebook(tmp_path, monkeypatch):
    monkeypatch.setattr("jupyterlab.labapp.LabApp.launch_instance", (given := []).extend)
    assert main(["workshop", str(tmp_path)]) == 0
    assert given == [f"--ServerApp.root_dir={tmp_path}", "--LabApp.default_url=/lab/tree/quickstart.ipynb"]


def test_a_folder_that_cannot_be_made_is_named(tmp_path, capsys):
    (tmp_path / "file").touch()
    with pytest.raises(SystemExit):
        main(["workshop", str(tmp_path / "file")])
    assert "Name another folder" in capsys.readouterr().err


def test_the_doctor_passes_this_installation(capsys):
    assert main(["doctor"]) == 0, capsys.readouterr().out


def test_the_doctor_names_each_fault_with_its_remedy(monkeypatch, capsys):
    monkeypatch.setattr(doctor, "requires", lambda _name: ["numpy>=99", "no-such-package"])
    monkeypatch.setattr("jupyter_core.paths.jupyter_path", lambda *_parts: [])
    monkeypatch.setitem(sys.modules, "igraph", None)
    assert main(["doctor"]) == 1
    faults = "\n".join(re.findall(r"FAULT.*", capsys.readouterr().out))
    assert 'pip install "numpy>=99" "no-such-package"' in faults
    assert "--force-reinstall igraph" in faults
    assert "JupyterLab lacks anywidget" in faults
