"""Walks through the first four steps."""

import re
from pathlib import Path
from typing import Any

from scripts.screenshots.camera import LINEAGE, shoot
from tests.browser.lab import button

EMBRYO = """import iris_widgets as iw
iw.Explorer(iw.datasets.simulated_embryo(12000), screens=iw.datasets.simulated_screens())"""
BLOOD = """import iris_widgets as iw
screens = iw.datasets.kang_ifn()
adata = screens[::3, :9000].copy()
screens.obs["dose"] = ["vehicle", "low", "high"] * 1000
screens.obs["Shh_class"] = ["Stim"] * 20 + ["Ctrl"] * 2980
screens.obs["Notch_class"] = ["DLL4", "IgG"] * 1500
screens.obs["batch"] = screens.obs["cell_type"].str.contains("Mono").map({True: "myeloid", False: "lymphoid"})
adata.layers["counts"], adata.X = adata.X, adata.X.log1p()
del adata.obsm["X_umap"]
iw.Explorer(adata, screens=screens)"""
ATLAS = """import iris_widgets as iw
iw.Explorer(iw.datasets.kang_ifn())"""


def embryo(notebook: Any) -> None:
    explorer = notebook.explorer()
    shoot(notebook, "01-screens")
    button(explorer, "Train").click()
    explorer.get_by_text(re.compile(r"[3-9]\d%")).wait_for()
    shoot(notebook, "02-training")
    button(explorer, "Save model").click()
    shoot(notebook, "03-trained")
    button(explorer, "Predict").click()
    explorer.get_by_text("genes matched").wait_for()
    shoot(notebook, "04-predicted")
    button(explorer, "Explore").click()
    shoot(notebook, "05-unordered")
    button(explorer, "Order the cells").click()
    for group in LINEAGE:
        button(explorer, group).click()
    shoot(notebook, "06-ordering")
    button(explorer, "Order").click()
    explorer.get_by_role("slider").wait_for()
    notebook.page.mouse.move(0, 0)
    shoot(notebook, "07-history")
    notebook.drag(explorer.get_by_role("slider"), [(0.35, 0.5), (0.7, 0.5)])
    explorer.get_by_label("Name of the selection").fill("streak")
    button(explorer, "Keep").click()
    explorer.get_by_label("Colour by").select_option(label="Wnt")
    button(explorer, "Python").click()
    explorer.locator("canvas").hover(position={"x": 230, "y": 105})
    shoot(notebook, "08-selected")


def blood(notebook: Any) -> None:
    explorer = notebook.explorer()
    explorer.get_by_label("Recipe").select_option("paper")
    explorer.get_by_label("scVI epochs").wait_for()
    shoot(notebook, "18-paper")
    explorer.get_by_label("Recipe").select_option("fast")
    button(explorer, "Add a pathway").click()
    explorer.get_by_label("Label column").select_option("dose")
    shoot(notebook, "09-labels")
    explorer.get_by_role("checkbox", name="Shh").click()
    button(explorer, "Train").click()
    button(explorer, "Cancel").click()
    shoot(notebook, "10-cancelled")
    button(explorer, "Train").click()
    button(explorer, "Predict").click()
    explorer.get_by_text("genes matched").wait_for()
    button(explorer, "Explore").click()
    shoot(notebook, "11-no-embedding")
    explorer.locator("canvas").wait_for()
    explorer.get_by_label("Find a gene").fill("isg15")
    explorer.get_by_label("Find a gene").press("Enter")
    explorer.get_by_text("ISG15, log").wait_for()
    explorer.get_by_label("Find a gene").fill("ifit")
    shoot(notebook, "12-gene")


def atlas(notebook: Any) -> None:
    explorer = notebook.explorer()
    for number, step in ((13, "Screens"), (14, "Explore"), (15, "Predict")):
        explorer.get_by_role("tab", name=step).click()
        shoot(notebook, f"{number}-empty-{step.lower()}")
    explorer.get_by_label("Saved model").fill("iris_model")
    button(explorer, "Open model").click()
    button(explorer, "Predict").click()
    button(explorer, "Score response genes").click()
    button(explorer, "Save").click()
    shoot(notebook, "16-refused-and-scored")
    button(explorer, "Save").click()
    button(explorer, "Explore").click()
    button(explorer, "Order the cells").click()
    button(explorer, "Root").click()
    explorer.get_by_label("Start from").select_option("CD14+ Monocytes")
    button(explorer, "Order").click()
    explorer.get_by_role("slider").wait_for()
    explorer.get_by_label("Frequency by").select_option("cell_type")
    shoot(notebook, "17-scores")
    explorer.get_by_role("tab", name="Predict").click()
    explorer.get_by_label(re.compile("saved model", re.I)).fill(str(Path("tests/model/checkpoints").resolve()))
    button(explorer, "Open model").click()
    explorer.get_by_role("checkbox", name="0.20.3/Wnt").check()
    shoot(notebook, "19-checkpoints")
    button(explorer, "Use 1 checkpoint").click()
    button(explorer, "Use 1 checkpoint").wait_for(state="detached")
    explorer.get_by_role("tab", name="Train").click()
    shoot(notebook, "20-checkpoint-model")


WALKS = {embryo: EMBRYO, blood: BLOOD, atlas: ATLAS}
