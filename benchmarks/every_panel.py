"""Time every panel in JupyterLab, on the cells of `every_function`: python -m benchmarks.every_panel [CELLS ...].

Times are in seconds, for one pass in a fresh kernel, so each includes the imports that it is the first to need.
`run` is from the click on its button until the result is painted, and `reopen` from the click on its name.
"""

import sys
import tempfile
from collections.abc import Callable
from contextlib import chdir
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.every_function import SIZES, inputs
from benchmarks.inputs import show, timed
from benchmarks.signals import TARGETS
from tests.browser.lab import button, running_lab

_OPEN = """import anndata, iris_widgets as iw
app = iw.Explorer(anndata.read_h5ad("adata.h5ad"), screens=anndata.read_h5ad("screens.h5ad"))
app"""
_FINISH = """for job in list(app._session.jobs.values()):
    job.thread.join()
    assert not job.error, job.error
assert (app._session.notice or {}).get("kind") != "error", app._session.notice"""
_PAINTED = "new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))"
# A step, a section, a button, and what is entered first.
PANELS: list[tuple[str, str, str, dict[str, str | bool]]] = [
    ("Screens", "", "Train", {}),
    ("Predict", "", "Score response genes", {}),
    ("Predict", "", "Predict", {}),
    ("History", "Lineage", "Order", {"Root": True, "Start from": "NK cells"}),
    ("Explore", "", "", {}),
    ("Validate", "Held-out test", "Run test", {"Hold out": "A random 20%"}),
    ("Validate", "New cells", "Score model", {}),
    ("Validate", "Missing genes", "Audit genes", {}),
    ("Validate", "Architecture", "Run sweep", dict.fromkeys(["2", "64", "256", "10"], False)),
    ("Validate", "Carry-over", "Compare", {"P1 earlier": "earlier"}),
    ("Validate", "Conditions", "Cluster conditions", {}),
    ("Explain", "Saliency", "Find saliency", {}),
    ("Explain", "Ablation", "Ablate genes", {}),
    ("Explain", "Enrichment", "Run GSEA", {}),
    ("Explain", "Response genes", "", {}),
    ("History", "Clusters", "Find clusters", {}),
    ("History", "History", "Find history", {}),
    ("History", "Usage", "Count combinations", {}),
    ("History", "Groups", "Test groups", {}),
    ("History", "Receptors", "Test receptors", {}),
    ("History", "Markers", "Find markers", {"Compare": "NK cells"}),
    ("Protocol", "Proposal", "Propose protocol", {}),
    ("Protocol", "Compare", "Compare protocols", {"Published protocol": "published.csv"}),
    ("Protocol", "Next screen", "Design screen", {"Steps": "2", "Random conditions": "96"}),
    (
        "Protocol",
        "Read a screen",
        "Read screen",
        {"Counts: ": "screens.h5ad", "Each cell's": "calls.csv", "Condition sheet": "sheet.csv"},
    ),
    ("Signals", "Ligands", "Find ligands", {"Target genes": " ".join(TARGETS)}),
    ("Signals", "Criticality", "Find criticality", {}),
    ("Signals", "Recovery", "Remove each group", {}),
    ("Share", "", "Write page", {}),
    ("Save", "", "Save file", {}),
]


def settled(notebook: Any, action: Callable[[], object]) -> float:
    def run() -> None:
        action()
        notebook.run(_FINISH)
        notebook.explorer().get_by_role("progressbar").first.wait_for(state="detached")
        notebook.page.evaluate(_PAINTED)

    return timed(run)


def go_to(notebook: Any, step: str, section: str) -> float:
    """Open a step or a drawer, and then any section of it. Return the time of the last click."""
    explorer = notebook.explorer()
    opener = explorer.get_by_role("tab", name=step).or_(button(explorer.locator("header"), step))
    seconds = settled(notebook, opener.click)
    return settled(notebook, button(explorer.get_by_role("navigation"), section).click) if section else seconds


def enter(panel: Any, label: str, value: str | bool) -> None:
    if value is True:
        button(panel, label).click()
    elif value is False:
        panel.get_by_role("checkbox", name=label, exact=True).first.uncheck()
    elif (menu := panel.get_by_role("combobox", name=label, exact=True)).count():
        menu.select_option(label=value)
    else:
        panel.get_by_label(label).first.fill(value)
        panel.page.keyboard.press("Tab")


def measure(notebook: Any) -> pd.DataFrame:
    explorer, times = notebook.explorer(), {}
    for step, section, action, entries in PANELS:
        go_to(notebook, step, section)
        for label, value in entries.items():
            enter(explorer.get_by_role("tabpanel"), label, value)
        name = ": ".join(filter(None, [step, section or action]))
        times[name] = {"run": settled(notebook, button(explorer, action).last.click) if action else np.nan}
    for (step, section, _, _), row in reversed(list(zip(PANELS, times.values(), strict=True))):
        row["reopen"] = go_to(notebook, step, section)
    return pd.DataFrame(times).T


def main() -> None:
    tables = {}
    for cells in map(int, sys.argv[1:] or SIZES):
        with tempfile.TemporaryDirectory() as folder, chdir(folder):
            made = inputs(cells)
            made["adata"].obsm["X_flat"] = np.random.default_rng(0).normal(size=(cells, 2))
            made["screens"].obs["earlier"] = made["screens"].obs["P2_class"]
            for name in list(made):
                made.pop(name).write_h5ad(f"{name}.h5ad")
            Path("published.csv").write_text("day,IFN,P1\n0,on,off\n2,off,on\n")
            with running_lab(Path(folder)) as lab, lab.notebook(_OPEN, height=2000) as notebook:
                tables[f"{cells:,} cells"] = measure(notebook)
    show(pd.concat(tables, axis=1))


if __name__ == "__main__":
    main()
