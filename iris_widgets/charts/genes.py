"""Charts of the genes behind a call."""

import altair as alt
import numpy as np
import pandas as pd

from iris_widgets.charts.figure import (
    GREY,
    Colours,
    Figure,
    by_pathway,
    chart_of,
    figure,
    pale_unless_significant,
    pathway_colour,
    tips,
)
from iris_widgets.errors import check_table
from iris_widgets.metrics import SIGNIFICANT


def saliency(table: pd.DataFrame, top: int = 20, colours: Colours = None) -> Figure:
    """Draw the `top` genes of each pathway in what `iw.saliency` returns. A star marks a response gene."""
    check_table(table, "what iw.saliency returns", "pathway", "name", "saliency", "rank", "response_gene")
    table = table[table["rank"] <= top]
    table = table.assign(label=np.where(table["response_gene"], "★ ", "") + table["name"].to_numpy(object))
    base = chart_of(table).encode(
        alt.Y("rank:O", axis=None), tooltip=tips("name", rank="d", saliency=".3f", gradient=".3f")
    )
    layers = alt.layer(
        base.mark_bar().encode(
            alt.X("saliency:Q", title="Log odds per standard deviation"), pathway_colour(table, colours)
        ),
        base.mark_text(align="right", x=-6, limit=100).encode(text="label:N"),  # a mark, so that it can be clicked
        width=170,
        height=alt.Step(17),
    )
    return figure(by_pathway(layers, table).resolve_scale(x="independent"))


def ablation(curves: pd.DataFrame, genes: pd.DataFrame | None = None, colours: Colours = None) -> Figure:
    """Draw an ablation's `curves` as dots with their fits, and mark where its response `genes` were resampled."""
    check_table(curves, "an ablation's .curves", "pathway", "genes", "auroc", "left", "fit")
    curves = table = curves.dropna(subset="left")
    if genes is not None:
        check_table(genes, "an ablation's .genes", "pathway", "name", "rank", "response_gene")
        known = genes[genes["response_gene"] & genes["pathway"].isin(curves["pathway"])]
        table = pd.concat(
            [curves, pd.DataFrame({"pathway": known["pathway"], "genes": known["rank"], "name": known["name"]})]
        )
    ticks = alt.Axis(values=[0, 10, 100, 1000, 10000], title="Genes resampled")
    base = chart_of(table).encode(alt.X("genes:Q", axis=ticks).scale(type="symlog", nice=False))
    points, up = base.transform_filter("isValid(datum.left)"), "Accuracy left"
    layers = alt.layer(
        points.mark_line(color=GREY, strokeWidth=1.2, interpolate="monotone").encode(alt.Y("fit:Q", title=up)),
        points.mark_circle(size=26, opacity=1).encode(
            alt.Y("left:Q", title=up).axis(format="%"),
            pathway_colour(curves, colours),
            tooltip=tips(genes=",", auroc=".3f", left=".0%"),
        ),
        base.transform_filter("isValid(datum.name)")
        .mark_text(text="★", y=142, fontSize=12)
        .encode(tooltip=tips("name", genes=",")),
        width=230,
        height=150,
    )
    return figure(by_pathway(layers, curves))


def enrichment(table: pd.DataFrame, top: int = 12, colours: Colours = None) -> Figure:
    """Draw each pathway's `top` terms in what `iw.enrichment` returns, without those that are `similar_to` others.

    Terms that are not significant are pale, and come last.
    """
    check_table(table, "what iw.enrichment returns", "pathway", "term", "nes", "fdr", "similar_to")
    table = table[table["similar_to"] == ""].assign(significant=table["fdr"] < SIGNIFICANT, strength=table["nes"].abs())
    strongest = table.sort_values(["significant", "strength"], ascending=False).groupby("pathway").head(top)
    table = strongest.sort_index()
    table["leading"] = [" ".join(genes.split()[:12]) for genes in table.pop("leading_genes")]
    bars = (
        chart_of(table)
        .mark_bar()
        .encode(
            alt.X("nes:Q", title="Normalised enrichment score"),
            alt.Y("term:N", title=None, sort="-x").axis(
                labelExpr=r"replace(datum.value, / \(GO:\d+\)$/, '')", labelLimit=400
            ),
            pathway_colour(table, colours),
            opacity=pale_unless_significant(),
            tooltip=tips("term", "leading", nes=".2f", fdr=".2g", size="d"),
        )
    )
    return figure(by_pathway(bars.properties(width=320, height=alt.Step(18)), table, 1).resolve_scale(y="independent"))
