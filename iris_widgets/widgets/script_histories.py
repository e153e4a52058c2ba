"""Write the Python behind clusters, histories, protocols, designs and external signals."""

from collections.abc import Iterator
from inspect import signature
from typing import Any

from anndata import AnnData

import iris_widgets as iw
from iris_widgets.data import keys, store

_SUMMARIES = {
    keys.HISTORY_RECORD: "history",
    keys.USAGE_RECORD: "code_usage",
    keys.GROUPS_RECORD: "pathway_enrichment",
    keys.RECEPTORS_RECORD: "receptor_enrichment",
    keys.MARKERS_RECORD: "markers",
}
_SIGNALS = {
    keys.CRITICALITY_RECORD: "criticality",
    keys.SIGNALS_RECORD: "external_signals",
    keys.PAIRS_RECORD: "signal_pairs",
    keys.PROCESSES_RECORD: "signal_processes",
    keys.TRANSITION_RECORD: "transition_network",
    keys.RECOVERY_RECORD: "sender_recovery",
}


def call_text(function: str, arguments: list[str]) -> str:
    """Write a call on one line if it fits."""
    line = f"{function}({', '.join(arguments)})"
    return line if len(line) <= 100 else f"{function}(\n" + "".join(f"    {text},\n" for text in arguments) + ")"


def clusters(adata: AnnData) -> list[str]:
    """Cluster the cells, and name the clusters."""
    return [*_recorded(adata, keys.LEIDEN_RECORD, "leiden"), *_recorded(adata, keys.NAMES_RECORD, "name_clusters")]


def summaries(adata: AnnData) -> list[str]:
    """Compute the history, and the comparisons of groups."""
    return [line for key, function in _SUMMARIES.items() for line in _recorded(adata, key, function)]


def protocols(adata: AnnData) -> Iterator[str]:
    """Propose each protocol, make its edits, and compare it."""
    for key, record in store.read_all(adata, keys.PROTOCOL_RECORD).items():
        yield from _recorded(adata, key, "propose_protocol")
        for edit in () if record.stale else record.params["edits"]:
            yield _call("edit_protocol", "adata", **edit, lineage=record.params["arguments"]["lineage"])
        compared = None if record.stale else store.read(adata, keys.COMPARISON_RECORD)
        if compared and compared.params["protocol"] == key and compared.params["arguments"]["published"]:
            yield from _recorded(adata, keys.COMPARISON_RECORD, "compare_protocols")


def next_screen(adata: AnnData) -> Iterator[str]:
    """Design the screen, lay it out, and read it back."""
    if design := store.read(adata, keys.DESIGN_RECORD):
        yield "design = " + _call("design_screen", "into=adata", **design.params["arguments"])
        if (plates := store.read(adata, keys.PLATES_RECORD)) and not plates.stale:
            yield "plates = " + _call("plate_map", "design", "into=adata", **plates.params["arguments"])
    if (screen := store.read(adata, keys.SCREEN_RECORD)) and screen.params["from_files"]:
        yield "screen = " + _call("read_screen", "into=adata", **screen.params["arguments"])


def signals(adata: AnnData) -> Iterator[str]:
    """Find the external signals, and all that follows from them."""
    for key, function in _SIGNALS.items():
        record = store.read(adata, key)
        arguments = record.params["arguments"] if record else {}
        if record and (
            None in (arguments.get("database") or ()) or (record.params.get("senders") and not arguments["senders"])
        ):
            yield f"# iw.{function} was given tables or senders from memory, so it is left out, with what rests on it."
            return
        yield from _recorded(adata, key, function)


def _recorded(adata: AnnData, key: str, function: str) -> list[str]:
    if (record := store.read(adata, key)) is None:
        return []
    if record.stale:
        return [f"# The result of iw.{function} is out of date, so it is left out."]
    rows = {name: rows.tolist() for name, rows in record.arrays.items()}
    return [_call(function, "adata", **record.params["arguments"] | rows | record.params.get("options", {}))]


def _call(function: str, *written: str, **options: Any) -> str:
    """Leave out the arguments that have their defaults. Every value goes through `repr`, so text stays text."""
    parameters = signature(getattr(iw, function)).parameters
    given = [
        f"{name}={value!r}"
        for name, value in options.items()
        if name not in parameters or value != parameters[name].default
    ]
    return call_text(f"iw.{function}", [*written, *given])
