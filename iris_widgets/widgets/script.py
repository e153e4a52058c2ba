"""Write the Python that gives an AnnData's results, from the parameters stored beside them.

Every value goes through `repr`, so users' text stays text.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from anndata import AnnData

from iris_widgets.data import keys, store
from iris_widgets.data.columns import cells_digest
from iris_widgets.data.pathways import RESPONSE_GENES
from iris_widgets.data.selection import rules_of, selected
from iris_widgets.model.loading import source_of
from iris_widgets.model.model import saved_hash
from iris_widgets.widgets import script_histories as later

_DEFAULTS = {"seed": 0, "key_added": keys.PREFIX, "add_share": 0, "repeats": 1, "axis": "pseudotime"}


def script(adata: AnnData, own_screens: bool = False) -> str:
    """Return code that, run on the original `adata` and screens, gives the same results."""
    screens_name = "adata" if own_screens else "screens"
    models = _models(adata, screens_name)
    blocks = [
        models,
        _scores(adata),
        _embeddings(adata),
        later.clusters(adata),
        _pseudotimes(adata),
        _selections(adata),
    ]
    blocks += [_checks(adata, screens_name), _saliency(adata, screens_name, models)]
    blocks += [later.summaries(adata), list(later.protocols(adata)), list(later.next_screen(adata))]
    blocks.append(list(later.signals(adata)))
    return "\n\n".join(["import iris_widgets as iw", *("\n".join(lines) for lines in blocks if lines)]) + "\n"


def _call(function: str, *positional: str, **options: Any) -> str:
    given = [f"{name}={value!r}" for name, value in options.items() if value not in (None, _DEFAULTS.get(name))]
    return later.call_text(function, [*positional, *given])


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
    lines, given = _query(adata, model["provenance"]["query"], screens_name)
    lines.append(_call("model = iw.train", screens_name, f"pathways={pathways!r}", *given, **arguments))
    return [*lines, f"model.save({model['path']!r})"] if saved else lines


def _query(adata: AnnData, cells: str | None, screens_name: str) -> tuple[list[str], list[str]]:
    """Return a comment if the query is unknown, and the argument if there was one."""
    known = {None: [], cells_digest(adata): ["query=adata"], "screens": [f"query={screens_name}"]}.get(cells)
    return (["# Other cells were the query. Load them as `query`."], ["query=query"]) if known is None else ([], known)


def _models(adata: AnnData, screens_name: str) -> list[str]:
    """Write each call that needs a model, after the lines that give that model."""
    record = store.read(adata, keys.MODEL_RECORD)
    lines: list[str] = []
    latest = _obtain(adata, record.params["model"], record.params["table"] is not None, screens_name) if record else []
    current: list[str] = []
    for model, calls in _uses_of_models(adata, screens_name):
        is_latest = record is not None and record.params["model"]["hash"] == model["hash"]
        needed = latest if is_latest else _obtain(adata, model, False, screens_name)
        if needed != current:
            lines += (current := needed)
        lines += calls
    return lines if set(latest) <= set(lines) else lines + latest


def _uses_of_models(adata: AnnData, screens_name: str) -> Iterator[tuple[dict[str, Any], list[str]]]:
    for record in store.read_all(adata, keys.PREDICTION_RECORD).values():
        params = record.params
        yield (
            params["model"],
            [_call("iw.predict", "adata", "model", key_added=params["key_added"], layer=params["layer"])],
        )
    for key, function in {keys.AUDIT_RECORD: "iw.audit_genes", keys.ABLATION_RECORD: "iw.ablation"}.items():
        for record in store.read_all(adata, key).values():
            yield record.params["model"], _check(adata, record, screens_name, function, "model")
    for record in store.read_all(adata, keys.EVALUATION_RECORD).values():
        if "model" in record.params:
            yield record.params["model"], _evaluation(adata, record, screens_name, "iw.evaluate_model", "model")


def _check(adata: AnnData, record: store.Record, screens_name: str, function: str, *more: str) -> list[str]:
    """Write the call of a check, on the explored cells or on the screens."""
    params = record.params
    data = "adata" if params.get("own", True) else screens_name
    notes, query = _query(adata, params.get("query"), screens_name)
    into = [] if data == "adata" else ["into=adata"]
    return [*notes, _call(function, data, *more, *query, *into, name=params.get("name"), **params["arguments"])]


def _evaluation(adata: AnnData, record: store.Record, screens_name: str, function: str, *more: str) -> list[str]:
    lines = _check(adata, record, screens_name, f"evaluation = {function}", *more)
    carried = store.read(adata, keys.CARRY_OVER_RECORD)
    if carried and not carried.stale and carried.params["evaluation"] == record.params["name"]:
        lines += _check(adata, carried, screens_name, "iw.carry_over", "evaluation")
    return lines


def _checks(adata: AnnData, screens_name: str) -> list[str]:
    tests = [r for r in store.read_all(adata, keys.EVALUATION_RECORD).values() if "model" not in r.params]
    lines = [line for record in tests for line in _evaluation(adata, record, screens_name, "iw.evaluate")]
    for key, function in {keys.SWEEP_RECORD: "iw.sweep", keys.DIVERSITY_RECORD: "iw.condition_diversity"}.items():
        lines += _check(adata, record, screens_name, function) if (record := store.read(adata, key)) else []
    return lines


def _saliency(adata: AnnData, screens_name: str, earlier: list[str]) -> list[str]:
    """Come after the selections, on which it may rest."""
    if (record := store.read(adata, keys.SALIENCY_RECORD)) is None:
        return []
    model, last = record.params["model"], store.read(adata, keys.MODEL_RECORD)
    trained_here = bool(last and last.params["model"]["hash"] == model["hash"] and last.params["table"] is not None)
    lines = _obtain(adata, model, trained_here, screens_name)
    if [line for line in earlier if line.startswith("model = ")][-1:] == [
        line for line in lines if line.startswith("model = ")
    ]:
        lines = []
    cells = {name: rows.tolist() for name, rows in record.arrays.items()}
    lines.append(_call("iw.saliency", "adata", "model", **record.params["arguments"] | cells))
    tested = store.read(adata, keys.ENRICHMENT_RECORD)
    return lines + (_check(adata, tested, screens_name, "iw.enrichment") if tested and not tested.stale else [])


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
    arguments = ("groupby", "lineage", "root", "column", "name", "axis", "use_rep", "layer", "seed")
    return [_call("iw.pseudotime", "adata", **{name: calls[n].get(name) for name in arguments}) for n in sorted(calls)]


def _selections(adata: AnnData) -> list[str]:
    records = store.read_all(adata, keys.SELECTION_RECORD).values()
    lines = []
    for name in sorted((record.params["name"] for record in records), key=lambda name: name is None):
        cells = rules_of(adata, name) or np.flatnonzero(selected(adata, name)).tolist()
        lines += [_call("iw.select", "adata", repr(cells), name=name)] if cells or name else []
    return lines
