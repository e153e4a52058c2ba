"""Which genes a model's calls rest on, in some cells."""

from collections.abc import Iterable
from difflib import SequenceMatcher

import numpy as np
import pandas as pd
from anndata import AnnData

from iris_widgets.data import keys, store
from iris_widgets.data.basis import basis_of
from iris_widgets.data.genes import Genes, identify_genes
from iris_widgets.data.names import undecorate
from iris_widgets.data.selection import Cells, read_cells
from iris_widgets.data.transforms import log_scaled, mean_and_variance
from iris_widgets.errors import InputError
from iris_widgets.model.coverage import Coverage, check_model, match_genes, require_enough
from iris_widgets.model.model import Model
from iris_widgets.progress import Progress, reporting
from iris_widgets.signatures.gene_sets import GeneSets, given_sets, response_sets

LEAST_CELLS = 10


def saliency(
    adata: AnnData,
    model: Model,
    cells: Cells = None,
    *,
    genes: GeneSets | None = None,
    layer: str | None = None,
    progress: bool | Progress = True,
) -> pd.DataFrame:
    """Rank each pathway's genes by how much they move its call. Writes the record `saliency`.

    Parameters
    ----------
    cells
        Anything that `select` takes; by default all cells.
    genes
        Response genes to mark, as for `response_scores`, beside the built-in ones.

    Returns
    -------
    One row per `pathway` and measured `gene`, with its `name` in the data. `gradient` is the mean
    slope of the log odds against the gene's log-scaled counts. `saliency` is that times the gene's
    standard deviation in these cells: positive if the gene speaks for the pathway. `rank` goes by
    its size, and `response_gene` marks the known ones.
    """
    check_model(adata, model)
    store.check_writable(adata)
    chosen = read_cells(adata, cells)
    rows = np.flatnonzero(chosen.mask)
    if len(rows) < LEAST_CELLS:
        raise InputError(f"Saliency needs {LEAST_CELLS} or more cells, and there are {len(rows)}. Select more.")

    with reporting(progress) as reporter:
        reporter.stage("Matching genes")
        counts, coverage = match_genes(adata, model, layer, rows)
        require_enough(coverage)
        table = describe_genes(model, coverage, model.pathways, genes)

        from iris_widgets.model.importance import mean_gradient

        reporter.stage("Finding gradients", len(rows))
        networks = [network.reading(coverage.measured, model.transform) for network in model.networks]
        sums, used = np.zeros((coverage.measured.sum(), 2 + len(model.pathways))), 0
        for block in counts.blocks_of(coverage.measured_genes, rows, reporter):
            values = log_scaled(block[block.sum(axis=1) > 0], model.transform.depth_of(coverage.measured))
            if size := values.shape[0]:
                mean, variance = mean_and_variance(values)
                sums += size * np.column_stack(
                    [mean, variance + mean**2, mean_gradient(networks, model.pathways, values)]
                )
                used += size
        if not used:
            raise InputError("These cells have no counts in the model's genes. Select others.")
        mean, squares, *gradient = sums.T / used
        table["gradient"] = np.ravel(gradient)
        table["saliency"] = np.ravel(gradient * np.sqrt(np.maximum(squares - mean**2, 0)))
        table = ranked(table, table["saliency"].abs())

        arguments = {"cells": chosen.rules, "genes": given_sets(genes), "layer": layer}
        store.write(
            adata,
            keys.SALIENCY_RECORD,
            {"arguments": arguments, "model": model.summary(), "cells": used, "basis": basis_of(adata)},
            tables={"genes": table},
            arrays=chosen.arrays("cells"),
            progress=reporter,
        )
    return table


def describe_genes(model: Model, coverage: Coverage, pathways: Iterable[str], genes: GeneSets | None) -> pd.DataFrame:
    """List a model's measured genes for each pathway, with their names in the data, and mark the response genes."""
    found = coverage.genes[coverage.measured]
    own: Genes = identify_genes(pd.DataFrame(index=pd.Index(coverage.measured_genes)))
    symbols = own.table["gene"].to_numpy() if model.genes_as_written else found["gene"].to_numpy()
    names = list(map(_readable, found["matched_to"], symbols))
    known = Genes(pd.DataFrame({"name": names, "gene": symbols}), coverage.species)
    one = pd.DataFrame({"gene": symbols, "name": names})
    tables = [
        one.assign(pathway=pathway, response_gene=one["gene"].isin(list(known.lookup(members).values())))
        for pathway, members in response_sets(pathways, genes).items()
    ]
    return pd.concat(tables, ignore_index=True)[["pathway", "gene", "name", "response_gene"]]


def _readable(matched_to: str, gene: str) -> str:
    """Name a gene as the data do. Of several that were summed, take the one that is most like its symbol."""
    names = [undecorate(name)[0] or gene for name in matched_to.split(" + ")]
    return max(names, key=lambda name: SequenceMatcher(None, name.upper(), gene).ratio()) if names[1:] else names[0]


def ranked(table: pd.DataFrame, values: "pd.Series[float]") -> pd.DataFrame:
    """Add each gene's `rank` in its pathway, from the highest value, and sort by it."""
    rank = values.groupby(table["pathway"]).rank(method="first", ascending=False).astype(int)
    order = np.lexsort([rank.to_numpy(), pd.factorize(table["pathway"])[0]])
    return table.assign(rank=rank).iloc[order].reset_index(drop=True)
