"""Charts along a lineage: its groups, its pathways, and the order of its combinations."""

import altair as alt
import pandas as pd

from iris_widgets.charts.figure import ACCENT, GREY, Colours, Figure, chart_of, figure, in_order, pathway_colour, tips
from iris_widgets.charts.palette import group_colours
from iris_widgets.errors import check_choice, check_table
from iris_widgets.histories.group_order import best_component

_MEASURES = {"frequency": "Cells that are on", "probability": "Mean probability", "score": "Response score"}
_WIDTH = 640


def group_order(table: pd.DataFrame) -> Figure:
    """Draw what `iw.pseudotime` returns: each group's median and quartiles, on the axis and the best component."""
    check_table(table, "what iw.pseudotime returns", "axis", "group", "low", "median", "high", "orders", "concordance")
    table = table[table["axis"].isin([*table["axis"][:1], best_component(table)[0]])]
    base = chart_of(table).encode(
        alt.Y("group:N", title=None).scale(domain=in_order(table, "group")),
        _group_colour(in_order(table, "group")),
        tooltip=tips("group", cells=",", median=".2f", concordance=".2f"),
    )
    layers = alt.layer(
        base.mark_rule(strokeWidth=7, strokeCap="round", opacity=0.5).encode(alt.X("low:Q", title=None), x2="high:Q"),
        base.mark_circle(size=70, opacity=1).encode(alt.X("median:Q", title=None)),
        width=240,
        height=alt.Step(20),
    )
    return figure(
        layers.facet(column=alt.Column("axis:N", sort=in_order(table, "axis"))).resolve_scale(x="independent")
    )


def trends(curves: pd.DataFrame, measure: str | None = None, colours: Colours = None) -> Figure:
    """Draw a history's `curves` with a band of one error, a row for each pathway and lineages side by side.

    `measure` is `"frequency"` or `"probability"`; by default the first that it has.
    """
    check_table(curves, "a history's .curves", "lineage", "pathway", "measure", "position", "mean", "error")
    check_choice(measure := measure or curves["measure"].iloc[0], in_order(curves, "measure"), "measure")
    curves = curves[curves["measure"] == measure]
    shares = None if measure == "score" else ".0%" if measure == "frequency" else ".1f"
    return _rows(curves, "pathway", pathway_colour(curves, colours), shares, _MEASURES[measure])


def gene_trends(curves: pd.DataFrame) -> Figure:
    """Draw a history's `gene_curves`, as `trends` draws pathways."""
    check_table(curves, "a history's .gene_curves", "lineage", "gene", "position", "mean", "error")
    return _rows(curves, "gene", alt.ColorValue(ACCENT), None, "Log expression")


def timeline(shares: pd.DataFrame, codes: pd.DataFrame) -> Figure:
    """Draw a history's `timeline`, with a bar under each of its `codes` from quartile to quartile."""
    check_table(shares, "a history's .timeline", "lineage", "signals", "position", "mean")
    check_table(codes, "a history's .codes", "lineage", "signals", "low", "median", "high")
    panels = []
    for lineage, own in codes.groupby("lineage", sort=False):
        rows = pd.concat([shares[shares["lineage"] == lineage].dropna(subset="mean").drop(columns="cells"), own])
        base, ends = chart_of(rows), _position(shares[shares["lineage"] == lineage])
        spans = base.transform_filter("isValid(datum.median)").encode(
            tooltip=tips("code", cells=",", share=".0%", median=".2f")
        )
        layers = alt.layer(
            base.transform_filter("isValid(datum.mean)")
            .mark_area(color=ACCENT, opacity=0.55, interpolate="monotone")
            .encode(ends, alt.Y("mean:Q", axis=None).scale(domain=[0, 1])),
            spans.mark_rule(y=30, strokeWidth=3, color=GREY).encode(x="low:Q", x2="high:Q"),
            spans.mark_circle(y=30, size=45, opacity=1, color=ACCENT).encode(x="median:Q"),
            width=_WIDTH - 120,
            height=28,
        )
        panels.append(layers.facet(row=_row(own, "signals", str(lineage)), spacing=7))
    return figure(alt.vconcat(*panels))


