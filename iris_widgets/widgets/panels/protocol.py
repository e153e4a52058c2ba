"""The Protocol step: propose, edit, compare and export a protocol."""

import json
from typing import Any

from iris_widgets import charts
from iris_widgets.data import keys, store
from iris_widgets.data.sheets import read_number
from iris_widgets.histories.lineages import UNNAMED
from iris_widgets.progress import Listener
from iris_widgets.protocols import comparison, editing, proposal
from iris_widgets.protocols.reagents import ACTIONS as TREATMENTS
from iris_widgets.widgets import catalogue
from iris_widgets.widgets.panels.history import shown_calls
from iris_widgets.widgets.panels.shell import export, typed_path
from iris_widgets.widgets.report import chart_block, chosen, outdated, report, table_block
from iris_widgets.widgets.session import Part, Session, State, memoised

SECTIONS = ("propose", "compare", "design", "readback")


def protocol(session: Session) -> State:
    """Describe the stored protocols, and the result of the shown section if it is about them."""
    return _protocol(session, chosen(session, "protocol_section", SECTIONS), _shown(session))


@memoised
def _protocol(session: Session, section: str, key: str | None) -> State:
    records = store.read_all(session.adata, keys.PROTOCOL_RECORD)
    frame = {
        "section": section,
        "protocols": [{"value": key, "label": _lineage(record) or UNNAMED} for key, record in records.items()],
        "shown": key,
        "rows": json.loads(records[key].tables["steps"].to_json(orient="records")) if key else [],
        "actions": TREATMENTS,
        "report": None,
    }
    if section == "propose" and key:
        return frame | {"report": _proposal(session, records[key])}
    if section == "compare" and (record := store.read(session.adata, keys.COMPARISON_RECORD)):
        return frame | {"report": _comparison(session, record)}
    return frame


def _proposal(session: Session, record: store.Record) -> State:
    steps = record.tables["steps"]
    caption = "Filled: add. Outlined: inhibit. Pale: undecided, so test both. Empty: withhold."
    caution = f"{proposal.HYPOTHESIS}. The cells suggest the signals; days, reagents and doses are the IRIS paper's."
    return report(
        chart_block("Proposed protocol", caption, charts.protocol(steps, catalogue.colours(session))),
        messages=[*outdated(session, record), ("warning", caution)],
    )


def _comparison(session: Session, record: store.Record) -> State:
    periods, arguments = record.tables["periods"], record.params["arguments"]
    caption = (
        f"{arguments['lineage'] or UNNAMED}, aligned by {arguments['align']}. ★ marks a difference, and ⊣ an inhibitor."
    )
    return report(
        chart_block("Against the published protocol", caption, charts.comparison(periods, catalogue.colours(session))),
        table_block("The published protocol, as it was read", record.tables["published"]),
        messages=[*outdated(session, record), ("success", " ".join(record.params["findings"]))],
    )


def propose(session: Session, form: State, replace: bool = False) -> None:
    """Propose a protocol for a lineage, but ask before that replaces edits."""
    lineage, options = form["lineage"] or None, {"by": form["by"] or None, "sample_key": form["sample"] or None}
    try:
        proposal.propose_protocol(
            session.adata, lineage, **options, **shown_calls(session), replace=replace, progress=session
        )
    except proposal.EditedError:
        session.ask("You have edited this lineage's protocol.", "Discard the edits", propose, form=form, replace=True)
    else:
        session.choose(propose_form=form, protocol=keys.named(keys.PROTOCOL_RECORD, lineage))


def edit_step(session: Session, days: str | None = None, **edit: Any) -> None:
    """Change a step of the shown protocol."""
    length = None if days is None else read_number(days, "the days")
    editing.edit_protocol(session.adata, **edit, days=length, lineage=_shown_lineage(session))


def compare(session: Session, form: State) -> None:
    """Compare the shown protocol with one in a file."""
    session.choose(compare_form=form)
    path, lineage = typed_path(form["path"]), _shown_lineage(session)
    comparison.compare_protocols(session.adata, path, lineage, align=form["align"], progress=session)


def export_protocol(session: Session, path: str, overwrite: bool = False) -> None:
    """Write the shown protocol to a file."""
    table = editing.stored_protocol(session.adata, _shown_lineage(session), progress=Listener())  # the report warns
    export(session, export_protocol, path, lambda file: editing.export_protocol(table, file, overwrite=overwrite))


def _shown(session: Session) -> str | None:
    key: str | None = chosen(session, "protocol", store.read_all(session.adata, keys.PROTOCOL_RECORD))
    return key


def _shown_lineage(session: Session) -> str | None:
    record = store.read(session.adata, _shown(session) or keys.PROTOCOL_RECORD)
    return _lineage(record) or UNNAMED if record else None


def _lineage(record: store.Record) -> str | None:
    name: str | None = record.params["arguments"]["lineage"]
    return name


PARTS: tuple[Part, ...] = (protocol,)
ACTIONS = (propose, edit_step, compare, export_protocol)
