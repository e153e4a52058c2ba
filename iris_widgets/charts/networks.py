"""The layered network of external signals, in which a click follows a ligand's paths."""

import altair as alt
import numpy as np
import pandas as pd
from numpy.typing import NDArray

from iris_widgets.charts.figure import ACCENT, GREY, Figure, chart_of, figure, tips
from iris_widgets.errors import check_table
from iris_widgets.external import network
from iris_widgets.external.database import LIGAND, ROLES

MOST_NODES = 30
_ROW, _WIDTH, _LABEL = 15, 780, 76


def signal_network(nodes: pd.DataFrame, edges: pd.DataFrame, most: int = MOST_NODES) -> Figure:
    """Draw the `nodes` and `edges` of external signals, up to the `most` important of each layer.

    A node's size is its level, and an edge's shade its strength. Click a ligand to follow it.
    """
    check_table(nodes, "the .nodes of external signals", "gene", "role", "level", "group")
    check_table(edges, "the .edges of external signals", "from", "to", "layer", "strength")
    place = {gene: at for at, gene in enumerate(nodes.loc[nodes["role"] == LIGAND, "gene"])}
    edges = strongest(edges.sort_values("from", key=lambda genes: genes.map(place), kind="stable"), most)
    genes, strengths = network.matrices(edges)
    height = _ROW * max(*map(len, genes), 12)
    reach = [np.eye(len(genes[0]), dtype=bool)]
    for layer in strengths:
        reach.append(reach[-1] @ (layer > 0))
    places = [
        pd.DataFrame({"role": role, "name": own, "x": at * (_WIDTH - 2 * _LABEL) / 3 + _LABEL, "y": y * height}).assign(
            ligands=pd.Series([genes[0][row].tolist() for row in reach[at].T])
        )
        for at, (role, own, y) in enumerate(zip(ROLES, genes, _heights(genes, strengths), strict=True))
    ]
    placed = pd.concat(places).merge(nodes.rename(columns={"gene": "name"})).set_index(["role", "name"], drop=False)
    start = placed.loc[list(zip(edges["layer"], edges["from"], strict=True))]
    end = placed.loc[list(zip(edges["layer"].map(network.NEXT_ROLE), edges["to"], strict=True))]
    lines = start[["x", "y", "ligands"]].assign(x2=end["x"].to_numpy(), y2=end["y"].to_numpy())
    # Edges leave from behind a middle layer's label, so that no line crosses a name.
    lines["x"] += np.where(start["role"] == LIGAND, 4, _LABEL - 4)
    lines["strength"] = edges["strength"].to_numpy() / max(edges["strength"], default=1)

    picked = alt.selection_point("picked", fields=["name", "role"], toggle=False)
    following = f"isValid(picked.name) && picked.role[0] == '{LIGAND}'"
    on_path = "indexof(datum.ligands, picked.name[0]) >= 0"
    faint = min(0.7, 9 / np.sqrt(max(len(edges), 1)))
    across, down = alt.X("x:Q", scale=None), alt.Y("y:Q", scale=None)
    rules = chart_of(lines).mark_rule(
        color=alt.ExprRef(f"{following} && {on_path} ? '{ACCENT}' : '{GREY}'"),
        opacity=alt.ExprRef(f"({following} ? ({on_path} ? 0.9 : 0.03) : {faint}) * (0.3 + 0.7 * datum.strength)"),
    )
    shade = alt.ExprRef(f"{following} && !({on_path}) ? 0.25 : 1")
    placed["expression"] = [
        f"{level:.2f} in {group}" if group else "from outside, and taken as 1"
        for level, group in zip(placed["level"], placed["group"], strict=True)
    ]
    base = chart_of(placed).encode(across, down, tooltip=tips("name", "role", "expression"))
    dots = base.mark_circle(color=ACCENT, opacity=shade).encode(alt.Size("level:Q", legend=None).scale(range=[12, 110]))
    side = f"datum.role == '{LIGAND}'"
    names = base.mark_text(
        fontSize=10.5,
        limit=_LABEL - 8,
        opacity=shade,
        align=alt.ExprRef(f"{side} ? 'right' : 'left'"),
        dx=alt.ExprRef(f"{side} ? -7 : 7"),
    ).encode(text="name:N")
    titles = chart_of(placed.drop_duplicates("role")[["x", "role"]]).transform_calculate(title="datum.role + 's'")
    heads = titles.mark_text(y=-10, fontWeight="bold").encode(across, text="title:N")
    layers = alt.layer(rules.encode(across, down, x2="x2:Q", y2="y2:Q"), dots, names.add_params(picked), heads)
    return figure(layers.properties(width=_WIDTH, height=height))


def strongest(edges: pd.DataFrame, most: int = MOST_NODES) -> pd.DataFrame:
    """Keep, layer by layer, the genes that the strongest paths run through."""
    for at, role in enumerate(ROLES):
        genes, strengths = network.matrices(edges)
        if len(genes[at]) > most:
            arriving, leaving = np.ones(len(genes[0])), np.ones(len(genes[-1]))
            for layer in strengths[:at]:
                arriving = arriving @ layer
            for layer in reversed(strengths[at:]):
                leaving = layer @ leaving
            edges = network.through(edges, {role: genes[at][np.argsort(-arriving * leaving, kind="stable")[:most]]})
    return edges


def _heights(genes: list[pd.Index], strengths: list[NDArray[np.float64]]) -> list[NDArray[np.float64]]:
    """Space each layer from 0 to 1, with every gene near the mean of those that lead to it."""
    order = [np.arange(len(genes[0]), dtype=float)]
    for layer in strengths:
        order.append(
            np.argsort(order[-1] @ (layer > 0) / np.maximum((layer > 0).sum(0), 1), kind="stable").argsort() * 1.0
        )
    return [(own + 0.5) / max(len(own), 1) for own in order]
