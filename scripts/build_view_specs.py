"""Write the linked views' Altair charts into the front end: python -m scripts.build_view_specs.

They never change at run time, and importing Altair would delay the Explorer's first paint by a second.
"""

import json
from pathlib import Path
from typing import Any

from altair import NamedData

from iris_widgets.charts.activity import activity_chart
from iris_widgets.charts.combinations import frequency_chart, upset_bars, upset_dots
from iris_widgets.charts.loss import loss_chart

FILE = Path(__file__).resolve().parents[1] / "js" / "ui" / "specs.json"


def specs() -> dict[str, Any]:
    """Return the charts, with named tables for the browser to fill."""
    rows, context, brush = map(NamedData, ("rows", "context", "brush"))
    charts = {
        "calls": activity_chart(rows, context, brush, shares=True),
        "scores": activity_chart(rows, context, brush, shares=False),
        "bars": upset_bars(rows),
        "dots": upset_dots(rows),
        "alongAxis": frequency_chart(rows, "continuous"),
        "byStage": frequency_chart(rows, "short labels"),
        "byGroup": frequency_chart(rows, "long labels"),
        "loss": loss_chart(rows),
    }
    return {name: {k: v for k, v in chart.to_dict().items() if k != "$schema"} for name, chart in charts.items()}


if __name__ == "__main__":
    lines = ",\n".join(f"{json.dumps(name)}: {json.dumps(spec)}" for name, spec in specs().items())
    FILE.write_text(f"{{\n{lines}\n}}\n", encoding="utf-8")
