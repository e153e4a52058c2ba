"""Read gene sets from a spreadsheet, a GMT file or typed text."""

import re

from iris_widgets.data.names import undecorate
from iris_widgets.data.pathways import plain_name
from iris_widgets.data.saving import StrPath
from iris_widgets.data.sheets import Sheet, existing_file, read_number, read_sheets, read_text
from iris_widgets.data.species import species_votes
from iris_widgets.errors import InputError, listed
from iris_widgets.signatures.gene_sets import Weights

_HEADINGS = {
    "pathway": r"(signall?ing)?(pathway|signal|geneset|set|signature|term|source)s?(name)?",
    "gene": r"(response|target)?genes?(symbol|name)?s?|(hgnc)?symbols?|targets?",
    "weight": r"(gene)?weights?|coefficients?|mor",
}
_BETWEEN_GENES = re.compile(r"[\s,;|]+")
_DATE = re.compile(r"\d{4}-\d\d-\d\d|\d{1,2}[/.]\d{1,2}[/.]\d{2,4}|\d{5}")
_NO_VALUE = {"NA", "N/A", "#N/A", "NAN", "NULL", "-"}
_LAYOUTS = "Give it a header with the columns pathway, gene and, if you like, weight; or one column per pathway."


def read_gene_sets(path: StrPath) -> dict[str, Weights]:
    """Read each pathway's genes and their weights, for `genes=` or `gene_sets=`.

    The file is a GMT file, or a spreadsheet (xlsx, xls, ods, CSV or TSV) with the columns `pathway`,
    `gene` and, optionally, `weight`, or with one column of genes per pathway. A cell may list several
    genes. An empty pathway repeats the one above, and an empty weight is 1. Without a pathway
    column, the set is named after the file or the sheet.
    """
    file = existing_file(path)
    if file.suffix.lower() == ".gmt":
        return _gmt(read_text(file), file.name)
    sheets = read_sheets(file)
    headed = [_by_row(sheet, *header) for sheet in sheets if (header := sheet.header(_HEADINGS, "gene"))]
    sets: dict[str, Weights] = {}
    for found in headed or map(_by_column, sheets[:1]):
        if twice := found.keys() & sets.keys():
            raise InputError(f"Several sheets of {file.name} list {listed(twice)}. Keep each pathway in one.")
        sets |= found
    if not sets:
        raise InputError(f"{file.name} lists no genes. {_LAYOUTS}")
    return sets


def parse_genes(text: str) -> Weights:
    """Read typed genes, each followed by its weight unless that is 1, as in `HES1 2, HEY1`."""
    genes: Weights = {}
    words = re.findall(r"(?<![^\s:=])[+-]?\d+,\d+|[^\s,;:=|]+", text)
    weighs = [bool(re.fullmatch(r"[+\-\N{MINUS SIGN}]?[\d.,]+(e[+-]?\d+)?", word)) for word in words]
    for at, word in enumerate(words):
        if weighs[at] and (at == 0 or weighs[at - 1]):
            raise InputError(f"The weight {word} follows no gene. Write each after its gene, as in HES1 2, HEY1.")
        if not weighs[at]:
            weight = read_number(words[at + 1], "the list") if any(weighs[at + 1 : at + 2]) else 1.0
            _add(genes, word, weight, "the list")
    return genes


def format_genes(genes: Weights) -> str:
    """Write genes as `parse_genes` reads them."""
    return ", ".join(gene if weight == 1 else f"{gene} {weight:.12g}" for gene, weight in genes.items())


def _by_row(sheet: Sheet, header: int, columns: dict[str, int]) -> dict[str, Weights]:
    unread = [cell for at, cell in enumerate(sheet.rows[header]) if cell and at not in columns.values()]
    if unread and "pathway" not in columns:
        raise InputError(f"No column of {sheet.place} is headed pathway. Rename one of {listed(unread)}, or add it.")
    sets: dict[str, Weights] = {}
    spellings: dict[str, str] = {}
    pathway = "" if "pathway" in columns else sheet.name
    for place, cells in sheet.records(header, columns):
        pathway = cells.get("pathway") or pathway
        pathway = spellings.setdefault(plain_name(pathway) or pathway, pathway)
        if cells["gene"] and not pathway:
            raise InputError(f"{cells['gene']!r} in {place} has no pathway. Name it.")
        for gene in _genes(cells["gene"], place):
            _add(sets.setdefault(pathway, {}), gene, read_number(cells.get("weight") or "1", place), place)
    return sets


def _by_column(sheet: Sheet) -> dict[str, Weights]:
    header = next((number for number, row in sheet.rows.items() if sum(map(bool, row)) > 1), None)
    if header is None:
        raise InputError(f"No column of {sheet.place} is headed gene. {_LAYOUTS}")
    names = [name for name in sheet.rows[header] if name]
    columns = {name: at for at, name in enumerate(sheet.rows[header]) if name}
    records = list(sheet.records(header, columns))
    sets = {}
    for name in names:
        genes = [gene for place, cells in records for gene in _genes(cells[name], place)]
        known = max(species_votes(*zip(*map(undecorate, genes), strict=True)).values()) if genes else 0
        # Without these checks, a table in another layout would be read as nonsense.
        if known <= len(genes) / 2 or len(set(genes)) < 0.8 * len(genes) or names.count(name) > 1:
            raise InputError(f"{name!r} in row {header} of {sheet.place} does not head a list of genes. {_LAYOUTS}")
        sets[name] = dict.fromkeys(genes, 1.0)
    return sets


def _gmt(text: str, file: str) -> dict[str, Weights]:
    sets: dict[str, Weights] = {}
    for number, line in enumerate(text.splitlines(), start=1):
        name, *fields = (field.strip().strip('"') for field in line.split("\t"))
        if (name or any(fields)) and not name.startswith("#"):
            if len(fields) < 2 or not name:
                raise InputError(f"Line {number} of {file} is not a name, a description and genes between tabs.")
            if name in sets:
                raise InputError(f"Line {number} of {file} lists {name!r} again. Rename or remove one of the two.")
            sets[name] = dict.fromkeys((field.partition(",")[0] for field in fields[1:] if field), 1.0)
    if not sets:
        raise InputError(f"{file} is empty. Choose a GMT file with one gene set a line.")
    return sets


def _genes(cell: str, place: str) -> list[str]:
    genes = [gene for gene in _BETWEEN_GENES.split(cell) if gene and gene.upper() not in _NO_VALUE]
    if dates := list(filter(_DATE.fullmatch, genes)):
        raise InputError(
            f"{dates[0]!r} in {place} is a date or a number, as spreadsheets make of SEPT2 or MARCH1. "
            "Type the gene's symbol again, in a column formatted as text."
        )
    return genes


def _add(genes: Weights, gene: str, weight: float, place: str) -> None:
    if genes.setdefault(gene, weight) != weight:
        raise InputError(f"{gene} has the weight {genes[gene]:g}, and then {weight:g} in {place}. Keep one.")
