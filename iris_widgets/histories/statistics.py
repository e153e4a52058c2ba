"""The tests behind histories, from counts and ranks, so that many can share one sort.

Each agrees with that of `scipy.stats`, which takes longer to import than a whole history does to compute.
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import ndtr, stdtr

from iris_widgets.metrics import Doubles

CONCORDANT = 0.7
"""Below this `concordance`, groups overlap too much to be called ordered, whatever their medians."""

LEAST_CELLS = 10
"""A smaller group, or a smaller part of a sample, is not tested."""


def corrected(p_values: ArrayLike) -> Doubles:
    """Return Benjamini and Hochberg's false discovery rates, leaving missing values out."""
    rates = np.array(p_values, float)
    worst_first = np.argsort(-rates)[: np.count_nonzero(~np.isnan(rates))]
    scaled = rates[worst_first] * len(worst_first) / np.arange(len(worst_first), 0, -1)
    rates[worst_first] = np.minimum.accumulate(scaled)
    return rates


def spearman(position: Doubles, values: NDArray[np.floating]) -> tuple[Doubles, Doubles]:
    """Return each column's rank correlation with the position, and its two-sided p; NaN for a constant one."""
    along, rho = _centred_ranks(position), np.full(values.shape[1], np.nan)
    with np.errstate(invalid="ignore", divide="ignore"):
        for at, ranks in enumerate(map(_centred_ranks, values.T)):
            rho[at] = np.clip(along @ ranks / np.sqrt((along @ along) * (ranks @ ranks)), -1, 1)
        freedom = len(position) - 2
        return rho, 2 * stdtr(freedom, -np.abs(rho) * np.sqrt(freedom / (1 - rho**2)))


def mann_whitney(wins: Doubles, first: Any, second: Any, ties: Doubles) -> Doubles:
    """Return the one-sided p of so many `wins` in all pairs of two groups, by the normal approximation.

    `first` and `second` are the groups' sizes, and `ties` is the sum of t^3 - t over the runs of t equal values.
    """
    both = first + second
    with np.errstate(invalid="ignore", divide="ignore"):
        variance = first * second / 12 * (both + 1 - ties / (both * (both - 1.0)))
        return np.asarray(ndtr((first * second / 2 + 0.5 - wins) / np.sqrt(np.maximum(variance, 0))))


def precedence(position: NDArray[np.floating], group: NDArray[np.intp], groups: int) -> tuple[Doubles, Doubles]:
    """Return the chance that a cell of the row's group lies before one of the column's, and its one-sided p."""
    levels, level = np.unique(position, return_inverse=True)
    table = np.bincount(level * groups + group, minlength=len(levels) * groups).reshape(-1, groups).astype(float)
    sizes, wins, mixed = table.sum(0), (table.cumsum(0) - table / 2).T @ table, np.square(table).T @ table
    own = mixed.diagonal() - sizes
    ties = own[:, None] + own + 3 * (mixed + mixed.T)
    return wins / np.outer(sizes, sizes), mann_whitney(wins, sizes[:, None], sizes, ties)


def concordance(before: Doubles, orders: NDArray[np.intp]) -> Doubles:
    """Average the chances of `precedence` over all pairs, for each order of the groups: 1 if it is perfect."""
    earlier, later = np.triu_indices(orders.shape[-1], 1)
    return np.asarray(before[orders[..., earlier], orders[..., later]].mean(-1))


def fisher(on: Any, cells: Any, all_on: Any, all_cells: Any) -> dict[str, Doubles]:
    """Test, one-sided, whether some `cells` have more that are `on` than the others do.

    The odds ratio has half a cell added to each count if one is 0, so that it stays finite.
    """
    from scipy.stats import hypergeom

    table = np.array(np.broadcast_arrays(on, cells - on, all_on - on, all_cells - cells - all_on + on), float)
    a, b, c, d = table + 0.5 * (table == 0).any(0)
    informative = (table[[0, 0, 3, 3]] + table[[1, 2, 1, 2]]).all(0)
    p = np.where(informative, np.clip(hypergeom.sf(on - 1, all_cells, all_on, cells), 0, 1), np.nan)
    with np.errstate(invalid="ignore"):
        shares = {"share": table[0] / table[:2].sum(0), "share_in_others": table[2] / table[2:].sum(0)}
    return shares | {"odds_ratio": np.where(informative, a * d / (b * c), np.nan), "p_value": p, "fdr": corrected(p)}


def agreement(by_sample: Doubles, pooled: ArrayLike) -> dict[str, NDArray[np.intp]]:
    """Count the `samples` that have an effect, one a row, and those that `agree` with the pooled one's sign."""
    return {"samples": (~np.isnan(by_sample)).sum(0), "agree": (by_sample * np.asarray(pooled) > 0).sum(0)}


def _centred_ranks(values: NDArray[np.floating]) -> Doubles:
    _, level, sizes = np.unique(values, return_inverse=True, return_counts=True)
    return np.asarray((sizes.cumsum() - (sizes + len(values)) / 2)[level])
