"""Summarise the stored network of external signals: clusters of its pairs, its GO processes, and its parts."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from anndata import AnnData

from iris_widgets.data import keys, store
from iris_widgets.data.columns import as_list
from iris_widgets.data.genes import identify_genes
from iris_widgets.errors import InputError, checked_seed, listed, whole_number
from iris_widgets.external import network
from iris_widgets.external.database import FACTOR, LIGAND, TARGET
from iris_widgets.external.ranking import go_sets, incidence
from iris_widgets.external.signals import Signals
from iris_widgets.histories.statistics import corrected
from iris_widgets.metrics import SIGNIFICANT

MOST_ENTRIES = 50_000_000
_SET_SIZES = (10, 500)


def signal_pairs(adata: AnnData, k: int = 4, *, seed: int = 0) -> pd.DataFrame:
    """Cluster the ligand-target pairs of `external_signals` by their paths, with k-means. Writes the record `pairs`.

    A pair is the strengths of the edges on its paths, scaled to length 1. Returns each connected `ligand` and
    `target`, with their `flow` and their `cluster`, from 1 for the largest.
    """
    from sklearn.cluster import KMeans

    signals, k = _stored(adata), whole_number(k, "k", 1, 20)
    pairs = signals.flows[signals.flows["flow"] > 0].reset_index(drop=True)
    if len(pairs) * len(signals.edges) > MOST_ENTRIES:
        raise InputError(f"{len(pairs):,} pairs on {len(signals.edges):,} edges are too many. Tighten the cut-offs.")
    genes, strengths = network.matrices(signals.edges)
    binds, relays, regulates = (layer > 0 for layer in strengths)
    ligand, target = genes[0].get_indexer(pd.Index(pairs[LIGAND])), genes[-1].get_indexer(pd.Index(pairs[TARGET]))
    downstream = [np.eye(len(binds), dtype=bool), binds, binds @ relays]
    upstream = [(relays @ regulates).T, regulates.T, np.eye(regulates.shape[1], dtype=bool)]
    parts = [
        (down[ligand][:, starts] & up[target][:, ends]) * layer[starts, ends].astype(np.float32)
        for down, up, layer in zip(downstream, upstream, strengths, strict=True)
        for starts, ends in [np.nonzero(layer)]
    ]
    paths = np.hstack(parts)
    paths /= np.linalg.norm(paths, axis=1, keepdims=True)
    found = KMeans(min(k, len(pairs)), n_init=20, random_state=checked_seed(seed)).fit_predict(paths)
    table = pairs.assign(cluster=1 + np.argsort(-np.bincount(found), kind="stable").argsort()[found])
    return _keep(adata, keys.PAIRS_RECORD, {"k": k, "seed": seed}, table)


def signal_processes(adata: AnnData) -> pd.DataFrame:
    """Find the GO processes that the network of `external_signals` is enriched in. Writes the record `processes`.

    Returns each `term` of 10 to 500 genes with a hypergeometric `fdr` under 0.05, by `p_value`: its `genes` in the
    network, their `gene_share` of the nodes, and their `expression_share` of the nodes' levels.
    """
    from scipy.stats import hypergeom

    nodes, (genes, terms, members) = _stored(adata).nodes, go_sets()
    names = pd.Index(nodes["gene"].unique())
    identity = identify_genes(pd.DataFrame(index=names)).lookup(names)
    own = incidence(nodes.index.astype(str), nodes["gene"].map(identity), nodes.index.astype(str), genes)
    has, sizes, annotated = (members @ own.T).toarray() > 0, members.sum(axis=1), own.sum(axis=0) > 0
    hits = members @ annotated.astype(float)
    tested = np.flatnonzero((sizes >= _SET_SIZES[0]) & (sizes <= _SET_SIZES[1]) & (hits > 0))
    counts, kind = np.unique(np.array([hits, sizes], int)[:, tested], axis=1, return_inverse=True)
    p = hypergeom.sf(counts[0] - 1, len(genes), counts[1], annotated.sum())[kind.ravel()]
    table = pd.DataFrame({"term": terms[tested], "p_value": p, "fdr": corrected(p), "size": sizes[tested].astype(int)})
    table["gene_share"] = has[tested].mean(1)
    table["expression_share"] = has[tested] @ nodes["level"].to_numpy() / nodes["level"].sum()
    table["genes"] = [" ".join(dict.fromkeys(nodes["gene"].to_numpy()[row])) for row in has[tested]]
    table = table[table["fdr"] < SIGNIFICANT].sort_values("p_value", kind="stable", ignore_index=True)
    return _keep(adata, keys.PROCESSES_RECORD, {}, table)


def transition_network(adata: AnnData, factors: Iterable[str] | None = None) -> pd.DataFrame:
    """Return the edges of `external_signals` that lie on paths through some factors. Writes the record `transition`.

    By default those are the transition signals of the most critical group that `criticality` found.
    """
    edges, found = _stored(adata).edges, store.read(adata, keys.CRITICALITY_RECORD)
    if factors is None and found is None:
        raise InputError("There are no transition signals yet. Run iw.criticality first, or list the factors.")
    if factors is None and found is not None:
        factors = found.tables["groups"].sort_values("index")["genes"].iloc[-1].split()
    wanted, present = [str(name) for name in as_list(factors)], network.genes_in(edges, FACTOR)
    if not (kept := [gene for gene in present if gene.upper() in map(str.upper, wanted)]):
        raise InputError(
            f"None of {listed(wanted)} is a factor of the network, which has {listed(present, 20)}. "
            "Lower the factor cut-off, take the critical group's markers as targets, or list other factors."
        )
    return _keep(adata, keys.TRANSITION_RECORD, {"factors": kept}, network.through(edges, {FACTOR: kept}))


def _stored(adata: AnnData) -> Signals:
    if (signals := Signals.from_adata(adata)).edges.empty:
        raise InputError(f"The network is empty. {signals.record.params['empty']}")
    return signals


def _keep(adata: AnnData, key: str, arguments: Mapping[str, Any], table: pd.DataFrame) -> pd.DataFrame:
    rests_on = (keys.whole_record(keys.SIGNALS_RECORD),)
    store.write(adata, key, {"arguments": arguments}, tables={key: table}, derived_from=rests_on)
    return table
