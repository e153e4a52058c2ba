"""Write the Python behind what each cell has: scores, layouts, clusters, pseudotimes and selections."""

from typing import Any

import numpy as np
from anndata import AnnData

from iris_widgets.data import keys, store
from iris_widgets.data.pathways import RESPONSE_GENES
from iris_widgets.data.selection import rules_of, selected
from iris_widgets.widgets.script.calls import call, recorded

_ORDERING = ("groupby", "lineage", "root", "column", "name", "axis", "use_rep", "layer", "seed")


def scores(adata: AnnData) -> list[str]:
    """Score the built-in pathways in one call, and the user's in another."""
    by_layer: dict[str | None, dict[str, Any]] = {}
    for record in store.read_all(adata, keys.RESPONSE_RECORD).values():
        weights = record.params["genes"]
        genes = list(weights) if set(weights.values()) == {1} else weights
        by_layer.setdefault(record.params["layer"], {})[record.params["pathway"]] = genes
    built_in = {name: list(genes) for name, genes in RESPONSE_GENES.items()}
    lines = []
    for layer, sets in by_layer.items():
        if all(sets.get(name) == genes for name, genes in built_in.items()):
            lines.append(call("response_scores", "adata", layer=layer))
            sets = {name: genes for name, genes in sets.items() if name not in built_in}
        lines += [call("response_scores", "adata", genes=sets, layer=layer)] if sets else []
    return lines


def embeddings(adata: AnnData) -> list[str]:
    """Lay the cells out."""
    return [call("embed", "adata", **r.params) for r in store.read_all(adata, keys.EMBEDDING_RECORD).values()]


def clusters(adata: AnnData) -> list[str]:
    """Cluster the cells, and name the clusters."""
    return [*recorded(adata, keys.LEIDEN_RECORD, "leiden"), *recorded(adata, keys.NAMES_RECORD, "name_clusters")]


def pseudotimes(adata: AnnData) -> list[str]:
    """Order the cells along each lineage, ending with the current one."""
    calls = {}
    for record in store.read_all(adata, keys.PSEUDOTIME_RECORD).values():
        params = record.params
        while params:  # one that adopted iris_pseudotime needs the call before it too
            calls[params["number"]] = {name: params[name] for name in _ORDERING if name in params}
            params = params["after"]
    return [call("pseudotime", "adata", **calls[number]) for number in sorted(calls)]


def selections(adata: AnnData) -> list[str]:
    """Keep the named selections, and then make the live one."""
    records = store.read_all(adata, keys.SELECTION_RECORD).values()
    lines = []
    for name in sorted((record.params["name"] for record in records), key=lambda name: name is None):
        cells = rules_of(adata, name) or np.flatnonzero(selected(adata, name)).tolist()
        lines += [call("select", "adata", repr(cells), name=name)] if cells or name else []
    return lines
