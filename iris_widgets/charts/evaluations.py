"""Charts of a held-out test."""

import altair as alt
import pandas as pd

from iris_widgets.charts.figure import (
    GREY,
    Figure,
    by_pathway,
    chart_of,
    either,
    figure,
    in_order,
    tips,
)
from iris_widgets.errors import check_choice, check_table
from iris_widgets.validation import runs
from iris_widgets.validation.scoring import METRICS, TITLES

CURVES = {
    "roc": ("False-positive rate", "True-positive rate"),
    "precision-recall": ("Recall", "Precision"),
    "calibration": ("Predicted probability", "Share stimulated"),
}
_COLOURS = {
    runs.IRIS: "#5b67e0",
    runs.WITHOUT_QUERY: "#56b4e9",
    runs.WITHOUT_ADDED: "#b39ddb",
    runs.RESPONSE_GENES: "#e69f00",
    runs.PROGENY: "#a9744f",
    runs.ELASTIC_NET: "#009e73",
    runs.SVM: "#cc79a7",
    runs.FOREST: "#d55e00",
    runs.SHUFFLED: "#999933",
    runs.CHANCE: GREY,
}
_WIDTH = 205


def metrics(table: pd.DataFrame, metric: str = "auroc") -> Figure:
    """Draw an evaluation's `metrics` or `groups`: a dot for each fold or group, and a bar at their mean."""
    check_choice(metric, TITLES, "metric")
    check_table(table, "an evaluation's .metrics or .groups", "method", "pathway", metric)
    return _dots(table, metric, "group" if "group" in table.columns else "fold")


def seeds(table: pd.DataFrame, metric: str = "auroc") -> Figure:
    """Draw an evaluation's `runs`: a dot for each seed, averaged over the folds, and a bar at their mean."""
    check_choice(metric, TITLES, "metric")
    check_table(table, "an evaluation's .runs", "method", "pathway", "seed", metric)
    return _dots(table.groupby(["method", "pathway", "seed"], sort=False)[metric].mean().reset_index(), metric, "seed")


def curves(table: pd.DataFrame, curve: str = "roc") -> Figure:
    """Draw an evaluation's `curves`: `"roc"`, `"precision-recall"` or `"calibration"`."""
    check_choice(curve, CURVES, "curve")
    check_table(table, "an evaluation's .curves", "method", "pathway", "curve", "x", "y")
    table, (across, up) = table[table["curve"] == curve], CURVES[curve]
    base = chart_of(table).encode(
        alt.X("x:Q", title=across).scale(domain=[0, 1]), alt.Y("y:Q", title=up).scale(domain=[0, 1])
    )
    lines = base.mark_line().encode(
        _colour(table, legend=True),
        strokeWidth=either(alt.StrokeWidthValue, alt.datum.method == runs.IRIS, 2.2, 1.2),
        strokeDash=either(alt.StrokeDashValue, alt.datum.method == runs.CHANCE, [4, 3], [1, 0]),
        tooltip=tips("method"),
    )
    ideal = base.mark_line(color=GREY, strokeDash=[4, 3], strokeWidth=1).encode(alt.Y("x:Q", title=up))
    bins = base.mark_circle(opacity=0.85).encode(
        _colour(table, legend=True),
        alt.Size("share:Q", legend=None).scale(domain=[0, 1], range=[4, 400]),
        tooltip=tips("method", x=".2f", y=".2f", share=".1%"),
    )
    drawn = [ideal, lines.mark_line(opacity=0.45), bins] if curve == "calibration" else [lines]
    layers = alt.layer(*drawn, width=_WIDTH + 25, height=160)
    return figure(by_pathway(layers, table))


