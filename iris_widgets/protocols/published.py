"""Read a protocol from a spreadsheet."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import astuple
from itertools import pairwise

import numpy as np
import pandas as pd

from iris_widgets.data.pathways import standard_name
from iris_widgets.data.saving import StrPath
from iris_widgets.data.sheets import Sheet, existing_file, headed_sheet, read_sheets
from iris_widgets.errors import InputError, listed
from iris_widgets.progress import Progress, reporting
from iris_widgets.protocols.editing import COLUMNS
from iris_widgets.protocols.reagents import ADD, INHIBIT, WITHHOLD, Treatment, cell_treatment, named_treatment
from iris_widgets.protocols.timing import spans_of

MOST_STEPS = 100
_HEADINGS = {
    "day": r"(start|first|from)?days?(from|start)?|start|from|time",
    "end": r"(end|last|to)day|day(to|end)|end|until|to",
    "duration": r"(duration|length)(in)?(days)?",
    "step": r"steps?(number|no)?",
    "pathway": r"(signall?ing)?(pathway|signal)s?",
    "action": r"action",
    "state": r"state|onoff|activity",
    "reagent": r"(reagent|compound|factor|growthfactor|supplement|treatment|addition|molecule)s?|medi(um|a)",
    "dose": r"doses?|conc(entration)?",
}
_SWITCHES = {"+", "-", "on", "off", "add", "withhold", "inhibit"}
_BETWEEN_REAGENTS = re.compile(r"[;+&]|(?<!\d),|,(?!\d)| and | with ")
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
    records = list(sheet.records(header, columns | {str(at): at for at in signals}))
    unknown: list[str] = []
    treatments = [list(_treatments(cells, signals, place, unknown)) for place, cells in records]
    if not (pathways := list(dict.fromkeys(treatment.pathway for own in treatments for treatment in own))):
        raise InputError(f"{file.name} names no pathway, and no reagent that is known to act on one. {_LAYOUTS}")
    spans = spans_of(records)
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
            reporter.warn(f"No pathway is known for {listed(dict.fromkeys(unknown))} in {file.name}; left out.")
    return pd.DataFrame(rows, columns=list(COLUMNS))


def _signal_columns(sheet: Sheet, header: int, columns: Mapping[str, int]) -> dict[int, Treatment]:
    """Find the columns of known pathways and reagents, and any others that hold only on and off."""
    found = {}
    for at, heading in enumerate(sheet.rows[header]):
        values = {cells["own"].casefold() for _, cells in sheet.records(header, {"own": at})} - {""}
        switch = Treatment(heading, ADD) if heading and values and values <= _SWITCHES else None
        if at not in columns.values() and (treatment := named_treatment(heading) or switch):
            found[at] = treatment
    return found


def _treatments(
    cells: Mapping[str, str], signals: Mapping[int, Treatment], place: str, unknown: list[str]
) -> Iterator[Treatment]:
    """Read what one row gives, and note the reagents that are `unknown`."""
    for at, column in signals.items():
        yield cell_treatment(cells[str(at)] or "off", column, place)
    if cells.get("pathway"):
        yield _of_pathway(cells, place)
        return
    for part in filter(None, map(str.strip, _BETWEEN_REAGENTS.split(cells.get("reagent", "")))):
        if treatment := named_treatment(f"{part} {cells.get('dose', '')}".strip()):
            yield treatment
        else:
            unknown.append(part)


def _of_pathway(cells: Mapping[str, str], place: str) -> Treatment:
    """Go by the action, or else the reagent, or else the dose. A row that names only its pathway adds it."""
    reagent, dose = cells.get("reagent", ""), cells.get("dose", "")
    column = Treatment(standard_name(cells["pathway"]) or cells["pathway"], ADD)
    empty = "off" if {"action", "state", "reagent", "dose"} & cells.keys() else "on"
    action = cell_treatment(cells.get("action") or cells.get("state") or reagent or dose or empty, column, place).action
    by_inhibitor = action == WITHHOLD and (named := named_treatment(reagent)) and named.action == INHIBIT
    return Treatment(column.pathway, INHIBIT if by_inhibitor else action, reagent, dose)
