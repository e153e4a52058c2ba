"""Notice cells that lie far from anything seen in training.

The training cells are summed up as a few expression profiles. A cell's distance is the
Kullback-Leibler divergence of its counts from the nearest profile, less what counting noise alone
would give at its depth.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from iris_widgets.data.transforms import scaled
from iris_widgets.metrics import Doubles
from iris_widgets.model.inference import Floats, Layer

_MOST_PROFILES = 32
_CELLS_PER_PROFILE = 50
_FAMILIAR_SHARE = 0.99
_LEAST_LIMIT = 0.1
_STEP, _STEPS = 0.05, 500
"""Depths and shares are looked up by their logarithms, on a grid of so many steps."""


@dataclass(frozen=True, eq=False)
class Familiarity:
    """Genes-by-profiles shares of the counts, and the `limit`, in nats per count, of a familiar cell's distance."""

    profiles: Floats
    limit: float

    @cached_property
    def layer(self) -> Layer:
        """The layer that takes counts to their log likelihood under each profile."""
        return Layer(np.log(self.profiles), np.zeros(self.profiles.shape[1], np.float32), "none")

    def of_genes(self, measured: NDArray[np.bool_]) -> "Familiarity":
        """Keep to some of the genes."""
        return replace(self, profiles=self.profiles[measured] / self.profiles[measured].sum(0))

    def distances(self, counts: csr_array, fits: Floats) -> Doubles:
        """Return each cell's distance from its counts and from what `layer` made of them."""
        totals, nearest = np.maximum(counts.sum(axis=1), 1), fits.argmax(1)
        terms = counts.data * np.log(np.maximum(counts.data, 1e-9))
        own = csr_array((terms, counts.indices, counts.indptr), counts.shape).sum(axis=1)
        divergence = (own - fits.max(1)) / totals - np.log(totals)
        return np.asarray(divergence - self._noise[_on_grid(np.log(totals)), nearest])

    @cached_property
    def _noise(self) -> Doubles:
        """By depth and profile, the divergence of counts drawn from the profile itself: mean plus two deviations."""
        logged = self.layer.weight
        genes_by_rarity = np.column_stack([np.bincount(column, minlength=_STEPS) for column in _on_grid(-logged).T])
        steps = np.arange(_STEPS)
        per_gene = _poisson_divergence(np.exp(_STEP * np.arange(-_STEPS, _STEPS)))[steps[:, None] - steps + _STEPS]
        depth = np.exp(_STEP * steps)[:, None]
        variance = (self.profiles * np.square(logged - (self.profiles * logged).sum(0))).sum(0)
        return np.asarray(per_gene @ genes_by_rarity / depth + 2 * np.sqrt(variance / depth))


def fit_familiarity(counts: csr_array, rng: np.random.Generator) -> Familiarity:
    """Cluster most of the cells into profiles, and take the limit from the others."""
    order = rng.permutation(counts.shape[0])
    held_out, shares = counts[order[1::4]], scaled(counts[np.delete(order, slice(1, None, 4))], 1)
    size = min(max(shares.shape[0] // _CELLS_PER_PROFILE, 1), _MOST_PROFILES)
    # As if each profile had one more cell, half average and half flat: no gene is impossible.
    prior = (shares.mean(axis=0) + 1 / counts.shape[1])[:, None] / 2
    members = np.eye(shares.shape[0], size, dtype=np.float32)
    for _ in range(8):
        profiles = ((shares.T @ members + prior) / (members.sum(0) + 1)).astype(np.float32)
        members = np.eye(size, dtype=np.float32)[(shares @ np.log(profiles)).argmax(1)]
    found = Familiarity(profiles, 0)
    distances = found.distances(held_out, held_out @ found.layer.weight)
    return replace(found, limit=max(float(np.quantile(distances, _FAMILIAR_SHARE)), _LEAST_LIMIT))


def _on_grid(logarithms: NDArray[np.floating]) -> NDArray[np.intp]:
    return np.asarray(np.rint(logarithms / _STEP).clip(0, _STEPS - 1), np.intp)


def _poisson_divergence(means: Doubles) -> Doubles:
    """Return the expectation of x log(x / mean) for Poisson x, which levels off at a half."""
    means, values = np.minimum(means, 20), np.arange(1, 60)[:, None]
    chances = np.exp(-means) * np.cumprod(means / values, axis=0)
    return np.asarray((chances * values * np.log(values / means)).sum(0))
