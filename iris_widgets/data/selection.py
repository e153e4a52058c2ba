"""Select cells, from Python or by the rules that clicks produce."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from anndata import AnnData
from numpy.typing import ArrayLike, NDArray

from iris_widgets.data import keys, store
from iris_widgets.data.columns import as_text, check_anndata, groups_of, numbers_of
from iris_widgets.data.embeddings import coordinates
from iris_widgets.errors import InputError, listed
from iris_widgets.progress import Progress

Rule = Mapping[str, Any]
"""Conditions that a cell must all meet: `is`, `between` and `inside`. See `select`."""

Cells = ArrayLike | Rule | Sequence[Rule] | None

_CONDITIONS = ("is", "between", "inside")


@dataclass(frozen=True, eq=False)
class Chosen:
    """Some cells, and their `rules`: None for all cells, and empty for cells that were given one by one."""

    mask: NDArray[np.bool_]
    rules: Sequence[Rule] | None

    @property
    def columns(self) -> tuple[str, ...]:
        """The `obs` columns that the rules read."""
        kinds = (rule.get(kind, {}) for rule in self.rules or () for kind in ("is", "between"))
        return tuple(dict.fromkeys(column for kind in kinds for column in kind))

    def arrays(self, argument: str) -> dict[str, NDArray[np.intp]]:
        """Return what a record has to keep of an `argument` that rules do not describe."""
        return {argument: np.flatnonzero(self.mask)} if self.rules == [] else {}


def select(adata: AnnData, cells: Cells, *, name: str | None = None) -> None:
    """Set the selection that every Explorer of this AnnData shows, or save a named one.

    Writes `obs["iris_selected"]`, or `obs["iris_selected_<name>"]`.

    Parameters
    ----------
    cells
        A boolean mask, cell names, row numbers, or None for no cells. Or a rule, or a list of
        rules of which a cell must meet one. A rule's conditions must all hold:

        - `"is": {column: [values]}`, where None stands for a missing value;
        - `"between": {column: [low, high]}`, low included and high not, None for no bound;
        - `"inside": {embedding: [[x, y], ...]}`, a polygon.
    name
        Save under this name, and leave the live selection alone.
    """
    write_selection(adata, cells, name, Progress())


def write_selection(adata: AnnData, cells: Any, name: str | None, progress: Progress) -> None:
    """Do the work of `select`, with warnings going to `progress`."""
    check_anndata(adata)
    if name is not None:
        keys.check_name(name, "a selection")
    chosen = read_cells(adata, [] if cells is None else cells)
    store.write(
        adata,
        keys.named(keys.SELECTION_RECORD, name),
        {"name": name, "rules": chosen.rules},
        obs={keys.named(keys.SELECTED, name): chosen.mask},
        derived_from=chosen.columns,
        progress=progress,
    )


def read_cells(adata: AnnData, cells: Any) -> Chosen:
    """Read a `cells` argument, in which None stands for all cells."""
    if cells is None:
        return Chosen(np.ones(adata.n_obs, bool), None)
    rules = [cells] if isinstance(cells, Mapping) else cells
    if not (isinstance(rules, list | tuple) and rules and all(isinstance(rule, Mapping) for rule in rules)):
        rules = []
    return Chosen(matching(adata, rules) if rules else as_mask(adata, cells), rules)


def selected(adata: AnnData, name: str | None = None) -> NDArray[np.bool_]:
    """Return the live selection, or a named one, as a mask."""
    column = keys.named(keys.SELECTED, name)
    if column not in adata.obs.columns:
        return np.zeros(adata.n_obs, bool)
    values = adata.obs[column]
    mask: NDArray[np.bool_] = (values if values.dtype == bool else values.isin([True])).to_numpy(bool, copy=True)
    return mask


def rules_of(adata: AnnData, name: str | None = None) -> list[Rule]:
    """Return the rules that a selection was made by, if they still give exactly its cells."""
    record = store.read(adata, keys.named(keys.SELECTION_RECORD, name))
    rules: list[Rule] = record.params["rules"] if record else []
    try:
        return rules if np.array_equal(matching(adata, rules), selected(adata, name)) else []
    except InputError:  # a column or an embedding has gone
        return []


def matching(adata: AnnData, rules: Sequence[Rule]) -> NDArray[np.bool_]:
    """Return the cells that meet any of the rules."""
    mask = np.zeros(adata.n_obs, bool)
    for rule in rules:
        if not rule or set(rule) - set(_CONDITIONS):
            raise InputError(f"A rule can have the keys {listed(_CONDITIONS)}, but this one has {listed(rule)}.")
        meets = np.ones(adata.n_obs, bool)
        for column, values in rule.get("is", {}).items():
            groups = groups_of(adata, column)
            wanted = [value if value is None else as_text(value) for value in np.array(values, object, ndmin=1)]
            meets &= np.append(groups.categories.isin(wanted), None in wanted)[groups.codes]
        for column, (low, high) in rule.get("between", {}).items():
            numbers = numbers_of(adata, column)
            meets &= (numbers >= (-np.inf if low is None else low)) & (numbers < (np.inf if high is None else high))
        for key, polygon in rule.get("inside", {}).items():
            meets &= _inside(coordinates(adata, key), np.asarray(polygon, float))
        mask |= meets
    return mask


def as_mask(adata: AnnData, cells: Any) -> NDArray[np.bool_]:
    """Read a boolean mask, cell names or row numbers."""
    mask: NDArray[np.bool_] = np.zeros(adata.n_obs, bool)
    values = pd.Series([] if cells is None else cells)
    if values.empty:
        return mask
    if values.dtype.kind == "b" or (len(values) == adata.n_obs > 2 and values.dropna().isin([0, 1]).all()):
        if len(values) != adata.n_obs:
            raise InputError(f"The mask has {len(values):,} values for {adata.n_obs:,} cells. Give one per cell.")
        if isinstance(cells, pd.Series) and cells.index.dtype.kind == "O" and not cells.index.equals(adata.obs_names):
            raise InputError("The mask's index differs from obs_names. Order it with mask.loc[adata.obs_names].")
        return values.isin([True]).to_numpy(copy=True)
    if values.dtype.kind in "iu":
        if values.min() < 0 or values.max() >= adata.n_obs:
            raise InputError(f"Row numbers must lie between 0 and {adata.n_obs - 1}.")
        mask[values.to_numpy()] = True
        return mask
    if len(absent := values[~values.isin(adata.obs_names)]):
        raise InputError(f"No cell is called {listed(absent, 3)}. Give cell names, row numbers or a boolean mask.")
    mask[:] = adata.obs_names.isin(values)
    if mask.sum() > values.nunique():
        raise InputError("Several cells share those names. Give row numbers or a boolean mask instead.")
    return mask


def _inside(points: NDArray[np.float64], polygon: NDArray[np.float64]) -> NDArray[np.bool_]:
    from matplotlib.path import Path

    (x, y), low, high = points.T, polygon.min(axis=0), polygon.max(axis=0)
    inside: NDArray[np.bool_] = (x >= low[0]) & (x <= high[0]) & (y >= low[1]) & (y <= high[1])
    inside[inside] = Path(polygon).contains_points(points[inside])
    return inside
