"""Which combinations of pathways occur, and when."""

from typing import Literal

import altair as alt

from iris_widgets.charts.style import INK, Table, own_colour, styled

_UPSET_MARGIN = 64
_COUNT = "datum.value ? format(datum.value, datum.value < 1e4 ? ',' : '~s') : ''"  # a zero would touch the matrix


def _slots() -> alt.X:
    return alt.X("slot:O").scale(type="band", paddingInner=0.22, paddingOuter=0.1).axis(None)


def upset_bars(counts: Table) -> alt.LayerChart:
    """Draw the top of an UpSet plot from `slot`, `colour`, `cells` and, of those, `selected`."""
    bars = alt.Chart(counts).encode(_slots(), tooltip="tip:N")
    return styled(
        bars.mark_bar(color=INK, opacity=0.03, y=0, y2=alt.expr("height"), cursor="pointer"),
        bars.mark_bar(color=INK, opacity=0.14, cursor="pointer").encode(
            alt.Y("cells:Q").axis(tickCount=3, labelExpr=_COUNT, labelOverlap=False)
        ),
        bars.mark_bar(cursor="pointer").encode(alt.Y("selected:Q"), own_colour()),
        left=_UPSET_MARGIN,
        bottom=4,
    )


def upset_dots(dots: Table) -> alt.LayerChart:
    """Draw the matrix of an UpSet plot from `slot`, `row`, `pathway`, `colour` and `on`."""
    y = alt.Y("pathway:N").sort(field="row", op="min").scale(type="band").axis(labelLimit=_UPSET_MARGIN - 6)
    matrix = alt.Chart(dots).encode(_slots(), y, tooltip="tip:N")
    on = matrix.transform_filter(alt.datum.on)
    return styled(
        matrix.mark_circle(size=60, color=INK, opacity=0.1, cursor="pointer"),
        on.mark_line(color=INK, opacity=0.35, strokeWidth=1.5).encode(detail="slot:O"),
        on.mark_circle(size=80, opacity=1, cursor="pointer").encode(own_colour()),
        left=_UPSET_MARGIN,
        top=0,
        bottom=2,
    )


def frequency_chart(shares: Table, x_axis: Literal["continuous", "short labels", "long labels"]) -> alt.LayerChart:
    """Stack the shares of combinations, each from `low` to `high`, and fade those not `selected`.

    Rows have a `start` and `end` on a continuous axis, and otherwise a `group` and its `order`.
    """
    bars = (
        alt.Chart(shares)
        .mark_rect(cursor="pointer")
        .encode(
            alt.Y("low:Q").scale(domain=[0, 1]).axis(format="%", values=[0, 0.5, 1]),
            alt.Y2("high:Q"),
            own_colour(),
            fillOpacity=alt.when(alt.datum.selected).then(alt.value(1)).otherwise(alt.value(0.16)),
            tooltip="tip:N",
        )
    )
    if x_axis == "continuous":
        x = alt.X("start:Q").scale(nice=False, zero=False).axis(grid=False, tickCount=6)
        return styled(bars.encode(x, x2="end:Q"), left=40, bottom=22)
    x = alt.X("group:N").sort(field="order", op="min").scale(paddingInner=0.12)
    if x_axis == "short labels":
        return styled(bars.encode(x.axis(labelAngle=0)), left=40, bottom=22)
    legible = alt.expr("bandwidth('x') > 7 ? 0.75 : 0")  # beyond that, the tooltip names the groups
    x = x.axis(labelAngle=-50, labelLimit=84, labelFontSize=10, labelOverlap=False, labelOpacity=legible)
    return styled(bars.encode(x), left=48, bottom=78)
