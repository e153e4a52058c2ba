"""Read feature names as pipelines write them: decorated, in a `var` column, or not genes at all."""

import re
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import pandas as pd
from anndata.utils import make_index_unique
from numpy.typing import NDArray

from iris_widgets.data.species import species_votes

_ENSEMBL = re.compile(r"[\s_|:;,(\[-]*(ENS[A-Z]*G\d{11})(?:\.\d+)?(?:_PAR_Y)?[\s_|:;,)\]-]*", re.IGNORECASE)
_GENOME_OR_CHROMOSOME = re.compile(r"^(?:GRC[hmz]\d\d|hg\d\d|mm\d\d?|danRer\d\d)[-_.]+|(?:__|--)chr\w+$", re.IGNORECASE)
_NOT_A_GENE = re.compile(
    r"(?:^|[-_])(?:ERCC[-_.]\d{5}|SIRV\d)"  # spike-ins
    r"|^(?:chr)?[\dXY]+[:_-]\d{3,}[_-]\d{3,}$"  # ATAC peaks
    r"|TotalSeq|^(?:ADT|AB|prot|protein)[_:]|^ADT-|[-_.](?:ADT|prot|protein)$|_AB$|\|pAbO$"  # antibodies
    r"|^s?g(?:RNA)?_|[-_](?:s?gRNA|sg|guide)[-_]?\d*$"  # CRISPR guides
    r"|^(?:HTO|Hashtag|CMO)[-_ ]?(?:\d+|[A-Z])$"  # sample tags
    r"|^(?:NegControl|BLANK[-_]|UnassignedCodeword|DeprecatedCodeword)"  # imaging controls
    r"|^__(?:no_feature|ambiguous|too_low|not_aligned|alignment)|^N_(?:unmapped|multimapping|noFeature|ambiguous)$",
    re.IGNORECASE,
)
_EXPRESSION_TYPES = ["gene expression", "gex", "rna"]
_OTHER_TYPES = ["antibody capture", "adt", "crispr guide capture", "multiplexing capture", "peaks", "atac", "spike-in"]


def undecorate(name: str) -> tuple[str, str]:
    """Split a name such as `GRCh38_ENSG00000075624.17|ACTB` into its symbol and Ensembl id."""
    name = _GENOME_OR_CHROMOSOME.sub("", name.strip())
    found = _ENSEMBL.search(name)
    return (name.replace(found[0], "", 1), found[1].upper()) if found else (name, "")


def is_gene(var: pd.DataFrame) -> NDArray[np.bool_]:
    """Tell genes from antibodies, guides, peaks, spike-ins and counters of unassigned reads."""
    keep = _named_like_genes(tuple(var.index.tolist())).copy()
    for column in var.columns:
        if re.match(r"feature_(bio)?type|modality$", str(column), re.IGNORECASE):
            kind = var[column].astype(str).str.lower()
            if kind.isin(_EXPRESSION_TYPES).any():
                keep &= (kind.isin(_EXPRESSION_TYPES) | var[column].isna()).to_numpy()
            else:
                keep &= ~kind.isin(_OTHER_TYPES).to_numpy()
    return keep


def spread_sample(names: Sequence[str], most: int = 2000) -> list[str]:
    """Take names at even steps of the sorted list, so that their order in the file cannot matter."""
    return sorted(names)[:: max(1, len(names) // most)]


def feature_names(var: pd.DataFrame) -> tuple[list[str], str | None]:
    """Return the names that identify the features best, and their column if it is not the index."""
    index = [str(name) for name in var.index]
    best, best_column = index, None
    text = [column for column in var.columns if var[column].dtype.kind == "O"]
    # The index is what users see, so a column has to be clearly better.
    best_score = 1.25 * _recognised(index) if text else 0.0
    for column in text:
        if var[column].nunique() < len(var) / 2:
            continue
        values = var[column].astype(object).fillna("").tolist()
        names = [str(value) or fallback for value, fallback in zip(values, index, strict=True)]
        if (score := _recognised(names)) > best_score:
            best, best_column, best_score = names, str(column), score
    return best, best_column


def _recognised(names: Sequence[str]) -> float:
    """Score a source of names. Symbols outweigh ids: they are what a clean file would hold."""
    parts = [undecorate(name) for name in spread_sample(names)]
    by_symbol = species_votes([symbol for symbol, _ in parts], [])
    by_id = species_votes([], [ensembl for _, ensembl in parts])
    return max(*by_symbol.values(), max(by_id.values()) / 3)


@lru_cache(maxsize=8)
def _named_like_genes(names: tuple[object, ...]) -> NDArray[np.bool_]:
    return np.array([not _NOT_A_GENE.search(str(name)) for name in names], dtype=bool)


def made_unique(names: list[str]) -> list[str]:
    """Add a number to the repeats of a name, as `var_names_make_unique` does."""
    return list(make_index_unique(pd.Index(names, dtype=object)))
