"""Each gene's mean expression in each group of cells, and the percentiles that cut-offs are taken from."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from anndata import AnnData

from iris_widgets.data.conventions import few_groups
from iris_widgets.data.counts import find_counts
from iris_widgets.data.expression import own_genes
from iris_widgets.data.screens import crossed
from iris_widgets.errors import InputError
from iris_widgets.external.database import Naming
from iris_widgets.progress import Progress


@dataclass(frozen=True, eq=False)
class Levels:
    """The `means` of log1p(counts per 10,000), genes by groups, and each group's number of `cells`."""

    means: pd.DataFrame
    cells: "pd.Series[int]"
    naming: Naming


def read_levels(adata: AnnData, groupby: str | None, layer: str | None, progress: Progress) -> Levels:
    """Average every gene in each group, or in all cells. Cells without a group are left out."""
    groups = crossed([], adata.n_obs) if groupby is None else few_groups(adata, groupby)
    if not len(rows := np.flatnonzero(groups.codes >= 0)):
        raise InputError(f"No cell has a group in {groupby!r}. Choose another column.")
    progress.stage("Averaging the groups", len(rows))
    counts, names = own_genes(found := find_counts(adata, layer, rows=rows))
    means = pd.DataFrame(counts.group_means(names, rows, groups[rows], progress).T, names, groups.categories)
    cells = pd.Series(np.bincount(groups.codes[rows]), groups.categories)
    return Levels(means.loc[:, means.any()], cells[means.any()], Naming(found.genes, counts.genes))


def percentiles_of(means: pd.DataFrame) -> pd.DataFrame:
    """Return, for the percentiles 0 to 100 of the detected genes, the `highest` and the `lowest` of all groups."""
    each = np.array([np.percentile(own[own > 0], range(101)) for own in means.to_numpy().T])
    return pd.DataFrame({"highest": each.max(0), "lowest": each.min(0)})
