"""The three tables that lead from ligands to targets: the bundled ones, or the user's."""

import warnings
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import pandas as pd

from iris_widgets.data.genes import Genes
from iris_widgets.data.sheets import Table, existing_file, headed_sheet, read_sheets
from iris_widgets.data.species import SPECIES, bundled, gene_table
from iris_widgets.errors import InputError, check_choice, check_table

LIGAND, RECEPTOR, FACTOR, TARGET = ROLES = ("ligand", "receptor", "factor", "target")
MOST_EDGES = 2_000_000
_LEAST_LITERAL = 0.3
_NAMES = ("ligand_receptor", "receptor_factor", "factor_target")
_HEADINGS = {"from": "from", "to": "to", "pathway": "pathways?(name)?"}

Database = tuple[pd.DataFrame, ...]


def signal_database(species: str = "human") -> Database:
    """Return the bundled ligand-receptor, receptor-factor and factor-target tables, in a species' symbols.

    Each has the columns `from`, `to` and `source`, and the first also KEGG's `pathway` names. For mouse and
    zebrafish, every ortholog stands in for a human gene.
    """
    check_choice(species, SPECIES, "species")
    return tuple(renamed(table, orthologs(species)) if species != "human" else table.copy() for table in _bundled())


def read_database(database: Sequence[Table] | None) -> Database:
    """Read a `database` argument."""
    if database is None:
        return _bundled()
    if isinstance(database, str | pd.DataFrame) or len(database) != len(_NAMES):
        raise InputError(
            "A database is three tables or files: (ligand to receptor, receptor to factor, factor to target)."
        )
    return tuple(_read_table(table, name.replace("_", "-")) for table, name in zip(database, _NAMES, strict=True))


@cache
def orthologs(species: str) -> dict[str, list[str]]:
    """List a species' genes by their human ortholog."""
    found = defaultdict(list)
    for symbol, human in gene_table(species).human.items():
        found[human.upper()].append(symbol)
    return dict(found)


class Naming:
    """Finds a database's genes among the data's own names."""

    def __init__(self, genes: Genes, own: Genes) -> None:
        self._genes = genes
        self.identity = {name: gene for name, gene in zip(own.table["gene"], genes.table["gene"], strict=True) if name}
        self._measured = defaultdict(list)
        for name, gene in self.identity.items():
            self._measured[gene].append(name)

    def names(self, written: Iterable[str], human: bool = False) -> dict[str, list[str]]:
        """Give each gene its measured names: its own, or else those of the same identity.

        One that is not measured keeps its name. If that is a `human` one, it takes those of the data's species.
        """
        found = {
            name: [name] if name in self._measured.get(self.identity.get(name, ""), ()) else [] for name in written
        }
        if not (rest := [name for name, own in found.items() if not own]):
            return found
        others = orthologs(self._genes.species) if human and self._genes.species in SPECIES[1:] else None
        for name, gene in zip(rest, rest, strict=True) if human else self._genes.lookup(rest).items():
            found[name] = self._measured.get(gene) or ([name] if others is None else others.get(gene, []))
            self.identity |= {own: gene for own in found[name] if own not in self.identity}
        return found

    def database(self, tables: Database, human: bool, literal: bool) -> Database:
        """Put a database into the data's names. A user's `literal` one stays as written, as in R, if that fits."""
        genes = {gene for table in tables for end in ("from", "to") for gene in table[end].unique()}
        if literal and not human and len(genes & self.identity.keys()) >= _LEAST_LITERAL * len(genes):
            return tuple(table.drop_duplicates(["from", "to"]) for table in tables)
        names = self.names(sorted(genes), human)
        return tuple(renamed(table, names) for table in tables)


def renamed(table: pd.DataFrame, names: Mapping[str, list[str]]) -> pd.DataFrame:
    """Replace each gene by all of its names, and drop those that have none."""
    pairs = pd.Series(names, dtype=object).explode().dropna()
    for end in ("from", "to"):
        table = table.join(pairs.rename("name"), on=end, how="inner")
        table[end] = table.pop("name")
    return table.drop_duplicates(["from", "to"], ignore_index=True)


@cache
def _bundled() -> Database:
    return tuple(map(bundled, _NAMES))


def _read_table(source: Table, name: str) -> pd.DataFrame:
    table: Any = source
    if not isinstance(source, pd.DataFrame):
        file = existing_file(source)
        table = _read_r(file) if file.suffix.lower() in (".rda", ".rdata") else _read_sheet(file)
    check_table(table, f"the {name} edges", "from", "to")
    if not 0 < len(table) <= MOST_EDGES:
        raise InputError(f"The {name} table has {len(table):,} rows, and may have 1 to {MOST_EDGES:,}. Use another.")
    table = table[[column for column in _HEADINGS if column in table.columns]].dropna(subset=["from", "to"])
    table = table.astype(object).fillna("").astype(str).astype(object)
    if (table := table[(table["from"] != "") & (table["to"] != "")]).empty:
        raise InputError(f"No row of the {name} table has a gene under both from and to. Fill in those columns.")
    return pd.DataFrame(table.groupby(["from", "to"], as_index=False).agg(";".join) if "pathway" in table else table)


def _read_sheet(file: Path) -> pd.DataFrame | None:
    if (found := headed_sheet(read_sheets(file), _HEADINGS, "from")) is None:
        return None
    sheet, header, columns = found
    if all(len(row) == len(sheet.rows[header]) + 1 for number, row in sheet.rows.items() if number > header):
        sheet.rows[header].insert(0, "")  # R gives the column of row names no heading
        columns = {name: at + 1 for name, at in columns.items()}
    return pd.DataFrame([cells for _, cells in sheet.records(header, columns)], columns=list(columns))


def _read_r(file: Path) -> pd.DataFrame | None:
    """Parse R's format, which runs no code."""
    import rdata

    try:
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            objects = rdata.read_rda(file)
    except Exception as error:
        raise InputError(f"{file.name} cannot be read as R data ({error}). Save the table from R as CSV.") from error
    return next((table.rename(columns=str) for table in objects.values() if isinstance(table, pd.DataFrame)), None)
