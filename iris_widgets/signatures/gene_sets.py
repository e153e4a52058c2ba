"""Sets of genes with weights: the user's, the built-in response genes, and PROGENy's."""

import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from numbers import Real

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from iris_widgets.data import keys
from iris_widgets.data.genes import Genes
from iris_widgets.data.pathways import RESPONSE_GENES, plain_name, standard_name
from iris_widgets.data.species import bundled
from iris_widgets.errors import InputError, listed

GeneSets = Mapping[str, Iterable[str] | Mapping[str, float]] | Iterable[str]
Weights = dict[str, float]

_PROGENY_NAMES = {
    "JAK-STAT": "(ifn|interferon).*",
    "TNFa": "tnf.*",
    "EGFR": "egf",
    "MAPK": "fgf\\d*|erk",
    "TGFb": "tgfb\\d?",
}
"""Signals that PROGENy has under another name. Its JAK-STAT is the response to interferons; FGF acts through MAPK."""


@dataclass(frozen=True)
class MatchedSets:
    """Sets in the terms of one data set.

    Attributes
    ----------
    genes
        The measured genes that are in any set.
    matrix
        Their weights, by set.
    found, total
        For each set, how many distinct genes were measured, and of how many.
    missing
        For each set, the names that were not measured.
    """

    genes: list[str]
    matrix: NDArray[np.float32]
    found: list[int]
    total: list[int]
    missing: list[list[str]]


def match_sets(genes: Genes, sets: list[Weights]) -> MatchedSets:
    """Find the sets' genes by identity, so that a gene listed twice, or under two names, counts once."""
    identity = genes.lookup([name for weights in sets for name in weights])
    measured = set(identity.values()) & set(genes.table["gene"].tolist()) - {""}
    by_gene = [{identity[name]: weight for name, weight in weights.items()} for weights in sets]
    matrix = [[weights.get(gene, 0) for weights in by_gene] for gene in sorted(measured)]
    return MatchedSets(
        sorted(measured),
        np.array(matrix, np.float32).reshape(len(measured), len(sets)),
        [len(weights.keys() & measured) for weights in by_gene],
        [len(weights) for weights in by_gene],
        [[name for name in weights if identity[name] not in measured] for weights in sets],
    )


def response_sets(pathways: Iterable[str], genes: GeneSets | None) -> dict[str, Weights]:
    """Give each pathway its set in `genes`, under any spelling, or else the built-in one, or else none."""
    given = given_sets(genes) or {}
    known = {plain_name(name): weights for name, weights in (weighted_sets(RESPONSE_GENES) | given).items()}
    return {name: given.get(name, known.get(plain_name(name), {})) for name in pathways}


def given_sets(genes: GeneSets | None) -> dict[str, Weights] | None:
    """Read an optional `genes` argument."""
    return None if genes is None else weighted_sets(genes)


def progeny_set(pathway: str) -> tuple[str, Weights]:
    """Return PROGENy's name for a pathway and its weights, both empty if it has none."""
    for name, weights in _progeny().items():
        if re.fullmatch(f"{plain_name(name)}|{_PROGENY_NAMES.get(name, '(?!)')}", plain_name(pathway)):
            return name, weights
    return "", {}


@cache
def go_processes() -> dict[str, list[str]]:
    """Return the genes of each GO biological process, named as in `response to virus (GO:0009615)`."""
    table = bundled("go_process")
    return {f"{term} ({key})": genes.split() for key, term, genes in table.itertuples(index=False)}


def weighted_sets(genes: GeneSets) -> dict[str, Weights]:
    """Read a `genes` argument."""
    if not isinstance(genes, Mapping):
        names = {name: standard_name(name) or "" for name in ([genes] if isinstance(genes, str) else genes)}
        if unknown := [name for name, standard in names.items() if not standard]:
            raise InputError(
                f"There is no built-in pathway {listed(unknown)}; there are {listed(RESPONSE_GENES)}. "
                'To score your own genes, name them: genes={"IFN": ["ISG15", "MX1"]}.'
            )
        genes = {name: RESPONSE_GENES[standard] for name, standard in names.items()}
    keys.check_pathway_names(genes)
    sets = {}
    for pathway, members in genes.items():
        if isinstance(members, pd.Series) and members.dtype.kind in "fiu":
            members = members.to_dict()
        if not isinstance(members, Mapping):
            members = dict.fromkeys([members] if isinstance(members, str) else members, 1.0)
        if not all(isinstance(gene, str) and isinstance(w, Real) and math.isfinite(w) for gene, w in members.items()):
            raise InputError(f"The genes of {pathway!r} must be names, with finite weights. Remove missing entries.")
        sets[pathway] = {gene: float(weight) for gene, weight in members.items()}
    return sets


@cache
def _progeny() -> dict[str, Weights]:
    pathways = bundled("progeny").groupby("pathway")
    return {
        str(name): dict(zip(rows["gene"], rows["weight"].astype(float).tolist(), strict=True))
        for name, rows in pathways
    }
