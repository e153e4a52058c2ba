"""Give the query's cells provisional labels, from which the network then learns as from a screen.

The screens say roughly in which direction a response lies. If the query's cells differ in their
response, that is one of the main ways in which they vary, and shows the response as these cells
make it. The threshold comes from the shape of the cells' distribution and from its level.
"""

import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit

from iris_widgets.data.transforms import log_scaled, principal_axes, some_rows
from iris_widgets.metrics import Doubles
from iris_widgets.model.cells import TrainingCells
from iris_widgets.model.fast.levels import Yardstick
from iris_widgets.model.fast.linear import discriminant, faintness
from iris_widgets.model.fast.mixture import Prior, fit_mixture
from iris_widgets.model.inference import Floats
from iris_widgets.progress import Progress

_COMPONENTS = 40
_FACTORED_CELLS = 6000
_ROUNDS = 4

_REMAINDER_KEPT = 0.7
"""A response that is too faint to make a component of its own is in what the components leave."""

_SCALES = (0.3, 1.0)
"""The range of the yardstick's rise along an axis. Outside it, the axis is noise or tonic signaling."""

_YARDSTICK_SAY, _LEAST_DOUBT = 0.8, 0.08
"""The yardstick's weight against the discriminant in the query's level, and that level's least uncertainty."""

_PULL, _LEAST_COSINE = 0.15, 0.85
"""An axis is pulled back towards the screens'. Turned too far, it has found a cell type and not a response."""

_SUREST = 4.0
"""The log odds of a label, at most, give or take the cell's rank: cells that are all on still differ in how much."""

_HIGHEST_CONTROLS, _SURELY_CONTROLS = 0.25, 0.12
"""Cells whose score shows more of a strong response are not controls, unless their level is below the second."""


def provisional_labels(
    labelled: TrainingCells, queries: list[csr_array], depth: float, rng: np.random.Generator, progress: Progress
) -> list[Floats]:
    """Return, for each query, the cells-by-pathways probabilities of being stimulated."""
    layer, separation = discriminant(labelled, depth, rng)
    known = log_scaled(labelled.counts, depth) @ layer.weight
    off, on = (np.ma.array(known, mask=labelled.labels != label) for label in (0, 1))
    zero, unit = np.asarray(off.mean(0)), np.maximum(np.asarray(on.mean(0) - off.mean(0)), 1e-6)
    variation = np.clip(np.sqrt(np.maximum(np.asarray(on.var(0) - off.var(0)), 0)) / unit, 0.3, 0.6)
    yardstick = Yardstick(labelled, depth)

    labels = []
    for query in queries:
        progress.advance(0)
        values, log_depth = log_scaled(query, depth), np.log(query.sum(axis=1, dtype=np.float64))
        scores, readings = (values @ layer.weight - zero) / unit, yardstick.reading(query)
        # A logarithm makes shallow cells look unresponsive. The yardstick is linear, so its trend with depth is true.
        by_depth = _unit(log_depth - log_depth.mean())
        corrected = scores + np.outer(by_depth, by_depth @ (readings - scores))
        components = _components(values, rng)
        columns = zip(corrected.T, readings.T, variation.tolist(), faintness(separation).tolist(), strict=True)
        labels.append(np.column_stack([_label(components, *column) for column in columns]).astype(np.float32))
    return labels


def _components(values: csr_array, rng: np.random.Generator) -> Doubles:
    """Return the cells' principal components, as orthonormal columns."""
    sample = values[some_rows(np.arange(values.shape[0]), _FACTORED_CELLS, rng)].toarray()
    spread = np.sqrt(sample.var(0) + 0.01)
    sample -= sample.mean(0)
    sample /= spread
    components = values @ (principal_axes(sample, _COMPONENTS, rng)[0] / spread[:, None])
    return np.linalg.qr(components - components.mean(0, dtype=np.float64))[0]


def _label(components: Doubles, score: Doubles, reading: Doubles, variation: float, faint: float) -> Doubles:
    """Label the cells for one pathway, from the discriminant's `score` and the yardstick's `reading`."""
    centred = score - score.mean()
    first = components.T @ centred
    length = max(float(np.linalg.norm(first)), 1e-9)
    unshared = 1 - length**2 / max(float(centred @ centred), length**2)
    remainder = _REMAINDER_KEPT * unshared * (centred - components @ first)

    axis, mixture = first, None
    for turn in range(_ROUNDS):
        position = components @ axis + remainder
        scale = float(np.clip(reading @ position / (position @ position + 1e-9), *_SCALES))
        # Two measures of the mean response. The more they disagree, the less either is believed.
        levels = np.array([reading.mean(), scale * score.mean()])
        level = levels @ [_YARDSTICK_SAY, 1 - _YARDSTICK_SAY]
        highest = max(level + scale * (_HIGHEST_CONTROLS + faint - score.mean()), _SURELY_CONTROLS)
        prior = Prior(float(np.hypot(_LEAST_DOUBT, np.ptp(levels) / 2)), highest, variation, unshared)
        response = level + scale * position
        mixture = fit_mixture(response, prior, mixture if 0 < turn < _ROUNDS - 1 else None)
        probability, strength = mixture.posterior(response)
        turned = _unit(_unit(components.T @ strength) + _PULL * first / length)
        if turned @ first / length > _LEAST_COSINE:
            axis = length * turned
    rank = np.clip(position / (position.std() + 1e-9), -2, 2)
    return np.asarray(np.clip(probability, expit(rank - _SUREST), expit(rank + _SUREST)))


def _unit(vector: Doubles) -> Doubles:
    return np.asarray(vector / (np.linalg.norm(vector) + 1e-6))
