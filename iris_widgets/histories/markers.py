"""The genes that tell two sets of cells apart."""

from typing import Any

import numpy as np
import pandas as pd
from anndata import AnnData
from numpy.typing import NDArray

from iris_widgets.data import keys, store
from iris_widgets.data.basis import basis_of
from iris_widgets.data.columns import as_list, as_text, groups_of
from iris_widgets.data.conventions import AUTO, SAMPLE, few_groups, named_or_likely
from iris_widgets.data.counts import find_counts
from iris_widgets.data.expression import own_genes
from iris_widgets.data.selection import Chosen, read_cells
from iris_widgets.data.transforms import some_rows
from iris_widgets.errors import InputError, listed
from iris_widgets.histories.rank_sums import RankSums, rank_sums
from iris_widgets.histories.statistics import LEAST_CELLS, agreement, corrected, mann_whitney
from iris_widgets.model.calls import read_calls
from iris_widgets.progress import Progress, reporting

MOST_CELLS = 30_000
_PSEUDOCOUNT = 0.01


def markers(
    adata: AnnData,
    cells: Any = None,
    other: Any = None,
    *,
    groupby: str | None = None,
    pathway: str | None = None,
    prediction: str | None = None,
    sample_key: str | None = AUTO,
    layer: str | None = None,
    progress: bool | Progress = True,
) -> pd.DataFrame:
    """Compare every gene between two sets of cells, by the Mann-Whitney test. Writes the record `markers`.

    Genes keep the data's own names. Of more than 30,000 cells on a side, a random 30,000 are used.

    Parameters
    ----------
    cells, other
        Anything that `select` takes or, with `groupby`, groups of that column. `other` is by default all
        the rest, and never includes any of `cells`.
    pathway
        Instead of `other`, compare those of `cells` that are on for this pathway with those that are off.
    prediction, sample_key
        As for `history`.

    Returns
    -------
    One row for each detected gene, by `name`, from the best marker of `cells` to that of `other`. `auc` is the
    chance that one of `cells` has more of it. There are the `log2_fold` change of the mean counts per 10,000, the
    `share` of cells that have it and the `share_in_others`, and the two-sided `p_value` and its `fdr`. With a
    sample column, the `samples` that have enough cells on both sides, and those that `agree`.
    """
    store.check_writable(adata)
    if (cells is None and pathway is None) or (other is not None and pathway is not None):
        raise InputError("Say what to compare: some cells, with other= or with the rest; or by pathway=, on with off.")
    first, second = (read_side(adata, side, groupby) for side in (cells, other))
    inside, outside = first.mask, second.mask & ~first.mask
    derived_from, cautions = (*first.columns, *second.columns), []
    if pathway is not None:
        calls = read_calls(adata, prediction, [pathway])
        inside, outside = inside & calls.on[:, 0], inside & calls.known & ~calls.on[:, 0]
        derived_from, cautions = (*derived_from, *calls.columns), calls.cautions
    names = adata.obs_names
    with reporting(progress) as reporter:
        table, sizes = compare(adata, inside, outside, named_or_likely(adata, sample_key, SAMPLE), layer, reporter)
        arguments = {"cells": first.rules, "other": second.rules, "pathway": pathway, "layer": layer}
        arguments |= {"prediction": prediction if pathway else None, "sample_key": sample_key}
        store.write(
            adata,
            keys.MARKERS_RECORD,
            {"arguments": arguments, "sizes": sizes, "cautions": cautions, "basis": basis_of(adata, derived_from)},
            tables={"genes": table},
            arrays=first.arrays("cells") | second.arrays("other"),
            derived_from=derived_from,
            cells=names,
            progress=reporter,
        )
        for text in cautions:
            reporter.warn(text)
    return table


def compare(
    adata: AnnData,
    inside: NDArray[np.bool_],
    outside: NDArray[np.bool_],
    sample_column: str | None,
    layer: str | None,
    progress: Progress,
) -> tuple[pd.DataFrame, NDArray[np.intp]]:
    """Return the table of `markers` for two sides that share no cell, and how many cells of each it used."""
    _check_sizes(inside.sum(), outside.sum())
    rng = np.random.default_rng(0)
    rows = np.union1d(*(some_rows(np.flatnonzero(side), MOST_CELLS, rng) for side in (inside, outside)))
    progress.stage("Reading counts", len(rows))
    counts, names = own_genes(find_counts(adata, layer, rows=rows))
    sample = np.zeros(len(rows), int) if sample_column is None else few_groups(adata, sample_column).codes[rows] + 1
    ranked = rank_sums((block for block, _ in counts.normalised(names, rows, progress)), inside[rows], sample, progress)
    _check_sizes(*(sizes := ranked.cells.sum(0)))
    return _table(names, ranked, sample_column is not None), sizes


def read_side(adata: AnnData, cells: Any, groupby: str | None) -> Chosen:
    """Read anything that `select` takes or, with `groupby`, groups of that column."""
    if groupby is None or cells is None:
        return read_cells(adata, cells)
    wanted, known = [as_text(group) for group in as_list(cells)], groups_of(adata, groupby).categories
    if absent := [group for group in wanted if group not in known]:
        raise InputError(f"No cell has {listed(absent)} in {groupby!r}. Choose from {listed(known, 40)}.")
    return read_cells(adata, {"is": {groupby: wanted}})


def _check_sizes(first: int, second: int) -> None:
    if min(first, second) < LEAST_CELLS:
        raise InputError(
            f"That compares {first:,} cells with {second:,}, and each side needs {LEAST_CELLS} of its own that have "
            "counts. Choose more cells."
        )


def _table(names: list[str], ranked: RankSums, by_sample: bool) -> pd.DataFrame:
    sizes, detected = ranked.cells.sum(0)[:, None], ranked.found.sum(0) > 0
    means, pairs = ranked.sums.sum(0) / sizes + _PSEUDOCOUNT, float(sizes.prod())
    table = pd.DataFrame({"name": names, "auc": ranked.wins / pairs, "log2_fold": np.log2(means[0] / means[1])})
    table["share"], table["share_in_others"] = ranked.found / sizes
    extreme = np.maximum(ranked.wins, pairs - ranked.wins)
    table["p_value"] = np.minimum(2 * mann_whitney(extreme, sizes[0], sizes[1], ranked.ties), 1)
    table["fdr"] = corrected(table["p_value"].where(detected))
    if by_sample:  # the first is that of cells without a sample
        own = (ranked.sums / np.where(ranked.cells >= LEAST_CELLS, ranked.cells, np.nan)[..., None])[1:]
        table = table.assign(**agreement(own[:, 0] - own[:, 1], table["log2_fold"]))
    return table.iloc[np.flatnonzero(detected)].sort_values("auc", ascending=False, kind="stable", ignore_index=True)
