"""Notice that the counts behind a result were replaced, as by a correction for ambient RNA.

Normalising, or moving the counts to a layer, is no such change. Nor can a mark judge other cells or genes than its own.
"""

import zlib
from collections.abc import Iterable
from math import isclose
from typing import Any

import numpy as np
from anndata import AnnData

from iris_widgets.data.counts import matrix_names, matrix_with_genes
from iris_widgets.data.scale import scale_problem
from iris_widgets.data.storage import is_lazy, read_rows
from iris_widgets.data.store import Record

_CELLS = 64
_SAME = 1e-5


def mark_counts(adata: AnnData) -> dict[str, Any]:
    """Identify the first cells and the genes, and add up those cells in each matrix that holds counts."""
    rows, totals = np.arange(min(_CELLS, adata.n_obs)), dict[str, float | None]()
    for name in matrix_names(adata):
        matrix, _ = matrix_with_genes(adata, name)
        if matrix is None or is_lazy(matrix) or getattr(matrix, "format", None) == "csc":
            totals[name] = None  # it might hold the counts, and would be slow to ask
        elif not scale_problem(cells := read_rows(matrix, rows)):
            totals[name] = float(cells.sum(axis=1, dtype=np.float64) @ (1 + rows))
    return {"of": names_digest([*adata.obs_names[:_CELLS], *adata.var_names.tolist()]), "totals": totals}


def counts_changed(adata: AnnData, records: Iterable[Record]) -> bool:
    """Whether the same cells and genes have other counts than any of some records was made from."""
    marks = [
        (mark, record.params.get("arguments", record.params).get("layer"))
        for record in records
        if (mark := record.params.get("basis", record.params).get("counts"))
    ]
    now = mark_counts(adata) if marks else {}
    return any(_differ(mark["totals"], now["totals"], layer) for mark, layer in marks if mark["of"] == now["of"])


def mark_space(adata: AnnData, key: str | None) -> list[int] | None:
    """Identify the first cells, and their places in an `obsm` entry, if that is there."""
    if key not in adata.obsm:
        return None
    return [names_digest(adata.obs_names[:_CELLS]), zlib.crc32(np.asarray(adata.obsm[key][:_CELLS], float).tobytes())]


def _differ(then: dict[str, Any], now: dict[str, Any], layer: str | None) -> bool:
    """Go by the matrix that was read. If that holds counts no more, they may have moved to any other."""
    read = [name for name in then if name == (layer or "X")] or list(then)
    kept = [name for name in read if name in now]
    if not (read and now) or None in (*(then[name] for name in read), *(now[name] for name in kept or now)):
        return False
    if kept:
        return not all(isclose(then[name], now[name], rel_tol=_SAME) for name in kept)
    return not any(isclose(then[name], total, rel_tol=_SAME) for name in read for total in now.values())


def names_digest(names: Iterable[object]) -> int:
    """Identify some names, in their order."""
    return zlib.crc32("\n".join(map(str, names)).encode())
