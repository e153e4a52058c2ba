"""Notice, cheaply, that a notebook cell changed an AnnData."""

import zlib
from typing import Any

import numpy as np
import pandas as pd
from anndata import AnnData

from iris_widgets.data import keys

_SAMPLED = 512


def fingerprint(adata: AnnData | None) -> tuple[object, ...]:
    """Digest the structure, all of `obs` and `obsm` that is numbers or categories, and a sample of the rest."""
    if adata is None:
        return ()
    in_memory = not (adata.isbacked or adata.is_view)
    return (
        adata.shape,
        tuple(adata.layers),
        id(adata.raw) if in_memory else None,
        id(adata.uns.get(keys.UNS)) if in_memory else None,
        tuple(map(_sample, (adata.X, *adata.layers.values()))) if in_memory else None,
        tuple(adata.var.columns),
        _digest(adata.var_names),
        tuple((name, _digest(column.array)) for name, column in adata.obs.items()),
        tuple((key, _digest(value[:, :3])) for key, value in adata.obsm.items() if _is_matrix(value)),
        tuple(adata.obsm),
        tuple(str(value) for key, value in adata.uns.items() if str(key).endswith("_colors")),
    )


def _sample(matrix: Any) -> object:
    values = matrix.data if hasattr(matrix, "indptr") else matrix[:1] if isinstance(matrix, np.ndarray) else []
    return _digest(np.asarray(values[:_SAMPLED]))


def _is_matrix(value: object) -> bool:
    return isinstance(value, np.ndarray) and value.ndim == 2


def _digest(values: Any) -> object:
    if isinstance(values, pd.Categorical):
        return _digest(values.codes), _digest(values.categories)
    if values.dtype.kind in "biuf":
        return zlib.crc32(np.ascontiguousarray(values).tobytes())
    return hash(tuple(map(str, values[:: max(1, len(values) // 20_000)])))
