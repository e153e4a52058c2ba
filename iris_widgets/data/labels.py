"""Read which cells were stimulated, however the labels are spelled."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from anndata import AnnData
from numpy.typing import NDArray

from iris_widgets.data.columns import as_text, groups_of
from iris_widgets.errors import InputError, listed

STIMULATED, CONTROL, UNLABELLED = 1, 0, -1

_ON = {"stim", "stimulated", "true", "1", "1.0", "+", "on", "yes", "treated"}
_OFF = {"ctrl", "control", "false", "0", "0.0", "-", "\N{MINUS SIGN}", "\N{EN DASH}", "off", "no"}
_OFF |= {"untreated", "unstim", "unstimulated", "vehicle", "dmso", "pbs", "mock", "none"}
_UNKNOWN = {"", "?", "nan", "na", "n/a", "<na>", "null", "unknown", "unlabelled", "unlabeled", "unassigned", "missing"}
_UNKNOWN |= {"doublet", "multiplet", "ambiguous", "undetermined", "not determined"}
_SUFFIX = "_class"

PathwayLabels = Mapping[str, str | tuple[str, Any] | tuple[str, Any, Any]]
"""Each pathway's label column; or its column, the stimulated values and, optionally, the control values."""


@dataclass(frozen=True)
class Label:
    """A pathway's label column, and what its values mean where that needs telling."""

    column: str
    stimulated: tuple[str, ...] = ()
    control: tuple[str, ...] = ()

    def as_argument(self) -> Any:
        """Write this label as a value of `train`'s `pathways` argument."""
        told = [values[0] if len(values) == 1 else list(values) for values in (self.stimulated, self.control) if values]
        return (self.column, *told) if told else self.column


def class_columns(screens: AnnData) -> dict[str, Label]:
    """Find the `<pathway>_class` columns."""
    names = [name for name in screens.obs.columns if isinstance(name, str) and name.endswith(_SUFFIX)]
    return {pathway_of_column(name): Label(name) for name in names if name != _SUFFIX}


def pathway_of_column(column: str) -> str:
    """Name a pathway after its label column."""
    return column.removesuffix(_SUFFIX) or column


def parse_labels(pathways: PathwayLabels) -> dict[str, Label]:
    """Read `train`'s `pathways` argument."""
    example = 'as in pathways={"IFN": "stim"} or pathways={"IFN": ("treatment", "LPS")}'
    if not isinstance(pathways, Mapping) or not pathways:
        raise InputError(f"pathways must map each pathway's name to its label column, {example}.")
    labels = {}
    for name, label in pathways.items():
        match (label,) if isinstance(label, str) else label:
            case (str(column), *told) if len(told) <= 2:
                lists = [[values] if np.isscalar(values) else values for values in told]
                labels[name] = Label(column, *(tuple(sorted(map(as_text, values))) for values in lists))
            case _:
                raise InputError(f"The label of {name!r} must be a column, or a column and a value, {example}.")
    return labels


def labels_to_read(screens: AnnData, pathways: PathwayLabels | None) -> dict[str, Label]:
    """Return the labels that `pathways` names, or else the `<pathway>_class` columns."""
    if labels := class_columns(screens) if pathways is None else parse_labels(pathways):
        return labels
    raise InputError(
        'No obs column ends in "_class". Name the label column, as in pathways={"IFN": "stim"}. '
        f"The columns are {listed(screens.obs.columns, 30)}."
    )


def usual_meaning(value: str) -> int | None:
    """Read a label by itself, if it is a usual one. "None" is Python's; "none" is a condition."""
    if value == "None" or _plain(value) in _UNKNOWN:
        return UNLABELLED
    return STIMULATED if _plain(value) in _ON else CONTROL if _plain(value) in _OFF else None


def meanings(values: list[str], label: Label) -> dict[str, int]:
    """Say what each value of a label column means.

    With only the stimulated values told, the controls are the values that say so, such as "vehicle".
    Another dose or treatment is a control only if no value does.
    """
    usual = {value: usual_meaning(value) for value in values}
    if not label.stimulated:
        if None in usual.values():
            raise InputError(
                f"Which value of {label.column!r} means stimulated? It holds {listed(values)}. "
                f"Say so with pathways={{name: ({label.column!r}, value)}}."
            )
        return {value: meaning for value, meaning in usual.items() if meaning is not None}
    on, off = (_spelled_as(told, values, label.column) for told in (label.stimulated, label.control))
    others = [value for value in values if value not in on and usual[value] != UNLABELLED]
    off = off or [value for value in others if usual[value] == CONTROL] or others
    return {value: STIMULATED if value in on else CONTROL if value in off else UNLABELLED for value in values}


def guesswork(values: list[str], label: Label) -> str | None:
    """Say how the other values were read, if there was more than one way."""
    read = meanings(values, label)
    others = [value for value in values if read[value] != STIMULATED and usual_meaning(value) != UNLABELLED]
    if label.control or len(others) < 2 or all(usual_meaning(value) == CONTROL for value in others):
        return None
    ignored = [value for value in others if read[value] == UNLABELLED]
    return (
        f"In {label.column!r}, {listed(value for value in others if read[value] == CONTROL)} count as control"
        + (f", and {listed(ignored)} as unlabelled" if ignored else "")
        + ". To choose, give (column, stimulated values, control values)."
    )


def read_labels(screens: AnnData, label: Label) -> NDArray[np.int8]:
    """Return `STIMULATED`, `CONTROL` or `UNLABELLED` for each cell."""
    groups = groups_of(screens, label.column)
    read = meanings(groups.categories.tolist(), label)
    return np.array([*read.values(), UNLABELLED], np.int8).take(groups.codes)


def _spelled_as(told: tuple[str, ...], values: list[str], column: str) -> list[str]:
    wanted = {_plain(value) for value in told}
    if absent := wanted - {_plain(value) for value in values}:
        raise InputError(f"No cell has {listed(absent)} in {column!r}. Choose from {listed(values)}.")
    return [value for value in values if _plain(value) in wanted]


def _plain(value: str) -> str:
    return value.strip().casefold()
