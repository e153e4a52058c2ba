"""Recognise a model's training cells by their counts, whatever they are called and however they were subset."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from iris_widgets.model.model import Model

_KEPT = 256
_LEAST_GENES = 20  # two cells with fewer might be alike by chance


def cell_marks(counts: csr_array) -> NDArray[np.int64]:
    """Hash each cell's counts of a model's genes. A cell with too few of them gets 0."""
    odd = np.arange(1, 2 * counts.shape[1], 2, dtype=np.uint64)
    mixed = (odd * np.uint64(0x9E3779B97F4A7C15))[counts.indices] + counts.data.view(np.uint32)
    mixed = (mixed ^ mixed >> np.uint64(29)) * np.uint64(0xBF58476D1CE4E5B9)
    sums = np.concatenate([np.zeros(1, np.uint64), np.cumsum(mixed ^ mixed >> np.uint64(32))])[counts.indptr]
    return np.where(np.diff(counts.indptr) >= _LEAST_GENES, np.diff(sums) >> np.uint64(16), 0).astype(np.int64)


def sketch(counts: csr_array) -> str:
    """Write down the marks of some cells, spread evenly over all."""
    marks = cell_marks(counts[:: max(1, counts.shape[0] // _KEPT)])
    return "".join(f"{mark:012x}" for mark in marks[marks > 0])


def recognised(counts: csr_array, model: Model, measured: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Say which cells are in a model's sketch. That holds a sample, so one such cell stands for many."""
    sketched = model.provenance.get("sketch", "") if measured.all() else ""
    return np.isin(cell_marks(counts), [int(sketched[at : at + 12], 16) for at in range(0, len(sketched), 12)])
