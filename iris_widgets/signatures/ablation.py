"""How accuracy falls as more and more genes are replaced by noise."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from anndata import AnnData
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.special import xlogy

from iris_widgets.data import keys, store
from iris_widgets.data.basis import basis_of
from iris_widgets.data.labels import PathwayLabels
from iris_widgets.data.transforms import log_scaled, mean_and_variance, scaled, some_rows
from iris_widgets.errors import InputError, checked_seed, listed
from iris_widgets.metrics import Doubles, areas
from iris_widgets.model.coverage import check_model, match_genes, require_enough
from iris_widgets.model.labelled import chosen_cells, labels_for
from iris_widgets.model.model import Model
from iris_widgets.model.seen import recognised
from iris_widgets.progress import Progress, reporting
from iris_widgets.signatures.gene_sets import GeneSets, given_sets
from iris_widgets.signatures.saliency import describe_genes, ranked

RANKINGS = ("mutual information", "dispersion", "expression")
MOST_CELLS = 20_000
_LEVELS, _LEVEL_WIDTH = 12, 0.5
_LEAST_CLASS = 10
_LEAST_AUROC = 0.55


@dataclass(frozen=True, eq=False)
class Ablation:
    """The tables that `ablation` returns.

    Attributes
    ----------
    curves
        For each `pathway` and number of resampled `genes`: the `auroc`; what is `left` of it, from 1
        at the start to 0 at chance; and the `fit` to that, exp(-`decay` * genes).
    fits
        For each `pathway`: what it was scored `against`, its `auroc` at the start, the `decay`, and the
        number of genes that halves the accuracy by the fit, `half_fitted`, and by the curve,
        `half_observed`. Where these are missing, `reason` says why.
    genes
        Each `pathway`'s genes, by `rank`, with the `value` that ranked them; `response_gene` marks the known ones.
    """

    curves: pd.DataFrame
    fits: pd.DataFrame
    genes: pd.DataFrame


def ablation(
    adata: AnnData,
    model: Model,
    pathways: PathwayLabels | None = None,
    *,
    rank_by: str = RANKINGS[0],
    screen_key: str | None = None,
    use_screens: Iterable[object] | None = None,
    genes: GeneSets | None = None,
    layer: str | None = None,
    seed: int = 0,
    into: AnnData | None = None,
    progress: bool | Progress = True,
) -> Ablation:
    """Resample genes across the cells, best first, and follow each pathway's AUROC. Writes the record `ablation`.

    Use cells that the model was not trained on. Of more than 20,000, a random 20,000 are used.

    Parameters
    ----------
    pathways
        Label columns, as for `train`; by default the model's. Without any, cells are scored against
        the model's own calls, which shows how many genes those rest on.
    rank_by
        `"mutual information"` with the label, `"dispersion"` or `"expression"`.
    screen_key, use_screens
        The screens to use, as for `train`.
    genes
        Response genes to mark, as for `response_scores`, beside the built-in ones.
    into
        The AnnData that keeps the result; by default `adata`.
    """
    check_model(adata, model)
    store.check_writable(home := adata if into is None else into)
    rng = np.random.default_rng(checked_seed(seed))
    if rank_by not in RANKINGS:
        raise InputError(f"Genes cannot be ranked by {rank_by!r}. Choose from {listed(RANKINGS)}.")
    labels = labels_for(adata, model, pathways)
    rows, used, known = chosen_cells(adata, labels, screen_key, use_screens)
    sample = some_rows(np.arange(len(rows)), MOST_CELLS, rng)

    with reporting(progress) as reporter:
        reporter.stage("Reading counts", len(sample))
        source, coverage = match_genes(adata, model, layer, rows)
        require_enough(coverage)
        table = describe_genes(model, coverage, list(labels) or model.pathways, genes)
        counts = source.of_genes(coverage.measured_genes, rows[sample], reporter)
        filled = np.flatnonzero(counts.sum(axis=1) > 0)
        if not len(filled):
            raise InputError("These cells have no counts in the model's genes. Choose other screens.")
        counts, known = counts[filled], {name: values[sample[filled]] for name, values in known.items()}

        from iris_widgets.model.resampling import Resampler

        values = log_scaled(counts, model.transform.depth_of(coverage.measured))
        resampler, steps = Resampler(model, coverage.measured, values), _steps(values.shape[1])
        seen = recognised(counts, model, coverage.measured).any()
        against = ("training labels" if seen else "labels") if labels else "own calls"
        reporter.stage("Resampling genes", len(labels or model.pathways) * len(steps))
        curves, fits, rankings = [], [], []
        for pathway in labels or model.pathways:
            truth = known[pathway] if labels else (resampler.logits(pathway) > 0).astype(np.int8)
            rankings.append(_ranking(rank_by, counts, values, truth))
            order, aurocs = np.argsort(-rankings[-1], kind="stable"), []
            for logits in resampler.resampled(pathway, np.split(order, steps[:-1]), rng):
                aurocs.append(areas(logits[truth >= 0], truth[truth >= 0] == 1)[0])
                reporter.advance()
            curve, fit = _fitted(steps, np.array(aurocs), min((truth == 0).sum(), (truth == 1).sum()))
            curves.append(curve.assign(pathway=pathway)[["pathway", *curve.columns]])
            fits.append({"pathway": pathway, "against": against} | fit)
        table["value"] = np.ravel(rankings)
        result = Ablation(pd.concat(curves, ignore_index=True), pd.DataFrame(fits), ranked(table, table["value"]))

        arguments = {
            "pathways": {name: label.as_argument() for name, label in labels.items()} or None,
            "rank_by": rank_by,
            "screen_key": screen_key,
            "use_screens": used,
            "genes": given_sets(genes),
            "layer": layer,
            "seed": seed,
        }
        params = {"arguments": arguments, "model": model.summary(), "cells": len(filled), "own": home is adata}
        params["basis"] = basis_of(adata, [label.column for label in labels.values()])
        store.write(home, keys.ABLATION_RECORD, params, tables=vars(result), progress=reporter)
    return result


def mutual_information(values: csr_array, labels: NDArray[np.int8]) -> Doubles:
    """Return, in nats, what each gene's log-scaled counts, in steps of 0.5, tell of the label."""
    joint = np.zeros((2, values.shape[1], _LEVELS))
    for label, table in enumerate(joint):
        part = values[labels == label]
        levels = np.ceil(part.data / _LEVEL_WIDTH).clip(max=_LEVELS - 1).astype(np.int32)
        table += np.bincount(part.indices * _LEVELS + levels, minlength=table.size).reshape(table.shape)
        table[:, 0] += part.shape[0] - table.sum(1)
    joint /= max(int((labels >= 0).sum()), 1)
    by_level, by_label = joint.sum(0), joint.sum(2)
    return np.asarray(
        xlogy(joint, joint).sum((0, 2)) - xlogy(by_level, by_level).sum(1) - xlogy(by_label, by_label).sum(0)
    )


