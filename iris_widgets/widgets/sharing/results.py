"""The finished results that a page can hold, laid out as their steps do."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from iris_widgets.data import keys, store
from iris_widgets.widgets.panels import explain, history_reports, next_screen, protocol, signal_reports, validate
from iris_widgets.widgets.panels.validate_reports import RECORDS, validation
from iris_widgets.widgets.report import report, table_block
from iris_widgets.widgets.session import Part, Session, State


@dataclass(frozen=True)
class Finished:
    """A stored result, the `choices` under which a `part` shows it, and a menu whose views are all wanted."""

    title: str
    record: str
    part: Part
    choices: State
    views: dict[str, tuple[str, ...]] = field(default_factory=dict)


def finished_results(session: Session) -> dict[str, Finished]:
    """List the results that the AnnData has, by the names of their records."""
    return {result.record: result for result in _possible(session) if store.read(session.adata, result.record)}


def laid_out(session: Session, result: Finished) -> State:
    """Gather the blocks and messages of every view of a result. This changes the session's choices."""
    blocks: dict[str, State] = {}
    messages: dict[tuple[str, ...], None] = {}
    for menus in [{menu: view} for menu, views in result.views.items() for view in views] or [{}]:
        session.choose(**result.choices, **menus)
        if shown := result.part(session)["report"]:
            for block in shown["blocks"]:
                title = ": ".join(filter(None, [block["title"], menus.get("explain_pathway")]))
                blocks[block.get("key", title)] = block | {"title": title}
            messages |= dict.fromkeys(map(tuple, shown["messages"]))
    record = store.read(session.adata, result.record)
    if record and result.record.startswith(keys.PROTOCOL_RECORD):
        blocks["Steps"] = table_block("Steps", record.tables["steps"], shown=True)
    return report(*blocks.values(), messages=messages)


def _possible(session: Session) -> Iterator[Finished]:
    views: dict[str, tuple[str, ...]] = {"test_view": ("folds", "roc", "precision-recall", "calibration", "groups")}
    for key, name in validate.held_out_tests(session).items():
        yield Finished(
            f"Held-out test: {name}", key, validation, {"validate_section": "test", "evaluation": key}, views
        )
    titles = {"fixed": "New cells", "audit": "Missing genes", "sweep": "Architecture", "carry": "Carry-over"}
    for section, title in (titles | {"diversity": "Conditions"}).items():
        yield Finished(title, RECORDS[section], validation, {"validate_section": section}, views)

    salient = store.read(session.adata, keys.SALIENCY_RECORD)
    pathways = {"explain_pathway": tuple(salient.tables["genes"]["pathway"].unique()) if salient else ()}
    for key in (keys.SALIENCY_RECORD, keys.ABLATION_RECORD, keys.ENRICHMENT_RECORD):
        each = {} if key == keys.ABLATION_RECORD else pathways
        yield Finished(key.capitalize(), key, explain.explanation, {"explain_section": key}, each)

    views = {"history_view": tuple(history_reports.VIEWS)}
    for section, key in history_reports.RECORDS.items():
        yield Finished(key.capitalize(), key, history_reports.traced, {"history_section": section}, views)

    for key, record in store.read_all(session.adata, keys.PROTOCOL_RECORD).items():
        title = ": ".join(filter(None, ["Protocol", record.params["arguments"]["lineage"]]))
        yield Finished(title, key, protocol.protocol, {"protocol_section": "propose", "protocol": key})
    yield Finished("Comparison", keys.COMPARISON_RECORD, protocol.protocol, {"protocol_section": "compare"})
    yield Finished("Screen design", keys.DESIGN_RECORD, next_screen.next_screen, {"protocol_section": "design"})

    sought, views = signal_reports.sought, {"signals_view": signal_reports.VIEWS}
    yield Finished("External signals", keys.SIGNALS_RECORD, sought, {"signals_section": "ligands"}, views)
    yield Finished("Criticality", keys.CRITICALITY_RECORD, sought, {"signals_section": "critical"})
    yield Finished("Sender recovery", keys.RECOVERY_RECORD, sought, {"signals_section": "recovery"})
