"""Identify every feature as a gene, under its human symbol, and match genes between data sets."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from iris_widgets.data.names import feature_names, is_gene, made_unique, spread_sample, undecorate
from iris_widgets.data.projection import Projection
from iris_widgets.data.species import SPECIES, GeneTable, gene_table, species_votes

UNLISTED = "name as written"
UNMEASURED = "not measured"
_ALIAS = "alias"
_FRAGMENT = "part of the name"
_REPEAT_SUFFIX = re.compile(r"[-._]\d{1,2}$")
_SPREADSHEET_DATE = re.compile(r"0?(\d{1,2})-(SEP|MAR|DEC)")
_DATE_STEMS = {"SEP": "SEPT", "MAR": "MARCH", "DEC": "DEC"}


@dataclass(frozen=True)
class Genes:
    """What the columns of a matrix are.

    Attributes
    ----------
    table
        One row per column of the matrix: its `name` as written, the `gene` that it stands for (an
        upper-case human symbol where there is one; empty for what is not a gene), and `how` it
        was identified.
    species
        `"human"`, `"mouse"`, `"zebrafish"`, or `"unknown"` if few names are in any table.
    column
        The `var` column that the names came from, if not the index.
    """

    table: pd.DataFrame
    species: str
    column: str | None = None

    @property
    def is_gene(self) -> NDArray[np.bool_]:
        """Which columns count towards a cell's depth."""
        return (self.table["gene"] != "").to_numpy()

    def distinct(self) -> list[str]:
        """List, sorted, the genes that another data set could be matched to.

        Names that no table lists, such as clone ids and transgenes, belong to one annotation or
        one experiment. They are kept only where they are the rule.
        """
        table = self.table[self.is_gene]
        if self.species != "unknown":
            table = table[table["how"] != UNLISTED]
        return sorted(set(table["gene"].tolist()))

    def projection(self, wanted: Sequence[str]) -> Projection:
        """Return what takes counts to the `wanted` genes."""
        return Projection(pd.Index(wanted).get_indexer(pd.Index(self.table["gene"])), len(wanted))

    def under_names(self, names: Sequence[str]) -> "Genes":
        """Identify the columns by another program's feature names, each of which keeps an input of its own.

        A column with such a name, in that letter case or else in another, stands for it. The rest are matched as genes.
        """
        written, wanted = self.table["name"].tolist(), set(names)
        recased = {name.upper(): name for name in sorted(wanted - set(written))}
        exact = [
            new if new in wanted else old if old in wanted else recased.get(old.upper(), old)
            for old, new in zip(written, made_unique(written), strict=True)
        ]
        theirs, found = identify_genes(pd.DataFrame(index=pd.Index(names))).table, set(exact)
        pairs = zip(theirs["gene"].tolist(), names, strict=True)
        by_gene = {gene: name for gene, name in reversed(list(pairs)) if gene and name not in found}
        genes = [n if n in wanted else by_gene.get(g, "") for n, g in zip(exact, self.table["gene"], strict=True)]
        how = self.table["how"].mask(pd.Index(exact).isin(wanted), UNLISTED)
        return replace(self, table=self.table.assign(gene=genes, how=how))

    def report(self, wanted: Sequence[str]) -> pd.DataFrame:
        """Say for each wanted `gene` which names it was `matched_to`, and `how`."""
        names: dict[str, list[str]] = {gene: [] for gene in wanted}
        hows: dict[str, str] = {}
        for name, gene, how in zip(*(self.table[column].tolist() for column in ("name", "gene", "how")), strict=True):
            if gene in names:
                names[gene].append(name)
                hows.setdefault(gene, how)
        return pd.DataFrame(
            {
                "gene": list(wanted),
                "matched_to": [" + ".join(names[gene]) for gene in wanted],
                "how": [hows.get(gene, UNMEASURED) for gene in wanted],
            }
        )

    def display_names(self) -> dict[str, str]:
        """Map a readable name to each gene: its own without decoration or, for an id, its symbol."""
        pairs = zip(self.table["name"].tolist(), self.table["gene"].tolist(), strict=True)
        return {undecorate(name)[0] or gene: gene for name, gene in pairs if gene}

    def lookup(self, names: Iterable[str]) -> dict[str, str]:
        """Say which gene each typed name stands for, preferring a reading that these data measured."""
        written = dict(zip(self.table["name"].tolist(), self.table["gene"].tolist(), strict=True))
        measured = set(written.values())
        species = sorted(SPECIES, key=lambda name: name != self.species)

        def gene_of(name: str) -> str:
            symbol, ensembl = undecorate(name)
            # A symbol in any species outranks an alias: asking for an absent gene must not find another.
            official = [_human(current, s) for s in species if (current := gene_table(s).current.get(symbol.upper()))]
            genes = official or [_human(c, s) for s in species if (c := _identify(symbol, ensembl, gene_table(s))[0])]
            genes.append((symbol or ensembl).upper())
            return next((gene for gene in genes if gene in measured), genes[0])

        return {name: written.get(name) or gene_of(name) for name in names}


