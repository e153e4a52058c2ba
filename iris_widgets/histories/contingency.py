"""Test whether something is commoner in a group of cells than in the others."""

import numpy as np
import pandas as pd
from anndata import AnnData
from numpy.typing import NDArray

from iris_widgets.data.conventions import members
from iris_widgets.data.transforms import group_sums
from iris_widgets.errors import InputError
from iris_widgets.histories.statistics import LEAST_CELLS, agreement, fisher


def enriched(
    adata: AnnData,
    labels: pd.DataFrame,
    on: NDArray[np.bool_],
    groups: pd.Categorical,
    used: NDArray[np.bool_],
    sample_column: str | None,
) -> pd.DataFrame:
    """Compare each group with the other `used` cells, for each column of `on`, which is a row of `labels`.

    Cells without a group are left out.
    """
    rows = np.flatnonzero(used & (groups.codes >= 0))
    if not len(rows):
        raise InputError("None of these cells has both a group and a call. Choose other cells, or another column.")
    groups, on = groups[rows].remove_unused_categories(), on[rows]

    def tally(some: NDArray[np.intp]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        group, size = groups.codes[some], len(groups.categories)
        return group_sums(on[some], group, size).astype(np.intp), np.bincount(group, minlength=size)[:, None]

    hits, sizes = tally(np.arange(len(rows)))
    group, label = np.indices(hits.shape).reshape(2, -1)
    table = labels.iloc[label].reset_index(drop=True)
    table.insert(0, "group", groups.categories[group])
    table["cells"], table["on"] = sizes[group, 0], hits.ravel()
    table = table.assign(**fisher(hits.ravel(), sizes[group, 0], hits.sum(0)[label], len(rows)))
    if samples := members(adata, sample_column, rows):
        leads = np.array([_lead(*tally(some)).ravel() for some in samples.values()])
        table = table.assign(**agreement(leads, table["share"] - table["share_in_others"]))
    return table


def _lead(hits: NDArray[np.intp], sizes: NDArray[np.intp]) -> NDArray[np.float64]:
    """Return each group's share less that of the others, if both have enough cells."""
    others = sizes.sum() - sizes
    lead = hits / np.maximum(sizes, 1) - (hits.sum(0) - hits) / np.maximum(others, 1)
    return np.where(np.minimum(sizes, others) >= LEAST_CELLS, lead, np.nan)
