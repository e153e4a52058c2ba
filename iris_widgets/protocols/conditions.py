"""Read a condition sheet: which signals each barcode's cells got."""

import re
from dataclasses import dataclass
from itertools import combinations

import pandas as pd

from iris_widgets.data import keys
from iris_widgets.data.labels import UNLABELLED, usual_meaning
from iris_widgets.data.sheets import Sheet, Table, headed_sheet, sheets_of
from iris_widgets.errors import InputError, listed
from iris_widgets.protocols.reagents import ADD, INHIBIT, TEST, WITHHOLD, Treatment
from iris_widgets.protocols.wording import cell_treatment, heading_treatment, names_reagent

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
_STEP = re.compile(r"(?:^|[\W_]+)(?:step|stage|phase|s|day|d)[\W_]?(\d{1,2})(?:[\W_]+|$)", re.IGNORECASE)
_SUM = re.compile(r"(grand |sub)?total:?|sum:?", re.IGNORECASE)
_LAYOUT = "Give it a column barcode, and a column for each pathway, such as Wnt or Wnt step 2, that holds on or off."


@dataclass(frozen=True, eq=False)
class Conditions:
    """The rows of a sheet, by their places in it: what it says `about` each, and their `labels`.

    `sources` lists the columns behind each label. `keys` are the columns of `about` that may name the barcodes.
    """

    about: pd.DataFrame
    labels: pd.DataFrame
    sources: dict[str, list[str]]
    keys: list[str]

    def names(self) -> set[str]:
        """Return everything that may name a barcode, as `plain_tag` spells it."""
        return {plain_tag(name) for key in self.keys for name in self.about[key]} - {""}

    def by_tag(self, tags: "pd.Series[str]") -> tuple["pd.Series[str]", pd.DataFrame]:
        """Index the rows by the key column that most of the cells' plain `tags` are in. Returns its spellings too."""
        spelled = {key: self.about[key].map(plain_tag) for key in self.keys}
        merit = {
            key: (tags.isin(own).sum(), plain_tag(key) == plain_tag(str(tags.name))) for key, own in spelled.items()
        }
        key, *tied = (key for key in merit if merit[key] == max(merit.values()))
        if merit[key][0] and (others := [other for other in tied if not spelled[other].equals(spelled[key])]):
            raise InputError(
                f"The cells' barcodes fit both {key!r} and {others[0]!r} of the sheet. Remove one of the two."
            )
        table = self.about.join(self.labels)[self.about[key] != ""]
        rows = table.groupby(table[key].map(plain_tag).rename(None), sort=False)
        if (mixed := (rows[list(self.labels)].nunique(dropna=False) > 1).any(axis=1)).any():
            places = rows.get_group(mixed.idxmax())
            raise InputError(
                f"{places[key].iloc[0]!r} has different signals in {places.index[0]} and other rows. Give every "
                "condition its own barcode, on one row, or read each pool of cells with a sheet of its own."
            )
        return rows[key].first(), rows.first().where(rows.nunique() == 1)


@dataclass(frozen=True, eq=False)
class _Signal:
    given: Treatment
    step: int | None
    actions: "pd.Series[str]"


def plain_tag(name: str) -> str:
    """Spell a barcode so that Bar01, bar_1 and BAR1 are one, with or without its sequence."""
    return re.sub(r"(?<=\d)[\W_][ACGT]{8,}$|(?<!\d)0+(?=\d)|(?<!\d)[\W_]|[\W_](?!\d)", "", name).casefold()