def identify_genes(var: pd.DataFrame) -> Genes:
    """Identify the features of a `var` table."""
    names, column = feature_names(var)
    table, species = _identify_all(tuple(names), is_gene(var).tobytes())
    return Genes(table, species, column)


@lru_cache(maxsize=8)
def _identify_all(names: tuple[str, ...], keep: bytes) -> tuple[pd.DataFrame, str]:
    genes = [name for name, kept in zip(names, keep, strict=True) if kept]
    sample = [undecorate(name) for name in spread_sample(genes)]
    votes = species_votes([symbol for symbol, _ in sample], [ensembl for _, ensembl in sample])
    species = max(votes, key=votes.__getitem__)
    table = gene_table(species)

    parts = {name: undecorate(name) for name in genes}
    written = {symbol for symbol, _ in parts.values()}
    found = {}
    for name, (symbol, ensembl) in parts.items():
        stem = _REPEAT_SUFFIX.sub("", symbol)
        if stem != symbol and stem in written and not _identify(symbol, "", table)[1].endswith("symbol"):
            parts[name] = (stem, ensembl)  # made unique by scanpy (-1) or by R (.1)
        found[name] = _identify(*parts[name], table)

    # Aliases and parts of names are too loose to add one name's counts to another's.
    claims = Counter(current for current, _ in {(found[name][0], parts[name][0].upper()) for name in found})
    rows = []
    for name, kept in zip(names, keep, strict=True):
        current, how = found[name] if kept else ("", "")
        if not kept:
            rows.append((name, "", "not a gene"))
        elif not current or (how in (_ALIAS, _FRAGMENT) and claims[current] > 1):
            symbol, ensembl = parts[name]
            rows.append((name, (symbol or ensembl).upper(), UNLISTED))
        else:
            rows.append((name, _human(current, species), how if species == "human" else f"{species} {how}"))
    result = pd.DataFrame(rows, columns=["name", "gene", "how"], dtype=object)
    known = len(genes) - int((result["how"] == UNLISTED).sum())
    return result, species if known > 0.3 * len(genes) else "unknown"


def _human(symbol: str, species: str) -> str:
    return (symbol if species == "human" else gene_table(species).human[symbol] or symbol).upper()


def _identify(symbol: str, ensembl: str, table: GeneTable) -> tuple[str, str]:
    """Return a name's current symbol, or nothing, and the kind of name that it was."""
    key = symbol.upper()
    if current := table.current.get(key):
        return current, "symbol" if current == symbol else "other-case symbol"
    if date := _SPREADSHEET_DATE.fullmatch(key):
        key = _DATE_STEMS[date[2]] + date[1]
    if current := table.previous.get(key):
        return current, "previous symbol"
    if ensembl and (current := table.ensembl.get(ensembl)):
        return current, "Ensembl id"
    if current := table.aliases.get(key):
        return current, _ALIAS
    # R turns HLA-A into HLA.A or HLA_A, and puts an X before a digit.
    respelled = [re.sub("[._]", "-", key), re.sub(r"^X(?=\d)", "", key)]
    joined = re.split(r"[\s_|;:,()]+", key)  # older pipelines join names, as in Trp53_p53
    for spellings, how in ((respelled, "respelled symbol"), (joined, _FRAGMENT)):
        for names in (table.current, table.previous, table.aliases):
            if current := next(filter(None, map(names.get, spellings)), ""):
                return current, how if names is not table.aliases else _ALIAS
    return "", ""
