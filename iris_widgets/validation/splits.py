"""Divide cells into those that train and those that are held out."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from numbers import Real
from typing import Any

import numpy as np
from anndata import AnnData
from numpy.typing import NDArray

from iris_widgets.data.columns import as_list, as_text, groups_of
from iris_widgets.data.screens import DEFAULT_KEY, screen_of_cell
from iris_widgets.data.storage import Rows
from iris_widgets.errors import InputError, listed
from iris_widgets.model.codes import parse_code

RANDOM = "random"
RANDOM_SHARE = 0.2

Groups = Mapping[str, Any]
"""The cells that have one of the given values in each column, as in `{"species": "human"}`."""


@dataclass(frozen=True, eq=False)
class Fold:
    """Sorted rows that train, and rows that are held out. Those that were `added` are among the first."""

    name: str
    train: Rows
    test: Rows
    added: Rows = field(default_factory=lambda: np.empty(0, np.intp))


@dataclass(frozen=True)
class Split:
    """The arguments of `evaluate` that say how to split, as plain values."""

    holdout: str | dict[str, list[str]]
    train_on: dict[str, list[str]] | None
    add_share: float
    add_from: dict[str, list[str]] | None

    def columns(self, screens: AnnData) -> list[str]:
        """List the `obs` columns that it names."""
        held = [self.holdout] if isinstance(self.holdout, str) else self.holdout
        return [name for name in (*held, *(self.train_on or ()), *(self.add_from or ())) if name in screens.obs.columns]


def read_split(
    screens: AnnData,
    screen_key: str | None,
    holdout: str | Groups | None,
    train_on: Groups | None = None,
    add_share: float = 0,
    add_from: Groups | None = None,
) -> Split:
    """Check the arguments. No `holdout` means the screens, and so does `batch` if another column names those."""
    if not isinstance(add_share, Real) or not 0 <= add_share < 1:
        raise InputError(f"add_share must be at least 0 and below 1, as in 0.1, not {add_share!r}.")
    if add_from is not None and not add_share:
        raise InputError("add_from needs the share of those cells to add, as in add_share=0.1.")
    if holdout is None or (holdout == DEFAULT_KEY and screen_key and DEFAULT_KEY not in screens.obs.columns):
        holdout = screen_key or (DEFAULT_KEY if DEFAULT_KEY in screens.obs.columns else RANDOM)
    return Split(
        holdout if isinstance(holdout, str) else _checked(screens, holdout, "holdout"),
        None if train_on is None else _checked(screens, train_on, "train_on"),
        float(add_share),
        None if add_from is None else _checked(screens, add_from, "add_from"),
    )


def make_folds(
    screens: AnnData, split: Split, used: NDArray[np.bool_], labels: Mapping[str, NDArray[np.int8]], seed: int
) -> list[Fold]:
    """Split the `used` cells. Groups that are named to be held out need not be among those."""
    rng = np.random.default_rng([seed, 1])
    labelled = np.any([values >= 0 for values in labels.values()], axis=0)
    trainable = used & _members(screens, split.train_on or {})
    folds = []
    for name, held in _held_out(screens, split.holdout, used, labelled, labels, rng):
        if (held & labelled).any():
            fold = Fold(name, np.flatnonzero(trainable & ~held), np.flatnonzero(held))
            folds.append(_with_added(screens, fold, split, rng) if split.add_share else fold)
    if not folds:
        raise InputError(f"No labelled cell is held out by {describe(split.holdout)!r}. Hold out other cells.")
    if not any(labelled[fold.train].any() for fold in folds):
        raise InputError(
            f"Holding out {listed(fold.name for fold in folds)} leaves no labelled cells to train on. "
            f'Hold out less, by a column with several values, or use holdout="{RANDOM}".'
        )
    return folds


def describe(groups: str | Mapping[str, Iterable[str]]) -> str:
    """Put groups into words."""
    if isinstance(groups, str):
        return groups
    return "; ".join(f"{column}: {', '.join(values)}" for column, values in groups.items())


def _held_out(
    screens: AnnData,
    holdout: str | dict[str, list[str]],
    used: NDArray[np.bool_],
    labelled: NDArray[np.bool_],
    labels: Mapping[str, NDArray[np.int8]],
    rng: np.random.Generator,
) -> Iterable[tuple[str, NDArray[np.bool_]]]:
    if not isinstance(holdout, str):
        return [(describe(holdout), _members(screens, holdout))]
    if holdout == RANDOM:  # not stratified, so that the labels have no say in it
        drawn = _drawn(np.flatnonzero(used & labelled), RANDOM_SHARE, rng)
        return [(f"{RANDOM} {RANDOM_SHARE:.0%}", np.isin(np.arange(screens.n_obs), drawn))]
    if holdout in screens.obs.columns:
        groups = screen_of_cell(screens, holdout)
        return ((name, used & (groups.codes == code)) for code, name in enumerate(groups.categories))
    try:
        code = parse_code(holdout, list(labels))
    except InputError:
        code = {}
    if not code:
        raise InputError(
            f'Cannot hold out {holdout!r}. Give "{RANDOM}"; a combination of {listed(labels)}, as in '
            f'"{next(iter(labels))}+"; groups, as in {{"species": "human"}}; '
            f"or one of {listed(screens.obs.columns, 30)}."
        )
    meets = [labels[name] == on for name, on in code.items()]
    return [(holdout, used & np.all(meets, axis=0))]


def _with_added(screens: AnnData, fold: Fold, split: Split, rng: np.random.Generator) -> Fold:
    """Move a share of some cells into training; the rest of them stay out of it."""
    pool = fold.test
    if split.add_from is not None:
        pool = np.setdiff1d(np.flatnonzero(_members(screens, split.add_from)), fold.test)
    added = _drawn(pool, split.add_share, rng)
    train = np.union1d(np.setdiff1d(fold.train, pool), added)
    return replace(fold, train=train, test=np.setdiff1d(fold.test, added), added=added)


def _drawn(rows: Rows, share: float, rng: np.random.Generator) -> Rows:
    return np.sort(rng.permutation(rows)[: min(round(share * len(rows)), len(rows) - 1)])


def _members(screens: AnnData, groups: Mapping[str, list[str]]) -> NDArray[np.bool_]:
    inside = np.ones(screens.n_obs, bool)
    for column, values in groups.items():
        inside &= groups_of(screens, column).isin(values)
    return inside


def _checked(screens: AnnData, groups: object, argument: str) -> dict[str, list[str]]:
    if not isinstance(groups, Mapping) or not groups:
        raise InputError(f'{argument} must map obs columns to values, as in {{"species": "human"}}, not {groups!r}.')
    plain = {column: [as_text(value) for value in as_list(values)] for column, values in groups.items()}
    for column, values in plain.items():
        present = groups_of(screens, column).categories
        if (absent := [value for value in values if value not in present]) or not values:
            raise InputError(
                f"No cell has {listed(absent)} in {column!r}. For {argument}, choose from {listed(present)}."
            )
    return plain
