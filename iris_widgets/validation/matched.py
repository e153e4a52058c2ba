"""Results of all held-out cells together, beside results within matched groups.

Cells of one culture are not independent, so intervals come from resampling whole groups.
"""

from collections import defaultdict
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from iris_widgets.metrics import Doubles, areas_of_counts, f1_of_counts
from iris_widgets.validation.held_out import HeldOut, Scored
from iris_widgets.validation.runs import IRIS
from iris_widgets.validation.scoring import METRICS, measure

LEAST_GROUPS = 3
"""Resampling fewer groups gives no interval worth the name."""

_RESAMPLES, _LEVELS = 1000, 128
_GROUP_COLUMNS = ["method", "pathway", "group", *METRICS, "stimulated", "control"]
_SUMMARY_COLUMNS = ["method", "pathway", "metric", "pooled", "pooled_low", "pooled_high"]
_SUMMARY_COLUMNS += ["within", "within_low", "within_high", "groups"]


def matched_results(held: HeldOut, groups: pd.Categorical) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the metrics of each group, and their summary beside the pooled ones, averaged over seeds."""
    folds = defaultdict[tuple[str, str, int], list[Scored]](list)
    for run, pathway, _, scored in held.each():
        if len(scored.on):
            folds[run.method, pathway, run.seed].append(scored)
    by_group, summary = [], []
    for (method, pathway, _), parts in folds.items():
        scored = Scored.joined(parts)
        present, group = np.unique(groups.codes[scored.places], return_inverse=True)
        members = pd.Series(group).groupby(group).indices.values()
        within = [measure(Scored(*(array[rows] for array in vars(scored).values()))) for rows in members]
        names = {"method": method, "pathway": pathway}
        by_group += [
            names | {"group": name} | own for name, own in zip(groups.categories[present], within, strict=True)
        ]
        pooled, draws = measure(scored), _draws(len(present))
        for metric, resampled in zip(METRICS, _pooled(scored, group, draws), strict=True):
            values = np.array([own[metric] for own in within])
            values = values[~np.isnan(values)]
            ends = (
                _interval(resampled, len(present)),
                _interval(_draws(len(values)) @ values / max(len(values), 1), len(values)),
            )
            mean = values.mean() if len(values) else np.nan
            summary.append((method, pathway, metric, pooled[metric], *ends[0], mean, *ends[1], len(values)))
    table = _over_seeds(pd.DataFrame(by_group, columns=_GROUP_COLUMNS), ["stimulated", "control"])
    return table, _with_wins(_over_seeds(pd.DataFrame(summary, columns=_SUMMARY_COLUMNS), ["groups"]), table)


def _draws(groups: int) -> Doubles:
    """Say how often each group is drawn in each resample; the same for every method."""
    if not groups:
        return np.zeros((1, 0))
    return np.random.default_rng(0).multinomial(groups, np.full(groups, 1 / groups), _RESAMPLES).astype(float)


def _pooled(scored: Scored, group: NDArray[np.intp], draws: Doubles) -> tuple[Doubles, Doubles, Doubles]:
    """Return each resample's pooled metrics, with the scores rounded to levels that hold equally many cells."""
    cuts = np.quantile(scored.scores, np.linspace(0, 1, _LEVELS + 1)[1:-1], method="lower")
    place = group * _LEVELS + _LEVELS - 1 - np.searchsorted(cuts, scored.scores)
    on, off = (
        draws @ np.bincount(place, kind, draws.shape[1] * _LEVELS).reshape(-1, _LEVELS)
        for kind in (scored.on, ~scored.on)
    )
    hits, called = (draws @ np.bincount(group, calls) for calls in (scored.calls * scored.on, scored.calls))
    return *areas_of_counts(on, off), f1_of_counts(hits, called, on.sum(1))


def _interval(resampled: Doubles, groups: int) -> list[Any]:
    defined = resampled[~np.isnan(resampled)]
    return list(np.quantile(defined, [0.025, 0.975])) if groups >= LEAST_GROUPS and len(defined) else [np.nan] * 2


def _over_seeds(table: pd.DataFrame, whole: list[str]) -> pd.DataFrame:
    means = table.groupby(list(table.columns[:3]), sort=False, as_index=False).mean()
    return means.round(dict.fromkeys(whole, 0)).astype(dict.fromkeys(whole, int))


def _with_wins(summary: pd.DataFrame, table: pd.DataFrame) -> pd.DataFrame:
    """Count the groups in which a method is the best by itself, and those in which it beats IRIS."""
    long = table.melt(["method", "pathway", "group"], list(METRICS), "metric").round({"value": 9})
    contest = [long["pathway"], long["group"], long["metric"]]
    leading = long["value"] == long["value"].groupby(contest).transform("max")
    long["won"] = leading & (leading.groupby(contest).transform("sum") == 1)
    long["beats_iris"] = long["value"] > long["value"].where(long["method"] == IRIS).groupby(contest).transform("max")
    wins = long.groupby(["method", "pathway", "metric"], as_index=False)[["won", "beats_iris"]].sum()
    return summary.merge(wins, "left")
