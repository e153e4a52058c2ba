"""The low-dimensional coordinates in which cells are compared."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from anndata import AnnData
from numpy.typing import NDArray

from iris_widgets.data.counts import Counts, find_counts
from iris_widgets.data.embeddings import embedding
from iris_widgets.data.storage import Rows
from iris_widgets.data.transforms import log_scaled, mean_and_variance, principal_axes, some_rows
from iris_widgets.errors import InputError
from iris_widgets.progress import Progress

COMPONENTS = 30
LEAST_CELLS = 20
_VARIABLE_GENES = 2000
_FITTED_CELLS = 10_000


@dataclass(frozen=True)
class Placed:
    """The `rows` of the cells that could be placed, and their coordinates."""

    rows: Rows
    points: NDArray[np.float32]

    def spread(self, values: NDArray[np.floating], cells: int) -> NDArray[np.float32]:
        """Put per-point values on the rows of all cells, with NaN for the others."""
        full = np.full((cells, *values.shape[1:]), np.nan, np.float32)
        full[self.rows] = values
        return full


def place(adata: AnnData, rows: Rows, use_rep: str | None, layer: str | None, seed: int, progress: Progress) -> Placed:
    """Take coordinates from `obsm[use_rep]`, or principal components of these cells' counts."""
    if use_rep is None:
        points = _principal_components(find_counts(adata, layer, rows=rows), rows, seed, progress)
    else:
        points = embedding(adata, use_rep)[rows].astype(np.float32)
    usable = np.isfinite(points).all(1)
    if usable.sum() < LEAST_CELLS:
        raise InputError(f"Only {usable.sum()} cells can be placed, and {LEAST_CELLS} are needed. Include more cells.")
    return Placed(rows[usable], points[usable])


def _principal_components(counts: Counts, rows: Rows, seed: int, progress: Progress) -> NDArray[np.float32]:
    """Fit on a sample and project block by block, so that memory does not grow with the counts."""
    rng, genes = np.random.default_rng(seed), counts.genes.distinct()
    progress.stage("Finding variable genes")
    sample = counts.of_genes(genes, some_rows(rows, _FITTED_CELLS, rng))
    sample = log_scaled(sample, 1e4)
    mean, variance = mean_and_variance(sample)
    chosen = _variable_genes(mean, variance)
    # The floor keeps genes seen in a few cells from being scaled into outliers.
    scale = np.sqrt(variance[chosen] + 0.1).astype(np.float32)
    centre = mean[chosen].astype(np.float32)
    axes = np.zeros((len(genes), min(COMPONENTS, len(chosen), sample.shape[0])), np.float32)
    axes[chosen] = principal_axes((sample[:, chosen].toarray() - centre) / scale, COMPONENTS, rng)[0] / scale[:, None]

    progress.stage("Computing principal components", len(rows))
    projection, parts = counts.genes.projection(genes), []
    for block in counts.blocks(rows, progress):
        values = log_scaled(projection(block), 1e4)
        parts.append(values @ axes - centre @ axes[chosen])
        parts[-1][values.sum(axis=1) == 0] = np.nan
    return np.concatenate(parts)


def _variable_genes(mean: NDArray[np.float64], variance: NDArray[np.float64]) -> NDArray[np.intp]:
    """Pick the genes that vary most beyond the trend of variance against mean."""
    order = np.argsort(mean, kind="stable")
    trend = pd.Series(variance[order]).rolling(201, center=True, min_periods=1).median().to_numpy()
    excess = (variance[order] - trend) / (trend + 0.1)
    return np.sort(order[np.argsort(-excess, kind="stable")[:_VARIABLE_GENES]])
