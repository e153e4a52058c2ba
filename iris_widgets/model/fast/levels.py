"""Measure how strongly the query responds on average, by comparing its genes with the screens' controls.

A classifier leans on a few abundant genes, because one cell's counts are few. Another cell type or
platform shifts those genes, and the classifier's threshold with them. The mean of many cells has
counts to spare, so here all responding genes have an equal say, and their shifts cancel.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from iris_widgets.data.transforms import mean_and_variance, scaled
from iris_widgets.metrics import Doubles
from iris_widgets.model.cells import TrainingCells
from iris_widgets.model.fast.linear import effects, shrunk

_FLOOR = 0.01
"""Added to mean counts before their logarithm is taken."""

_MOST_BASELINES = 16
_LEAST_CONTROLS = 20


@dataclass(frozen=True)
class _Half:
    """What half of the labelled cells show: genes-by-pathways log fold changes, and each pathway's controls."""

    changes: Doubles
    controls: list[Doubles]
    error: Doubles


class Yardstick:
    """Each pathway's fold changes, and the controls that they start from.

    The two come from different halves of the cells. From the same cells, their errors would be
    opposite, and every query would seem to respond a little.
    """

    def __init__(self, labelled: TrainingCells, depth: float) -> None:
        self._depth, order = depth, np.lexsort((labelled.batch, *labelled.labels.T))
        self._halves = [_describe(labelled.take(np.sort(order[start::2])), depth) for start in (0, 1)]

    def reading(self, query: csr_array) -> Doubles:
        """Return a cells-by-pathways measure whose mean is the share of the screens' fold changes that is seen.

        It is far too noisy to call any one cell.
        """
        values = scaled(query, self._depth)
        mean, variance = mean_and_variance(values)
        logged = np.log(mean + _FLOOR)
        error = (variance + 0.05) / query.shape[0] / (mean + _FLOOR) ** 2
        weights = np.zeros(self._halves[0].changes.shape)
        for one, other in (self._halves, self._halves[::-1]):
            for pathway, controls in enumerate(other.controls):
                design = np.column_stack([one.changes, np.ones(len(mean)), controls])
                weights[:, pathway] += _robust_regression(design, logged, error + other.error)[pathway] / 2
        slopes = weights / (mean + _FLOOR)[:, None]
        return np.asarray(values @ slopes.astype(np.float32) - mean @ slopes + logged @ weights)


def _describe(cells: TrainingCells, depth: float) -> _Half:
    values = scaled(cells.counts, depth)
    mean, variance = mean_and_variance(values)
    effect, uncertainty = effects(values, cells.contrasts())
    # A pathway may be labelled in only some screens, and its fold changes are relative to those.
    known = (cells.labels >= 0).astype(np.float32)
    sizes = np.maximum(known.sum(0), 1)
    own_mean, share = values.T @ known / sizes, (cells.labels == 1).sum(0) / sizes
    on, off = (np.maximum(own_mean + effect * (label - share), 0) + _FLOOR for label in (1, 0))
    own_variance = np.maximum(values.power(2).T @ known / sizes - own_mean**2, 0)
    changes = shrunk(np.log(on / off), own_variance / (own_mean + _FLOOR) ** 2 * uncertainty)

    screens = int(cells.batch.max()) + 1
    in_screen = np.eye(min(screens, _MOST_BASELINES), dtype=np.float32)[cells.batch % _MOST_BASELINES]
    controls = []
    for labels in cells.labels.T:
        members = in_screen * (labels == 0)[:, None]
        large = members.sum(0) >= _LEAST_CONTROLS
        members = members[:, large] if large.any() else members.sum(1, keepdims=True)
        controls.append(np.log(values.T @ members / np.maximum(members.sum(0), 1) + _FLOOR))
    return _Half(changes, controls, variance / (mean + _FLOOR) ** 2 / len(cells.batch))


def _robust_regression(design: Doubles, target: Doubles, error: Doubles) -> Doubles:
    """Return the matrix that takes `target` to its coefficients, under Student-t scatter beyond the known `error`."""
    weight = 1 / (error + 0.5)
    for _ in range(5):
        weighted = design.T * weight
        solver = np.linalg.pinv(weighted @ design, hermitian=True) @ weighted
        squared = np.square(target - design @ (solver @ target))
        scatter = max(float(np.median(squared[error <= np.median(error)])) / 0.455, 1e-3)  # the median of chi-squared
        weight = 5 / (4 * (error + scatter) + squared)
    return np.asarray(solver)
