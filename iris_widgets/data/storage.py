"""Read rows of a matrix wherever it lies: in memory, in a backed file, or behind a Dask array."""

from collections.abc import Iterator, Mapping
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from anndata import AnnData
from anndata.abc import CSCDataset
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse import csr_array

from iris_widgets.errors import InputError

Rows = NDArray[np.intp]

_BLOCK_CELLS = 2048
_LEAST_SPAN, _MOST_SPAN = 8_000, 50_000
_SPAN_BYTES = 2**28


def is_lazy(matrix: object) -> bool:
    """Whether it is a Dask array, or another Dask collection."""
    return hasattr(matrix, "__dask_graph__")


def by_row(matrix: Any) -> Any:
    """Prepare a matrix for reading by rows, which for a column-major one would go through all of it each time."""
    if isinstance(matrix, CSCDataset):
        from anndata.experimental import read_elem_lazy

        return read_elem_lazy(matrix.group, chunks=(matrix.shape[0], 64))
    return matrix.tocsr() if getattr(matrix, "format", None) == "csc" else matrix


def spans(matrix: Any) -> list[slice]:
    """Cut the rows into parts that are worth a task and fit in memory, between a lazy matrix's chunks."""
    cells, genes = matrix.shape
    is_dense = isinstance(getattr(matrix, "_meta", matrix), np.ndarray)
    least = min(_LEAST_SPAN, max(_SPAN_BYTES // (8 * genes), 1)) if is_dense else _LEAST_SPAN
    ends = [0]
    for end in np.cumsum(matrix.chunks[0]).tolist() if is_lazy(matrix) else [*range(least, cells, least), cells]:
        if end - ends[-1] >= least or end == cells > ends[-1]:
            ends += [*range(ends[-1] + _MOST_SPAN, end, _MOST_SPAN), end]
    return [slice(start, stop) for start, stop in pairwise(ends)]


def row_blocks(matrix: Any, rows: Rows) -> Iterator[csr_array]:
    """Yield the sorted `rows` of a matrix from `by_row`, as float32 blocks."""
    if not is_lazy(matrix):
        for start in range(0, len(rows), _BLOCK_CELLS):
            yield read_rows(matrix, rows[start : start + _BLOCK_CELLS])
        return
    for span in spans(matrix):
        if len(wanted := rows[slice(*np.searchsorted(rows, [span.start, span.stop]))]):
            part = _computed(matrix[int(wanted[0]) : int(wanted[-1]) + 1])
            yield from row_blocks(by_row(part), wanted - wanted[0])


def read_rows(matrix: Any, rows: Rows) -> csr_array:
    """Read a few sorted rows of any matrix."""
    if isinstance(matrix, CSCDataset) or is_lazy(matrix):
        return stacked(list(row_blocks(by_row(matrix), rows)))
    contiguous = rows[-1] - rows[0] == len(rows) - 1
    part = matrix[int(rows[0]) : int(rows[-1]) + 1] if contiguous else matrix[rows]
    values: Any = part if sparse.issparse(part) else np.asarray(part, np.float32)  # SciPy has no float16
    return csr_array(values).astype(np.float32, copy=False)


def stacked(blocks: list[csr_array]) -> csr_array:
    """Join blocks of rows."""
    return blocks[0] if len(blocks) == 1 else csr_array(sparse.vstack(blocks, format="csr"))


def load_annotations(adata: AnnData) -> None:
    """Bring into memory all that `anndata.experimental.read_lazy` left on disk, except the matrices of genes."""
    if isinstance(adata.obs, pd.DataFrame) and isinstance(adata.var, pd.DataFrame):
        return
    if adata.is_view:
        raise InputError("This is a view of a lazily read store. Use part = view.copy(), which reads no counts.")
    adata.uns, adata.obsm, adata.var = _loaded(adata.uns), _loaded(adata.obsm), _loaded(adata.var)
    if adata.raw is not None:
        adata.raw = AnnData(adata.raw.X, var=_loaded(adata.raw.var))
    adata.obs = _loaded(adata.obs)


def for_workers(adata: AnnData) -> AnnData:
    """Keep what training reads, without copying it, and leave open files behind."""
    if adata.isbacked:
        raise InputError("A backed file cannot be sent to workers. Open it with anndata.experimental.read_lazy.")
    raw = None if adata.raw is None else {"X": adata.raw.X, "var": adata.raw.var}
    return AnnData(adata.X, adata.obs, adata.var, layers=dict(adata.layers), raw=raw)


def _loaded(value: Any) -> Any:
    if hasattr(value, "to_memory"):
        import dask

        with dask.config.set(scheduler="threads"):
            return value.to_memory()
    if isinstance(value, Mapping):
        return {key: _loaded(item) for key, item in value.items()}
    return _computed(value) if is_lazy(value) else value


def _computed(array: Any) -> Any:
    """Read in this process, unless the data are on a cluster. A default client's workers may not see the store."""
    from distributed import futures_of

    return array.compute(scheduler=None if futures_of(array) else "threads")


def reads_lazily_from(adata: AnnData, path: Path) -> bool:
    """Whether a matrix may still be read from a file. Dask knows a file only by the name that it was opened with."""
    arrays = [] if adata.isbacked else [adata.X, *adata.layers.values(), adata.raw and adata.raw.X]
    lazy = [array for array in (*arrays, *adata.obsp.values(), *adata.varm.values()) if is_lazy(array)]
    if not lazy:
        return False
    import cloudpickle

    return path.name.encode() in cloudpickle.dumps(lazy)
