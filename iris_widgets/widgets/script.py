"""Write the Python that gives an AnnData's results, from the parameters stored beside them.

Every value goes through `repr`, so users' text stays text.
"""

from typing import Any

import numpy as np
from anndata import AnnData

from iris_widgets.data import keys, store
from iris_widgets.data.columns import cells_digest
from iris_widgets.data.pathways import RESPONSE_GENES
from iris_widgets.data.selection import rules_of, selected
from iris_widgets.model.loading import source_of
from iris_widgets.model.model import saved_hash

_DEFAULTS = {"seed": 0, "key_added": keys.PREFIX}


def script(adata: AnnData, own_screens: bool = False) -> str:
    """Return code that, run on the original `adata` and screens, gives the same results."""
    screens_name = "adata" if own_screens else "screens"
    blocks = [_models(adata, screens_name), _scores(adata), _embeddings(adata), _pseudotimes(adata), _selections(adata)]
    return "\n\n".join(["import iris_widgets as iw", *("\n".join(lines) for lines in blocks if lines)]) + "\n"


def _call(function: str, *positional: str, **options: Any) -> str:
    given = [f"{name}={value!r}" for name, value in options.items() if value not in (None, _DEFAULTS.get(name))]
    line = f"{function}({', '.join([*positional, *given])})"
    return line if len(line) <= 100 else f"{function}(\n" + "".join(f"    {a},\n" for a in [*positional, *given]) + ")"


def _obtain(adata: AnnData, model: dict[str, Any], trained_here: bool, screens_name: str) -> list[str]:
    # A folder that is not there may be on a collaborator's machine; one with another model is of no use.
    saved = model["path"] and saved_hash(model["path"]) in (None, model["hash"])
    if saved and not trained_here:
        return [f"model = iw.load_model({model['path']!r})"]
    if "checkpoints" in model["provenance"]:
        return [_call("model = iw.load_model", repr(source_of(model | {"path": None})))]
    arguments = dict(model["provenance"]["arguments"])
    pathways = {
        name: label if isinstance(label, str) else tuple(label) for name, label in arguments.pop("pathways").items()
    }
    cells = model["provenance"]["query"]
    query = {None: [], cells_digest(adata): ["query=adata"], "screens": [f"query={screens_name}"]}.get(cells)
    lines = ["# The model was trained with other cells as its query. Load them as `query`."] if query is None else []
    given = ["query=query"] if query is None else query
    lines.append(_call("model = iw.train", screens_name, f"pathways={pathways!r}", *given, **arguments))
    return [*lines, f"model.save({model['path']!r})"] if saved else lines


def _models(adata: AnnData, screens_name: str) -> list[str]:
    record = store.read(adata, keys.MODEL_RECORD)
    lines: list[str] = []
    latest = _obtain(adata, record.params["model"], record.params["table"] is not None, screens_name) if record else []
    current: list[str] = []
    for prediction in store.read_all(adata, keys.PREDICTION_RECORD).values():
        params = prediction.params
        is_latest = record is not None and record.params["model"]["hash"] == params["model"]["hash"]
        needed = latest if is_latest else _obtain(adata, params["model"], False, screens_name)
        if needed != current:
            lines += (current := needed)
        lines.append(_call("iw.predict", "adata", "model", key_added=params["key_added"], layer=params["layer"]))
    return lines if set(latest) <= set(lines) else lines + latest


def _scores(adata: AnnData) -> list[str]:
    by_layer: dict[str | None, dict[str, Any]] = {}
    for record in store.read_all(adata, keys.RESPONSE_RECORD).values():
        weights = record.params["genes"]
        genes = list(weights) if set(weights.values()) == {1} else weights
        by_layer.setdefault(record.params["layer"], {})[record.params["pathway"]] = genes
    built_in = {name: list(genes) for name, genes in RESPONSE_GENES.items()}
    lines = []
    for layer, sets in by_layer.items():
        if all(sets.get(name) == genes for name, genes in built_in.items()):
            lines.append(_call("iw.response_scores", "adata", layer=layer))
            sets = {name: genes for name, genes in sets.items() if name not in built_in}
        lines += [_call("iw.response_scores", "adata", genes=sets, layer=layer)] if sets else []
    return lines


def _embeddings(adata: AnnData) -> list[str]:
    return [_call("iw.embed", "adata", **r.params) for r in store.read_all(adata, keys.EMBEDDING_RECORD).values()]


def _pseudotimes(adata: AnnData) -> list[str]:
    calls = {}
    for record in store.read_all(adata, keys.PSEUDOTIME_RECORD).values():
        params = record.params
        while params:  # one that adopted iris_pseudotime needs the call before it too
            calls[params["number"]], params = params, params["after"]
    arguments = ("groupby", "lineage", "root", "column", "name", "use_rep", "layer", "seed")
    return [_call("iw.pseudotime", "adata", **{name: calls[n][name] for name in arguments}) for n in sorted(calls)]


def _selections(adata: AnnData) -> list[str]:
    records = store.read_all(adata, keys.SELECTION_RECORD).values()
    lines = []
    for name in sorted((record.params["name"] for record in records), key=lambda name: name is None):
        cells = rules_of(adata, name) or np.flatnonzero(selected(adata, name)).tolist()
        lines += [_call("iw.select", "adata", repr(cells), name=name)] if cells or name else []
    return lines