def read_conditions(source: Table) -> Conditions:
    """Read the last step's signals as `<pathway>_class`, and earlier ones as `<pathway>_step<n>`."""
    sheets = sheets_of(source, "the condition sheet")
    if (found := headed_sheet(sheets, _KEYS, *_KEYS)) is None:
        raise InputError(f"No column of the condition sheet is headed barcode, well, sample or condition. {_LAYOUT}")
    sheet, header, key_columns = found
    headings = _headings(sheet, header)
    table = pd.DataFrame.from_dict(dict(sheet.records(header, headings)), "index", object).reindex(columns=[*headings])
    named = [heading for heading, at in headings.items() if at in key_columns.values()]
    is_sum = table[named].map(lambda name: bool(_SUM.fullmatch(name))).any(axis=1)
    table = table[(table[named] != "").any(axis=1) & ~is_sum]
    found_columns = (_signal(table[name]) for name in headings if name not in named and not _ABOUT.fullmatch(name))
    columns = list(filter(None, found_columns))
    for first, second in combinations(columns, 2):
        steps = {first.step, second.step}
        repeated = len(steps) == 1 and first.given.reagent.casefold() == second.given.reagent.casefold()
        repeated = repeated and first.given.action == second.given.action
        if first.given.pathway == second.given.pathway and (repeated or (None in steps and len(steps) == 2)):
            raise InputError(
                f"{first.actions.name!r} and {second.actions.name!r} both give {first.given.pathway}. "
                "Name the step in each heading, as in Wnt step 2."
            )
    # An inhibitor alone does not say whether the pathway is on without it.
    labelled = list(dict.fromkeys((own.given.pathway, own.step) for own in columns if own.given.action == ADD))
    if not labelled or table.empty:
        raise InputError(f"{sheet.place} lists no signals. {_LAYOUT}")
    keys.check_pathway_names({pathway for pathway, _ in labelled})
    last, labels, sources = max((step for _, step in labelled if step is not None), default=None), {}, {}
    for pathway, step in labelled:
        name = f"{pathway}_class" if step in (None, last) else f"{pathway}_step{step}"
        actions = pd.concat(
            [own.actions for own in columns if (own.given.pathway, own.step) == (pathway, step)], axis=1
        )
        labels[name], sources[name] = _label(actions), list(actions.columns)
    read_as_labels = [name for name in headings if name in labels or name.endswith("_class")]
    return Conditions(table.drop(columns=read_as_labels), pd.DataFrame(labels), sources, named)


def _headings(sheet: Sheet, header: int) -> dict[str, int]:
    """Give each column its heading, with the step that a merged cell above it names."""
    above, step, headings = sheet.rows.get(header - 1, []), "", []
    spans_columns = any(_STEP.fullmatch(cell) for cell in above[1:])
    for at, heading in enumerate(sheet.rows[header]):
        step = (above[at] if at < len(above) else "") or step
        headings.append(f"{heading} {step}" if heading and spans_columns and _STEP.fullmatch(step) else heading)
    if twice := {heading for heading in headings if heading and headings.count(heading) > 1}:
        raise InputError(
            f"Several columns of {sheet.place} are headed {listed(twice)}. Name their steps, as in Wnt step 2."
        )
    return {heading: at for at, heading in enumerate(headings) if heading}


def _signal(cells: "pd.Series[str]") -> _Signal | None:
    """Read a column as a signal. One of an unknown name counts if it reads as both on and off."""
    heading = str(cells.name).removesuffix("_class")
    step = _STEP.search(heading) or (not heading_treatment(heading) and re.search(r"[._](\d)$", heading)) or None
    name = heading.replace(step[0], " ").strip() if step else heading
    known = heading_treatment(name)
    certain, given = bool(known) or heading != cells.name, known or Treatment(re.sub(r"\(.*\)", "", name).strip(), ADD)
    try:
        read = [
            TEST if usual_meaning(text) == UNLABELLED else cell_treatment(text, given, str(place)).action
            for place, text in cells.items()
        ]
    except InputError:
        if certain:
            raise
        return None
    only_marked = "" in set(cells) and WITHHOLD not in read and {ADD, INHIBIT} & set(read)
    if only_marked and (certain or set(cells) <= {"+", "on", "x", ""}):
        raise InputError(f"{cells.name!r} has empty cells, and none that say off. Write off where it was not given.")
    if not certain and not {ADD, WITHHOLD} <= set(read):
        return None
    if not certain and names_reagent(name):
        raise InputError(
            f"Cannot tell what the column {cells.name!r} does. Head it with one pathway or reagent, as in Wnt or "
            f"BMP inhibitor, or end the heading in _class to learn it as it is."
        )
    return _Signal(given, int(step[1]) if step else None, pd.Series(read, cells.index, name=cells.name))


def _label(actions: pd.DataFrame) -> "pd.Series[str]":
    """Join the columns of a pathway's reagents. It is unlabelled where one is unknown, or both added and inhibited."""
    added, inhibited, unknown = ((actions == action).any(axis=1) for action in (ADD, INHIBIT, TEST))
    return added.map({True: "Stim", False: "Ctrl"}).mask(unknown | (added & inhibited))
