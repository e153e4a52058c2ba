"""Choose the genes that a model reads, and fit its input transform."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from iris_widgets.data.transforms import log_scaled, mean_and_variance, principal_axes, some_rows
from iris_widgets.model.cells import TrainingCells
from iris_widgets.model.inference import InputTransform

MOST_GENES = 4000
DEPTH = 2000.0
_FACTORS = 32
_FACTORED_CELLS = 4000


def informative_genes(cells: TrainingCells) -> NDArray[np.intp]:
    """Pick, in sorted order, the genes that vary most and those that follow a label most closely."""
    values = log_scaled(cells.counts, DEPTH)
    _, variance = mean_and_variance(values)
    association = np.abs(values.T @ cells.contrasts()) / np.sqrt(variance + 1e-3)[:, None]
    ranks = (-np.column_stack([variance, association])).argsort(0, kind="stable").argsort(0)
    # Half of the places go by variance, and the pathways share the other half.
    turn = np.minimum(ranks[:, 0], ranks[:, 1:].min(1) * cells.labels.shape[1])
    order = np.argsort(turn, kind="stable")
    return np.sort(order[variance[order] > 0][:MOST_GENES])


def fit_transform(counts: csr_array, depth: float | None, rng: np.random.Generator) -> InputTransform:
    """Describe the training cells: each gene's share and mean, and how genes vary together."""
    values = log_scaled(counts, depth)
    mean, variance = mean_and_variance(values)
    sample = values[some_rows(np.arange(counts.shape[0]), _FACTORED_CELLS, rng)].toarray()
    axes, spread = principal_axes(sample - mean.astype(np.float32), _FACTORS, rng)
    loadings = axes * spread
    noise = np.maximum(variance - np.square(loadings).sum(1), 0.1 * variance) + 1e-3
    share = counts.sum(axis=0, dtype=np.float64) / counts.sum(dtype=np.float64)
    return InputTransform(depth, *(np.ascontiguousarray(a, np.float32) for a in (share, mean, loadings, noise)))
