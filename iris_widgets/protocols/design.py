"""Choose the conditions of the next screen."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from anndata import AnnData

from iris_widgets.data import keys, store
from iris_widgets.data.columns import as_list
from iris_widgets.data.pathways import RESPONSE_GENES, plain_name
from iris_widgets.errors import InputError, check_table, checked_seed, listed, whole_number
from iris_widgets.model.codes import known_pathway, parse_code
from iris_widgets.progress import Progress, reporting
from iris_widgets.protocols.reagents import ADD
from iris_widgets.protocols.spacing import Words, all_words, most_words, spread_words

KINDS = ("control", "factorial", "flip", "random")
MOST_CONDITIONS, MOST_RANDOM, MOST_PATHWAYS, MOST_STEPS = 4096, 1000, 12, 5

Control = Sequence[str | Iterable[str]] | pd.DataFrame


def design_screen(
    pathways: Iterable[str] = tuple(RESPONSE_GENES),
    steps: int = 1,
    *,
    controls: Mapping[str, Control] | None = None,
    factorial: bool | Mapping[int, Iterable[str]] = False,
    flips: bool | int = False,
    random: int = 0,
    min_distance: int = 4,
    seed: int = 0,
    into: AnnData | None = None,
    progress: bool | Progress = True,
) -> pd.DataFrame:
    """List distinct conditions, each of which has every pathway on or off in every step.

    Parameters
    ----------
    controls
        Known protocols by name. Each lists what is on in each step, as in `["Bmp+", "Bmp+ Fgf+"]` or
        `[["Bmp"], ["Bmp", "Fgf"]]`, or is a protocol's table, of which the last steps are taken.
    factorial
        True for every combination. Or the pathways to vary in some steps, as in `{2: ["Wnt", "RA"]}`,
        with the rest as in each control, or else off.
    flips
        True for all conditions that differ from a control in one place, or how many of them to draw.
    random, min_distance
        How many random conditions to add, and in how many places any two of those differ at least. A number
        that cannot exist is refused. If fewer are found, a warning says how many.
    into
        An AnnData that keeps the design, as the record `design`.

    Returns
    -------
    Whether each `pathway` is `on` in each `step` of each `condition`, with its `kind` and the control
    that it is `based_on`.
    """
    names, steps = list(dict.fromkeys(as_list(pathways))), whole_number(steps, "steps", 1, MOST_STEPS)
    keys.check_pathway_names(names)
    bits = steps * whole_number(len(names), "The number of pathways", 1, MOST_PATHWAYS)
    random, distance = whole_number(random, "random", 0, MOST_RANDOM), whole_number(min_distance, "min_distance", 1, 60)
    rng = np.random.default_rng(checked_seed(seed))
    if into is not None:
        store.check_writable(into)
    known = {name: _control(name, control, names, steps) for name, control in (controls or {}).items()}
    varied = _varied(factorial, names, steps)

    chosen: dict[bytes, tuple[str, str, Words]] = {}

    def add(kind: str, based_on: str, words: Iterable[Words]) -> None:
        chosen.update({word.tobytes(): (kind, based_on, word) for word in words if word.tobytes() not in chosen})

    for name, word in known.items():
        if word.tobytes() in chosen:
            raise InputError(f"The controls {chosen[word.tobytes()][1]!r} and {name!r} are the same. Remove one.")
        add("control", name, [word])
    for name, word in (
        (known if known and not varied.all() else {"": np.zeros(bits, bool)}).items() if varied.any() else ()
    ):
        words = np.tile(word, (2 ** int(varied.sum()), 1))
        words[:, varied] = all_words(int(varied.sum()))
        add("factorial", name, words)
        _check_size(len(chosen))
    for name, word in _flips(known, flips, chosen.keys(), rng):
        add("flip", name, [word])
    if random > (most := min(most_words(bits, distance), 2**bits - len(chosen))):
        raise InputError(
            f"No {random:,} new conditions of {bits} on-or-off choices can all be {distance} apart: there are at most "
            f"{most:,}. Ask for fewer, or lower min_distance."
        )
    _check_size(len(chosen) + random)

    with reporting(progress) as reporter:
        if random:
            reporter.stage("Spacing the random conditions")
            taken = np.array([word for _, _, word in chosen.values()], bool).reshape(-1, bits)
            add("random", "", found := spread_words(random, distance, taken, rng))
            if len(found) < random:
                reporter.warn(f"Only {len(found)} of the {random} random conditions were found at distance {distance}.")
        table = _table(list(chosen.values()), names, steps)
        if into is not None:
            arguments = {
                "pathways": names,
                "steps": steps,
                "controls": {name: _by_step(word, names) for name, word in known.items()} or None,
                "factorial": dict(enumerate(_by_step(varied, names), 1)) if np.ptp(varied * 1) else bool(varied[0]),
                "flips": flips,
                "random": random,
                "min_distance": distance,
                "seed": seed,
            }
            store.write(
                into, keys.DESIGN_RECORD, {"arguments": arguments}, tables={"conditions": table}, progress=reporter
            )
    return table


def last_steps(protocol: pd.DataFrame, pathways: Sequence[str], steps: int) -> list[list[str]]:
    """List what a protocol adds, of some pathways, in each of its last steps."""
    check_table(protocol, "a protocol", "step", "pathway", "action")
    added = [set(own.loc[own["action"] == ADD, "pathway"].map(plain_name)) for _, own in protocol.groupby("step")]
    return [[name for name in pathways if plain_name(name) in own] for own in added[-steps:]]


def _control(name: str, control: Any, pathways: list[str], steps: int) -> Words:
    keys.check_name(name, "a control")
    media = last_steps(control, pathways, steps) if isinstance(control, pd.DataFrame) else as_list(control)
    if len(media) != steps:
        raise InputError(f"The control {name!r} has {len(media)} steps, and the screen has {steps}. Give as many.")
    codes = [parse_code(own if isinstance(own, str | Mapping) else dict.fromkeys(own, True), pathways) for own in media]
    return np.array([code.get(pathway, False) for code in codes for pathway in pathways], bool)


def _varied(factorial: bool | Mapping[int, Iterable[str]], pathways: list[str], steps: int) -> Words:
    varied = np.full((steps, len(pathways)), not isinstance(factorial, Mapping) and bool(factorial))
    for step, names in factorial.items() if isinstance(factorial, Mapping) else ():
        number = whole_number(int(step) if str(step).isdigit() else step, "A step of factorial", 1, steps)
        varied[number - 1, [pathways.index(known_pathway(name, pathways)) for name in as_list(names)]] = True
    _check_size(2 ** int(varied.sum()))
    return varied.ravel()


def _flips(
    controls: dict[str, Words], flips: bool | int, taken: Iterable[bytes], rng: np.random.Generator
) -> list[tuple[str, Words]]:
    if flips and not controls:
        raise InputError("Flips differ from a control in one place, and there are no controls. Add one.")
    found: dict[bytes, tuple[str, Words]] = {}
    for name, control in controls.items():
        for word in control ^ np.eye(len(control), dtype=bool):
            found.setdefault(word.tobytes(), (name, word))
    new = [flip for key, flip in found.items() if key not in taken]
    wanted = len(new) if flips is True else whole_number(flips, "For these controls, flips", 0, len(new))
    return [new[at] for at in np.sort(rng.permutation(len(new))[:wanted])]


def _check_size(conditions: int) -> None:
    if not conditions:
        raise InputError("The screen has no conditions. Ask for controls, a factorial or random ones.")
    if conditions > MOST_CONDITIONS:
        raise InputError(
            f"That makes {conditions:,} or more conditions, and the limit is {MOST_CONDITIONS:,}. Vary fewer pathways "
            "or steps in the factorial, and cover the rest with random conditions."
        )


def _by_step(word: Words, pathways: list[str]) -> list[list[str]]:
    return [np.compress(on, pathways).tolist() for on in word.reshape(-1, len(pathways))]


def _table(conditions: list[tuple[str, str, Words]], pathways: list[str], steps: int) -> pd.DataFrame:
    about = pd.DataFrame([condition[:2] for condition in conditions], columns=["kind", "based_on"])
    numbered = about["kind"] + " " + (about.groupby("kind").cumcount() + 1).astype(str)
    about.insert(0, "condition", about["based_on"].where(about["kind"] == "control", numbered))
    if (twice := about["condition"].duplicated()).any():
        raise InputError(
            f"{listed(about['condition'][twice])} is the name of another condition too. Rename that control."
        )
    factors = pd.MultiIndex.from_product([range(1, steps + 1), pathways], names=["step", "pathway"]).to_frame(
        index=False
    )
    return about.merge(factors, "cross").assign(on=np.concatenate([word for _, _, word in conditions]))
