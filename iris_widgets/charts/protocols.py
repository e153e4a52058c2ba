"""Charts of protocols, designs and plates."""

from typing import Any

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
    pathway_colour,
    pathway_scale,
    tips,
)
from iris_widgets.errors import check_table
from iris_widgets.protocols.design import KINDS
from iris_widgets.protocols.reagents import ADD, INHIBIT, TEST, WITHHOLD
from iris_widgets.protocols.screen_files import MATCHED

_WIDTH = 760
_FILL = {ADD: 0.6, TEST: 0.2, INHIBIT: 0, WITHHOLD: 0}
_SIGNS = {ADD: "", TEST: "? ", INHIBIT: "⊣ ", WITHHOLD: ""}
_WELLS = ("#d9a6d0", "#a2d5cc", "#e4d8a5", "#b5ade6")  # pale and opaque, for black numbers on any background
_MOST_PLATES, _MOST_BARCODES = 12, 400


def protocol(table: pd.DataFrame, colours: Colours = None) -> Figure:
    """Draw a protocol by day: an added signal is filled, an undecided one pale, and an inhibitor outlined."""
    check_table(table, "a protocol", "step", "day", "end_day", "pathway", "action", "reagent")
    table, axis = _on_axis(table, "step")
    reagent = table["reagent"].where(table["reagent"] != "", table["action"]).where(table["action"] != WITHHOLD, "")
    table["label"] = table["action"].map(_SIGNS) + reagent
    details = tips("pathway", "action", "reagent", "dose", *["state"] * ("state" in table))
    layers = _lanes(table, axis, "pathway", colours, details + (tips(share=".0%") if "share" in table else []))
    if "name" in table:
        steps = table.drop_duplicates("step")
        titles = chart_of(steps[["middle", "room", "name", "stage"]]).encode(x="middle:Q")
        layers += [
            titles.mark_text(
                y=y, limit=alt.ExprRef("datum.room"), fontSize=11, fontWeight="bold" if y < -10 else "normal"
            ).encode(text=f"{column}:N")
            for column, y in (("name", -22), ("stage", -8))
        ]
    return figure(alt.layer(*layers, width=_WIDTH, height=alt.Step(26)))


def comparison(periods: pd.DataFrame, colours: Colours = None) -> Figure:
    """Draw a comparison's `periods`: each pathway as proposed and as published, with a star where they differ."""
    check_table(periods, "a comparison's .periods", "period", "day", "end_day", "pathway", "proposed", "published")
    periods, axis = _on_axis(periods, "period")
    sides = ["published", "proposed"]
    table = periods.melt([column for column in periods if column not in sides], sides, "protocol", "action")
    marked = np.where(table["differs"] & (table["protocol"] == "proposed"), "★", "")
    table["label"] = table["action"].map(_SIGNS) + marked.astype(object)
    details = tips("pathway", "action", step="d", published_step="d")
    layers = alt.layer(*_lanes(table, axis, "protocol", colours, details), width=_WIDTH - 60, height=alt.Step(17))
    header = alt.Header(labelAngle=0, labelAlign="left")
    return figure(layers.facet(row=alt.Row("pathway:N", sort=in_order(table, "pathway"), header=header), spacing=8))


def design(table: pd.DataFrame, colours: Colours = None) -> Figure:
    """Draw what `iw.design_screen` returns: a column for each condition, filled where a signal is on."""
    check_table(table, "what iw.design_screen returns", "condition", "kind", "step", "pathway", "on")
    table = table.assign(
        factor=table["pathway"] + ", step " + table["step"].astype(str), at=pd.factorize(table["condition"])[0]
    )
    size = table["at"].max() + 1
    across = alt.X("at:Q", axis=None).scale(domain=[0, size], nice=False)
    cells = (
        chart_of(table.loc[table["on"], ["condition", "factor", "pathway", "at"]])
        .transform_calculate(end=f"datum.at + {0.85 if size <= 150 else 1}")
        .mark_bar()
        .encode(
            across,
            alt.Y("factor:N", title=None).scale(domain=in_order(table, "factor")),
            pathway_colour(table, colours),
            x2="end:Q",
            tooltip=tips("condition", "factor"),
        )
    )
    starts = chart_of(table.drop_duplicates("kind")[1:][["at"]]).mark_rule(color=GREY, xOffset=-0.5).encode(across)
    return figure(alt.layer(cells, starts, width=min(_WIDTH - 40, 30 * size), height=alt.Step(15)))


