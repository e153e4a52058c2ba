"""From probabilities to calls, and from calls to combinations."""

import re
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from iris_widgets.data.pathways import plain_name
from iris_widgets.errors import InputError, listed

THRESHOLD = 0.5

Code = str | Mapping[str, bool]
"""Whether some pathways are on, as in `"Wnt+ Bmp-"` or `{"Wnt": True, "Bmp": False}`."""


def distinct_patterns(
    values: NDArray[np.floating], cuts: ArrayLike = THRESHOLD
) -> tuple[NDArray[np.bool_], NDArray[np.intp]]:
    """Return the patterns of values above their cuts, sorted, and each cell's among them; -1 if it has NaN."""
    on, known = values > np.asarray(cuts), ~np.isnan(values.sum(axis=1))
    index = np.zeros(int(known.sum()), np.intp)
    for number, column in enumerate(on.T, start=1):
        index = 2 * index + column[known]
        if number % 24 == 0 or number == on.shape[1]:  # renumbered now and then, so that any number of pathways fits
            index = pd.factorize(index, sort=True)[0]
    example = np.zeros(index.max(initial=-1) + 1, np.intp)
    example[index] = np.flatnonzero(known)
    of_cell = np.full(len(on), -1, np.intp)
    of_cell[known] = index
    return on[example], of_cell


def code_label(pathways: Sequence[str], pattern: Iterable[object]) -> str:
    """Write a combination, as in `Wnt+ Bmp- RA+`."""
    return " ".join(f"{name}{'+' if on else '-'}" for name, on in zip(pathways, pattern, strict=True))


def signals_label(code: Mapping[str, object]) -> str:
    """Name a combination by what is on, as in `Wnt + RA`."""
    return " + ".join(name for name, on in code.items() if on) or "none"


def known_pathway(name: str, pathways: Iterable[str]) -> str:
    """Find a pathway under any usual spelling."""
    spellings = {plain_name(known): known for known in pathways} | {known: known for known in pathways}
    if (found := spellings.get(name) or spellings.get(plain_name(str(name)))) is None:
        raise InputError(f"There is no pathway {name!r}. Choose from {listed(pathways, 20)}.")
    return found


def parse_code(code: Code, pathways: Sequence[str]) -> dict[str, bool]:
    """Read a combination, which need not name every pathway."""
    if isinstance(code, Mapping):
        signs = [(name, bool(on)) for name, on in code.items()]
    else:
        exact = "|".join(map(re.escape, sorted(pathways, key=len, reverse=True)))
        sign = re.compile(f"({exact}|.+?)([-+\N{MINUS SIGN}])(?:[ ,]+|$)")
        if not isinstance(code, str) or sign.sub("", code.strip()):
            raise InputError(f'Cannot read {code!r}. Put + or - after each pathway, as in "{pathways[0]}+".')
        signs = [(name, state == "+") for name, state in sign.findall(code.strip())]
    if len(found := {known_pathway(name, pathways): on for name, on in signs}) < len(signs):
        raise InputError(f"{code!r} names a pathway twice. Name each once.")
    return {name: found[name] for name in pathways if name in found}


def combination_codes(pathways: Sequence[str], probabilities: NDArray[np.floating]) -> pd.Categorical:
    """Return each cell's combination of calls, which is missing where it has no prediction."""
    patterns, of_cell = distinct_patterns(probabilities)
    return pd.Categorical.from_codes(of_cell, pd.Index([code_label(pathways, row) for row in patterns], dtype=object))
