"""Charts of the gene audit, the architecture sweep, carry-over and the diversity of conditions."""

import altair as alt
import numpy as np
import pandas as pd

from iris_widgets.charts.figure import (
    GREY,
    Colours,
    Figure,
    by_pathway,
    chart_of,
    either,
    figure,
    in_order,
    pathway_colour,
    tips,
)
from iris_widgets.charts.palette import VIRIDIS, group_colours
from iris_widgets.data.genes import UNMEASURED
from iris_widgets.errors import check_choice, check_table
from iris_widgets.validation.audit import INFERRED

_HEAT_MAP, _LABELLED_CONDITIONS = 440, 60


def gene_matches(table: pd.DataFrame) -> Figure:
    """Draw an audit's `genes`: how much of each pathway's evidence lies in genes that matched in each way."""
    check_table(table, "an audit's .genes", "pathway", "how", "importance")
    shares = table.groupby(["pathway", "how"], sort=False)["importance"].agg(genes="size", evidence="sum").reset_index()
    ways = [how for how in table["how"].value_counts().index if how != UNMEASURED]
    colours = dict(zip(ways, group_colours(len(ways) + 1)[1:], strict=True)) | {UNMEASURED: GREY}
    bars = (
        chart_of(shares.assign(order=shares["how"].map(list(colours).index)))
        .mark_bar()
        .encode(
            alt.X("evidence:Q", title="Share of the evidence").scale(domain=[0, 1]).axis(format="%"),
            alt.Y("pathway:N", title=None, sort=in_order(table, "pathway")),
            alt.Color("how:N").scale(domain=list(colours), range=list(colours.values())).legend(title=None, columns=4),
            alt.Order("order:Q"),
            tooltip=tips("pathway", "how", genes=",", evidence=".1%"),
        )
    )
    return figure(bars.properties(width=640, height=alt.Step(20)))


def fills(table: pd.DataFrame, colours: Colours = None) -> Figure:
    """Draw an audit's `fills`: the share of calls that change when the unmeasured genes are filled in."""
    check_table(table, "an audit's .fills", "pathway", "fill", "changed", "changed_share")
    table = table[table["fill"] != INFERRED]
    table = table.assign(filled_with=[f"{fill} count{'s' * (fill != '1')}" for fill in table["fill"]])
    base = chart_of(table).encode(
        alt.X("changed_share:Q", title="Calls that change").scale(domain=[0, 1]).axis(format="%", values=[0, 0.5, 1]),
        alt.Y("filled_with:N", title=None, sort=None),
        tooltip=tips("pathway", "filled_with", changed=",", called=",", cells=","),
    )
    labels = base.mark_text(align="left", dx=4, color=GREY).encode(alt.Text("changed_share:Q", format=".1%"))
    layers = alt.layer(base.mark_bar().encode(pathway_colour(table, colours)), labels, width=200, height=alt.Step(18))
    return figure(by_pathway(layers, table))


def sweep(table: pd.DataFrame, pathway: str | None = None) -> Figure:
    """Draw a sweep's `scores` as a heat map: the AUPRC of one pathway, or the mean of all. A star marks the best."""
    check_table(table, "a sweep's .scores", "n_layers", "n_hidden", "n_latent", "pathway", "auprc", "best")
    if pathway is not None:
        check_choice(pathway, in_order(table, "pathway"), "pathway")
    rows = table if pathway is None else table[table["pathway"] == pathway]
    cells = (
        rows.groupby(["n_layers", "n_hidden", "n_latent"])
        .agg(auprc=("auprc", "mean"), best=("best", "all"))
        .reset_index()
    )
    cells["layers"] = [f"{layers} layer{'s' * (layers > 1)}" for layers in cells["n_layers"]]
    cells["text"] = [f"{row.auprc:.3f}{' ★' if row.best else ''}" for row in cells.itertuples()]
    base = chart_of(cells).encode(
        alt.X("n_hidden:O").axis(title="Hidden units", labelAngle=0, titleFontWeight="normal"),
        alt.Y("n_latent:O").axis(title="Latent dimensions", titleFontWeight="normal"),
        tooltip=tips(n_layers="d", n_hidden="d", n_latent="d", auprc=".4f"),
    )
    high = max(cells["auprc"], default=1)
    low = min([*cells["auprc"], high - 0.02])  # so that differences within noise do not span the colours
    light = alt.datum.auprc >= (low + high) / 2
    layers = alt.layer(
        base.mark_rect().encode(
            alt.Color("auprc:Q", title="Held-out AUPRC").scale(domain=[low, high], range=VIRIDIS).legend(format=".3f")
        ),
        base.mark_text().encode(text="text:N", color=either(alt.ColorValue, light, "black", "white")),
        width=alt.Step(56),
        height=alt.Step(40),
    )
    return figure(layers.facet(alt.Facet("layers:N"), columns=3 if cells["n_hidden"].nunique() < 5 else 2))


