"""Arithmetic on a layered network, whose edges have `from`, `to`, the `layer` of the first, and a `strength`.

A gene with two roles is two nodes.
"""

from collections.abc import Collection, Mapping
from itertools import pairwise

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import csr_array

from iris_widgets.external.database import LIGAND, ROLES, TARGET

HALF_SATURATION = 2.0
NEXT_ROLE = dict(pairwise(ROLES))
_CAPACITY = 2**30


def through(edges: pd.DataFrame, allowed: Mapping[str, Collection[str]]) -> pd.DataFrame:
    """Keep the edges on whole paths from a ligand to a target, through only the `allowed` genes of some roles."""
    starts, ends, layers = (edges[column].to_numpy() for column in ("from", "to", "layer"))
    rows = {role: np.flatnonzero(layers == role) for role in NEXT_ROLE}

    def among(genes: NDArray[np.object_], wanted: Collection[str]) -> NDArray[np.bool_]:
        return pd.Index(genes, dtype=object).isin(wanted)

    for role, following in NEXT_ROLE.items():
        for genes, own in ((starts, role), (ends, following)):
            rows[role] = rows[role][among(genes[rows[role]], allowed[own])] if own in allowed else rows[role]
    for first, second in pairwise(NEXT_ROLE):
        rows[second] = rows[second][among(starts[rows[second]], ends[rows[first]])]
    for second, first in pairwise(reversed(NEXT_ROLE)):
        rows[first] = rows[first][among(ends[rows[first]], starts[rows[second]])]
    return edges.iloc[np.concatenate(list(rows.values()))].reset_index(drop=True)


def genes_in(edges: pd.DataFrame, role: str) -> list[str]:
    """List a network's genes of one role."""
    end, layer = ("to", ROLES[-2]) if role == TARGET else ("from", role)
    return list(dict.fromkeys(edges[end].to_numpy()[edges["layer"].to_numpy() == layer]))


def with_strengths(edges: pd.DataFrame, nodes: pd.DataFrame, half: float = HALF_SATURATION) -> pd.DataFrame:
    """Give each edge its strength by mass action, from the `level` of each `gene` in its `role`."""
    level = dict(zip(zip(nodes["role"], nodes["gene"], strict=True), nodes["level"], strict=True))
    ends = zip(edges["layer"], edges["from"], edges["to"], strict=True)
    product = np.array([level[role, start] * level[NEXT_ROLE[role], end] for role, start, end in ends], float)
    return edges.assign(strength=product / (half + product))


def activation_index(edges: pd.DataFrame) -> float:
    """Combine a network's size with the total strength of each layer, each saturating with a constant of 2."""
    nodes, layers = sum(len(genes_in(edges, role)) for role in ROLES), edges["layer"].to_numpy()
    totals = np.array([nodes * len(edges), *(edges["strength"].to_numpy()[layers == role].sum() for role in NEXT_ROLE)])
    return float(np.prod(totals / (HALF_SATURATION + totals)))


def matrices(edges: pd.DataFrame) -> tuple[list[pd.Index], list[NDArray[np.float64]]]:
    """Return the genes of each role, and the strengths from each to the next."""
    genes, strengths = [pd.Index(genes_in(edges, role), dtype=object) for role in ROLES], []
    for role, (rows, columns) in zip(NEXT_ROLE, pairwise(genes), strict=True):
        own = edges[edges["layer"] == role]
        strengths.append(np.zeros((len(rows), len(columns))))
        strengths[-1][rows.get_indexer(pd.Index(own["from"])), columns.get_indexer(pd.Index(own["to"]))] = own[
            "strength"
        ]
    return genes, strengths


def max_flows(edges: pd.DataFrame) -> pd.DataFrame:
    """Return the maximum `flow` from each `ligand` to each `target`, with the strengths as capacities."""
    genes, (binds, relays, regulates) = matrices(edges)
    kinds, kind = np.unique(binds, axis=0, return_inverse=True) if len(edges) else (binds, np.zeros(0, int))
    flows = np.array([_flows_from(own[own > 0], relays[own > 0], regulates) for own in kinds])
    pairs = pd.MultiIndex.from_product([genes[0], genes[-1]], names=[LIGAND, TARGET]).to_frame(index=False)
    return pairs.assign(flow=flows[kind.ravel()].ravel())


def _flows_from(
    binds: NDArray[np.float64], relays: NDArray[np.float64], regulates: NDArray[np.float64]
) -> NDArray[np.float64]:
    """Solve for all targets in one call, as copies of the ligand's network that share only a source and a sink."""
    from scipy.sparse.csgraph import maximum_flow

    reached = relays.any(0)
    relays, regulates = relays[:, reached], regulates[reached]
    (receptors, factors), targets = relays.shape, regulates.shape[1]
    if not targets or not binds.size:
        return np.zeros(targets)
    first = 2 + (receptors + factors) * np.arange(targets)  # each copy's first node
    copy, receptor, factor = np.nonzero((relays > 0) & (regulates.T > 0)[:, None])
    last_factor, last_copy = np.nonzero(regulates)
    entrances = (first[:, None] + np.arange(receptors)).ravel()
    starts = np.concatenate(
        [np.zeros_like(entrances), first[copy] + receptor, first[last_copy] + receptors + last_factor]
    )
    ends = np.concatenate([entrances, first[copy] + receptors + factor, np.ones_like(last_copy)])
    capacities = np.concatenate([np.tile(binds, targets), relays[receptor, factor], regulates[last_factor, last_copy]])
    scale, size = _CAPACITY / max(binds.sum(), 1), first[-1] + receptors + factors  # SciPy takes whole numbers only
    graph = csr_array(
        (np.rint(capacities * scale).astype(np.int32), (starts.astype(np.int32), ends.astype(np.int32))), (size, size)
    )
    outflow = maximum_flow(graph, 0, 1).flow[[0]].toarray()[0]
    return np.asarray(outflow[entrances].reshape(targets, receptors).sum(1, float) / scale)
