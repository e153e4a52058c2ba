"""Time the first paint and the lasso beside jupyter-scatter: python -m benchmarks.first_paint [CELLS ...].

It needs `pip install jupyter-scatter`. Times are in seconds, the median of three fresh kernels, from running the cell
until points are on the screen. The Explorer must also have drawn its other two views.
"""

import sys
import tempfile
from pathlib import Path
from typing import Any

import pandas as pd

import iris_widgets as iw
from benchmarks.explorer import LASSO, atlas, until
from benchmarks.inputs import show
from tests.browser.lab import running_lab

_READ = "import anndata; adata = anndata.read_h5ad('cells.h5ad'); x, y = adata.obsm['X_tree'].T"
_CELLS = {
    "Explorer": ("from iris_widgets import Explorer", "Explorer(adata)", ".iw-stacks .mark-rect path"),
    "jupyter-scatter": ("import jscatter", "jscatter.Scatter(x=x, y=y).show()", "canvas"),
}
_PAINTED = """selector => {
  const start = performance.now(), probe = new OffscreenCanvas(64, 64).getContext("2d", { willReadFrequently: true });
  const inked = canvas => {
    if (!canvas.width || !canvas.height) return false;
    probe.drawImage(canvas, 0, 0, 64, 64);
    return new Set(new Uint32Array(probe.getImageData(0, 0, 64, 64).data.buffer)).size > 2;
  };
  window.elapsed = new Promise(resolve => {
    const look = () => document.querySelector(`.jp-OutputArea ${selector}`)
      && [...document.querySelectorAll(".jp-OutputArea canvas")].some(inked)
      ? resolve((performance.now() - start) / 1000) : requestAnimationFrame(look);
    look();
  });
}"""


def measure(lab: Any, name: str) -> dict[str, float]:
    imports, code, selector = _CELLS[name]
    with lab.notebook(_READ, code) as notebook:
        timed = f"from time import perf_counter as now; start = now(); {imports}; print(now() - start)"
        times = {"import": float(notebook.run(timed))}
        notebook.page.wait_for_timeout(500)
        notebook.page.evaluate(_PAINTED, selector)
        notebook.run_cell(1)
        times["first paint"] = notebook.page.evaluate("window.elapsed")
        if name == "Explorer":
            canvas = notebook.explorer().locator("canvas")
            times["lasso"] = until(notebook.page, ".iw output", "selected", lambda: notebook.drag(canvas, LASSO))
    return times


def main() -> None:
    model, times = iw.train(iw.datasets.simulated_screens(), progress=False), {}
    with tempfile.TemporaryDirectory() as folder, running_lab(Path(folder)) as lab:
        for cells in map(int, sys.argv[1:] or (140_000, 1_000_000)):
            iw.save(atlas(cells, model), Path(folder) / "cells.h5ad", progress=False)
            for name in _CELLS:
                times[f"{cells:,} cells", name] = pd.DataFrame([measure(lab, name) for _ in range(3)]).median()
    show(pd.DataFrame(times))


if __name__ == "__main__":
    main()
