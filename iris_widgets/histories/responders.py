"""Where a pathway is called more often: in a group, or among the cells that express its receptors."""

from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd
from anndata import AnnData
from numpy.typing import NDArray
from scipy.special import ndtr

from iris_widgets.data import keys, store
from iris_widgets.data.conventions import AUTO, CELL_TYPE, SAMPLE, few_groups, likely_column, named_or_likely
from iris_widgets.data.counts import find_counts
from iris_widgets.data.pathways import RECEPTORS, plain_name
from iris_widgets.data.selection import Cells, read_cells
from iris_widgets.errors import InputError, listed
from iris_widgets.histories.contingency import enriched
from iris_widgets.histories.recording import keep
from iris_widgets.histories.statistics import corrected
from iris_widgets.model.calls import read_calls
from iris_widgets.progress import Progress, reporting
from iris_widgets.signatures.gene_sets import Weights, match_sets, weighted_sets

_DEPTH_STRATA = 10


def pathway_enrichment(
    adata: AnnData,
    groupby: str | None = None,
    cells: Cells = None,
    *,
    pathways: Iterable[str] | None = None,
    prediction: str | None = None,
    sample_key: str | None = AUTO,
    progress: bool | Progress = True,
) -> pd.DataFrame:
    """Test each pathway in each group against the other groups, by Fisher's one-sided test. Writes the record `groups`.

    `groupby` is by default the cell type, found by its name. `cells` limits the comparison, say to the
    mesenchyme, and is anything that `select` takes. The other arguments are those of `history`.

    Returns
    -------
    For each `group` and `pathway`: its `cells`, those that are `on`, their `share`, the `share_in_others`, the
    `odds_ratio`, `p_value` and `fdr`. With a sample column, the `samples` that have enough cells, and those
    that `agree`.
    """
    store.check_writable(adata)
    calls, chosen = read_calls(adata, prediction, pathways), read_cells(adata, cells)
    if (groupby := groupby or likely_column(adata, CELL_TYPE)) is None:
        raise InputError(f"Say which column holds the groups. Set groupby= to one of {listed(adata.obs, 30)}.")
    sample_column, labels = named_or_likely(adata, sample_key, SAMPLE), pd.DataFrame({"pathway": calls.pathways})
    with reporting(progress) as reporter:
        reporter.stage("Counting calls")
        table = enriched(adata, labels, calls.on, few_groups(adata, groupby), chosen.mask & calls.known, sample_column)
        if table["group"].nunique() < 2:
            raise InputError(f"These cells are all in one group of {groupby!r}. Include others to compare them with.")
        arguments = {"groupby": groupby, "cells": chosen.rules, "sample_key": sample_key}
        read = [groupby, sample_column]
        keep(adata, keys.GROUPS_RECORD, calls, arguments, {"tests": table}, read, reporter, chosen.arrays("cells"))
    return table