def carry_over(table: pd.DataFrame, colours: Colours = None) -> Figure:
    """Draw what `iw.carry_over` returns: the false-positive rates with and without earlier exposure."""
    check_table(table, "what iw.carry_over returns", "pathway", "screen", "exposed", "rate")
    table = table.assign(earlier=np.where(table["exposed"], "exposed earlier", "not exposed earlier"))
    kinds = ["not exposed earlier", "exposed earlier"]
    bars = (
        chart_of(table)
        .mark_bar()
        .encode(
            alt.X("rate:Q", title="False-positive rate").axis(format="%"),
            alt.Y("screen:N", title=None, sort=None),
            alt.YOffset("earlier:N").scale(domain=kinds),
            alt.Opacity("earlier:N", title=None).scale(domain=kinds, range=[0.35, 1]).legend(symbolFillColor=GREY),
            pathway_colour(table, colours),
            tooltip=tips("screen", "earlier", rate=".1%", false_positives=",", controls=",", p_value=".2g"),
        )
    )
    return figure(by_pathway(bars.properties(width=210, height=alt.Step(13)), table))


def diversity(correlations: pd.DataFrame, tree: pd.DataFrame | None = None) -> Figure:
    """Draw the `correlations` between conditions as a heat map, beside their `tree`."""
    check_table(correlations, "a diversity's .correlations", "first", "second", "correlation")
    names = in_order(correlations, "first")
    square = correlations.pivot(index="first", columns="second", values="correlation").loc[names, names].to_numpy()
    # One row a condition, which the browser unfolds: a row a pair would be megabytes of names.
    rows = pd.DataFrame(
        {"first": names, "correlation": square.round(3).tolist(), "at": [list(range(len(names)))] * len(names)}
    )
    labelled, side = len(names) <= _LABELLED_CONDITIONS, min(_HEAT_MAP, 44 * len(names))
    side = max(side, 11 * len(names) * labelled)
    order, columns = alt.Scale(domain=names), [{"at": at, "second": name} for at, name in enumerate(names)]
    heat = (
        chart_of(rows)
        .transform_flatten(["correlation", "at"])
        .transform_lookup("at", alt.LookupData(alt.InlineData(columns), "at", ["second"]))
        .mark_rect()
        .encode(
            alt.X("at:O", axis=None),
            alt.Y("first:N", title=None, scale=order).axis(orient="right", labels=labelled),
            alt.Color("correlation:Q", title="Pearson r").scale(range=VIRIDIS),
            tooltip=tips("first", "second", correlation=".3f"),
        )
        .properties(width=side, height=side)
    )
    if tree is None:
        return figure(heat)
    check_table(tree, "a diversity's .tree", "left", "right", "height")
    branches = (
        chart_of(_branches(tree))
        .mark_rule(color=GREY)
        .encode(
            alt.X("x:Q", title="Ward distance").scale(reverse=True, nice=False).axis(grid=False, tickCount=2),
            alt.Y("y:Q", axis=None).scale(domain=[len(names), 0], nice=False),
            x2="x2:Q",
            y2="y2:Q",
        )
    )
    return figure(alt.hconcat(branches.properties(width=110, height=side), heat, spacing=2))


def _branches(tree: pd.DataFrame) -> pd.DataFrame:
    """Lay a tree out as lines, with leaf `n` at y = n + 0.5 and the height along x."""
    nodes, lines = [(0.0, leaf + 0.5) for leaf in range(len(tree) + 1)], []
    for left, right, height in zip(tree["left"], tree["right"], tree["height"], strict=True):
        (x1, y1), (x2, y2) = nodes[left], nodes[right]
        lines += [(x1, y1, height, y1), (x2, y2, height, y2), (height, y1, height, y2)]
        nodes.append((height, (y1 + y2) / 2))
    return pd.DataFrame(lines, columns=["x", "y", "x2", "y2"])
