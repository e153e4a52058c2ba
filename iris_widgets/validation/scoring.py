"""From held-out scores to the metrics of each fold, and to curves."""

from collections import defaultdict
from typing import Any

import numpy as np
import pandas as pd

from iris_widgets.metrics import areas, counts_by_score, f1_of_counts, roc_and_precision
from iris_widgets.validation.held_out import HeldOut, Scored
from iris_widgets.validation.runs import GIVE_PROBABILITIES

METRICS: tuple[str, ...] = ("auroc", "auprc", "f1")
TITLES = {"auroc": "AUROC", "auprc": "AUPRC", "f1": "F1", "accuracy": "accuracy"}
_GRID = np.array([0, 0.002, 0.005, 0.01, *np.linspace(0.02, 0.98, 33), 0.99, 1])
_BINS = 10


def measure(scored: Scored) -> dict[str, Any]:
    """Return the metrics, the numbers of cells, and the `reason` that any metric is missing."""
    stimulated, control = int(scored.on.sum()), int((~scored.on).sum())
    auroc, auprc = areas(scored.scores, scored.on)
    hits, called = scored.calls[scored.on].sum(), scored.calls.sum()
    reasons = {
        "no held-out cell has a label and counts": not len(scored.on),
        "no stimulated cells are held out": not stimulated,
        "no control cells are held out": not control,
        "a threshold needs training cells of both classes": np.isnan(called),
    }
    return {
        "auroc": auroc,
        "auprc": auprc,
        "f1": float(f1_of_counts(hits, called, np.asarray(stimulated, float))),
        "accuracy": (2 * hits + control - called) / len(scored.on) if len(scored.on) else np.nan,
        "stimulated": stimulated,
        "control": control,
        "reason": next((reason for reason, applies in reasons.items() if applies), ""),
    }


def run_table(held: HeldOut) -> pd.DataFrame:
    """Measure each method, pathway, fold and seed."""
    rows = []
    for run, pathway, answer, scored in held.each():
        row = {"method": run.method, "pathway": pathway, "fold": held.folds[run.fold], "seed": run.seed} | measure(
            scored
        )
        rows.append(
            row | {"reason": answer.reason or row["reason"], "threshold": answer.threshold, "setting": answer.setting}
        )
    return pd.DataFrame(rows)


def over_seeds(runs: pd.DataFrame) -> pd.DataFrame:
    """Average the runs of each method, pathway and fold, with the metrics' standard deviations."""
    by = runs.groupby(["method", "pathway", "fold"], sort=False)
    parts = [by[[*METRICS, "accuracy"]].mean(), by[list(METRICS)].std().add_suffix("_sd")]
    return pd.concat([*parts, by[["stimulated", "control", "reason"]].first()], axis=1).reset_index()


def curves(held: HeldOut) -> pd.DataFrame:
    """Return ROC and precision-recall curves, averaged over folds and seeds, and calibration, pooled over them."""
    lines, bins = defaultdict[tuple[str, str], list[Any]](list), defaultdict[tuple[str, str], list[Any]](list)
    for run, pathway, _, scored in held.each():
        if scored.on.any() and not scored.on.all():
            lines[run.method, pathway].append(roc_and_precision(*counts_by_score(scored.scores, scored.on), _GRID))
        if run.method in GIVE_PROBABILITIES:
            bin_of = np.searchsorted(np.linspace(0, 1, _BINS + 1)[1:-1], scored.scores)
            bins[run.method, pathway].append(
                [np.bincount(bin_of, of, _BINS) for of in (None, scored.scores, scored.on)]
            )
    rows = [
        (*key, curve, x, y, np.nan)
        for key, each in lines.items()
        for curve, mean in zip(("roc", "precision-recall"), np.mean(each, axis=0), strict=True)
        for x, y in zip(_GRID, mean, strict=True)
    ]
    rows += [
        (*key, "calibration", scores / cells, on / cells, cells / np.sum(each, axis=0)[0].sum())
        for key, each in bins.items()
        for cells, scores, on in np.sum(each, axis=0).T
        if cells
    ]
    return pd.DataFrame(rows, columns=["method", "pathway", "curve", "x", "y", "share"])
