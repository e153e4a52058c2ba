"""A linear discriminant that runs beside the network, for pathways whose response is faint.

A faint response is limited by noise, and a closed-form estimate wastes less of the labels than
gradient descent does. A strong one is limited by how it transfers, which the network does better.
"""

from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from iris_widgets.data.transforms import log_scaled, principal_axes, some_rows
from iris_widgets.metrics import Doubles
from iris_widgets.model.cells import TrainingCells
from iris_widgets.model.inference import Floats, Layer, Network

MOST_SAY = 0.7
FAINT, STRONG = 3.0, 5.0
"""Distances between the classes, in standard deviations, of a faint and of a strong response."""

_FACTORS = 20
_FACTORED_CELLS = 3000


def with_linear_path(
    network: Network, labelled: TrainingCells, depth: float, rng: np.random.Generator
) -> tuple[Network, ...]:
    """Return networks whose logits sum to a blend of `network` and the discriminant."""
    linear, separation = discriminant(labelled, depth, rng)
    say = (MOST_SAY * faintness(separation)).astype(np.float32)
    if not say.any():
        return (network,)
    return _scaled(network, 1 - say), _scaled(Network((linear,), network.heads), say)


def faintness(separation: Floats) -> Floats:
    """Rate each pathway's response from 0, strong, to 1, faint."""
    return np.clip((STRONG - separation) / (STRONG - FAINT), 0, 1)


def _scaled(network: Network, factors: Floats) -> Network:
    *others, last = network.layers
    return replace(network, layers=(*others, replace(last, weight=last.weight * factors, bias=last.bias * factors)))


def effects(values: csr_array, contrasts: Floats) -> tuple[Doubles, Doubles]:
    """Regress every gene on all labels at once. Return the effects, and their variance for a gene of variance 1."""
    uncertainty = np.linalg.pinv(contrasts.T.astype(np.float64) @ contrasts, rcond=1e-4, hermitian=True)
    return (values.T @ contrasts) @ uncertainty, np.diag(uncertainty)


def shrunk(effect: Doubles, variance: Doubles) -> Doubles:
    """Most genes do not respond, so shrink each effect by its uncertainty."""
    return np.asarray(effect * np.clip(1 - 2 * variance / (effect**2 + 1e-12), 0, 1))


def discriminant(cells: TrainingCells, depth: float, rng: np.random.Generator) -> tuple[Layer, Floats]:
    """Return the layer that gives log odds, and how far apart it puts each pathway's classes."""
    values, contrasts = log_scaled(cells.counts, depth), cells.contrasts()
    effect, uncertainty = effects(values, contrasts)

    rows = some_rows(np.arange(len(contrasts)), _FACTORED_CELLS, rng)
    residual = values[rows].toarray() - (contrasts[rows] @ effect.T).astype(np.float32)
    for batch in np.unique(cells.batch[rows]):
        residual[cells.batch[rows] == batch] -= residual[cells.batch[rows] == batch].mean(0)
    spread = np.sqrt(residual.var(0) + 0.01)[:, None]
    axes, factor_spread = principal_axes(residual / spread.T, _FACTORS, rng)

    # Discount the directions in which cells vary anyway, and make each pathway's weights blind to the others.
    likely = shrunk(effect, spread**2 * uncertainty)
    discount = 1 - 1 / np.maximum(factor_spread**2, 1)
    weight = (likely / spread - axes @ (discount[:, None] * (axes.T @ (likely / spread)))) / spread
    weight = weight @ np.linalg.pinv(likely.T @ weight, rcond=1e-4)

    gap, variance = (effect * weight).sum(0), (residual @ weight).var(0) + 1e-9
    known = (cells.labels >= 0).astype(np.float32)
    midway = (values.T @ known) / known.sum(0) + effect * (0.5 - (cells.labels == 1).sum(0) / known.sum(0))
    weight *= gap / variance
    layer = Layer(weight.astype(np.float32), -(midway * weight).sum(0).astype(np.float32), "none")
    return layer, (gap / np.sqrt(variance)).astype(np.float32)
