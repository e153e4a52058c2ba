"""Write the Python that trains or loads a model, uses it, and checks it. `screens` is the name of that variable."""

from collections.abc import Iterator
from typing import Any

from anndata import AnnData

from iris_widgets.data import keys, store
from iris_widgets.model.loading import source_of
from iris_widgets.model.model import saved_hash
from iris_widgets.widgets.script.calls import arguments_of, call, check, query, recorded


def uses(adata: AnnData, screens: str) -> list[str]:
    """Write each call that needs a model, after the lines that give that model."""
    lines: list[str] = []
    current: list[str] = []
    for model, calls in _calls_by_model(adata, screens):
        if (needed := _obtain(adata, model, screens)) != current:
            lines += (current := needed)
        lines += calls
    record = store.read(adata, keys.MODEL_RECORD)
    latest = _obtain(adata, record.params["model"], screens) if record else []
    return lines if set(latest) <= set(lines) else lines + latest


def checks(adata: AnnData, screens: str) -> list[str]:
    """Write the checks that train models of their own, or need none."""
    tests = [r for r in store.read_all(adata, keys.EVALUATION_RECORD).values() if "model" not in r.params]
    lines = [line for record in tests for line in _evaluation(adata, record, screens, "evaluate")]
    for key, function in {keys.SWEEP_RECORD: "sweep", keys.DIVERSITY_RECORD: "condition_diversity"}.items():
        lines += check(adata, record, screens, function) if (record := store.read(adata, key)) else []
    return lines


def saliency(adata: AnnData, screens: str, earlier: list[str]) -> list[str]:
    """Write the saliency and its enrichment, with their model unless the `earlier` lines end with it in hand."""
    if (record := store.read(adata, keys.SALIENCY_RECORD)) is None:
        return []
    lines = _obtain(adata, record.params["model"], screens)
    lines = [] if _last_model(earlier) == _last_model(lines) else lines
    tested = recorded(adata, keys.ENRICHMENT_RECORD, "enrichment")
    return [*lines, call("saliency", "adata", "model", **arguments_of(record)), *tested]


def _last_model(lines: list[str]) -> list[str]:
    return [line for line in lines if line.startswith("model = ")][-1:]


def _obtain(adata: AnnData, model: dict[str, Any], screens: str) -> list[str]:
    trained_here = False
    if (latest := store.read(adata, keys.MODEL_RECORD)) and latest.params["model"]["hash"] == model["hash"]:
        model, trained_here = latest.params["model"], latest.params["table"] is not None
    # A folder that is not there may be on a collaborator's machine; one with another model is of no use.
    saved = model["path"] and saved_hash(model["path"]) in (None, model["hash"])
    if saved and not trained_here:
        return [f"model = iw.load_model({model['path']!r})"]
    if "checkpoints" in model["provenance"]:
        return [call("load_model", repr(source_of(model | {"path": None})), result="model")]
    arguments = dict(model["provenance"]["arguments"])
    pathways = {
        name: label if isinstance(label, str) else tuple(label) for name, label in arguments.pop("pathways").items()
    }
    lines, given = query(adata, model["provenance"]["query"], screens)
    lines.append(call("train", screens, f"pathways={pathways!r}", *given, result="model", **arguments))
    return [*lines, f"model.save({model['path']!r})"] if saved else lines


def _calls_by_model(adata: AnnData, screens: str) -> Iterator[tuple[dict[str, Any], list[str]]]:
    for params in (record.params for record in store.read_all(adata, keys.PREDICTION_RECORD).values()):
        yield params["model"], [call("predict", "adata", "model", key_added=params["key_added"], layer=params["layer"])]
    for key, function in {keys.AUDIT_RECORD: "audit_genes", keys.ABLATION_RECORD: "ablation"}.items():
        for record in store.read_all(adata, key).values():
            yield record.params["model"], check(adata, record, screens, function, "model")
    for record in store.read_all(adata, keys.EVALUATION_RECORD).values():
        if "model" in record.params:
            yield record.params["model"], _evaluation(adata, record, screens, "evaluate_model", "model")


def _evaluation(adata: AnnData, record: store.Record, screens: str, function: str, *more: str) -> list[str]:
    lines = check(adata, record, screens, function, *more, result="evaluation")
    carried = store.read(adata, keys.CARRY_OVER_RECORD)
    if carried and not carried.stale and carried.params["evaluation"] == record.params["name"]:
        lines += check(adata, carried, screens, "carry_over", "evaluation")
    return lines
