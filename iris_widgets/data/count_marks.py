"""Notice that the counts behind a result were replaced, as by a correction for ambient RNA.

Normalising, or moving the counts to a layer, is no such change. Nor can a mark judge other cells or genes than its own.
"""

import zlib
from typing import Any

import numpy as np
from anndata import AnnData

from iris_widgets.data.counts import matrix_names, matrix_with_genes
from iris_widgets.data.scale import scale_problem
from iris_widgets.data.storage import is_lazy, read_rows

_CELLS = 64
_SAME = 1e-5


def mark_counts(adata: AnnData) -> dict[str, Any]:
    """Identify the first cells and the genes, and add up those cells in each matrix that holds counts."""
    rows, totals = np.arange(min(_CELLS, adata.n_obs)), list[float | None]()
    for matrix in (matrix_with_genes(adata, name)[0] for name in matrix_names(adata)):
        if matrix is None or is_lazy(matrix) or getattr(matrix, "format", None) == "csc":
            totals.append(None)  # it might hold the counts, and would be slow to ask
        elif not scale_problem(cells := read_rows(matrix, rows)):
            totals.append(float(cells.sum(axis=1, dtype=np.float64) @ (1 + rows)))
    names = [*adata.obs_names[:_CELLS], *adata.var_names.tolist()]
    return {"of": zlib.crc32("\n".join(map(str, names)).encode()), "totals": totals}


def counts_changed(adata: AnnData, *marks: dict[str, Any] | None) -> bool:
    """Whether, by any mark, the same cells and genes still have counts, and none of those that were marked."""
    if not any(marks):
        return False
    now = mark_counts(adata)
    return any(_differ(mark["totals"], now["totals"]) for mark in marks if mark and mark["of"] == now["of"])


def _differ(then: list[Any], now: list[Any]) -> bool:
    known = bool(then and now) and None not in (*then, *now)
    return known and not np.isclose(np.array(then)[:, None], now, rtol=_SAME).any()
