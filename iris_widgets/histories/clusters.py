"""Leiden clusters, for cells that have no cell types, and the names that the user gives them."""

from collections.abc import Mapping
from numbers import Real

import numpy as np
import pandas as pd
from anndata import AnnData
from scipy import sparse

from iris_widgets.data import keys, store
from iris_widgets.data.columns import as_text, groups_of
from iris_widgets.data.counts import find_counts
from iris_widgets.data.expression import own_genes
from iris_widgets.data.transforms import some_rows
from iris_widgets.errors import InputError, checked_seed, listed
from iris_widgets.histories.components import place
from iris_widgets.histories.diffusion import affinities
from iris_widgets.histories.neighbours import nearest_neighbours
from iris_widgets.progress import Progress, reporting
from iris_widgets.worker import run_apart

MOST_RESOLUTION = 10
_MARKERS, _MARKED_CELLS = 6, 300


def leiden(
    adata: AnnData,
    resolution: float = 1.0,
    *,
    use_rep: str | None = None,
    layer: str | None = None,
    seed: int = 0,
    progress: bool | Progress = True,
) -> pd.DataFrame:
    """Cluster the cells, in place. Writes `obs["iris_leiden"]`, numbered from the largest, and the record `leiden`.

    A higher `resolution` gives more clusters. The other arguments are those of `pseudotime`.

    Returns
    -------
    Each `cluster`'s number of `cells`, and the `markers` whose mean log expression most exceeds the other clusters'.
    """
    if not isinstance(resolution, Real) or not 0 < resolution <= MOST_RESOLUTION:
        raise InputError(f"resolution must be above 0 and at most {MOST_RESOLUTION}, as in 0.5, not {resolution!r}.")
    store.check_writable(adata, keys.LEIDEN_RECORD, (keys.LEIDEN,))
    cells, seed = adata.obs_names, checked_seed(seed)
    with reporting(progress) as reporter:
        placed = place(adata, np.arange(len(cells)), use_rep, layer, seed, reporter)
        graph = sparse.triu(affinities(*nearest_neighbours(placed.points, seed, reporter)), format="coo")
        reporter.stage("Clustering")
        edges = [np.column_stack(graph.coords), graph.data, np.array([len(placed.rows), resolution], float)]
        (found,) = run_apart("leiden", edges, seed, reporter)
        sizes, number = np.bincount(found), np.full(len(cells), -1)
        number[placed.rows] = np.argsort(-sizes, kind="stable").argsort()[found]
        clusters = pd.Categorical.from_codes(number, pd.Index([str(at) for at in range(len(sizes))], dtype=object))
        table = pd.DataFrame({"cluster": clusters.categories, "cells": np.sort(sizes)[::-1]})
        try:
            table["markers"] = _markers(adata, clusters, layer, reporter)
        except InputError:  # an embedding is enough for clusters, and markers need counts
            table["markers"] = ""
        if left_out := len(cells) - len(placed.rows):
            reporter.warn(f"{left_out:,} cells are empty or have no position, and are in no cluster.")
        arguments = {"resolution": float(resolution), "use_rep": use_rep, "layer": layer, "seed": seed}
        store.write(
            adata,
            keys.LEIDEN_RECORD,
            {"arguments": arguments},
            tables={"clusters": table},
            obs={keys.LEIDEN: clusters},
            cells=cells,
            progress=reporter,
        )
    return table


def name_clusters(adata: AnnData, names: Mapping[object, str]) -> None:
    """Name some Leiden clusters, as in `{0: "Epiblast"}`. Writes `obs["iris_cluster"]` and the record `names`.

    Earlier names of the same clusters stay. Clusters with one name become one group, and those
    with none, or an empty one, keep their number.
    """
    if store.read(adata, keys.LEIDEN_RECORD) is None:
        raise InputError("There are no clusters to name. Run iw.leiden(adata) first.")
    clusters, given = groups_of(adata, keys.LEIDEN), {as_text(cluster): name for cluster, name in dict(names).items()}
    if absent := [cluster for cluster in given if cluster not in clusters.categories]:
        raise InputError(f"There is no cluster {listed(absent)}. Choose from {listed(clusters.categories, 40)}.")
    for name in filter(None, given.values()):
        keys.check_name(name, "a cluster")
    known = {cluster: name.strip() for cluster, name in (cluster_names(adata) | given).items() if name}
    codes, groups = pd.factorize(
        pd.Index([known.get(cluster, cluster) for cluster in clusters.categories], dtype=object)
    )
    store.write(
        adata,
        keys.NAMES_RECORD,
        {"arguments": {"names": known}},
        obs={keys.CLUSTER: pd.Categorical.from_codes(np.append(codes, -1)[clusters.codes], groups)},
        derived_from=(keys.LEIDEN,),
    )


def cluster_names(adata: AnnData) -> dict[str, str]:
    """Return the names of the current clusters."""
    record = store.read(adata, keys.NAMES_RECORD)
    return record.params["arguments"]["names"] if record and not record.stale else {}


def _markers(adata: AnnData, clusters: pd.Categorical, layer: str | None, progress: Progress) -> list[str]:
    rng, size = np.random.default_rng(0), len(clusters.categories)
    rows = np.sort(
        np.concatenate([some_rows(np.flatnonzero(clusters.codes == at), _MARKED_CELLS, rng) for at in range(size)])
    )
    progress.stage("Finding markers", len(rows))
    counts, names = own_genes(find_counts(adata, layer, rows=rows))
    means = counts.group_means(names, rows, clusters[rows], progress)
    return [
        " ".join(names[at] for at in np.argsort(-lead)[:_MARKERS] if lead[at] > 0) for lead in means - means.mean(0)
    ]
