"""Notice cells that lie far from anything seen in training.

The training cells are summed up as a few expression profiles. A cell is compared with the profile
that explains it best, by how surprising its average count is under that profile. An average does
not depend on depth, so a shallow cell is only measured less precisely, which is allowed for.
"""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from iris_widgets.data.transforms import scaled
from iris_widgets.model.inference import Floats, Layer

_MOST_PROFILES = 32
_CELLS_PER_PROFILE = 50
_FAMILIAR_SHARE = 0.99
_LEAST_LIMIT = 0.1


@dataclass(frozen=True, eq=False)
class Familiarity:
    """Genes-by-profiles shares of the counts, and the `limit`, in nats per count, of a familiar cell's distance."""

    profiles: Floats
    limit: float

    @property
    def layer(self) -> Layer:
        """The layer that takes counts to their log likelihood under each profile."""
        return Layer(np.log(self.profiles), np.zeros(self.profiles.shape[1], np.float32), "none")

    def of_genes(self, measured: NDArray[np.bool_]) -> "Familiarity":
        """Keep to some of the genes."""
        return replace(self, profiles=self.profiles[measured] / self.profiles[measured].sum(0))

    def distances(self, fits: Floats, totals: Floats) -> Floats:
        """Return each cell's distance beyond what counting noise explains, from what `layer` gave."""
        logged, nearest, totals = np.log(self.profiles), fits.argmax(1), np.maximum(totals, 1e-6)
        usual = (self.profiles * logged).sum(0)
        variance = (self.profiles * np.square(logged - usual)).sum(0)
        return np.asarray(np.abs(fits.max(1) / totals - usual[nearest]) - 2 * np.sqrt(variance[nearest] / totals))

    def unfamiliar(self, fits: Floats, totals: Floats) -> NDArray[np.bool_]:
        """Say which cells are past the limit."""
        return self.distances(fits, totals) > self.limit


def fit_familiarity(counts: csr_array, rng: np.random.Generator) -> Familiarity:
    """Cluster most of the cells into profiles, and take the limit from the others."""
    order = rng.permutation(counts.shape[0])
    held_out, shares = counts[order[::4]], scaled(counts[np.delete(order, slice(4, None, 4))], 1)
    size = min(max(shares.shape[0] // _CELLS_PER_PROFILE, 1), _MOST_PROFILES)
    # As if each profile had one more cell, half average and half flat: no gene is impossible.
    prior = (shares.mean(axis=0) + 1 / counts.shape[1])[:, None] / 2
    members = np.eye(shares.shape[0], size, dtype=np.float32)
    for _ in range(8):
        profiles = ((shares.T @ members + prior) / (members.sum(0) + 1)).astype(np.float32)
        members = np.eye(size, dtype=np.float32)[(shares @ np.log(profiles)).argmax(1)]
    found = Familiarity(profiles, 0)
    distances = found.distances(held_out @ found.layer.weight, held_out.sum(axis=1))
    return replace(found, limit=max(float(np.quantile(distances, _FAMILIAR_SHARE)), _LEAST_LIMIT))