def receptor_enrichment(
    adata: AnnData,
    receptors: Mapping[str, Iterable[str]] | None = None,
    cells: Cells = None,
    *,
    pathways: Iterable[str] | None = None,
    prediction: str | None = None,
    sample_key: str | None = AUTO,
    layer: str | None = None,
    progress: bool | Progress = True,
) -> pd.DataFrame:
    """Test whether cells with a count of any receptor are called more often. Writes the record `receptors`.

    `receptors` gives genes by pathway, beside those that are built in for the six developmental pathways and
    IFN. The other arguments are those of `pathway_enrichment`.

    Returns
    -------
    For each `pathway`: the measured `receptors`, and the numbers that `pathway_enrichment` gives, for the cells
    that express them. Deeper cells show receptors more often, so `odds_ratio_at_depth` and `fdr_at_depth`
    compare cells of like depth, by Mantel and Haenszel's method.
    """
    store.check_writable(adata)
    calls, chosen = read_calls(adata, prediction, pathways), read_cells(adata, cells)
    sets, sample_column = receptor_sets(calls.pathways, receptors), named_or_likely(adata, sample_key, SAMPLE)
    if not len(rows := np.flatnonzero(used := chosen.mask & calls.known)):
        raise InputError("None of these cells has a call. Choose other cells.")
    with reporting(progress) as reporter:
        reporter.stage("Reading the receptors", len(rows))
        counts = find_counts(adata, layer, rows=rows)
        matched = match_sets(counts.genes, list(sets.values()))
        if not matched.genes:
            raise InputError(
                f"No receptor of {listed(sets)} is known and measured. Name measured ones, as in "
                f"receptors={{{calls.pathways[0]!r}: [gene, ...]}}."
            )
        blocks = [
            (values @ matched.matrix > 0, depth)
            for values, depth in counts.log_normalised(matched.genes, rows, reporter)
        ]
        expresses, depth = map(np.concatenate, zip(*blocks, strict=True))
        tables, codes = [], np.zeros(adata.n_obs, int)
        for at in np.flatnonzero(matched.found):
            codes[rows], name = expresses[:, at], calls.pathways[at]
            measured = " ".join(gene for gene in sets[name] if gene not in matched.missing[at])
            labels = pd.DataFrame({"pathway": [name], "receptors": measured})
            table = enriched(adata, labels, calls.on[:, [at]], pd.Categorical(codes), used, sample_column)
            tested = table[table.pop("group") == 1]
            tables.append(tested.assign(**_at_depth(expresses[:, at], calls.on[rows, at], depth)))
        if (result := pd.concat(tables, ignore_index=True)).empty:
            raise InputError(
                f"None of these cells has a count of {listed(matched.genes)}. Choose other cells or genes."
            )
        result["fdr"], result["fdr_at_depth"] = corrected(result["p_value"]), corrected(result.pop("p_at_depth"))
        given = receptors and {name: list(genes) for name, genes in weighted_sets(receptors).items()}
        arguments = {"receptors": given, "cells": chosen.rules, "sample_key": sample_key, "layer": layer}
        arrays = chosen.arrays("cells")
        keep(adata, keys.RECEPTORS_RECORD, calls, arguments, {"tests": result}, [sample_column], reporter, arrays)
        if untested := [name for name in sets if name not in set(result["pathway"])]:
            reporter.warn(f"No receptor of {listed(untested)} is known and expressed here. Name some to test them.")
    return result


def receptor_sets(pathways: list[str], receptors: Mapping[str, Iterable[str]] | None = None) -> dict[str, Weights]:
    """Give each pathway its `receptors`, under any spelling, or else the built-in ones, or else none."""
    given = weighted_sets(receptors or {})
    if strange := [name for name in given if plain_name(name) not in map(plain_name, pathways)]:
        raise InputError(
            f"receptors names {listed(strange)}, and the pathways are {listed(pathways)}. Use those names."
        )
    known = {plain_name(name): genes for name, genes in (*RECEPTORS.items(), *given.items())}
    return {name: dict.fromkeys(known.get(plain_name(name), ()), 1.0) for name in pathways}


def _at_depth(inside: NDArray[np.bool_], on: NDArray[np.bool_], depth: NDArray[np.float32]) -> dict[str, float]:
    stratum = np.searchsorted(np.quantile(depth, np.linspace(0, 1, _DEPTH_STRATA + 1)[1:-1]), depth)
    tables = np.bincount(4 * stratum + 2 * ~inside + ~on, minlength=4 * _DEPTH_STRATA).reshape(-1, 4).astype(float)
    a, b, c, d = tables[tables.sum(1) > 1].T
    n = a + b + c + d
    excess, variance = np.sum(a - (a + b) * (a + c) / n), np.sum((a + b) * (c + d) * (a + c) * (b + d) / n**2 / (n - 1))
    with np.errstate(invalid="ignore", divide="ignore"):
        return {
            "odds_ratio_at_depth": np.sum(a * d / n) / np.sum(b * c / n),
            "p_at_depth": ndtr(-excess / np.sqrt(variance)),
        }
