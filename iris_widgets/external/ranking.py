"""Rank every ligand by the evidence that it drives some targets, against random targets.

Counting paths rewards ligands that reach everything. Here a ligand is linked to gene sets: the GO processes that
hold it or its receptors, and the regulons of the factors downstream. It scores by how enriched the targets are in
those sets, beyond what the same links collect from random genes that are as well annotated.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import csr_array, diags_array

from iris_widgets.errors import InputError, listed
from iris_widgets.external.database import Database
from iris_widgets.metrics import Doubles
from iris_widgets.signatures.gene_sets import go_processes

DRAWS = 999
_NETWORK_WEIGHT = 0.5
_STRATA, _REGULATOR_WEIGHT = 10, 5
_LEAST_HITS = 2


@dataclass(frozen=True, eq=False)
class _Evidence:
    """Gene sets by their `names`: their `members`, sets by genes, and the `links` to them, ligands by sets."""

    names: pd.Index
    members: csr_array
    links: csr_array


def rank_ligands(tables: Database, identity: Mapping[str, str], targets: list[str], seed: int) -> pd.DataFrame:
    """Return each ligand `gene`'s `evidence`, its two parts, its p-values, and the set behind each part."""
    pairs, relays, regulons = tables
    go_genes, terms, go_members = go_sets()
    ligands, receptors = pd.Index(pairs["from"].unique()), pd.Index(pairs["to"].unique())
    factors, regulated = pd.Index(regulons["from"].unique()), regulons["to"].map(identity)
    genes = go_genes.append(pd.Index(sorted(set(regulated) - set(go_genes)), dtype=object))
    processes = csr_array((go_members.data, go_members.indices, go_members.indptr), (len(terms), len(genes)))

    def holding(names: pd.Index) -> csr_array:
        return csr_array(incidence(names, names.map(identity), names, genes) @ processes.T)

    binds = _shares(incidence(pairs["from"], pairs["to"], ligands, receptors))
    own, through = holding(ligands), csr_array(binds @ holding(receptors))
    # A process says most about a ligand if it holds both that and its receptors, and few other ligands.
    by_process = _Evidence(terms, processes, csr_array(_shares(csr_array((own + through + 2 * own * through).T)).T))
    downstream = binds @ _shares(incidence(relays["from"], relays["to"], receptors, factors), 0.5)
    by_factor = _Evidence(factors, incidence(regulons["from"], regulated, factors, genes), csr_array(downstream))

    named = {identity[name]: name for name in reversed(targets) if identity[name] in genes}
    if not named:
        raise InputError(f"Nothing is known of the targets {listed(targets)}. Check their symbols, or give more genes.")
    places = genes.get_indexer(pd.Index(list(named)))
    annotation = processes.sum(axis=0) + _REGULATOR_WEIGHT * by_factor.members.sum(axis=0)
    stratum = np.searchsorted(np.quantile(annotation, np.linspace(0, 1, _STRATA + 1)[1:-1]), annotation)
    # A ligand that is a target is scored without itself, since it is in all of its own processes.
    column = 1 + pd.Index(list(named)).get_indexer(ligands.map(identity))
    lists = _gene_lists(places, stratum, np.random.default_rng(seed))

    table, total = pd.DataFrame({"gene": ligands}), np.zeros((len(ligands), 1 + DRAWS))
    for name, evidence, weight in (("process", by_process, 1), ("factor", by_factor, _NETWORK_WEIGHT)):
        enrichment = _enrichment(evidence.members, lists, stratum, places)
        scores = (evidence.links @ enrichment).toarray()
        z = _standardised(scores[np.arange(len(ligands)), column], scores[:, -DRAWS:])
        total += weight * np.arcsinh(z)
        shares = csr_array(evidence.links * enrichment[:, : 1 + len(places)].toarray().T[column])
        best = np.where(shares.sum(axis=1) > 0, shares.argmax(axis=1), -1)
        hits, names = evidence.members[:, places].toarray() > 0, np.array(list(named.values()), object)
        table[f"{name}_z"], table[name] = z[:, 0], np.append(evidence.names, "")[best]
        table[f"{name}_targets"] = [" ".join(names[hits[at]][::-1]) if at >= 0 else "" for at in best]
    found, null = total[:, :1], total[:, 1:]
    chance = {"p_value": (null >= found).sum(1), "p_corrected": (null.max(0) >= found).sum(1)}
    return table.assign(evidence=found[:, 0], **{name: (1 + count) / (1 + DRAWS) for name, count in chance.items()})


@cache
def go_sets() -> tuple[pd.Index, pd.Index, csr_array]:
    """Return the genes and the names of the GO processes, and which process has which gene."""
    sets = go_processes()
    codes, genes = pd.factorize(np.array([gene for members in sets.values() for gene in members], object), sort=True)
    starts = np.cumsum([0, *map(len, sets.values())])
    members = csr_array((np.ones(len(codes), np.float32), codes, starts), (len(sets), len(genes)))
    return pd.Index(genes, dtype=object), pd.Index(list(sets), dtype=object), members


def incidence(first: Iterable[str], second: Iterable[str], rows: pd.Index, columns: pd.Index) -> csr_array:
    """Return 1 for each pair whose ends are among the `rows` and the `columns`."""
    ends = np.array(
        [index.get_indexer(pd.Index(list(end), dtype=object)) for index, end in ((rows, first), (columns, second))]
    )
    ends = ends[:, (ends >= 0).all(0)]
    return csr_array((np.ones(ends.shape[1], np.float32), (ends[0], ends[1])), (len(rows), len(columns))).sign()


def _shares(matrix: Any, power: float = 1) -> csr_array:
    """Divide each row by a power of its sum."""
    return csr_array(diags_array(1 / np.maximum(matrix.sum(axis=1), 1e-9) ** power) @ matrix)


def _gene_lists(targets: NDArray[np.intp], stratum: NDArray[np.intp], rng: np.random.Generator) -> csr_array:
    """Return genes by lists: the targets, the targets less each one, and random genes of the same strata."""
    drawn = np.array([rng.choice(np.flatnonzero(stratum == own), DRAWS) for own in stratum[targets]])
    genes = np.column_stack([np.tile(targets[:, None], 1 + len(targets)), drawn])
    kept = np.indices(genes.shape)[0] + 1 != np.indices(genes.shape)[1]
    entries = (np.ones(kept.sum(), np.float32), (genes[kept], np.nonzero(kept)[1]))
    return csr_array(entries, (len(stratum), genes.shape[1])).sign()


def _enrichment(
    members: csr_array, lists: csr_array, stratum: NDArray[np.intp], targets: NDArray[np.intp]
) -> csr_array:
    """Return, for sets by lists, the Poisson log likelihood ratio of the hits against those that are expected."""
    sizes = np.bincount(stratum)
    chance = (np.bincount(stratum[targets], minlength=len(sizes)) / np.maximum(sizes, 1))[stratum]
    hits = csr_array(members @ lists)
    expected = np.repeat(members @ chance + 1e-3, np.diff(hits.indptr))
    enriched = (hits.data >= _LEAST_HITS) & (hits.data > expected)
    hits.data = np.where(enriched, hits.data * (np.log(hits.data / expected) - 1) + expected, 0)
    hits.eliminate_zeros()
    return hits


def _standardised(found: Doubles, null: Doubles) -> Doubles:
    """Return z of what was found, and then of each draw. The floor keeps a few links from winning by luck."""
    spread = null.std(1, keepdims=True)
    floor = np.median(spread[spread > 0]) if spread.any() else 1
    return np.asarray((np.column_stack([found, null]) - null.mean(1, keepdims=True)) / (spread + floor))
