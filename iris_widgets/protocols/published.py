"""Read a protocol from a spreadsheet."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import astuple, replace
from itertools import pairwise

import numpy as np
import pandas as pd

from iris_widgets.data.pathways import standard_name
from iris_widgets.data.saving import StrPath
from iris_widgets.data.sheets import Sheet, existing_file, headed_sheet, read_sheets
from iris_widgets.errors import InputError, listed
from iris_widgets.progress import Progress, reporting
from iris_widgets.protocols.editing import COLUMNS
from iris_widgets.protocols.reagents import ADD, INHIBIT, TEST, WITHHOLD, Treatment
from iris_widgets.protocols.timing import spans_of
from iris_widgets.protocols.wording import cell_treatment, heading_treatment, medium_treatments, names_reagent

MOST_STEPS = 100
_HEADINGS = {
    "day": r"(start|first|from)?days?(from|start)?|start|from|time",
    "end": r"(end|last|to)day|day(to|end)|end|until|to",
    "duration": r"(duration|length)(in)?(days)?",
    "step": r"steps?(number|no)?",
    "pathway": r"(signall?ing)?(pathway|signal)s?",
    "action": r"action",
    "state": r"state|onoff|activity",
    "dose": r"doses?|conc(entration)?",
}
_SWITCHES = {"+", "-", "on", "off", "add", "withhold", "inhibit"}
_MEDIUM = re.compile(
    "reagent|compound|factor|supplement|treatment|addit|molecule|medi(um|a)|cytokine|ligand|inhibitors|agonists", re.I
)
_LAYOUTS = (
    "Give it a column day or step, and then a column for each pathway, or the columns pathway and action, or reagent."
)


def read_protocol(path: StrPath, *, progress: bool | Progress = True) -> pd.DataFrame:
    """Read a published protocol from a spreadsheet, for `compare_protocols`.

    It needs a column `day`, with first days or ranges, or `duration`, or `step`. What is given can be a
    column for each pathway or reagent, holding on, off, inhibit or a dose; the columns `pathway` and
    `action`; or a column `reagent`, as in `3 µM CHIR, 30 ng/ml BMP4`. What is not listed is withheld.

    Returns
    -------
    For each `step` and `pathway`: its `day` and `end_day`, if those are given, the `action`, `reagent` and `dose`.
    """
    file = existing_file(path)
    if (found := headed_sheet(read_sheets(file), _HEADINGS, "day", "duration", "step")) is None:
        raise InputError(f"No column of {file.name} is headed day, duration or step. {_LAYOUTS}")
    sheet, header, columns = found
    times = [sheet.rows[header][columns[name]] for name in ("day", "duration") if name in columns]
    if any(re.search(r"\((h|hrs?|hours)\)", heading, re.IGNORECASE) for heading in times):
        raise InputError(f"{file.name} gives its times in hours. Give them in days.")
    signals = {} if "pathway" in columns else _signal_columns(sheet, header, columns)
    others = {at: heading for at, heading in enumerate(sheet.rows[header]) if at not in (*columns.values(), *signals)}
    media = [str(at) for at, heading in others.items() if _MEDIUM.search(heading)]
    records = list(sheet.records(header, columns | {str(at): at for at in (*signals, *others)}))
    unknown = [
        f"the column {heading}"
        for at, heading in others.items()
        if str(at) not in media
        and "pathway" not in columns
        and any(names_reagent(cells[str(at)]) for _, cells in records)
    ]
    treatments = [list(_treatments(cells, signals, media, place, unknown)) for place, cells in records]
    if not (pathways := list(dict.fromkeys(treatment.pathway for own in treatments for treatment in own))):
        raise InputError(f"{file.name} names no pathway, and no reagent that is known to act on one. {_LAYOUTS}")
    spans = spans_of(records, any(heading.casefold() == "days" for heading in times))
    edges = sorted({edge for span in spans for edge in span})
    if len(edges) > MOST_STEPS:
        raise InputError(f"{file.name} has {len(edges) - 1:,} steps, and the limit is {MOST_STEPS}. Join equal ones.")

    rows = []
    for number, days in enumerate(pairwise(edges), start=1):
        medium = {name: Treatment(name, WITHHOLD) for name in pathways}
        for (start, end), (place, _), own in zip(spans, records, treatments, strict=True):
            for given in own if start <= days[0] < end else ():
                if len({medium[given.pathway].action, given.action} - {WITHHOLD}) > 1:
                    raise InputError(f"{given.pathway} is both added and inhibited at the time of {place}. Keep one.")
                medium[given.pathway] = given if given.action != WITHHOLD else medium[given.pathway]
        rows += [(number, *(days if times else (np.nan, np.nan)), *astuple(own)) for own in medium.values()]
    if unknown:
        with reporting(progress) as reporter:
            reporter.warn(f"Of {file.name}, this was not read as any signal: {listed(dict.fromkeys(unknown), 20)}.")
    return pd.DataFrame(rows, columns=list(COLUMNS))


def _signal_columns(sheet: Sheet, header: int, columns: Mapping[str, int]) -> dict[int, Treatment]:
    """Find the columns of known pathways and reagents, and any others that hold only on and off."""
    found = {}
    for at, heading in enumerate(sheet.rows[header]):
        values = {cells["own"].casefold() for _, cells in sheet.records(header, {"own": at})} - {""}
        switch = Treatment(heading, ADD) if heading and values and values <= _SWITCHES else None
        if at not in columns.values() and (treatment := heading_treatment(heading) or switch):
            found[at] = treatment
    return found


def _treatments(
    cells: Mapping[str, str], signals: Mapping[int, Treatment], media: list[str], place: str, unknown: list[str]
) -> Iterator[Treatment]:
    """Read what one row gives, and note the words that are `unknown`."""
    for at, column in signals.items():
        yield cell_treatment(cells[str(at)] or "off", column, place)
    medium, dose = ", ".join(filter(None, (cells[at] for at in media))), cells.get("dose", "")
    named, left = medium_treatments(medium, place)
    said = cells.get("action") or cells.get("state")
    if pathway := cells.get("pathway"):
        if not standard_name(pathway) and names_reagent(pathway):
            raise InputError(
                f"{pathway!r} in {place} is not one pathway. Give each its own row, or head the column medium."
            )
        column = Treatment(standard_name(pathway) or pathway, ADD)
        empty = "off" if media or {"action", "state", "dose"} & cells.keys() else "on"
        action = cell_treatment(said or medium or dose or empty, column, place).action
        blocked = any((own.pathway, own.action) == (column.pathway, INHIBIT) for own in named)
        yield Treatment(column.pathway, INHIBIT if blocked and action != TEST else action, medium, dose)
        return
    unknown += left
    for given in named:  # "off" beside an inhibitor is about its pathway, and any other "off" about the reagent
        says = [cell_treatment(text, given, place).action for text in (said, dose if len(named) == 1 else "") if text]
        about_pathway = given.action == INHIBIT and not cells.get("action") and said
        withheld = WITHHOLD in says[1 if about_pathway else 0 :]
        yield replace(given, action=WITHHOLD if withheld else given.action, dose=given.dose or dose)
