"""What the charts of finished results share. Unlike those of the linked views, they hold their own data."""

import json
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

import altair as alt
import pandas as pd

from iris_widgets.charts.palette import pathway_colours

GREY, ACCENT = "#8a919b", "#6c78e0"
"""They show on both white and black."""

Colours = Mapping[str, str] | None
_Channel = TypeVar("_Channel")


class Figure(alt.VConcatChart):
    """An Altair chart that JupyterLab draws with its own Vega-Lite. Altair's default would need the network."""

    def _repr_mimebundle_(self, *_: Any, **__: Any) -> dict[str, Any]:
        return {"application/vnd.vegalite.v5+json": self.to_dict(), "text/plain": "<Altair chart>"}


def figure(chart: Any) -> Figure:
    """Give a chart the common look. Its text and background are left to the page."""
    config = {
        "view": {"stroke": None},
        "axis": {"domain": False, "ticks": False, "labelFontSize": 11, "labelPadding": 5, "labelLimit": 300},
        "axisQuantitative": {"tickCount": 4, "titleFontWeight": "normal", "gridColor": GREY, "gridOpacity": 0.2},
        "header": {"title": None, "labelFontSize": 12, "labelFontWeight": 600, "labelPadding": 4, "labelLimit": 220},
        "legend": {"orient": "bottom", "labelFontSize": 11, "titleFontWeight": "normal", "labelLimit": 220},
        "facet": {"spacing": 18},
    }
    return Figure(vconcat=[chart], config=config)


def chart_of(table: pd.DataFrame) -> alt.Chart:
    """Start a chart of a table, of any length."""
    chart = alt.Chart()
    chart.data = {"values": json.loads(table.to_json(orient="records", double_precision=12))}
    return chart


def by_pathway(chart: Any, table: pd.DataFrame, columns: int = 3) -> Any:
    """Give each pathway a panel."""
    return chart.facet(alt.Facet("pathway:N", sort=in_order(table, "pathway")), columns=columns)


def in_order(table: pd.DataFrame, column: str) -> list[Any]:
    """List a column's values as they first occur."""
    return list(dict.fromkeys(table[column].tolist()))


def pathway_colour(table: pd.DataFrame, colours: Colours, legend: bool = False) -> alt.Color:
    """Colour marks by their pathway."""
    return alt.Color(
        "pathway:N", scale=pathway_scale(table, colours), legend=alt.Legend(title=None) if legend else None
    )


def pathway_scale(table: pd.DataFrame, colours: Colours) -> alt.Scale:
    """Give each pathway of a table its colour."""
    names = in_order(table, "pathway")
    known = pathway_colours(names) | dict(colours or {})
    return alt.Scale(domain=names, range=[known[name] for name in names])


def either(channel: Callable[..., _Channel], test: object, then: object, otherwise: object) -> _Channel:
    """Give a channel one of two values. Altair would validate an `alt.condition`, which is much of a chart's time."""
    return channel(otherwise, condition={"test": str(test), "value": then})


def pale_unless_significant() -> alt.OpacityValue:
    """Fade the marks whose row is not `significant`."""
    return either(alt.OpacityValue, "datum.significant", 1, 0.3)


def tips(*names: str, **numbers: str) -> list[alt.Tooltip]:
    """List a tooltip's columns of text, then those of numbers, each with its format."""
    shown = [alt.Tooltip(f"{name}:N", title=name.replace("_", " ")) for name in names]
    return shown + [alt.Tooltip(f"{name}:Q", title=name.replace("_", " "), format=how) for name, how in numbers.items()]
