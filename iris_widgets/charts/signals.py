"""Charts of external signals: the ranking, expression, flows, pairs, pathways, processes, criticality and recovery."""

import altair as alt
import pandas as pd

from iris_widgets.charts.figure import (
    ACCENT,
    GREY,
    Figure,
    chart_of,
    either,
    figure,
    in_order,
    tips,
)
from iris_widgets.charts.palette import VIRIDIS, group_colours
from iris_widgets.errors import check_table
from iris_widgets.external.database import LIGAND, TARGET

_MOST_ROWS = 40


def ligands(table: pd.DataFrame, top: int = 15) -> Figure:
    """Draw the `top` of the `ligands` of external signals. Those that the cells make themselves are grey."""
    check_table(table, "the .ligands of external signals", "external", "receptor", "outflow")
    merit = "score" if "score" in table else "outflow"
    evidence = tips("process", "factor", p_corrected=".3f") if merit == "score" else []
    bars = _bars(table[:top].reset_index(names="name"), "name", merit, merit.capitalize()).encode(
        color=either(alt.ColorValue, "datum.external", ACCENT, GREY),
        tooltip=tips("name", "receptor", **{merit: ".2f"}) + evidence,
    )
    return figure(bars)


def signal_expression(table: pd.DataFrame) -> Figure:
    """Draw the `expression` of external signals as a heat map, with up to 40 genes of each role."""
    check_table(table, "the .expression of external signals", "gene", "role", "group", "mean")
    table = table[table.groupby(["role", "group"]).cumcount() < _MOST_ROWS]
    cells = (
        chart_of(table)
        .mark_rect()
        .encode(
            alt.X("group:N", title=None, sort=in_order(table, "group")).axis(labelLimit=110),
            alt.Y("gene:N", title=None, sort=None),
            alt.Color("mean:Q", title="Mean log expression").scale(range=VIRIDIS, type="sqrt"),
            tooltip=tips("gene", "group", mean=".3f"),
        )
        .properties(width=alt.Step(14), height=alt.Step(14))
    )
    return figure(
        cells.facet(alt.Facet("role:N", sort=in_order(table, "role")), columns=4).resolve_scale(y="independent")
    )


def flows(table: pd.DataFrame) -> Figure:
    """Draw the total of the `flows` out of each ligand, and into each target, with the critical one on top."""
    check_table(table, "the .flows of external signals", LIGAND, TARGET, "flow")
    panels = [
        _bars(
            table.groupby(role)["flow"].sum().nlargest(_MOST_ROWS).rename_axis("name").reset_index(),
            "name",
            "flow",
            title,
        )
        for role, title in {LIGAND: "Total outflow", TARGET: "Total inflow"}.items()
    ]
    return figure(alt.hconcat(*panels))


def signal_pairs(table: pd.DataFrame) -> Figure:
    """Draw what `iw.signal_pairs` returns, for up to 40 ligands and targets: a dot's size is its pair's flow."""
    check_table(table, "what iw.signal_pairs returns", LIGAND, TARGET, "flow", "cluster")
    shown = {role: table.groupby(role)["flow"].sum().nlargest(_MOST_ROWS).index for role in (LIGAND, TARGET)}
    table = table[table[LIGAND].isin(shown[LIGAND]) & table[TARGET].isin(shown[TARGET])].sort_values("cluster")
    dots = (
        chart_of(table)
        .mark_circle(opacity=1)
        .encode(
            alt.X(f"{TARGET}:N", title=None, sort=None).axis(orient="top", labelAngle=-45),
            alt.Y(f"{LIGAND}:N", title=None, sort=None),
            alt.Color("cluster:N", title="Cluster").scale(range=group_colours(table["cluster"].nunique())),
            alt.Size("flow:Q", legend=None).scale(range=[20, 240]),
            tooltip=tips(LIGAND, TARGET, "cluster", flow=".3f"),
        )
    )
    return figure(dots.properties(width=alt.Step(20), height=alt.Step(20)))


def signal_pathways(table: pd.DataFrame) -> Figure:
    """Draw the activation index of the `pathways` of external signals."""
    check_table(table, "the .pathways of external signals", "pathway", "activation_index")
    return figure(_bars(table[:_MOST_ROWS], "pathway", "activation_index", "Activation index"))


def signal_processes(table: pd.DataFrame, top: int = 10) -> Figure:
    """Draw the `top` of what `iw.signal_processes` returns: each term's share of the genes, and of the expression."""
    check_table(table, "what iw.signal_processes returns", "term", "fdr", "gene_share", "expression_share")
    terms = table[:top].assign(term=table["term"][:top].str.replace(r" \(GO:\d+\)$", "", regex=True))
    return _paired(terms, "term", {"gene_share": "of the genes", "expression_share": "of the expression"}, "Share")


def criticality(table: pd.DataFrame) -> Figure:
    """Draw what `iw.criticality` returns: each group's index, beside that of random genes."""
    check_table(table, "what iw.criticality returns", "group", "index", "random")
    return _paired(table, "group", {"index": "its genes", "random": "random genes"}, "Index of criticality")


def sender_recovery(table: pd.DataFrame) -> Figure:
    """Draw what `iw.sender_recovery` returns: the share of each removed group's ligands that was found."""
    check_table(table, "what iw.sender_recovery returns", "sender", "in_prior", "recovered")
    shares = table.groupby("sender", sort=False, as_index=False)[["in_prior", "recovered"]].mean()
    return _paired(
        shares, "sender", {"recovered": "recovered as external", "in_prior": "linked to the targets"}, "Share"
    )


def _bars(table: pd.DataFrame, label: str, value: str, title: str) -> alt.Chart:
    bars = chart_of(table).mark_bar(color=ACCENT)
    across, down = alt.X(f"{value}:Q", title=title), alt.Y(f"{label}:N", title=None, sort=None)
    chart: alt.Chart = bars.encode(across, down, tooltip=tips(label, **{value: ".3f"}))
    return chart.properties(width=240, height=alt.Step(17))


def _paired(table: pd.DataFrame, label: str, kinds: dict[str, str], title: str) -> Figure:
    long = table[[label, *kinds]].rename(columns=kinds).melt(label, var_name="kind")
    colour = alt.Color("kind:N", title=None).scale(domain=list(kinds.values()), range=[ACCENT, GREY])
    bars = _bars(long, label, "value", title).encode(colour, alt.YOffset("kind:N", sort=None))
    return figure(bars.properties(width=320, height=alt.Step(11)))
