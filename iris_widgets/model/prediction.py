"""Read signaling states in an AnnData with a trained model."""

import re
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from anndata import AnnData

from iris_widgets.cluster import check_client
from iris_widgets.data import keys, store
from iris_widgets.data.count_marks import mark_counts
from iris_widgets.data.screens import screen_of_cell
from iris_widgets.model.codes import combination_codes
from iris_widgets.model.coverage import Coverage, check_model, match_genes, padding_warning, require_enough
from iris_widgets.model.model import Model
from iris_widgets.progress import Progress, reporting

if TYPE_CHECKING:
    from distributed import Client


def predict(
    adata: AnnData,
    model: Model,
    *,
    key_added: str = keys.PREFIX,
    layer: str | None = None,
    device: str = "auto",
    client: "Client | None" = None,
    progress: bool | Progress = True,
) -> Coverage:
    """Predict which pathways are active in each cell, in place.

    Writes the probability `obs["iris_<pathway>"]`, the combination of calls (probability > 0.5)
    `obs["iris_code"]`, the flag `obs["iris_unfamiliar"]` for cells unlike any in training, and the
    record `uns["iris"]["prediction"]`. It replaces the whole of the previous prediction. A cell's
    result does not depend on the other cells. The counts may be backed, or lazily read.

    Parameters
    ----------
    key_added
        The prefix of the columns. Use another to keep two predictions side by side.
    layer
        `"X"`, `"raw"` or a layer. By default, the counts are found by their values.
    device
        `"auto"`, `"cpu"`, `"cuda"`, `"cuda:<n>"` or `"mps"`.
    client
        A `dask.distributed` client, whose workers then predict. They read a lazily read store themselves.

    Returns
    -------
    How the model's genes were matched.
    """
    check_model(adata, model)
    keys.check_name(key_added, "a prediction")
    record = keys.prediction_record(key_added)
    columns = [keys.probability(pathway, key_added) for pathway in model.pathways]
    flags = [keys.unfamiliar(key_added)] if model.familiarity else []
    store.check_writable(adata, record, (*columns, keys.code(key_added), *flags))
    check_client(client)

    with reporting(progress) as reporter:
        reporter.stage("Matching genes")
        counts, coverage = match_genes(adata, model, layer)
        require_enough(coverage)

        from iris_widgets.model.scanning import Scanner

        batch = screen_of_cell(adata, None, strict=False)
        projection = counts.genes.projection(coverage.measured_genes)
        scanner = Scanner(model, coverage.measured, projection, counts.check, len(batch.categories), device)
        scan = scanner.scan(counts, batch.codes, client, reporter)

        if message := padding_warning(scan.detected, batch, model, coverage):
            reporter.warn(message)
        coverage = replace(
            coverage,
            empty_cells=int(np.isnan(scan.probabilities).any(1).sum()),
            unfamiliar_cells=int(scan.unfamiliar.sum()) if model.familiarity else None,
        )
        if coverage.empty_cells:
            reporter.warn(f"{coverage.empty_cells:,} cells have no counts in the model's genes, so no prediction.")
        for label in model.labels:
            if label.unreliable:
                reporter.warn(f"{label.name} is unreliable: it was learned from {label.unreliable}.")
        obs: dict[str, Any] = dict(zip(columns, scan.probabilities.T, strict=True))
        obs[keys.code(key_added)] = combination_codes(model.pathways, scan.probabilities)
        store.write(
            adata,
            record,
            {
                "key_added": key_added,
                "layer": layer,
                "source": coverage.source,
                "species": coverage.species,
                "empty_cells": coverage.empty_cells,
                "unfamiliar_cells": coverage.unfamiliar_cells,
                "model": model.summary(),
                "counts": mark_counts(adata),
            },
            tables={"genes": coverage.genes, "pathways": coverage.pathways},
            obs=obs | dict.fromkeys(flags, scan.unfamiliar),
            supersedes=_columns_behind_code(adata, key_added),
            cells=counts.cells,
            progress=reporter,
        )
    return coverage


def _columns_behind_code(adata: AnnData, prefix: str) -> tuple[str, ...]:
    """Find an earlier prediction's columns from its codes, since `anndata.concat` drops its record."""
    codes = adata.obs.get(keys.code(prefix), pd.Series()).dropna()
    names = re.findall(r"(.+?)[+-](?: |$)", str(codes.iloc[0])) if len(codes) else []
    return (*(keys.probability(name, prefix) for name in names), keys.unfamiliar(prefix)) if names else ()
