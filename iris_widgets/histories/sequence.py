"""The order in which combinations of signals come along a lineage."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, permutations

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from iris_widgets.data.transforms import some_rows
from iris_widgets.errors import InputError
from iris_widgets.histories.statistics import LEAST_CELLS, agreement, concordance, corrected, precedence
from iris_widgets.metrics import Doubles
from iris_widgets.model.codes import Code, code_label, distinct_patterns, parse_code, signals_label

MOST_CODES = 12
_MOST_EXACT, _SHUFFLES, _SHUFFLED_CELLS = 8, 999, 2000
_QUANTILES = {"start": 0.1, "low": 0.25, "median": 0.5, "high": 0.75, "end": 0.9}


@dataclass(frozen=True, eq=False)
class Sorted:
    """Cells sorted into `codes`: each one's `number` among those, or -1."""

    codes: list[dict[str, bool]]
    number: NDArray[np.intp]

    @property
    def labels(self) -> NDArray[np.object_]:
        """The codes, as in `Wnt+ Bmp-`."""
        return np.array([code_label(list(code), list(code.values())) for code in self.codes], object)


def common_codes(pathways: list[str], values: NDArray[np.floating], position: Doubles, min_share: float) -> Sorted:
    """Sort cells into the commonest combinations, in the order of their median positions."""
    patterns, of_cell = distinct_patterns(values)
    sizes = np.bincount(of_cell)
    kept = [
        at
        for at in np.argsort(-sizes, kind="stable")[:MOST_CODES]
        if sizes[at] >= max(LEAST_CELLS, min_share * len(values))
    ]
    kept.sort(key=lambda at: float(np.median(position[of_cell == at])))
    number = pd.Index(kept, dtype=int).get_indexer(pd.RangeIndex(len(patterns)))[of_cell]
    return Sorted([dict(zip(pathways, patterns[at].tolist(), strict=True)) for at in kept], number)


def read_expected(expected: Sequence[Code], pathways: list[str]) -> list[dict[str, bool]]:
    """Check an order of combinations, in which a pathway that is not named may be on or off."""
    if isinstance(expected, str | Mapping) or not 2 <= len(expected) <= MOST_CODES:
        raise InputError(f'An expected order lists 2 to {MOST_CODES} combinations, as in ["Wnt+ RA-", "Wnt- RA+"].')
    codes = [parse_code(code, pathways) for code in expected]
    for (a, first), (b, second) in combinations(enumerate(codes, start=1), 2):
        if all(second.get(name, on) == on for name, on in first.items()):
            raise InputError(
                f"A cell could have both combination {a} and combination {b} of the expected order. "
                "Give a pathway + in one and - in the other, or leave one out."
            )
    return codes


def expected_codes(codes: list[dict[str, bool]], pathways: list[str], on: NDArray[np.bool_]) -> Sorted:
    """Sort cells into the combinations that the user expects."""
    number = np.full(len(on), -1)
    for at, code in enumerate(codes):
        number[(on[:, [pathways.index(name) for name in code]] == list(code.values())).all(1)] = at
    return Sorted(codes, number)


def spans(cells: Sorted, position: Doubles) -> pd.DataFrame:
    """Say how many cells have each combination, and where they lie."""
    rows = []
    for at, (code, label) in enumerate(zip(cells.codes, cells.labels, strict=True)):
        own = position[cells.number == at]
        places = np.quantile(own, list(_QUANTILES.values())) if len(own) else [np.nan] * len(_QUANTILES)
        rows.append((label, signals_label(code), len(own), len(own) / len(position), *places))
    return pd.DataFrame(rows, columns=["code", "signals", "cells", "share", *_QUANTILES])


def pair_tests(cells: Sorted, position: Doubles, samples: Sequence[NDArray[np.intp]]) -> pd.DataFrame:
    """Test every pair both ways, because an order that was read from the data would flatter a one-sided test."""
    before, p = _precedence(cells, position, np.arange(len(position)))
    first, second = np.nonzero(~np.isnan(before) & ~np.eye(len(before), dtype=bool))
    table = {"first": cells.labels[first], "second": cells.labels[second], "before": before[first, second]}
    table |= {"p_value": p[first, second], "fdr": corrected(p[first, second])}
    if samples:
        by_sample = np.array([_precedence(cells, position, rows)[0][first, second] for rows in samples])
        table |= agreement(by_sample - 0.5, before[first, second] - 0.5)
    return pd.DataFrame(table)


def order_test(cells: Sorted, position: Doubles, seed: int) -> dict[str, float]:
    """Rank the expected order among all orders of its combinations, and among shuffles of the cells."""
    before, rng = _precedence(cells, position, np.arange(len(position)))[0], np.random.default_rng(seed)
    found = np.flatnonzero(~np.isnan(before.diagonal()))
    if len(found) < 2:
        return {"codes": len(found)} | dict.fromkeys(["concordance", "p_orders", "p_cells"], np.nan)
    if len(found) <= _MOST_EXACT:
        orders = np.array(list(permutations(found)))
    else:
        orders = np.vstack([found, rng.permuted(np.tile(found, (10 * _SHUFFLES, 1)), axis=1)])
    scores = concordance(before, orders)

    rows = some_rows(np.flatnonzero(np.isin(cells.number, found)), _SHUFFLED_CELLS, rng)
    step, ranks = cells.number[rows], pd.Series(position[rows]).rank().to_numpy()
    shuffled = rng.permuted(np.tile(ranks, (_SHUFFLES, 1)), axis=1) @ step
    return {
        "codes": len(found),
        "concordance": scores[0],
        "p_orders": np.mean(scores >= scores[0] - 1e-12),
        "p_cells": (1 + np.sum(shuffled >= ranks @ step)) / (1 + _SHUFFLES),
    }


def _precedence(cells: Sorted, position: Doubles, rows: NDArray[np.intp]) -> Doubles:
    """Return `precedence` among some cells, with NaN for the combinations of which they have too few."""
    size, number = len(cells.codes), cells.number[rows]
    enough = np.flatnonzero(np.bincount(number + 1, minlength=size + 1)[1:] >= LEAST_CELLS)
    result, used = np.full((2, size, size), np.nan), np.isin(number, enough)
    if len(enough):
        tested = precedence(position[rows][used], np.searchsorted(enough, number[used]), len(enough))
        result[:, enough[:, None], enough] = tested
    return result
