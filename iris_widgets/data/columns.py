"""Read `obs` columns, with errors that list what could have been meant."""

import hashlib
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from anndata import AnnData
from numpy.typing import NDArray

from iris_widgets.data.storage import load_annotations
from iris_widgets.errors import InputError, listed


def check_anndata(adata: object) -> None:
    """Refuse what is not an AnnData with cells, and see that its annotations are in memory."""
    if not isinstance(adata, AnnData):
        raise InputError(
            f"Expected an AnnData, not a {type(adata).__name__}. Read a file with anndata.read_h5ad, "
            'and join several screens with anndata.concat(screens, label="batch").'
        )
    if adata.n_obs == 0:
        raise InputError("The AnnData has no cells. Check the filter that produced it.")
    load_annotations(adata)


def cells_digest(adata: AnnData) -> str:
    """Identify a set of cells by their names."""
    return hashlib.sha256("\n".join(map(str, adata.obs_names.tolist())).encode()).hexdigest()[:16]


def obs_column(adata: AnnData, name: str) -> "pd.Series[Any]":
    """Return a column of `obs`."""
    if name not in adata.obs.columns:
        raise InputError(f"There is no obs column {name!r}. The columns are {listed(adata.obs.columns, 30)}.")
    column: pd.Series[Any] = adata.obs[name]
    if column.ndim > 1:
        raise InputError(f"Several obs columns are called {name!r}. Rename all but one.")
    return column


def column_names(adata: AnnData) -> list[str]:
    """List the `obs` columns that a name identifies."""
    names = adata.obs.columns
    return [name for name in names[~names.duplicated(keep=False)] if isinstance(name, str)]


def as_list(values: Any) -> list[Any]:
    """Read an argument that is one value, or several."""
    return list(values) if isinstance(values, Iterable) and not isinstance(values, str) else [values]


def as_text(value: object) -> str:
    """Write a value as a label, so that 1, 1.0 and "1" are the same group."""
    return str(int(value)) if isinstance(value, float | np.floating) and float(value).is_integer() else str(value)


def groups_of(adata: AnnData, name: str) -> pd.Categorical:
    """Read a column as groups with text labels, in its own order, without unused ones."""
    column = obs_column(adata, name)
    if isinstance(column.dtype, pd.CategoricalDtype):
        codes, values = column.cat.codes.to_numpy(), column.cat.categories
    elif column.dtype.kind == "O":
        from natsort import natsorted

        if pd.api.types.infer_dtype(column).startswith("mixed"):  # numbers among text, or lists
            column = column.map(as_text, na_action="ignore")
        # The order that anndata gives text when it saves, so that a reload changes nothing.
        values = pd.Index(natsorted(column.dropna().unique(), key=str), dtype=object)
        codes = values.get_indexer(pd.Index(column, dtype=object))
    else:
        codes, values = pd.factorize(column, sort=True)
    used = np.bincount(codes + np.intp(1), minlength=len(values) + 1)[1:] > 0
    labels = pd.Index([as_text(value) for value in values], dtype=object)
    kept = labels[used].unique()
    return pd.Categorical.from_codes(np.append(kept.get_indexer(labels), -1)[codes], kept)


def is_number(column: "pd.Series[Any]") -> bool:
    """Whether a column holds numbers, as opposed to categories, text or booleans."""
    return column.dtype.kind in "fiu"


def numbers_of(adata: AnnData, name: str) -> NDArray[np.float64]:
    """Read a numeric column, with NaN for what is missing or infinite."""
    column = obs_column(adata, name)
    if not is_number(column):
        raise InputError(f"The obs column {name!r} does not hold numbers. Convert it with pandas.to_numeric.")
    values = column.to_numpy(dtype=np.float64, na_value=np.nan)
    return np.where(np.isfinite(values), values, np.nan)
