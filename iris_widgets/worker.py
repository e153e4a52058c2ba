"""Run umap-learn, pynndescent, igraph and hashsolo in a process of their own.

They cannot be interrupted, igraph draws from the global random generator, hashsolo prints, and numba's default
thread pool aborts the whole process if a notebook cell enters it while a background job is inside.
"""

import random
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from iris_widgets.progress import Progress

Arrays = list[NDArray[Any]]


def run_apart(
    task: Literal["umap", "neighbours", "leiden", "hashsolo"], arrays: Arrays, seed: int, progress: Progress
) -> Arrays:
    """Run a task in a new process, which is killed if `progress` stops the work."""
    with tempfile.TemporaryDirectory() as folder:
        exchange, log = Path(folder) / "arrays.npz", Path(folder) / "log.txt"
        np.savez(exchange, *arrays)
        with log.open("wb") as output:
            command = [sys.executable, "-m", __name__, task, str(exchange), str(seed)]
            process = subprocess.Popen(command, stdout=output, stderr=output)
        try:
            while process.poll() is None:
                progress.advance(0)
                try:
                    process.wait(0.1)
                except subprocess.TimeoutExpired:
                    continue
        finally:
            process.kill()
            process.wait()
        if process.returncode:
            cause = log.read_text(errors="replace").strip().rpartition("\n")[2] or "it may have run out of memory"
            raise RuntimeError(f"Computing the {task} failed with status {process.returncode}: {cause}")
        return _load(exchange)


def _load(path: Path) -> Arrays:
    with np.load(path) as file:
        return list(file.values())


def _umap(arrays: Arrays, seed: int) -> Arrays:
    from umap import UMAP

    points, indices, distances = arrays
    layout = UMAP(indices.shape[1], min_dist=0.5, init="pca", random_state=seed, precomputed_knn=(indices, distances))
    return [layout.fit_transform(points)]


def _neighbours(arrays: Arrays, seed: int) -> Arrays:
    from pynndescent import NNDescent

    points, neighbours = arrays
    return list(NNDescent(points, n_neighbors=int(neighbours), random_state=seed).neighbor_graph)


def _leiden(arrays: Arrays, seed: int) -> Arrays:
    from igraph import Graph

    edges, weights, (cells, resolution) = arrays
    random.seed(seed)
    found = Graph(int(cells), edges).community_leiden("modularity", weights, resolution, n_iterations=2)
    return [np.array(found.membership)]


def _hashsolo(arrays: Arrays, _seed: int) -> Arrays:
    """Return 0 for a negative cell, 1 for a singlet and 2 for a doublet."""
    from anndata import AnnData
    from scanpy.external.pp import hashsolo

    # It counts cells with Python's sum for every pair of barcodes, which would be most of its time.
    vars(sys.modules[hashsolo.__module__])["sum"] = np.sum
    tags = AnnData(obs={str(at): column for at, column in enumerate(arrays[0].T)})
    hashsolo(tags, list(tags.obs), number_of_noise_barcodes=max(arrays[0].shape[1] - 2, 1))
    return [tags.obs["most_likely_hypothesis"].to_numpy(int)]


if __name__ == "__main__":
    _, name, file, number = sys.argv
    tasks = {"umap": _umap, "neighbours": _neighbours, "leiden": _leiden, "hashsolo": _hashsolo}
    np.savez(file, *tasks[name](_load(Path(file)), int(number)))