def code_order(codes: pd.DataFrame) -> Figure:
    """Draw a history's `expected` or `codes` from top to bottom, each where its cells lie."""
    check_table(codes, "a history's .expected or .codes", "lineage", "code", "start", "low", "median", "high", "end")
    base = chart_of(codes.assign(place=range(len(codes)))).encode(
        alt.Y("code:N", title=None).sort(field="place"), tooltip=tips("code", cells=",", median=".2f")
    )
    layers = alt.layer(
        base.mark_rule(color=GREY).encode(alt.X("start:Q", title="Position").scale(zero=False), x2="end:Q"),
        base.mark_rule(color=ACCENT, strokeWidth=8, opacity=0.5).encode(x="low:Q", x2="high:Q"),
        base.mark_circle(color=ACCENT, size=70, opacity=1).encode(x="median:Q"),
        width=_WIDTH - 160,
        height=alt.Step(20),
    )
    by_lineage = layers.facet(alt.Facet("lineage:N", sort=in_order(codes, "lineage")), columns=1)
    return figure(by_lineage.resolve_scale(x="independent", y="independent"))


def sample_trends(samples: pd.DataFrame, colours: Colours = None) -> Figure:
    """Draw a history's `samples`: a dot for each sample's own trend. They agree if they lie on one side of 0."""
    check_table(samples, "a history's .samples", "lineage", "pathway", "measure", "sample", "rho")
    samples = samples[samples["measure"].isin(samples["measure"][:1])].dropna(subset="rho")
    dots = (
        chart_of(samples)
        .mark_circle(size=50, opacity=0.6)
        .encode(
            alt.X("rho:Q", title="Spearman's rho").scale(domain=[-1, 1]).axis(values=[-1, 0, 1], gridOpacity=0.6),
            alt.Y("pathway:N", title=None, sort=in_order(samples, "pathway")),
            pathway_colour(samples, colours),
            tooltip=tips("sample", cells=",", rho=".2f"),
        )
        .properties(width=220, height=alt.Step(20))
    )
    return figure(dots.facet(alt.Facet("lineage:N", sort=in_order(samples, "lineage")), columns=3))


def _rows(curves: pd.DataFrame, by: str, colour: alt.Color | alt.ColorValue, shares: str | None, title: str) -> Figure:
    curves = curves.dropna(subset="mean")
    error, top = curves["error"].fillna(0), 1 if shares else None
    curves = curves.assign(low=curves["mean"] - error, high=(curves["mean"] + error).clip(upper=top))
    base = chart_of(curves).encode(alt.X("position:Q", title="Position").scale(zero=False, nice=False), colour)
    scale = alt.Scale(domain=[0, 1], clamp=True) if shares else alt.Scale()
    axis = alt.Axis(title=None, format=shares or ".4~f", tickCount=1 if shares else 2)
    layers = alt.layer(
        base.mark_area(opacity=0.25).encode(alt.Y("low:Q", scale=scale, axis=axis), y2="high:Q"),
        base.mark_line(strokeWidth=1.8).encode(y="mean:Q"),
        base.mark_circle(size=120, opacity=0).encode(
            y="mean:Q", tooltip=tips(by, position=".2f", mean=".2f", error=".3f", cells=",")
        ),
        width=max(_WIDTH // curves["lineage"].nunique() - 18, 130),
        height=46,
    )
    grid = layers.facet(row=_row(curves, by, title), column=alt.Column("lineage:N", sort=in_order(curves, "lineage")))
    return figure(
        grid.resolve_scale(
            x="independent" if _ends_differ(curves) else "shared", y="shared" if shares else "independent"
        )
    )


def _ends_differ(curves: pd.DataFrame) -> bool:
    """Whether lineages have axes of their own, as adopted columns do."""
    ends = curves.groupby("lineage")["position"].agg(["min", "max"])
    return bool((ends.max() - ends.min()).max() > 0.2 * (ends["max"] - ends["min"]).min())


def _row(table: pd.DataFrame, column: str, title: str) -> alt.Row:
    header = alt.Header(
        title=title, titleFontWeight="normal", labelAngle=0, labelAlign="left", labelFontWeight="normal"
    )
    return alt.Row(f"{column}:N", sort=in_order(table, column), header=header)


def _position(table: pd.DataFrame) -> alt.X:
    ends = [table["position"].min(), table["position"].max()]
    return alt.X("position:Q", title="Position").scale(domain=ends, nice=False, clamp=True).axis(grid=False)


def _group_colour(groups: list[str]) -> alt.Color:
    return alt.Color("group:N", legend=None).scale(domain=groups, range=group_colours(len(groups)))
