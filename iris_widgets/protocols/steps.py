"""Cut a lineage into the steps of a protocol."""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from iris_widgets.data.transforms import group_sums
from iris_widgets.histories.statistics import LEAST_CELLS
from iris_widgets.metrics import Doubles

ON, OFF, UNDECIDED = "on", "off", "undecided"
DECISIVE = 0.6
_SLICES = 100
_LEAST_GAIN = 0.015
_Z = 1.96


def steps_by_change(position: Doubles, on: NDArray[np.bool_]) -> NDArray[np.intp]:
    """Give each cell its step, cutting the axis where the calls change, and nowhere that no decision changes."""
    cuts = np.quantile(position, np.linspace(0, 1, min(_SLICES, len(position) // LEAST_CELLS) + 1)[1:-1])
    _, part, sizes = np.unique(np.searchsorted(cuts, position, "right"), return_inverse=True, return_counts=True)
    hits = np.vstack([np.zeros(on.shape[1]), group_sums(on, part, len(sizes)).cumsum(0)])
    cells = np.append(0, sizes.cumsum())

    # Least squares by dynamic programming. A step has to explain more than noise would, and more than a trifle.
    price = max(_LEAST_GAIN * len(position), (on.shape[1] + 1) * np.log(len(position)) / 4)
    merit, edges = np.zeros(len(cells)), [[0]]
    for end in range(1, len(cells)):
        options = merit[:end] + np.square(hits[end] - hits[:end]).sum(1) / (cells[end] - cells[:end]) - price
        merit[end] = options.max()
        edges.append([*edges[options.argmax()], end])
    decided = [states(hits[b] - hits[a], cells[b] - cells[a]).tolist() for a, b in pairwise(edges[-1])]
    kept = [edge for edge, (before, after) in zip(edges[-1][1:], pairwise(decided), strict=False) if before != after]
    return np.searchsorted(kept, part, "right")


def interval(hits: Doubles, cells: float) -> tuple[Doubles, Doubles]:
    """Return Wilson's 95% interval of a share."""
    centre, spread = hits + _Z**2 / 2, _Z * np.sqrt(hits * (cells - hits) / cells + _Z**2 / 4)
    return (centre - spread) / (cells + _Z**2), (centre + spread) / (cells + _Z**2)


def states(hits: Doubles, cells: float) -> NDArray[np.str_]:
    """Decide a pathway if 60% of the cells agree, and their interval does not reach a half."""
    low, high = interval(hits, cells)
    is_on, is_off = (hits >= DECISIVE * cells) & (low > 0.5), (cells - hits >= DECISIVE * cells) & (high < 0.5)
    return np.select([is_on, is_off], [ON, OFF], UNDECIDED)
