"""Arithmetic on sparse cells-by-genes matrices."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array


def scaled(counts: csr_array, depth: float) -> csr_array:
    """Scale each cell to `depth` counts."""
    totals = counts.sum(axis=1, dtype=np.float64)
    values = np.repeat((depth / np.where(totals > 0, totals, 1)).astype(np.float32), np.diff(counts.indptr))
    values *= counts.data
    return csr_array((values, counts.indices, counts.indptr), shape=counts.shape)


def log_scaled(counts: csr_array, depth: float | None) -> csr_array:
    """Return log1p of the counts, with each cell scaled to `depth` if there is one."""
    if depth is None:
        return csr_array((np.log1p(counts.data), counts.indices, counts.indptr), shape=counts.shape)
    values = scaled(counts, depth)
    np.log1p(values.data, out=values.data)
    return values


def mean_and_variance(values: csr_array) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Return each column's mean and variance."""
    cells, genes = values.shape
    sums = np.zeros((2, genes))
    for start in range(0, values.nnz, 2**20):  # bincount widens its arguments, which would triple the memory
        columns, entries = values.indices[start : start + 2**20], values.data[start : start + 2**20]
        sums += [np.bincount(columns, entries, genes), np.bincount(columns, np.square(entries), genes)]
    mean, squares = sums / cells
    return mean, np.maximum(squares - mean**2, 0)


def group_sums(values: Any, group: NDArray[np.integer], groups: int) -> NDArray[np.float64]:
    """Add up the rows, sparse or dense, of each group."""
    rows = np.arange(len(group), dtype=np.int32)
    sums: Any = (
        csr_array((np.ones(len(group), np.float32), (group.astype(np.int32), rows)), (groups, len(group))) @ values
    )
    return np.asarray(sums if isinstance(sums, np.ndarray) else sums.toarray(), np.float64)


def principal_axes(
    centred: NDArray[np.float32], components: int, rng: np.random.Generator
) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """Return the genes-by-components unit axes, and the standard deviation along each.

    A randomised SVD. It is here, and not scikit-learn's, because importing that takes longer than
    this does, and the training core has to run without it.
    """
    basis = rng.standard_normal((centred.shape[1], 2 * components), np.float32)
    for _ in range(3):
        basis = np.linalg.qr(centred.T @ (centred @ basis))[0]
    _, singular, rotation = np.linalg.svd(centred @ basis, full_matrices=False)
    return (basis @ rotation.T)[:, :components], singular[:components] / np.float32(np.sqrt(len(centred)))


def some_rows(rows: NDArray[np.intp], most: int, rng: np.random.Generator) -> NDArray[np.intp]:
    """Draw up to `most` of the rows, in sorted order."""
    return np.sort(rng.permutation(rows)[:most])
