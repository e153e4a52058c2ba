"""Time training and prediction against scvi-tools, in one process: python -m benchmarks.speed [--device D] [--full].

Six pathways of the planted screens, with `mono` as the query. scvi-tools' training is extrapolated
from a few epochs, unless `--full` is given. No time includes imports.
"""

import argparse
import logging
import time
import warnings
from collections.abc import Callable
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
import scvi
from anndata import AnnData

import iris_widgets as iw
from benchmarks.accuracy import PLANTED, scores
from benchmarks.inputs import planted_screens, repeated, show
from iris_widgets.model.devices import describe_device, resolve_device
from iris_widgets.model.settings import ARCHITECTURE, EPOCHS
from iris_widgets.progress import Progress

PATHWAYS = 6
TUNINGS: list[dict[str, Any]] = [
    {"batch_size": 512},
    {"batch_size": 2048, "load_sparse_tensor": True},
    {"batch_size": 512, "precision": "bf16-mixed"},
    {"batch_size": 128, "precision": "bf16-mixed"},
]


class EpochClock(Progress):
    def __init__(self) -> None:
        self.ends: list[float] = []

    def advance(self, steps: int = 1, loss: float | None = None) -> None:
        if loss is not None:
            self.ends.append(time.perf_counter())


def seconds(work: Callable[[], object], runs: int = 1) -> float:
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return float(np.median(times))


def paper_recipe(train: Callable[..., iw.Model], epochs: tuple[int, int]) -> tuple[iw.Model, float]:
    """Run the recipe for some epochs, and add the time of the others at the pace of each model's later ones."""
    clock, start = EpochClock(), time.perf_counter()
    model = train(recipe="paper", epochs=epochs, progress=clock)
    lengths = np.array([b - a for a, b in pairwise([start, *clock.ends])])
    scvi_pace, scanvi_pace = (
        np.median(lengths[1 : epochs[0]]),
        np.median(lengths[epochs[0] :].reshape(PATHWAYS, -1)[:, 1:]),
    )
    others = (EPOCHS[0] - epochs[0]) * scvi_pace + PATHWAYS * (EPOCHS[1] - epochs[1]) * scanvi_pace
    return model, time.perf_counter() - start + float(others)


def tuned_scvi(adata: AnnData, device: str) -> tuple[Any, float]:
    """Return a scANVI model, and the time of the recipe's epochs under the fastest of `TUNINGS`."""
    scvi.model.SCVI.setup_anndata(adata, batch_key="batch", categorical_covariate_keys=["celltype"])
    vae = scvi.model.SCVI(adata, **ARCHITECTURE)
    epoch = {"max_epochs": 1, "accelerator": device, "enable_progress_bar": False}
    paces = [seconds(partial(vae.train, **epoch, **tuning)) for tuning in TUNINGS]
    best = TUNINGS[int(np.argmin(paces))]
    print(f"Seconds for an scVI epoch: {[(round(pace, 1), t) for pace, t in zip(paces, TUNINGS, strict=True)]}")
    scanvi = scvi.model.SCANVI.from_scvi_model(vae, "unknown", "P1_class")
    pace = seconds(partial(scanvi.train, **epoch, **{key: best[key] for key in best if key != "load_sparse_tensor"}))
    return scanvi, EPOCHS[0] * min(paces) + PATHWAYS * EPOCHS[1] * pace


def ratios(title: str, times: dict[str, float]) -> None:
    table = pd.DataFrame({"seconds": times}).rename_axis(title)
    show(table.assign(ratio=table["seconds"].iloc[0] / table["seconds"]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="auto")
    parser.add_argument("--full", action="store_true")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    for name in ("scvi", "lightning.pytorch"):
        logging.getLogger(name).setLevel(logging.ERROR)
    device, adata = resolve_device(options.device), planted_screens()
    query = adata[adata.obs["batch"] == "mono"].copy()
    train = partial(iw.train, adata[adata.obs["batch"] != "mono"].copy(), query=query, device=options.device)

    start = time.perf_counter()
    fast, fast_time = train(progress=False), time.perf_counter() - start
    paper, paper_time = paper_recipe(train, EPOCHS if options.full else (4, 2))
    scanvi, tuned_time = tuned_scvi(adata, device.type)
    times = {"paper recipe": paper_time, "scvi-tools, tuned": tuned_time, "fast recipe": fast_time}
    ratios(f"Training on {describe_device(device)}", times)
    if options.full:
        print("The paper recipe's accuracy:", scores(query, paper, PLANTED))

    for cells in (adata, repeated(adata, 140_000)):
        ours = partial(iw.predict, cells, device=options.device, progress=False)
        stock = {
            size: PATHWAYS * seconds(partial(scanvi.predict, cells, soft=True, batch_size=size))
            for size in (128, 512, 4096)
        }
        times = {"scvi-tools": stock[128], "scvi-tools, tuned": min(stock.values())}
        times |= {
            "scANVI in iw.predict": seconds(partial(ours, paper), 3),
            "fast model": seconds(partial(ours, fast), 3),
        }
        ratios(f"Predicting {cells.n_obs:,} cells", times)


if __name__ == "__main__":
    main()
