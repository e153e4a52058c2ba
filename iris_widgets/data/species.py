"""The bundled gene tables, and which species a list of names comes from."""

from collections.abc import Sequence
from functools import cache, cached_property
from importlib.resources import files

import pandas as pd

SPECIES = ("human", "mouse", "zebrafish")


class GeneTable:
    """One species' names. Each look-up maps an upper-case name to the current symbol."""

    def __init__(self, species: str) -> None:
        self._table = bundled(species)
        self._symbols: list[str] = self._table["symbol"].tolist()
        self.current = {symbol.upper(): symbol for symbol in self._symbols}

    @cached_property
    def human(self) -> dict[str, str]:
        """Current symbol to human ortholog, which is empty where there is none."""
        return dict(zip(self._symbols, self._table["human"].tolist(), strict=True))

    @cached_property
    def ensembl(self) -> dict[str, str]:
        """Ensembl gene ids, without version."""
        return self._unambiguous("ensembl")

    @cached_property
    def previous(self) -> dict[str, str]:
        """Symbols that were once approved."""
        return self._unambiguous("previous")

    @cached_property
    def aliases(self) -> dict[str, str]:
        """Other names in use."""
        return self._unambiguous("aliases")

    def _unambiguous(self, column: str) -> dict[str, str]:
        """Index a column, mapping a name that several genes share to the empty string."""
        owner: dict[str, str] = {}
        for symbol, names in zip(self._symbols, self._table[column].tolist(), strict=True):
            for name in names.upper().split("|") if names else ():
                if owner.setdefault(name, symbol) != symbol:
                    owner[name] = ""
        return owner


def bundled(name: str) -> pd.DataFrame:
    """Read a reference table, as text."""
    with (files(__package__) / "reference" / f"{name}.tsv.gz").open("rb") as file:
        return pd.read_csv(file, sep="\t", compression="gzip", dtype=object, na_filter=False)


@cache
def gene_table(species: str) -> GeneTable:
    """Read a species' table, once."""
    return GeneTable(species)


def species_votes(symbols: Sequence[str], ensembl_ids: Sequence[str]) -> dict[str, float]:
    """Count the names that each species explains.

    Most symbols are shared across species but for their letter case. Pipelines change the case,
    so it only breaks ties.
    """
    votes = {}
    for species, prefix in zip(SPECIES, ("ENSG", "ENSMUSG", "ENSDARG"), strict=True):
        current = gene_table(species).current
        found = [(symbol, current.get(symbol.upper())) for symbol in symbols]
        votes[species] = sum(1.1 if symbol == match else 1.0 for symbol, match in found if match)
        votes[species] += sum(name.startswith(prefix) for name in ensembl_ids)
    return votes
