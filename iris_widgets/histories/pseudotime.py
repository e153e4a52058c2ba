"""Order cells along a lineage."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from anndata import AnnData
from numpy.typing import NDArray

from iris_widgets.data import keys, store
from iris_widgets.data.columns import as_text, groups_of, numbers_of
from iris_widgets.data.count_marks import mark_space
from iris_widgets.data.selection import as_mask
from iris_widgets.errors import InputError, check_choice, checked_seed, listed
from iris_widgets.histories.components import place
from iris_widgets.histories.diffusion import DiffusionMap, diffusion_map
from iris_widgets.histories.group_order import (
    PSEUDOSPACE,
    PSEUDOTIME,
    best_component,
    group_order,
    in_given_order,
    order_warning,
)
from iris_widgets.progress import Progress, reporting


def pseudotime(
    adata: AnnData,
    groupby: str | None = None,
    lineage: Sequence[object] | None = None,
    *,
    root: Any = None,
    column: str | None = None,
    name: str | None = None,
    axis: str = PSEUDOTIME,
    use_rep: str | None = None,
    layer: str | None = None,
    seed: int = 0,
    progress: bool | Progress = True,
) -> pd.DataFrame:
    """Order cells by diffusion pseudotime, or adopt an order that they already have, in place.

    Writes `obs["iris_pseudotime"]`, which is missing outside the lineage and for cells that cannot
    be reached from the root, and the record `uns["iris"]["pseudotime"]`. A computed pseudotime runs
    from 0 to 1, and its diffusion components go to `obsm["X_iris_diffmap"]`.

    Parameters
    ----------
    groupby, lineage
        An `obs` column, and its groups that form the lineage, first to last. Only these cells are
        ordered, starting from the tip of the first group.
    root
        Where to start: a group of `groupby`, a cell's name or row number, or several cells as a
        mask, names or row numbers. Of several cells, one at the far tip is taken.
    column
        A numeric `obs` column to use as it is.
    name
        Also keep the result as `obs["iris_pseudotime_<name>"]`, and the components as
        `obsm["X_iris_diffmap_<name>"]`.
    axis
        `"pseudospace"` takes the position on the diffusion component that orders the groups best, in
        place of the distance from the root. Without several groups, that is the first.
    use_rep
        An `obsm` key to compare cells by, such as a batch-corrected PCA, instead of the counts.
    layer
        `"X"`, `"raw"` or a layer. By default, the counts are found by their values.

    Returns
    -------
    For this `axis` and each diffusion component, each `group`'s `cells`, `median`, and quartiles `low` and `high`.
    `concordance` is the chance that two cells of different groups lie in the given order. An axis `orders` the
    groups if that is 0.7 or more, and the medians are in order too. It is empty without several groups.
    """
    check_choice(axis, (PSEUDOTIME, PSEUDOSPACE), "axis")
    if (lineage is None and root is None and column is None) or (root is not None and column is not None):
        raise InputError("Say how to order the cells: groupby= with lineage=[first, ..., last], or root=, or column=.")
    if name is not None:
        keys.check_name(name, "a lineage")
    store.check_writable(adata)
    cells, seed = adata.obs_names, checked_seed(seed)
    steps = None if lineage is None else [as_text(g) for g in ([lineage] if isinstance(lineage, str) else lineage)]
    step = np.zeros(len(cells), np.intp) if steps is None else _step_of_cell(adata, groupby, steps)
    params = {"groupby": groupby, "lineage": steps, "root": None, "column": column, "name": name}
    params |= {"use_rep": use_rep, "layer": layer, "axis": axis, **_place_among_calls(adata, column)}
    found: dict[str, Any] = {"seed": seed, "unreachable": 0, "ordered": True, "space": mark_space(adata, use_rep)}
    obsm, order = {}, []

    with reporting(progress) as reporter:
        if column is not None:
            values = np.where(step >= 0, numbers_of(adata, column), np.nan)
            if np.isnan(values).all():
                raise InputError(f"{column!r} has no values for these cells. Choose another column.")
        else:
            start = _start(adata, groupby, root, step)
            placed = place(adata, np.flatnonzero(step >= 0), use_rep, layer, seed, reporter)
            if not start[placed.rows].any():
                raise InputError("The root has no counts, or lies outside the lineage. Choose another root.")
            mapped = diffusion_map(placed, start[placed.rows], seed, reporter)
            tip, distance = _from_tip(mapped, start[mapped.rows])
            components = {f"DC{number}": own for number, own in enumerate(mapped.points.T, start=1)}
            order = [group_order(components, step[mapped.rows], steps or [])]
            if axis == PSEUDOSPACE:
                distance = _along(components[best_component(order[0])[0] or "DC1"], distance)
            values = mapped.spread(distance, len(cells)).astype(np.float64)
            obsm[keys.named(keys.LINEAGE_MAP, name)] = mapped.spread(mapped.points, len(cells))
            if root is not None:
                found["root"] = as_text(root) if _is_group(adata, groupby, root) else [tip]
        table = group_order({axis: values}, step, steps or [])
        table = pd.concat([table, *order], ignore_index=True) if len(table) else table
        if column is None:
            found |= _review(int(np.isnan(values[step >= 0]).sum()), table, axis, reporter)
        for kept in dict.fromkeys([name, None]):
            store.write(
                adata,
                keys.named(keys.PSEUDOTIME_RECORD, kept),
                params | found,
                tables={"order": table},
                obs={keys.named(keys.PSEUDOTIME, kept): values},
                obsm=obsm,
                derived_from=() if column == keys.PSEUDOTIME else tuple(filter(None, [column, groupby])),
                cells=cells,
                progress=reporter,
            )
    return table


def _place_among_calls(adata: AnnData, column: str | None) -> dict[str, Any]:
    """Give this call a number, and note the call whose result it replaces while building on it."""
    records = store.read_all(adata, keys.PSEUDOTIME_RECORD)
    current = records.get(keys.PSEUDOTIME_RECORD)
    return {
        "number": 1 + max((record.params["number"] for record in records.values()), default=0),
        "after": current.params if current and column == keys.PSEUDOTIME else None,
    }


def _step_of_cell(adata: AnnData, groupby: str | None, steps: list[str]) -> NDArray[np.intp]:
    """Return each cell's position in the lineage, or -1 outside it."""
    if groupby is None:
        raise InputError('A lineage needs the column that holds its groups, as in groupby="celltype".')
    groups = groups_of(adata, groupby)
    if absent := [group for group in steps if group not in groups.categories]:
        raise InputError(f"No cell has {listed(absent)} in {groupby!r}. Choose from {listed(groups.categories, 40)}.")
    if not steps or len(set(steps)) < len(steps):
        raise InputError("A lineage lists each of its groups once, first to last.")
    return np.append(pd.Index(steps).get_indexer(groups.categories), -1).take(groups.codes)


