"""Cut an axis into equal bins."""

import numpy as np
from numpy.typing import NDArray

BINS = 35


def equal_bins(values: NDArray[np.float64], bins: int = BINS) -> tuple[NDArray[np.float64], NDArray[np.intp]]:
    """Return the edges and each value's bin, or -1 if it is missing.

    A bin holds its lower edge, and the last one its upper edge too.
    """
    known = ~np.isnan(values)
    edges = np.histogram_bin_edges(values[known], bins)
    return edges, np.where(known, np.searchsorted(edges[1:-1], values, side="right"), -1)