def matched(table: pd.DataFrame, metric: str = "auroc") -> Figure:
    """Draw an evaluation's `summary`: pooled results beside those within groups, and the groups that each won."""
    check_choice(metric, METRICS, "metric")
    check_table(table, "an evaluation's .summary", "method", "pathway", "metric", "pooled", "within", "won")
    table, kinds = table[table["metric"] == metric], {"pooled": "pooled", "within": "within groups"}
    long = pd.concat(
        table[["method", "pathway", "won", "groups"]].assign(
            result=title, value=table[kind], low=table[f"{kind}_low"], high=table[f"{kind}_high"]
        )
        for kind, title in kinds.items()
    ).dropna(subset="value")
    long["wins"] = [
        f"won {won} of {groups}" if groups else "" for won, groups in zip(long["won"], long["groups"], strict=True)
    ]
    base = chart_of(long).encode(_methods(long))
    marks = base.encode(
        alt.YOffset("result:N"), _colour(long), tooltip=tips("method", "result", value=".3f", low=".3f", high=".3f")
    )
    shape = alt.Shape("result:N", title=None).scale(domain=list(kinds.values()), range=["diamond", "circle"])
    layers = alt.layer(
        marks.mark_rule(strokeWidth=1.5).encode(_value("low", metric), x2="high:Q"),
        marks.mark_point(filled=True, opacity=1, size=45).encode(_value("value", metric), shape),
        base.transform_filter(alt.datum.result == kinds["within"])
        .mark_text(align="left", x=_WIDTH - 52, fontSize=10, color=GREY)
        .encode(text="wins:N"),
        width=_WIDTH - 60,
        height=26 * max(long["method"].nunique(), 1),
    )
    return figure(by_pathway(layers, long))


def wins(table: pd.DataFrame, metric: str = "auroc") -> Figure:
    """Draw an evaluation's `wins`: how often IRIS beat each method, and how often it lost."""
    check_choice(metric, METRICS, "metric")
    check_table(table, "an evaluation's .wins", "method", "metric", "iris_wins", "method_wins")
    table = table[table["metric"] == metric]
    table = table.assign(lost=-table["method_wins"], p=table[["p_iris_better", "p_method_better"]].min(axis=1))
    table["text"] = [f"{row.iris_wins!s} to {row.method_wins!s}, p = {row.p:.2g}" for row in table.itertuples()]
    base = chart_of(table).encode(
        _methods(table),
        tooltip=tips("method", iris_wins="d", method_wins="d", ties="d", p_iris_better=".2g", p_method_better=".2g"),
    )
    title = f"← pathways and folds lost by IRIS, and won → ({TITLES[metric]})"
    won = alt.X("iris_wins:Q", title=title).axis(labelExpr="abs(datum.value)", tickMinStep=1)
    return figure(
        alt.layer(
            base.mark_bar(color=_COLOURS[runs.IRIS]).encode(won),
            base.mark_bar().encode(alt.X("lost:Q", title=title), _colour(table)),
            base.mark_text(align="left", dx=6, color=GREY).encode(won, text="text:N"),
            width=480,
            height=alt.Step(20),
        )
    )


def _dots(table: pd.DataFrame, metric: str, unit: str) -> Figure:
    table = table[["method", "pathway", unit, metric]].dropna()
    base = chart_of(table).encode(_methods(table), _colour(table))
    dots = base.mark_circle(size=36, opacity=0.55).encode(
        _value(metric, metric), tooltip=tips("method", unit, **{metric: ".3f"})
    )
    means = base.transform_aggregate(mean=f"mean({metric})", groupby=["method", "pathway"])
    bars = means.mark_tick(thickness=2.5, size=15, opacity=1).encode(
        _value("mean", metric), tooltip=tips("method", mean=".3f")
    )
    return figure(by_pathway(alt.layer(dots, bars, width=_WIDTH, height=alt.Step(19)), table))


def _value(column: str, metric: str) -> alt.X:
    return alt.X(f"{column}:Q", title=TITLES[metric]).scale(zero=False, domainMax=1)


def _methods(table: pd.DataFrame) -> alt.Y:
    return alt.Y("method:N", title=None).scale(domain=in_order(table, "method"))


def _colour(table: pd.DataFrame, legend: bool = False) -> alt.Color:
    names = in_order(table, "method")
    scale = alt.Scale(domain=names, range=[_COLOURS.get(name, GREY) for name in names])
    return alt.Color("method:N", scale=scale, legend=alt.Legend(title=None, columns=5) if legend else None)
