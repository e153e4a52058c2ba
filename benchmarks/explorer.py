"""Time the Explorer in JupyterLab and Chromium, on simulated cells: python -m benchmarks.explorer.

Times are in seconds, from the click or the end of the drag until the page has changed and been painted.
"""

import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import anndata
import numpy as np
import pandas as pd

import iris_widgets as iw
from benchmarks.inputs import show
from tests.browser.lab import button, running_lab

_OPEN = """import anndata, iris_widgets as iw
adata, screens = anndata.read_h5ad("cells.h5ad"), iw.datasets.simulated_screens()"""
LASSO = [(0.3, 0.1), (0.9, 0.1), (0.9, 0.5), (0.3, 0.5)]
WATCH = """([selector, text]) => {
  let start = performance.now();
  for (const name of ["pointerup", "change"]) addEventListener(name, () => { start = performance.now() }, true);
  window.elapsed = new Promise((resolve) => {
    const look = () => [...document.querySelectorAll(selector)].some((found) => found.textContent.includes(text))
      ? requestAnimationFrame(() => requestAnimationFrame(() => resolve((performance.now() - start) / 1000)))
      : requestAnimationFrame(look);
    look();
  });
}"""


def atlas(cells: int, model: iw.Model) -> anndata.AnnData:
    """Repeat a simulated embryo, with 15% of its counts so that a million cells fit in memory."""
    embryo = iw.datasets.simulated_embryo(20_000)
    rng = np.random.default_rng(0)
    embryo.X.data = rng.binomial(embryo.X.data.astype(int), 0.15).astype(np.float32)
    embryo.X.eliminate_zeros()
    adata = embryo[rng.integers(embryo.n_obs, size=cells)].copy()
    adata.obs_names = [str(row) for row in range(cells)]
    adata.obsm["X_tree"] += rng.normal(0, 0.005, (cells, 2)).astype(np.float32)
    iw.predict(adata, model, progress=False)
    iw.pseudotime(adata, column="true_time", progress=False)
    return adata


def until(page: Any, selector: str, text: str, action: Callable[[], object]) -> float:
    page.wait_for_timeout(1500)
    page.evaluate(WATCH, [selector, text])
    action()
    return float(page.evaluate("window.elapsed"))


def measure(notebook: Any) -> dict[str, float]:
    explorer, shown = notebook.explorer(), partial(until, notebook.page)
    notebook.run_cell(1)

    def find_gene() -> None:
        explorer.get_by_label("Find a gene").fill("AXIN2")
        explorer.get_by_role("option", name="AXIN2").click()

    explorer.locator("canvas").wait_for()
    times = {
        "colour by a column": shown(
            ".iw-legend", "E7.5", lambda: explorer.get_by_label("Colour by").select_option(label="stage")
        ),
        "colour by a gene": shown(".iw-gradient", "AXIN2", find_gene),
    }
    explorer.get_by_role("tab", name="Screens").click()
    started = time.perf_counter()
    button(explorer, "Train").click()
    button(explorer, "Save model").wait_for(timeout=600_000)
    times["train"] = time.perf_counter() - started
    times["predict"] = shown(".iw button", "Predict again", lambda: button(explorer, "Predict").click())
    for name, cell in (("cancel", "pass"), ("cancel while a cell runs", "import time; time.sleep(5)")):
        explorer.get_by_role("tab", name="Screens").click()
        button(explorer, "Train").click()
        notebook.start(cell)
        times[name] = shown(".iw-message", "Cancelled", lambda: button(explorer, "Cancel").click())
    return times


def main() -> None:
    model = iw.train(iw.datasets.simulated_screens(), progress=False)
    times = {}
    with tempfile.TemporaryDirectory() as folder, running_lab(Path(folder)) as lab:
        for cells in (14_000, 140_000, 1_000_000):
            iw.save(atlas(cells, model), Path(folder) / "cells.h5ad", progress=False)
            with lab.notebook(_OPEN, "iw.Explorer(adata, screens=screens)") as notebook:
                times[f"{cells:,} cells"] = measure(notebook)
    show(pd.DataFrame(times))


if __name__ == "__main__":
    main()