def plates(table: pd.DataFrame) -> Figure:
    """Draw the first 12 plates of what `iw.plate_map` returns, with each well coloured by its kind of condition."""
    check_table(table, "what iw.plate_map returns", "plate", "well", "row", "column", "condition", "kind", "replicate")
    table = table.loc[
        table["plate"] <= _MOST_PLATES, ["plate", "well", "row", "column", "condition", "kind", "replicate"]
    ]
    number = table["condition"].str.extract(r" (\d+)$", expand=False).where(table["kind"] != KINDS[0], "C")
    kinds = dict(zip(KINDS, _WELLS, strict=True))
    base = chart_of(table.assign(number=number)).encode(
        alt.X("column:O", title=None).axis(orient="top", labelAngle=0),
        alt.Y("row:N", title=None),
        tooltip=tips("condition", "well", replicate="d"),
    )
    present = in_order(table, "kind")
    colour = alt.Color("kind:N", title=None).scale(domain=present, range=[kinds.get(kind, GREY) for kind in present])
    layers = alt.layer(
        base.mark_circle(size=560, opacity=1).encode(colour),
        base.mark_text(fontSize=9, color="black").encode(text="number:N"),
        width=alt.Step(27),
        height=alt.Step(27),
    )
    header = alt.Header(labelExpr="'Plate ' + datum.value")
    return figure(layers.facet(alt.Facet("plate:O", header=header), columns=2 if table["column"].max() > 6 else 4))


def barcodes(table: pd.DataFrame) -> Figure:
    """Draw the `cells` table of a screen's record: the cells of each matched barcode, and those that match none."""
    check_table(table, 'a screen\'s uns["iris"]["screen"]["tables"]["cells"]', "outcome", "barcode", "cells")
    matched = table[table["outcome"] == MATCHED].head(_MOST_BARCODES)
    each = (
        chart_of(matched)
        .mark_bar(color=ACCENT)
        .encode(
            alt.X("barcode:N", title=None, sort=None).axis(labelOverlap=True),
            alt.Y("cells:Q", title="Cells"),
            tooltip=tips("barcode", cells=","),
        )
    )
    totals = (
        chart_of(table.groupby("outcome", sort=False, as_index=False)[["cells"]].sum())
        .mark_bar()
        .encode(
            alt.X("cells:Q", title="Cells"),
            alt.Y("outcome:N", title=None, sort=None),
            color=either(alt.ColorValue, alt.datum.outcome == MATCHED, ACCENT, GREY),
            tooltip=tips("outcome", cells=","),
        )
    )
    width = _WIDTH - 100
    return figure(alt.vconcat(totals.properties(width=width), each.properties(width=width, height=110)))


def _on_axis(table: pd.DataFrame, number: str) -> tuple[pd.DataFrame, alt.X]:
    """Place steps by their days or, if there are none, by their `number`. `room` is their width in pixels."""
    timed = table["day"].notna().all()
    start, end = (table["day"], table["end_day"]) if timed else (table[number] - 0.5, table[number] + 0.5)
    table = table.assign(start=start, end=end, middle=(start + end) / 2)
    table["room"] = _WIDTH * (end - start) / (end.max() - start.min()) - 6
    ticks = sorted({*start, *end} if timed else {*table[number]})
    axis = alt.X("start:Q", title="Day" if timed else "Step").scale(domain=[start.min(), end.max()], nice=False)
    return table, axis.axis(values=ticks, tickCount=len(ticks), format=".4~f", grid=bool(timed))


def _lanes(table: pd.DataFrame, axis: alt.X, lane: str, colours: Colours, details: list[alt.Tooltip]) -> list[Any]:
    base = chart_of(table).encode(alt.Y(f"{lane}:N", title=None, sort=in_order(table, lane)), tooltip=details)
    colour = pathway_scale(table, colours)
    bars = base.mark_bar(cornerRadius=4, xOffset=1.5, x2Offset=-1.5, height=alt.RelativeBandSize(0.8)).encode(
        axis,
        alt.Fill("pathway:N", scale=colour, legend=None),
        alt.Stroke("pathway:N", scale=colour, legend=None),
        alt.FillOpacity("action:N", legend=None).scale(type="ordinal", domain=list(_FILL), range=list(_FILL.values())),
        strokeOpacity=either(alt.StrokeOpacityValue, alt.datum.action == INHIBIT, 1, 0),
        x2="end:Q",
    )
    return [bars, base.mark_text(fontSize=11, limit=alt.ExprRef("datum.room")).encode(x="middle:Q", text="label:N")]
