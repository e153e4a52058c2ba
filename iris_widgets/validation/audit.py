"""What the genes that a data set lacks do to a model's calls."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from anndata import AnnData
from scipy import sparse

from iris_widgets.data import keys, store
from iris_widgets.data.basis import basis_of
from iris_widgets.model.codes import THRESHOLD
from iris_widgets.model.coverage import check_model, match_genes, require_enough
from iris_widgets.model.model import Model
from iris_widgets.progress import Progress, reporting

INFERRED = "inferred"
FILLS = (0, 1, 10)


@dataclass(frozen=True, eq=False)
class GeneAudit:
    """The tables that `audit_genes` returns.

    Attributes
    ----------
    genes
        For each `pathway` and model `gene`: what it was `matched_to`, `how`, and its `importance`, as a
        share of the evidence for that pathway.
    fills
        For each `pathway` and `fill` of the unmeasured genes (`inferred`, as `predict` does, or 0, 1 or 10
        counts): of the `cells`, how many are `called`, and how many calls `changed`, also as a
        `changed_share`, from those of `predict`, and how many `changed_from_zero`.
    """

    genes: pd.DataFrame
    fills: pd.DataFrame


def audit_genes(
    adata: AnnData, model: Model, *, layer: str | None = None, device: str = "auto", progress: bool | Progress = True
) -> GeneAudit:
    """Report how a model's genes matched, and predict with the absent ones filled in. Writes the record `audit`.

    The fills are a stress test, not estimates. Data that `predict` refuses for lack of genes can be
    audited too, and no prediction is changed.
    """
    check_model(adata, model)
    store.check_writable(adata)
    with reporting(progress) as reporter:
        reporter.stage("Matching genes")
        counts, coverage = match_genes(adata, model, layer)
        if not (measured := coverage.measured).any():
            require_enough(coverage)

        from iris_widgets.model.scanning import predictor_of

        reporter.stage("Predicting with each fill", adata.n_obs)
        usual, whole = (predictor_of(model, genes, device) for genes in (measured, np.ones_like(measured)))
        absent, order = int((~measured).sum()), np.argsort(~measured, kind="stable").astype(np.int32)
        blocks = []
        for block in counts.blocks_of(coverage.measured_genes, None, reporter):
            block = block[block.sum(axis=1) > 0]
            calls = [usual(block)[0] > THRESHOLD]
            ones = sparse.csr_array(np.ones((block.shape[0], absent), np.float32))
            for fill in FILLS:
                filled = sparse.hstack([block, ones * np.float32(fill)], format="csr")
                filled.indices = order.astype(filled.indices.dtype)[filled.indices]
                calls.append(whole(sparse.csr_array(filled))[0] > THRESHOLD if absent else calls[0])
            blocks.append(np.stack(calls))

        rows = [
            (pathway, str(fill), len(own), int(own.sum()), int((own != each[0]).sum()), int((own != each[1]).sum()))
            for pathway, each in zip(model.pathways, np.concatenate(blocks, axis=1).transpose(2, 0, 1), strict=True)
            for fill, own in zip((INFERRED, *FILLS), each, strict=True)
        ]
        fills = pd.DataFrame(rows, columns=["pathway", "fill", "cells", "called", "changed", "changed_from_zero"])
        fills.insert(5, "changed_share", fills["changed"] / fills["cells"])
        tables = [
            coverage.genes.assign(pathway=pathway, importance=importance).sort_values("importance", ascending=False)
            for pathway, importance in zip(model.pathways, model.importance.T, strict=True)
        ]
        result = GeneAudit(pd.concat(tables, ignore_index=True)[["pathway", *coverage.genes.columns]], fills)
        params = {"arguments": {"layer": layer}, "model": model.summary(), "basis": basis_of(adata)}
        store.write(adata, keys.AUDIT_RECORD, params, tables=vars(result), progress=reporter)
    return result