def _is_group(adata: AnnData, groupby: str | None, root: Any) -> bool:
    return groupby is not None and np.isscalar(root) and as_text(root) in groups_of(adata, groupby).categories


def _start(adata: AnnData, groupby: str | None, root: Any, step: NDArray[np.intp]) -> NDArray[np.bool_]:
    """Return the cells among which the root is sought."""
    if root is None:
        return np.asarray(step == 0)
    if groupby is not None and (
        _is_group(adata, groupby, root) or (isinstance(root, str) and root not in adata.obs_names)
    ):
        return np.asarray(_step_of_cell(adata, groupby, [as_text(root)]) == 0)
    return as_mask(adata, [root] if np.isscalar(root) else root)


def _from_tip(mapped: DiffusionMap, start: NDArray[np.bool_]) -> tuple[int, NDArray[np.float64]]:
    """Return the root's row, and distances from it scaled to 0 to 1.

    The root is the most typical of the 5% of starting cells that lie farthest from the others, so
    that no single outlier decides it.
    """
    space, candidates = mapped.distance_space(), np.flatnonzero(start)
    rest = space[~start].mean(0) if not start.all() else space[space[:, 0].argmax()]
    remoteness = np.linalg.norm(space[candidates] - rest, axis=1)
    far = candidates[remoteness >= np.quantile(remoteness, 0.95)]
    tip = far[np.linalg.norm(space[far] - np.median(space[far], axis=0), axis=1).argmin()]
    distance = np.linalg.norm(space - space[tip], axis=1)
    return int(mapped.rows[tip]), distance / distance.max()


def _along(component: NDArray[np.float32], distance: NDArray[np.float64]) -> NDArray[np.float64]:
    """Turn a component so that it leads away from the root, and scale it to 0 to 1."""
    turned = component.astype(np.float64) * (1 if np.cov(component, distance)[0, 1] >= 0 else -1)
    return np.asarray((turned - turned.min()) / np.ptp(turned))


def _review(unreachable: int, order: pd.DataFrame, axis: str, progress: Progress) -> dict[str, Any]:
    """Warn of cells that were not reached, and of groups that are not in order."""
    if unreachable:
        progress.warn(f"{unreachable:,} cells cannot be reached from the root, and have no pseudotime.")
    if warning := order_warning(order, axis):
        progress.warn(warning)
    return {"unreachable": unreachable, "ordered": in_given_order(order, axis)}
