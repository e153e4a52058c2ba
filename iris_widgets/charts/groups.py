"""Charts that compare groups of cells: clusters, the combinations and pathways that they use, and their markers."""

import altair as alt
import numpy as np
import pandas as pd

from iris_widgets.charts.figure import (
    ACCENT,
    GREY,
    Colours,
    Figure,
    chart_of,
    either,
    figure,
    in_order,
    pale_unless_significant,
    pathway_colour,
    tips,
)
from iris_widgets.errors import check_table
from iris_widgets.metrics import SIGNIFICANT

_WIDTH = 560


def clusters(table: pd.DataFrame) -> Figure:
    """Draw what `iw.leiden` returns: each cluster's size, and its markers."""
    check_table(table, "what iw.leiden returns", "cluster", "cells", "markers")
    base = chart_of(table).encode(alt.Y("cluster:N", title=None, sort=None), alt.X("cells:Q", title="Cells"))
    labels = base.mark_text(align="left", dx=5, color=GREY).encode(text="markers:N")
    return figure(alt.layer(base.mark_bar(color=ACCENT), labels, width=200, height=alt.Step(18)))


def code_usage(table: pd.DataFrame, top: int = 20) -> Figure:
    """Draw what `iw.code_usage` returns: the share of each group that has each of the `top` combinations."""
    check_table(table, "what iw.code_usage returns", "column", "group", "signals", "share", "on")
    codes = in_order(table, "signals")[:top]
    panels = [
        chart_of(own.loc[own["signals"].isin(codes) & (own["on"] > 0), ["group", "signals", "share", "on", "fdr"]])
        .mark_circle(color=ACCENT, opacity=0.85)
        .encode(
            alt.X("signals:N", title=None)
            .scale(domain=codes)
            .axis(orient="top", labelAngle=-40, labels=not at, grid=True, gridOpacity=0.15, gridColor=GREY),
            alt.Y("group:N").scale(domain=in_order(own, "group")).axis(title=None, minExtent=120),
            alt.Size("share:Q", title="Share of the group")
            .scale(domain=[0, 1], range=[0, 330])
            .legend(format=".0%", values=[0.1, 0.5, 1]),
            tooltip=tips("group", "signals", share=".1%", on=",", fdr=".2g"),
        )
        .properties(width=alt.Step(min(_WIDTH // len(codes), 44)), height=alt.Step(20))
        for at, (_, own) in enumerate(table.groupby("column", sort=False))
    ]
    return figure(alt.vconcat(*panels))


def pathway_enrichment(table: pd.DataFrame, colours: Colours = None) -> Figure:
    """Draw what `iw.pathway_enrichment` or `iw.receptor_enrichment` returns.

    A bar is the share of a group that is on, and is pale unless that is significantly more than in the others,
    whose share is the tick.
    """
    check_table(table, "what iw.pathway_enrichment returns", "pathway", "share", "share_in_others", "odds_ratio", "fdr")
    pathways, rows = in_order(table, "pathway"), "group" if "group" in table else "pathway"
    rates = table[[column for column in ("fdr", "fdr_at_depth") if column in table]]
    base = chart_of(table.assign(significant=(rates < SIGNIFICANT).all(axis=1))).encode(
        alt.Y(f"{rows}:N", title=None, sort=in_order(table, rows)),
        tooltip=tips(rows, share=".1%", share_in_others=".1%", odds_ratio=".2f", fdr=".2g"),
    )
    across = alt.X("share:Q", title="Cells on").scale(domain=[0, 1]).axis(format="%", values=[0, 1], labelFlush=True)
    layers = alt.layer(
        base.mark_bar().encode(
            across,
            pathway_colour(table, colours),
            opacity=pale_unless_significant(),
        ),
        base.mark_tick(color=GREY, thickness=2).encode(x="share_in_others:Q"),
        width=300 if rows == "pathway" else min(max(_WIDTH // len(pathways) - 10, 80), 300),
        height=alt.Step(18),
    )
    return figure(layers if rows == "pathway" else layers.facet(alt.Facet("pathway:N", sort=pathways), columns=6))


def markers(table: pd.DataFrame, top: int = 12) -> Figure:
    """Draw the `top` genes at either end of what `iw.markers` returns. Those that are not significant are pale."""
    check_table(table, "what iw.markers returns", "name", "auc", "log2_fold", "fdr")
    ends = pd.concat([table[table["auc"] > 0.5].head(top), table[table["auc"] < 0.5].tail(top)])
    base = chart_of(ends.assign(rank=np.arange(len(ends)), significant=ends["fdr"] < SIGNIFICANT)).encode(
        alt.Y("rank:O", axis=None), tooltip=tips("name", auc=".2f", log2_fold=".2f", share=".0%", fdr=".2g")
    )
    bars = base.mark_bar().encode(
        alt.X("log2_fold:Q", title="log2 fold change"),
        color=either(alt.ColorValue, "datum.auc > 0.5", ACCENT, GREY),
        opacity=pale_unless_significant(),
    )
    names = base.mark_text(align="right", x=-6, limit=100).encode(text="name:N")  # a mark, so that it can be clicked
    return figure(alt.layer(bars, names, width=200, height=alt.Step(16)))
