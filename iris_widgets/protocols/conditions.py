"""Read a condition sheet: which signals each barcode's cells got."""

import re
from collections import defaultdict
from dataclasses import dataclass

import pandas as pd

from iris_widgets.data import keys
from iris_widgets.data.labels import UNLABELLED, usual_meaning
from iris_widgets.data.sheets import Table, headed_sheet, sheets_of
from iris_widgets.errors import InputError, listed
from iris_widgets.protocols.reagents import ADD, INHIBIT, TEST, WITHHOLD, Treatment, cell_treatment, named_treatment

_KEYS = {
    "barcode": r"(multiseq|sample|lipid)?(barcode|bar|bc|tag|hashtag|hto|cmo|lmo)s?(id|name|number)?",
    "well": r"well(id)?",
    "sample": r"sample(id|name)?",
    "condition": r"condition(id|name)?",
}
_ABOUT = re.compile(
    r"plate|row|col(umn)?|rep(licate)?|batch|screen|kind|based.on|(is.)?control|(in|ex)cluded?|used?|qc|pass(ed|age)?"
    r"|sequenced|days?|time|hours?|doses?|notes?|comments?|number|no\.?|#|index|cells",
    re.IGNORECASE,
)
_STEP = re.compile(r"(?:^|[\W_]+)(?:step|s|day|d)[\W_]?(\d{1,2})(?:[\W_]+|$)", re.IGNORECASE)
_LAYOUT = "Give it a column barcode, and a column for each pathway, such as Wnt or Wnt step 2, that holds on or off."


@dataclass(frozen=True, eq=False)
class Conditions:
    """The rows of a sheet, by their places in it: what it says `about` each, and their `labels`.

    `keys` are the columns of `about` that may name the barcodes.
    """

    about: pd.DataFrame
    labels: pd.DataFrame
    keys: list[str]

    def names(self) -> set[str]:
        """Return everything that may name a barcode, as `plain_tag` spells it."""
        return {plain_tag(name) for key in self.keys for name in self.about[key]} - {""}

    def by_tag(self, tags: "pd.Series[str]") -> tuple["pd.Series[str]", pd.DataFrame]:
        """Index the rows by the key column that most of the cells' plain `tags` are in. Returns its spellings too."""
        key = max(self.keys, key=lambda key: tags.isin(self.about[key].map(plain_tag)).sum())
        table = self.about.join(self.labels)[self.about[key] != ""]
        rows = table.groupby(table[key].map(plain_tag).rename(None), sort=False)
        if (mixed := (rows[list(self.labels)].nunique(dropna=False) > 1).any(axis=1)).any():
            places = rows.get_group(mixed.idxmax())
            raise InputError(
                f"{places[key].iloc[0]!r} has different signals in {places.index[0]} and other rows. Give every "
                "condition its own barcode, on one row, or read each pool of cells with a sheet of its own."
            )
        return rows[key].first(), rows.first().where(rows.nunique() == 1)


def plain_tag(name: str) -> str:
    """Spell a barcode so that Bar01, bar_1 and BAR1 are one, with or without its sequence."""
    return re.sub(r"(?<=\d)[\W_][ACGT]{8,}$|(?<!\d)0+(?=\d)|(?<!\d)[\W_]|[\W_](?!\d)", "", name).casefold()


def read_conditions(source: Table) -> Conditions:
    """Read the last step's signals as `<pathway>_class`, and earlier ones as `<pathway>_step<n>`."""
    sheets = sheets_of(source, "the condition sheet")
    if (found := headed_sheet(sheets, _KEYS, *_KEYS)) is None:
        raise InputError(f"No column of the condition sheet is headed barcode, well, sample or condition. {_LAYOUT}")
    sheet, header, key_columns = found
    headings = [heading for heading in sheet.rows[header] if heading]
    if twice := {heading for heading in headings if headings.count(heading) > 1}:
        raise InputError(
            f"Several columns of {sheet.place} are headed {listed(twice)}. Name their steps, as in Wnt step 2."
        )
    records = dict(sheet.records(header, {heading: sheet.rows[header].index(heading) for heading in headings}))
    table = pd.DataFrame.from_dict(records, "index", object).reindex(columns=headings)
    named = [sheet.rows[header][at] for at in key_columns.values()]
    table = table[(table[named] != "").any(axis=1)]

    signals = defaultdict[tuple[str, int | None], list[pd.Series]](list)
    for heading in [heading for heading in headings if heading not in named and not _ABOUT.fullmatch(heading)]:
        step = _STEP.search(heading)
        if read := _actions(_STEP.sub(" ", heading).strip(), table[heading], step is not None):
            signals[read[0], step and int(step[1])].append(read[1])
    # An inhibitor alone does not say whether the pathway is on without it.
    signals_given = {
        key: pd.concat(own, axis=1)
        for key, own in signals.items()
        if any((a == ADD).any() or not (a == INHIBIT).any() for a in own)
    }
    last = max((step for _, step in signals_given if step is not None), default=None)
    labels = {
        f"{pathway}_class" if step in (None, last) else f"{pathway}_step{step}": _label(actions)
        for (pathway, step), actions in signals_given.items()
    }
    if not labels or table.empty:
        raise InputError(f"{sheet.place} lists no signals. {_LAYOUT}")
    if len(labels) < len(signals_given):
        raise InputError(f"{sheet.place} gives a pathway both with and without a step. Name the step in each heading.")
    keys.check_pathway_names({pathway for pathway, _ in signals_given})
    used = [heading for actions in signals_given.values() for heading in actions]
    return Conditions(table.drop(columns=used), pd.DataFrame(labels), named)


def _actions(name: str, cells: "pd.Series[str]", numbered: bool) -> "tuple[str, pd.Series[str]] | None":
    """Read a column's pathway and actions. One of an unknown name counts if it reads as both on and off."""
    known = named_treatment(bare := name.removesuffix("_class"))
    certain = bool(known) or numbered or bare != name
    column = known or Treatment(re.sub(r"\(.*\)", "", bare).strip(), ADD)
    try:
        read = [
            TEST if usual_meaning(text) == UNLABELLED else cell_treatment(text, column, str(place)).action
            for place, text in cells.items()
        ]
    except InputError:
        if known or bare != name:
            raise
        return None
    if (
        (ADD in read or INHIBIT in read)
        and WITHHOLD not in read
        and (cells == "").any()
        and (certain or set(cells) <= {"+", "on", "x", ""})
    ):
        raise InputError(
            f"The column {cells.name!r} has empty cells, and none that say off. Write off where it was not given."
        )
    return (
        (column.pathway, pd.Series(read, cells.index, name=cells.name))
        if certain or {ADD, WITHHOLD} <= set(read)
        else None
    )


def _label(actions: pd.DataFrame) -> "pd.Series[str]":
    """Join the columns of a pathway's reagents. It is unlabelled where one is unknown, or both added and inhibited."""
    added, inhibited, unknown = ((actions == action).any(axis=1) for action in (ADD, INHIBIT, TEST))
    return added.map({True: "Stim", False: "Ctrl"}).mask(unknown | (added & inhibited))
