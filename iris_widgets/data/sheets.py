"""Read the cells of a spreadsheet as text, however it was saved."""

import csv
import gzip
import io
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from pathlib import Path

import pandas as pd

from iris_widgets.data.columns import as_text
from iris_widgets.data.saving import StrPath
from iris_widgets.errors import InputError

Table = StrPath | pd.DataFrame
_LOOKALIKES = str.maketrans("\uff08\uff09", "()", "\u200b")  # full-width brackets, and a space of no width
FORMULA_STARTS = ("=", "+", "-", "@")
MOST_BYTES = 100 * 2**20
_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_TITLE_ROWS, _JUDGED_ROWS = 30, 500
_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d{1,2})?")
_THOUSANDS_OR_DECIMALS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")


@dataclass(frozen=True)
class Sheet:
    """The rows that are not empty, by the numbers that a spreadsheet shows. `place` names it in messages."""

    name: str
    place: str
    rows: dict[int, list[str]]

    def header(self, columns: Mapping[str, str], needed: str) -> tuple[int, dict[str, int]] | None:
        """Find the header below any title, given a pattern for each column's heading.

        Returns its row number and the columns' positions, if any row has the `needed` one.
        """
        found, top = [], list(self.rows.items())[:_TITLE_ROWS]
        for at, (number, row) in enumerate(top):
            if len(row) == 1 and any(len(below) > 1 for _, below in top[at + 1 : at + 2]):
                continue  # a title
            headings = [re.sub(r"\(.*\)|[\W_]", "", cell).casefold() for cell in row]
            hits = {
                name: [at for at, heading in enumerate(headings) if re.fullmatch(pattern, heading)]
                for name, pattern in columns.items()
            }
            if hits[needed]:
                found.append((number, {name: places for name, places in hits.items() if places}))
        if not found:
            return None
        number, places = max(found, key=lambda candidate: len(candidate[1]))
        if twice := [name for name, at in places.items() if len(at) > 1]:
            raise InputError(f"Row {number} of {self.place} heads several columns as {twice[0]}. Keep one of them.")
        return number, {name: at[0] for name, at in places.items()}

    def records(self, header: int, columns: Mapping[str, int]) -> Iterator[tuple[str, dict[str, str]]]:
        """Yield where each row below the header is, and its cells by column."""
        headings = self.rows[header]
        for number, row in self.rows.items():
            if number > header and row != headings:
                place = f"row {number} of {self.place}"
                if len(row) > len(headings):
                    raise InputError(f"{row[-1]!r} in {place} has no heading. Put the value in one cell, or remove it.")
                yield place, {name: row[at] if at < len(row) else "" for name, at in columns.items()}


def existing_file(path: StrPath) -> Path:
    """Refuse a path that is not a file of a size that a table could have."""
    file = Path(path).expanduser()
    if not file.is_file():
        raise InputError(f"There is no file {file.resolve()}. Check the path.")
    if file.stat().st_size > MOST_BYTES:
        raise InputError(f"{file.name} is larger than the limit of {MOST_BYTES // 2**20} MB. Choose another file.")
    return file


def read_text(file: Path) -> str:
    """Read a text file, which may be gzipped."""
    try:
        with (gzip.open if file.suffix == ".gz" else open)(file, "rt", encoding="utf-8-sig") as opened:
            if len(text := opened.read(MOST_BYTES + 1)) > MOST_BYTES:
                raise InputError(f"{file.name} unpacks to more than {MOST_BYTES // 2**20} MB. Choose another file.")
            return str(text)
    except (gzip.BadGzipFile, EOFError) as error:
        raise InputError(f"{file.name} is not a whole gzip file. Get it again.") from error
    except UnicodeDecodeError as error:
        raise InputError(f'{file.name} is not UTF-8 text. Save it as "CSV UTF-8" or as xlsx.') from error


def read_sheets(file: Path) -> list[Sheet]:
    """Read a workbook's visible sheets, or a file of values between commas, semicolons or tabs."""
    if file.suffix.lower() not in _WORKBOOKS:
        text = read_text(file)
        try:
            # The true delimiter splits the header too, and one within values does not.
            delimiter = max("\t;,|", key=lambda d: sum(len(row) > 1 for row in islice(_split(text, d), _JUDGED_ROWS)))
            return [Sheet(file.stem, file.name, _tidied(_split(text, delimiter)))]
        except csv.Error as error:
            raise InputError(f"{file.name} is not a table ({error}). Look for a quote that is not closed.") from error

    from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetVisibleEnum

    try:
        with CalamineWorkbook.from_path(file) as book:
            names = [sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
            sheets = (book.get_sheet_by_name(name, load_merged_cells=False) for name in names)
            cells = {sheet.name: sheet.to_python(skip_empty_area=False, preserve_errors=True) for sheet in sheets}
    except CalamineError as error:
        raise InputError(f"{file.name} is not a readable workbook ({error}). Save it again as xlsx.") from error
    shown = {
        name: ([c.value if isinstance(c, CellError) else c for c in row] for row in own) for name, own in cells.items()
    }
    tables = {name: rows for name, values in shown.items() if (rows := _tidied(values))}
    if len(tables) == 1:
        return [Sheet(file.stem, file.name, *tables.values())]
    return [Sheet(name, f"sheet {name!r} of {file.name}", rows) for name, rows in tables.items()]


def sheets_of(source: Table, what: str) -> list[Sheet]:
    """Read a file, or take a DataFrame as if it had been saved, with its index unless that only counts the rows."""
    if not isinstance(source, pd.DataFrame | pd.Series):
        return read_sheets(existing_file(source))
    numbered = source.index.dtype.kind in "iu" and source.index.name is None
    table = pd.DataFrame(source).reset_index(drop=numbered, allow_duplicates=True)
    return [Sheet(what, what, _tidied([table.columns, *table.astype(object).where(table.notna(), "").to_numpy()]))]


def headed_sheet(
    sheets: Iterable[Sheet], columns: Mapping[str, str], *needed: str
) -> tuple[Sheet, int, dict[str, int]] | None:
    """Return the first sheet that has one of the `needed` columns, with what `Sheet.header` says of it."""
    for sheet in sheets:
        if headers := list(filter(None, (sheet.header(columns, name) for name in needed))):
            return sheet, *max(headers, key=lambda header: len(header[1]))
    return None


def read_number(text: str, place: str) -> float:
    """Read a number with a decimal point or comma."""
    plain = text.replace("\N{MINUS SIGN}", "-")
    if not _NUMBER.fullmatch(plain):
        raise InputError(f"{text!r} in {place} is not a number. Write it as in 1.5 or -2.")
    if _THOUSANDS_OR_DECIMALS.fullmatch(plain):
        raise InputError(f"{text!r} in {place} could be thousands or decimals. Write it with a decimal point.")
    return float(plain.replace(",", "."))


def _split(text: str, delimiter: str) -> Iterator[list[str]]:
    return csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)


@lru_cache(maxsize=4096, typed=True)  # a table of counts has millions of cells, and few values
def _tidy(cell: object) -> str:
    text = unicodedata.normalize("NFC", " ".join(as_text(cell).translate(_LOOKALIKES).split()))
    return text[1:] if text.startswith("'") and text[1:].startswith(FORMULA_STARTS) else text  # as exports write it


def _tidied(rows: Iterable[Iterable[object]]) -> dict[int, list[str]]:
    tidy = {}
    for number, row in enumerate(rows, start=1):
        cells = list(map(_tidy, row))
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            tidy[number] = cells
    return tidy
