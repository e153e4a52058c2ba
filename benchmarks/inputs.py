"""The data that the benchmarks read, from ../shared, and ways to time and print results."""

import runpy
import time
import warnings
from collections.abc import Callable
from pathlib import Path

import anndata
import numpy as np
import pandas as pd
from anndata import AnnData

SHARED = Path(__file__).resolve().parents[2] / "shared"


def read(name: str) -> AnnData:
    return anndata.read_h5ad(SHARED / "data" / f"{name}.h5ad")


def planted_screens(seed: int = 0) -> AnnData:
    """Return five invented pathways planted into the Kang cells. These data are semi-synthetic."""
    return runpy.run_path(str(SHARED / "tools" / "planted_screens.py"))["plant"](seed)


def thinned(adata: AnnData, share: float) -> AnnData:
    """Keep each count with probability `share`."""
    copy = adata.copy()
    copy.X.data = np.random.default_rng(0).binomial(copy.X.data.astype(np.int32), share).astype(np.float32)
    copy.X.eliminate_zeros()
    return copy


def repeated(adata: AnnData, cells: int) -> AnnData:
    """Make a larger data set by drawing cells with replacement, and thinning them so that they differ."""
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # the names repeat
        larger = adata[np.random.default_rng(0).integers(adata.n_obs, size=cells)].copy()
    larger.obs_names = [str(row) for row in range(cells)]
    return thinned(larger, 0.7)


def timed(call: Callable[[], object]) -> float:
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def show(table: pd.DataFrame) -> None:
    print(table.to_string(float_format="{:.3f}".format, na_rep=""), flush=True)


def blended(screens: AnnData, cells: int, seed: int) -> AnnData:
    """Make cells of half the counts of two with the same labels. Unlike repeats, they form no cliques."""
    rng, kinds = np.random.default_rng(seed), screens.obs.groupby(list(screens.obs), observed=True).ngroup().to_numpy()
    by_kind, sizes = np.argsort(kinds), np.bincount(kinds)
    first = rng.integers(screens.n_obs, size=cells)
    second = by_kind[(sizes.cumsum() - sizes)[kinds[first]] + rng.integers(sizes[kinds[first]])]
    obs = screens.obs.iloc[first].set_axis([str(row) for row in range(cells)])
    return thinned(AnnData(screens.X[first] + screens.X[second], obs, screens.var), 0.5)
