"""Count wins against IRIS, and say in plain words what a test found."""

from collections.abc import Sequence

import pandas as pd
from scipy.special import bdtrc

from iris_widgets.metrics import SIGNIFICANT
from iris_widgets.validation import runs
from iris_widgets.validation.scoring import METRICS, TITLES

_COMPARED = ["method", "pathway", "metric", "value"]
_VISIBLE = 0.001
"""A smaller difference is a tie: tables show three decimals."""
_WINS = ["method", "metric", "iris_wins", "method_wins", "ties", "p_iris_better", "p_method_better"]


def wins(metrics: pd.DataFrame) -> pd.DataFrame:
    """Compare IRIS with each other method on every pathway and fold, by the paper's one-sided binomial tests."""
    rows, long = [], metrics.melt(["method", "pathway", "fold"], list(METRICS), "metric").dropna()
    for (method, metric), pairs in _beside_iris(long, ["pathway", "fold", "metric"]).groupby(
        ["method", "metric"], sort=False
    ):
        lead = pairs["iris"] - pairs["value"]
        won, lost = int((lead >= _VISIBLE).sum()), int((lead <= -_VISIBLE).sum())
        tails = (float(bdtrc(count - 1, won + lost, 0.5)) for count in (won, lost))
        rows.append((method, metric, won, lost, len(lead) - won - lost, *tails))
    return pd.DataFrame(rows, columns=_WINS)


def comparable(metrics: pd.DataFrame, summary: pd.DataFrame) -> pd.DataFrame:
    """Return the `value` of each `method`, `pathway` and `metric` by which methods are fairly compared.

    A fold of one class has no areas, and its F1 cannot see false positives. Where there are such folds, the
    pooled cells count too; and where even those are of one class, the accuracy.
    """
    mixed = (metrics[["stimulated", "control"]] > 0).all(axis=1)
    lopsided = metrics[~mixed & (metrics["stimulated"] + metrics["control"] > 0)]
    two_sided = summary.loc[(summary["metric"] == "auroc") & summary["pooled"].notna(), "pathway"]
    pooled = summary[summary["pathway"].isin(lopsided["pathway"]) & summary["pathway"].isin(two_sided)]
    parts = [
        _means(metrics[mixed], METRICS),
        pooled.assign(metric=[f"pooled {TITLES[metric]}" for metric in pooled["metric"]], value=pooled["pooled"]),
        _means(lopsided[~lopsided["pathway"].isin(two_sided)], ["accuracy"]),
    ]
    rows = [row for part in parts for row in part[_COMPARED].dropna().itertuples(index=False)]
    return pd.DataFrame(rows, columns=_COMPARED).astype({"value": float})


def findings(metrics: pd.DataFrame, summary: pd.DataFrame) -> list[tuple[str, str]]:
    """Return sentences, each a `warning` or a `success`, on methods that beat IRIS in the mean or in most folds."""
    means = _beside_iris(comparable(metrics, summary), ["pathway", "metric"])
    said, counted = [], wins(metrics)
    for method in runs.METHODS:
        ahead = means[(means["method"] == method) & (means["value"] - means["iris"] >= _VISIBLE)]
        clauses = [
            f"by {metric!s} on "
            + ", ".join(f"{row.pathway!s} ({row.value:.3f} against {row.iris:.3f})" for row in rows.itertuples())
            for metric, rows in ahead.groupby("metric", sort=False)
        ]
        often = counted[(counted["method"] == method) & (counted["p_method_better"] < SIGNIFICANT)]
        clauses += [
            f"in {row['method_wins']} of {row['method_wins'] + row['iris_wins']} comparisons "
            f"by {TITLES[row['metric']]} (p = {row['p_method_better']:.2g})"
            for row in often.to_dict("records")
        ]
        if clauses:
            verb = "beat" if method in (runs.RESPONSE_GENES, runs.SHUFFLED) else "beats"
            said.append(("warning", f"{method[0].upper()}{method[1:]} {verb} IRIS {'; '.join(clauses)}."))
    if len(means) and not said:
        pathways, compared = (", ".join(means[column].unique()) for column in ("pathway", "metric"))
        said.append(("success", f"No other method beats IRIS on {pathways}, by {compared}."))
    return said


def _means(metrics: pd.DataFrame, names: Sequence[str]) -> pd.DataFrame:
    long = metrics.melt(["method", "pathway"], list(names), "metric")
    means = long.groupby(_COMPARED[:-1], sort=False)["value"].mean().reset_index()
    return means.assign(metric=means["metric"].map(TITLES))


def _beside_iris(long: pd.DataFrame, alike: list[str]) -> pd.DataFrame:
    own = long[long["method"] == runs.IRIS].rename(columns={"value": "iris"})[[*alike, "iris"]]
    return long[long["method"] != runs.IRIS].merge(own, on=alike)
