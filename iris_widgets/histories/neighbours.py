"""Each cell's nearest neighbours."""

import numpy as np
from numpy.typing import NDArray

from iris_widgets.progress import Progress
from iris_widgets.worker import run_apart

NEIGHBOURS = 15
_MOST_EXACT = 100_000
_BLOCK = 4096


def nearest_neighbours(
    points: NDArray[np.float32], seed: int, progress: Progress
) -> tuple[NDArray[np.intp], NDArray[np.float32]]:
    """Return indices and distances, nearest first, with each cell as its own first neighbour.

    The exact search takes quadratic time, but beats the approximate one up to about 100,000 cells.
    """
    if len(points) > _MOST_EXACT:
        progress.stage("Finding neighbours")
        indices, distances = run_apart("neighbours", [points, np.array(NEIGHBOURS)], seed, progress)
        return indices, distances

    from sklearn.neighbors import NearestNeighbors

    progress.stage("Finding neighbours", len(points))
    search, parts = NearestNeighbors(n_neighbors=NEIGHBOURS).fit(points), []
    for start in range(0, len(points), _BLOCK):
        parts.append(search.kneighbors(points[start : start + _BLOCK]))
        progress.advance(len(parts[-1][0]))
    distances, indices = map(np.concatenate, zip(*parts, strict=True))
    return indices, distances.astype(np.float32)
