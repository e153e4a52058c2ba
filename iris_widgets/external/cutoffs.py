"""The choices that cut the ligand-target network down to the external signals."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any, TypedDict

from iris_widgets.data.columns import as_list, as_text
from iris_widgets.errors import InputError, check_choice, whole_number
from iris_widgets.external.database import FACTOR, LIGAND, RECEPTOR, ROLES

RANKED, EXFINDER = METHODS = ("ranked", "exfinder")
SENDER = "sender"
MOST_LIGANDS = 2000
_PERCENTILES = {
    RANKED: {LIGAND: 50, RECEPTOR: 0, FACTOR: 50, SENDER: 50},
    EXFINDER: {LIGAND: 50, RECEPTOR: 90, FACTOR: 90, SENDER: 90},
}


class CutOptions(TypedDict, total=False):
    """The arguments that `external_signals` and `adjust_signals` share."""

    percentiles: Mapping[str, int]
    cutoffs: Mapping[str, float]
    groups: Mapping[str, Iterable[object]]
    exclusive: bool
    keep_unmeasured: bool
    n_ligands: int
    half_saturation: float


@dataclass(frozen=True)
class Cuts:
    """Checked `CutOptions`, with the defaults of a method filled in."""

    percentiles: dict[str, int]
    cutoffs: dict[str, float]
    groups: dict[str, list[str]]
    exclusive: bool
    keep_unmeasured: bool
    n_ligands: int
    half_saturation: float


def read_cuts(method: str, options: Mapping[str, Any]) -> Cuts:
    """Refuse what is not a cut-off."""
    check_choice(method, METHODS, "method")
    for name in options:
        check_choice(name, CutOptions.__annotations__, "argument")
    for name, layers in {
        "percentiles": _PERCENTILES[method],
        "cutoffs": _PERCENTILES[method],
        "groups": (*ROLES, SENDER),
    }.items():
        if not isinstance(given := options.get(name, {}), Mapping):
            raise InputError(f'{name} must be given by layer, as in {name}={{"receptor": ...}}, not as {given!r}.')
        for layer in given:
            check_choice(layer, layers, f"layer for {name} called")
    half = options.get("half_saturation", 2.0)
    if (
        not all(
            isinstance(level, Real) and 0 <= float(level) < 1e6
            for level in (half, *options.get("cutoffs", {}).values())
        )
        or not half
    ):
        raise InputError(
            "cutoffs and half_saturation are levels of mean log expression, as in 0.5. Give positive numbers."
        )
    percentiles = _PERCENTILES[method] | dict(options.get("percentiles", {}))
    return Cuts(
        {layer: whole_number(value, f"The {layer} percentile", 0, 100) for layer, value in percentiles.items()},
        {layer: float(level) for layer, level in options.get("cutoffs", {}).items()},
        {layer: [as_text(name) for name in as_list(own)] for layer, own in options.get("groups", {}).items()},
        bool(options.get("exclusive", False)),
        bool(options.get("keep_unmeasured", method == RANKED)),
        whole_number(options.get("n_ligands", 10 if method == RANKED else MOST_LIGANDS), "n_ligands", 1, MOST_LIGANDS),
        float(half),
    )
