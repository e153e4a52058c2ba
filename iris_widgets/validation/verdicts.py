"""Count wins against IRIS, and say in plain words what a test found."""

import pandas as pd
from scipy.special import bdtrc

from iris_widgets.validation import runs
from iris_widgets.validation.scoring import METRICS, TITLES

_PAIRED = ["pathway", "fold", "metric"]
_VISIBLE = 0.001
_WINS = ["method", "metric", "iris_wins", "method_wins", "ties", "p_iris_better", "p_method_better"]


def wins(metrics: pd.DataFrame) -> pd.DataFrame:
    """Compare IRIS with each other method on every pathway and fold, by the paper's one-sided binomial tests."""
    rows = []
    for (method, metric), pairs in _paired(metrics).groupby(["method", "metric"], sort=False):
        lead = (pairs["iris"] - pairs["value"]).round(9)
        won, lost = int((lead > 0).sum()), int((lead < 0).sum())
        tails = (float(bdtrc(count - 1, won + lost, 0.5)) for count in (won, lost))
        rows.append((method, metric, won, lost, len(lead) - won - lost, *tails))
    return pd.DataFrame(rows, columns=_WINS)


def findings(metrics: pd.DataFrame) -> list[tuple[str, str]]:
    """Return sentences, each a `warning` or a `success`, on methods that beat IRIS in the mean or in most folds."""
    means = (
        _paired(metrics).groupby(["method", "metric", "pathway"], sort=False)[["value", "iris"]].mean().reset_index()
    )
    said, counted = [], wins(metrics)
    for method in runs.METHODS:
        ahead = means[(means["method"] == method) & (means["value"] - means["iris"] >= _VISIBLE)]
        clauses = [
            f"by {TITLES[str(metric)]} on "
            + ", ".join(f"{row.pathway!s} ({row.value:.3f} against {row.iris:.3f})" for row in rows.itertuples())
            for metric, rows in ahead.groupby("metric", sort=False)
        ]
        often = counted[(counted["method"] == method) & (counted["p_method_better"] < 0.05)]
        clauses += [
            f"in {row['method_wins']} of {row['method_wins'] + row['iris_wins']} comparisons "
            f"by {TITLES[row['metric']]} (p = {row['p_method_better']:.2g})"
            for row in often.to_dict("records")
        ]
        if clauses:
            verb = "beat" if method in (runs.RESPONSE_GENES, runs.SHUFFLED) else "beats"
            said.append(("warning", f"{method[0].upper()}{method[1:]} {verb} IRIS {'; '.join(clauses)}."))
    if len(means) and not said:
        compared = ", ".join(TITLES[metric] for metric in METRICS if metric in set(means["metric"]))
        said.append(("success", f"No other method beats IRIS on any pathway, in the mean of the folds ({compared})."))
    return said


def _paired(metrics: pd.DataFrame) -> pd.DataFrame:
    """Set each defined value of another method beside that of IRIS."""
    long = metrics.melt(["method", "pathway", "fold"], list(METRICS), "metric").dropna()
    own = long[long["method"] == runs.IRIS].rename(columns={"value": "iris"})[[*_PAIRED, "iris"]]
    return long[long["method"] != runs.IRIS].merge(own, on=_PAIRED)
