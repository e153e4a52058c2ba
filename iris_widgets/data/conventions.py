"""Find the columns of cell types, stages and samples by the names that they usually have."""

import re
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd
from anndata import AnnData
from numpy.typing import NDArray

from iris_widgets.data import keys
from iris_widgets.data.columns import column_names, groups_of, is_number
from iris_widgets.data.storage import Rows
from iris_widgets.errors import InputError

AUTO = "auto"
MOST_GROUPS = 500
CELL_TYPE = (r"^cell.?types?$", r"cell.?type", f"^{keys.CLUSTER}$", r"annotation|cluster|leiden|louvain")
STAGE = (r"stage", r"^(?!.*(pseudo|latent)).*time|day|hpf|^age$")
SAMPLE = tuple(
    rf"^({names})([\W_]?(id|name))?$" for names in ("embryo|donor|replicate|individual", "sample|orig.ident", "batch")
)
_MOST_NUMBERS = 100


def names_like(names: Iterable[str], patterns: Sequence[str]) -> list[str]:
    """List the names that match, trying the patterns in turn."""
    names = list(names)
    return [name for pattern in patterns for name in names if re.search(pattern, name, re.IGNORECASE)]


def likely_column(adata: AnnData, patterns: Sequence[str]) -> str | None:
    """Find a column that divides the cells into groups."""
    for name in names_like(column_names(adata), patterns):
        most = min(_MOST_NUMBERS if is_number(adata.obs[name]) else MOST_GROUPS, adata.n_obs // 5)
        if not name.startswith((keys.SELECTED, keys.PSEUDOTIME)) and 1 < adata.obs[name].nunique() <= most:
            return name
    return None


def named_or_likely(adata: AnnData, column: str | None, patterns: Sequence[str]) -> str | None:
    """Read an argument that is a column, None for none, or `AUTO`."""
    if column not in (None, AUTO):
        few_groups(adata, str(column))
    return likely_column(adata, patterns) if column == AUTO else column


def few_groups(adata: AnnData, column: str) -> pd.Categorical:
    """Read a column as groups that can each be tested."""
    if len((groups := groups_of(adata, column)).categories) > MOST_GROUPS:
        raise InputError(
            f"{column!r} has {len(groups.categories):,} values, and the limit is {MOST_GROUPS} groups. "
            "Choose a coarser column."
        )
    return groups


def members(adata: AnnData, column: str | None, rows: Rows) -> dict[str, NDArray[np.intp]]:
    """Say where among some rows each group's cells are. Without a column, there are no groups."""
    if column is None:
        return {}
    groups = few_groups(adata, column)[rows]
    places = pd.Series(groups.codes).groupby(groups.codes).indices
    return {name: np.asarray(places[code]) for code, name in enumerate(groups.categories) if code in places}
