"""The look that the charts of the linked views share.

The Explorer leaves their tables named and empty, and the browser fills them as the selection changes.
Neutral marks use `currentColor`, so that they follow the page's theme.
"""

import altair as alt
import pandas as pd

Table = pd.DataFrame | alt.NamedData

INK = "currentColor"


def own_colour() -> alt.Color:
    """Take each mark's colour from its row."""
    return alt.Color("colour:N", scale=None)


def styled(*layers: alt.Chart, left: int, bottom: int, top: int = 8) -> alt.LayerChart:
    """Layer charts inside fixed margins, in pixels, so that axes stay put when the data change."""
    chart = alt.LayerChart(
        layer=list(layers),
        width=360,
        height=200,
        autosize="none",
        background="transparent",
        padding={"left": left, "right": 12, "top": top, "bottom": bottom},
    )
    configured: alt.LayerChart = chart.configure_view(stroke=None).configure_axis(
        title=None,
        domain=False,
        ticks=False,
        labelColor=INK,
        labelOpacity=0.75,
        labelFont="inherit",
        labelFontSize=11,
        labelPadding=6,
        gridColor=INK,
        gridOpacity=0.1,
    )
    return configured