def _ranking(rank_by: str, counts: csr_array, values: csr_array, labels: NDArray[np.int8]) -> Doubles:
    if rank_by == "mutual information":
        return mutual_information(values, labels)
    mean, variance = mean_and_variance(scaled(counts, 1e4))
    return mean if rank_by == "expression" else variance / np.maximum(mean, 1e-12)


def _steps(genes: int) -> NDArray[np.intp]:
    """Space numbers of genes closely at first, where a few genes may carry everything, and evenly later."""
    return np.unique(np.rint([*np.geomspace(1, genes, 20), *np.linspace(0, genes, 21)])).astype(np.intp)


def _fitted(steps: NDArray[np.intp], aurocs: Doubles, smaller_class: int) -> tuple[pd.DataFrame, dict[str, object]]:
    from scipy.optimize import curve_fit

    left, decay, observed, reason = np.full(len(steps), np.nan), np.nan, np.nan, ""
    if smaller_class < _LEAST_CLASS:
        reason = f"fewer than {_LEAST_CLASS} cells are on, or are off"
    elif aurocs[0] < _LEAST_AUROC:
        reason = "the model is near chance before any gene is resampled"
    else:
        left = (aurocs - 0.5) / (aurocs[0] - 0.5)
        if after := int(np.argmax(left <= 0.5)):
            observed = float(np.interp(0.5, left[[after, after - 1]], steps[[after, after - 1]]))
        start = np.log(2) / np.fmin(observed, steps[-1])
        decay = curve_fit(lambda t, rate: np.exp(-rate * t), steps, left, [start], bounds=(1e-9, 50))[0][0]
    curve = pd.DataFrame({"genes": steps, "auroc": aurocs, "left": left, "fit": np.exp(-decay * steps)})
    halves = {"half_fitted": np.log(2) / decay, "half_observed": observed}
    return curve, {"auroc": aurocs[0], "decay": decay, **halves, "reason": reason}
