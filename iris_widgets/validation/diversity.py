"""How alike the conditions of some screens are."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from anndata import AnnData

from iris_widgets.data import keys, store
from iris_widgets.data.basis import basis_with_groups
from iris_widgets.data.columns import as_list, check_anndata
from iris_widgets.data.counts import find_counts
from iris_widgets.data.labels import Label, PathwayLabels, class_columns, parse_labels, read_labels
from iris_widgets.data.screens import DEFAULT_KEY, crossed, matched_groups
from iris_widgets.errors import InputError, listed, whole_number
from iris_widgets.progress import Progress, reporting

MOST_CONDITIONS = 500


@dataclass(frozen=True, eq=False)
class Diversity:
    """The tables that `condition_diversity` returns.

    Attributes
    ----------
    correlations
        The `correlation` of each `first` and `second` condition.
    conditions
        Each `condition` and its `cells`, in the order of the tree's leaves.
    tree
        Ward's merges, as SciPy's linkage matrix has them: `left`, `right`, `height` and `size`. A number
        below that of the conditions is a row of `conditions`, and the others count on through the merges.
    """

    correlations: pd.DataFrame
    conditions: pd.DataFrame
    tree: pd.DataFrame


def condition_diversity(
    screens: AnnData,
    groupby: Iterable[str] | None = None,
    pathways: PathwayLabels | None = None,
    *,
    min_cells: int = 10,
    layer: str | None = None,
    into: AnnData | None = None,
    progress: bool | Progress = True,
) -> Diversity:
    """Correlate the conditions' mean log-normalised expression, and cluster them by Ward's method on 1 - r.

    Writes the record `diversity`. Averages of few cells are noisy, so small conditions look less alike
    than they are.

    Parameters
    ----------
    groupby, pathways
        A condition is the cells that agree in the `obs` columns `groupby`, and in the labels of `pathways`,
        given as for `train`. With neither, these are `batch` and the `<pathway>_class` columns.
    min_cells
        Conditions with fewer cells are left out.
    into
        The AnnData that keeps the result; by default `screens`.
    """
    from scipy.cluster import hierarchy

    check_anndata(screens)
    store.check_writable(home := screens if into is None else into)
    min_cells = whole_number(min_cells, "min_cells", 1, 10**9)
    columns, labels = as_list(() if groupby is None else groupby), parse_labels(pathways) if pathways else {}
    if groupby is None and pathways is None:
        columns, labels = [DEFAULT_KEY] * (DEFAULT_KEY in screens.obs.columns), class_columns(screens)
    condition = _conditions(screens, columns, labels)
    large = np.bincount(condition.codes) >= min_cells
    if not 2 <= large.sum() <= MOST_CONDITIONS:
        raise InputError(
            f"{listed([*columns, *labels])} make {large.sum():,} conditions of {min_cells} or more cells, and 2 to "
            f"{MOST_CONDITIONS} can be compared. Group by other columns, as in groupby=[column]."
        )
    rows = np.flatnonzero(large[condition.codes])
    condition = condition[rows].remove_unused_categories()

    with reporting(progress) as reporter:
        reporter.stage("Averaging conditions", len(rows))
        counts = find_counts(screens, layer, rows=rows)
        means = counts.group_means(counts.genes.distinct(), rows, condition, reporter)
        if len(flat := condition.categories[np.ptp(means, axis=1) == 0]):
            raise InputError(f"The cells of {listed(flat)} have no counts. Remove them.")
        correlation = np.asarray(np.corrcoef(means[:, means.any(axis=0)]))
        tree = hierarchy.ward(np.maximum(1 - correlation, 0)[np.triu_indices(len(means), 1)])
        order = hierarchy.leaves_list(tree)
        tree[:, :2] = np.append(np.argsort(order), np.arange(len(order), 2 * len(order)))[tree[:, :2].astype(int)]

        names = condition.categories[order]
        first, second = (pd.Categorical.from_codes(codes.ravel(), names) for codes in np.indices(correlation.shape))
        result = Diversity(
            pd.DataFrame({"first": first, "second": second, "correlation": correlation[np.ix_(order, order)].ravel()}),
            pd.DataFrame({"condition": names, "cells": np.bincount(condition.codes)[order]}),
            pd.DataFrame(tree, columns=["left", "right", "height", "size"]).astype(
                dict.fromkeys(["left", "right", "size"], int)
            ),
        )
        told = {name: label.as_argument() for name, label in labels.items()} or None
        params = {
            "arguments": {"groupby": columns, "pathways": told, "min_cells": min_cells, "layer": layer},
            "left_out": int((~large).sum()),
            "own": home is screens,
            "basis": basis_with_groups(screens, [*columns, *(label.column for label in labels.values())]),
        }
        store.write(home, keys.DIVERSITY_RECORD, params, tables=vars(result), progress=reporter)
    return result


def _conditions(screens: AnnData, columns: list[str], labels: dict[str, Label]) -> pd.Categorical:
    parts = [matched_groups(screens, columns, np.arange(screens.n_obs))] if columns else []
    signs: list[Any] = [
        pd.Categorical.from_codes(read_labels(screens, label) + 1, pd.Index([f"{name}{sign}" for sign in "?-+"]))
        for name, label in labels.items()
    ]
    return crossed([*parts, *[crossed(signs, screens.n_obs, " ")] * bool(signs)], screens.n_obs)
