"""Read back, edit and export a proposed protocol."""

from numbers import Real
from pathlib import Path
from typing import Any

import pandas as pd
from anndata import AnnData

from iris_widgets.data import keys, store
from iris_widgets.data.basis import out_of_date
from iris_widgets.data.exports import export_tables, spread
from iris_widgets.data.saving import StrPath
from iris_widgets.errors import InputError, check_choice, check_table, listed, whole_number
from iris_widgets.histories.lineages import UNNAMED, read_lineage
from iris_widgets.model.codes import known_pathway
from iris_widgets.progress import Progress, reporting
from iris_widgets.protocols.proposal import HYPOTHESIS, MOST_STEPS
from iris_widgets.protocols.reagents import ACTIONS, WITHHOLD, usual_reagent

COLUMNS = ("step", "day", "end_day", "pathway", "action", "reagent", "dose")
"""What every protocol has, proposed or published."""

_MOST_DAYS = 365
_STATUS = "status"


def stored_protocol(adata: AnnData, lineage: str | None = None, *, progress: bool | Progress = True) -> pd.DataFrame:
    """Return the protocol that an AnnData keeps for a lineage, by default the current one, with its edits.

    If it is out of date, a warning says so, and so does a file that `export_protocol` writes from it.
    """
    record = protocol_record(adata, lineage)[1]
    table = record.tables["steps"]
    with reporting(progress) as reporter:
        for text in out_of_date(adata, record):
            table.attrs[_STATUS] = f"This protocol {text}"
            reporter.warn(table.attrs[_STATUS])
    return table


def protocol_record(adata: AnnData, lineage: str | None) -> tuple[str, store.Record]:
    """Return a protocol's key and record. `UNNAMED` finds that of an unnamed lineage, whichever is current now."""
    store.check_writable(adata)
    records = store.read_all(adata, keys.PROTOCOL_RECORD)
    if lineage is None and records:
        lineage = read_lineage(adata).name
    elif lineage == UNNAMED and keys.named(keys.PROTOCOL_RECORD, lineage) not in records:
        lineage = None
    if (key := keys.named(keys.PROTOCOL_RECORD, lineage)) not in records:
        names = [record.params["arguments"]["lineage"] or UNNAMED for record in records.values()]
        raise InputError(f"This lineage has no protocol; those that do are {listed(names)}. Run iw.propose_protocol.")
    return key, records[key]


def edit_protocol(
    adata: AnnData,
    step: int,
    pathway: str | None = None,
    *,
    lineage: str | None = None,
    action: str | None = None,
    reagent: str | None = None,
    dose: str | None = None,
    note: str | None = None,
    name: str | None = None,
    days: float | None = None,
    split: bool = False,
    remove: bool = False,
) -> pd.DataFrame:
    """Change a step of a stored protocol, and return the protocol. What the data said about it stays.

    Parameters
    ----------
    pathway, action, reagent, dose, note
        What to do about one pathway. A new action brings the paper's reagent and dose for it.
    name, days
        The step's name and length. Later steps move with it.
    split, remove
        Cut the step into two halves, or take it out.
    """
    texts = {"action": action, "reagent": reagent, "dose": dose, "note": note}
    cells = {column: str(text) for column, text in texts.items() if text is not None}
    check_choice(action or WITHHOLD, ACTIONS, "action")
    if bool(cells) != (pathway is not None):
        raise InputError('Give a pathway together with what changes for it, as in 2, "Wnt", action="add".')
    if days is not None and not (isinstance(days, Real) and 0 < days <= _MOST_DAYS):
        raise InputError(f"A step lasts more than 0 and up to {_MOST_DAYS} days, as in 1.5, not {days!r}.")
    with store.lock:
        key, record = protocol_record(adata, lineage)
        table = record.tables["steps"].assign(days=lambda table: table["end_day"] - table["day"])
        own = table["step"] == whole_number(step, "step", 1, last := int(table["step"].max()))
        if not 1 <= last + split - remove <= MOST_STEPS or (split and remove):
            raise InputError(f"A protocol has 1 to {MOST_STEPS} steps. Split or remove one step at a time.")
        if pathway is not None:
            row = own & (table["pathway"] == (pathway := known_pathway(pathway, table["pathway"].unique())))
            usual = usual_reagent(pathway, action) if action and action not in set(table.loc[row, "action"]) else {}
            for column, value in (usual | cells | {"edited": True}).items():
                table.loc[row, column] = value
        whole: dict[str, Any] = {"name": name, "days": days and float(days)}
        for column, value in (whole := {column: value for column, value in whole.items() if value is not None}).items():
            table.loc[own, column] = value
        table.loc[own, "days"] /= 1 + split
        table = _renumbered(pd.concat([table[~(own & remove)], table[own & split].assign(step=step + 0.5)]))
        edit = {"step": int(step), "pathway": pathway} | cells | whole | {"split": split, "remove": remove}
        store.amend(adata, key, {"edits": [*record.params["edits"], edit]}, {"steps": table})
    return table


def export_protocol(protocol: pd.DataFrame, path: StrPath, *, overwrite: bool = False) -> Path:
    """Write a protocol to an xlsx, CSV or TSV file, marked as a hypothesis, and return the file's path.

    A workbook also has a sheet with one row a step, for the bench. A file with other content is replaced only
    with `overwrite`.
    """
    check_table(protocol, "a protocol", *COLUMNS)
    given = (protocol["reagent"] + " " + protocol["dose"]).str.strip().where(protocol["action"] != WITHHOLD, "")
    media = protocol.assign(medium=(protocol["action"] + ": " + given).str.removesuffix(": "))
    about = [column for column in ("step", "name", "stage", "day", "end_day") if column in protocol]
    by_step = spread(media, about, "pathway", "medium").reset_index(allow_duplicates=True)
    sheets = {"Protocol": protocol.round(3), "By step": by_step}
    status = ". ".join(filter(None, [HYPOTHESIS, protocol.attrs.get(_STATUS)]))
    return export_tables({name: table.assign(status=status) for name, table in sheets.items()}, path, overwrite)


def _renumbered(table: pd.DataFrame) -> pd.DataFrame:
    table = table.sort_values("step", kind="stable", ignore_index=True)
    ends = table.groupby("step")["days"].first().cumsum().round(6)
    days = {"day": table["step"].map(ends.shift(fill_value=0)), "end_day": table["step"].map(ends)}
    return table.assign(**days, step=pd.factorize(table["step"])[0] + 1).drop(columns="days")
