"""Find which axes put a lineage's groups in the order that the user gave."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from iris_widgets.histories.statistics import CONCORDANT, concordance, precedence

PSEUDOTIME, PSEUDOSPACE = "pseudotime", "pseudospace"
_COLUMNS = ["axis", "group", "cells", "low", "median", "high", "concordance", "orders"]


def group_order(axes: Mapping[str, NDArray[np.floating]], step: NDArray[np.intp], steps: list[str]) -> pd.DataFrame:
    """Place each group on each axis, given every cell's position in the lineage, or -1.

    A diffusion component has no direction of its own, so it orders the groups if it does so in either.
    """
    rows: list[tuple[Any, ...]] = []
    for name, values in axes.items():
        placed = (step >= 0) & ~np.isnan(values)
        present, group = np.unique(step[placed], return_inverse=True)
        if len(present) < 2:
            continue
        score = float(concordance(precedence(values[placed], group, len(present))[0], np.arange(len(present))))
        sign = -1 if score < 0.5 and name not in (PSEUDOTIME, PSEUDOSPACE) else 1
        quartiles = np.array(
            [np.quantile(values[placed][group == at], [0.25, 0.5, 0.75]) for at in range(len(present))]
        )
        score = 0.5 + sign * (score - 0.5)
        orders = bool((sign * np.diff(quartiles[:, 1]) > 0).all() and score >= CONCORDANT)
        groups = zip(present, np.bincount(group), quartiles, strict=True)
        rows += [(name, steps[at], size, *own, score, orders) for at, size, own in groups]
    return pd.DataFrame(rows, columns=_COLUMNS)


def best_component(order: pd.DataFrame) -> tuple[str | None, bool]:
    """Return the component that fits the order best, and whether it orders the groups."""
    components = order[~order["axis"].isin([PSEUDOTIME, PSEUDOSPACE])]
    if components.empty:
        return None, False
    best = components.sort_values(["orders", "concordance"], ascending=False, kind="stable").iloc[0]
    return best["axis"], bool(best["orders"])


def in_given_order(order: pd.DataFrame, axis: str) -> bool:
    """Whether the groups' medians rise along an axis."""
    return bool(order.loc[order["axis"] == axis, "median"].is_monotonic_increasing)


def order_warning(order: pd.DataFrame, axis: str) -> str:
    """Say if the chosen axis, or every component, contradicts the given order."""
    (component, orders), said = best_component(order), []
    if not (fits := in_given_order(order, axis)):
        groups = " < ".join(order[order["axis"] == axis].sort_values("median")["group"])
        said.append(f"By their expression, the groups come out in another order than you gave: {groups}.")
    if component and not orders:
        said.append("No diffusion component orders the groups. They may branch, or not be one lineage.")
    elif component and not fits:
        said.append(f"{component} does order them, and {PSEUDOSPACE} follows that.")
    return " ".join(said)
