"""Diffusion maps (Haghverdi et al. 2016) of the connected part of a neighbour graph."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, diags_array
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import LinearOperator, eigsh

from iris_widgets.histories.components import Placed
from iris_widgets.histories.neighbours import nearest_neighbours
from iris_widgets.progress import Progress

COMPONENTS = 10


@dataclass(frozen=True)
class DiffusionMap(Placed):
    """Diffusion components as `points`, slowest first and without the steady state."""

    eigenvalues: NDArray[np.float64]

    def distance_space(self) -> NDArray[np.float64]:
        """Scale the components so that Euclidean distance is diffusion pseudotime."""
        return self.points * (self.eigenvalues / np.maximum(1 - self.eigenvalues, 1e-12))


def diffusion_map(placed: Placed, anchors: NDArray[np.bool_], seed: int, progress: Progress) -> DiffusionMap:
    """Map the part of the graph that holds most of the `anchors`, one flag per placed cell."""
    affinity = affinities(*nearest_neighbours(placed.points, seed, progress))
    _, part = connected_components(affinity, directed=False)
    reached = np.flatnonzero(part == np.bincount(part[anchors]).argmax())
    affinity = affinity[reached][:, reached]

    progress.stage("Computing the diffusion map")
    kernel = _scaled(affinity, 1 / affinity.sum(axis=1))  # removes the effect of how densely cells were sampled
    root_degree = np.sqrt(kernel.sum(axis=1))
    walk = _scaled(kernel, 1 / root_degree)

    def step(vector: NDArray[np.float64]) -> NDArray[np.float64]:
        progress.advance(0)
        return np.asarray(walk @ vector)

    values, vectors = eigsh(
        LinearOperator(walk.shape, step, dtype=np.float64),
        k=min(COMPONENTS + 1, len(reached) - 1),
        which="LA",
        v0=np.random.default_rng(seed).random(len(reached)),
        ncv=min(4 * COMPONENTS, len(reached)),
        tol=1e-7,
    )
    components = vectors[:, -2::-1] / root_degree[:, None]
    return DiffusionMap(placed.rows[reached], (components / components.std(0)).astype(np.float32), values[-2::-1])


def affinities(indices: NDArray[np.intp], distances: NDArray[np.float32]) -> csr_array:
    """Build a symmetric Gaussian kernel whose width follows each cell's neighbourhood."""
    cells, neighbours = indices.shape
    width = np.maximum(np.median(distances[:, 1:], axis=1).astype(np.float64), 1e-6)
    both = width[:, None] ** 2 + width[indices] ** 2
    weights = np.sqrt(2 * width[:, None] * width[indices] / both) * np.exp(-(distances**2) / both)
    # The floor keeps an outlier or a tight clump attached; nearly cut off, it would take the slowest component.
    entries = (np.maximum(weights, 0.2).ravel(), indices.ravel(), np.arange(cells + 1) * neighbours)
    graph = csr_array(entries, shape=(cells, cells))
    graph = graph - diags_array(graph.diagonal())
    return csr_array(graph.maximum(graph.T))


def _scaled(matrix: csr_array, factors: NDArray[np.float64]) -> csr_array:
    return csr_array(diags_array(factors) @ matrix @ diags_array(factors))
