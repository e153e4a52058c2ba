"""Write the Python behind histories, protocols, designs, external signals and the shared page."""

from collections.abc import Iterator

from anndata import AnnData

from iris_widgets.data import keys, store
from iris_widgets.widgets.script.calls import call, recorded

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


def summaries(adata: AnnData) -> list[str]:
    """Compute the history, and the comparisons of groups."""
    return [line for key, function in _SUMMARIES.items() for line in recorded(adata, key, function)]


def protocols(adata: AnnData) -> Iterator[str]:
    """Propose each protocol, make its edits, and compare it."""
    for key, record in store.read_all(adata, keys.PROTOCOL_RECORD).items():
        yield from recorded(adata, key, "propose_protocol")
        for edit in () if record.stale else record.params["edits"]:
            yield call("edit_protocol", "adata", **edit, lineage=record.params["arguments"]["lineage"])
        compared = None if record.stale else store.read(adata, keys.COMPARISON_RECORD)
        if compared and compared.params["protocol"] == key and compared.params["arguments"]["published"]:
            yield from recorded(adata, keys.COMPARISON_RECORD, "compare_protocols")


def next_screen(adata: AnnData) -> Iterator[str]:
    """Design the screen, lay it out, and read it back."""
    if design := store.read(adata, keys.DESIGN_RECORD):
        yield call("design_screen", "into=adata", result="design", **design.params["arguments"])
        if (plates := store.read(adata, keys.PLATES_RECORD)) and not plates.stale:
            yield call("plate_map", "design", "into=adata", result="plates", **plates.params["arguments"])
    if (screen := store.read(adata, keys.SCREEN_RECORD)) and screen.params["from_files"]:
        yield call("read_screen", "into=adata", result="screen", **screen.params["arguments"])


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
        yield from recorded(adata, key, function)


def page(adata: AnnData) -> Iterator[str]:
    """Write the web page that was shared last, with those of its results that are still there."""
    choices = store.read(adata, keys.EXPLORER_RECORD)
    if shared := choices and choices.params.get("shared"):
        results = [key for key in shared["results"] if store.read(adata, key)]
        yield call("export_html", "adata", **shared | {"results": results})
