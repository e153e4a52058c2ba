"""Write tables for spreadsheets, with text that stays text."""

import io
from collections.abc import Mapping
from datetime import datetime
from numbers import Real
from pathlib import Path
from typing import Any

import pandas as pd

from iris_widgets.data.saving import StrPath, replacing, writable_path
from iris_widgets.data.sheets import FORMULA_STARTS
from iris_widgets.errors import InputError

_WIDEST = 45


class FileDiffersError(InputError):
    """A file is in the way, and may hold what somebody typed into it."""


def export_tables(sheets: Mapping[str, pd.DataFrame], path: StrPath, overwrite: bool) -> Path:
    """Write a workbook with a sheet for each table, or the first table as CSV or TSV."""
    target = writable_path(path, "table.xlsx")
    if (kind := target.suffix.lower()) not in (".xlsx", ".csv", ".tsv"):
        raise InputError(f"Cannot write {target.name!r}. End the name in .xlsx, .csv or .tsv.")
    content = _workbook(sheets) if kind == ".xlsx" else _delimited(next(iter(sheets.values())), kind)
    if not overwrite and target.exists() and target.read_bytes() != content:
        raise FileDiffersError(f"{target} exists, with other content. Choose another name, or set overwrite=True.")
    with replacing(target) as scratch:
        scratch.write_bytes(content)
    return target


def spread(table: pd.DataFrame, rows: list[str], column: str, value: str) -> pd.DataFrame:
    """Pivot, keeping the table's order. pandas' `unstack(sort=False)` misplaces values when some are absent."""
    wide = table.pivot(index=rows, columns=column, values=value)
    return wide.reindex(index=table.set_index(rows).index.unique(), columns=list(table[column].unique()))


def _delimited(table: pd.DataFrame, kind: str) -> bytes:
    def inert(value: Any) -> Any:
        return f"'{value}" if isinstance(value, str) and value.lstrip().startswith(FORMULA_STARTS) else value

    text = (
        table.astype(object).map(inert).rename(columns=inert).to_csv(sep="," if kind == ".csv" else "\t", index=False)
    )
    return text.encode("utf-8-sig")  # without the mark, Excel misreads µ


def _workbook(sheets: Mapping[str, pd.DataFrame]) -> bytes:
    from xlsxwriter import Workbook

    with Workbook(file := io.BytesIO(), {"in_memory": True}) as book:
        book.set_properties({"created": datetime(2000, 1, 1)})  # so that the same tables give the same file
        bold, wrapped = book.add_format({"bold": True}), book.add_format({"text_wrap": True, "valign": "top"})
        for name, table in sheets.items():
            sheet = book.add_worksheet(name)
            sheet.freeze_panes(1, 0)
            for column, (heading, values) in enumerate(table.items()):
                sheet.write_string(0, column, str(heading), bold)
                for row, value in enumerate(values.tolist(), start=1):
                    if not pd.isna(value) and value != "":
                        is_number = isinstance(value, Real) and not isinstance(value, bool)
                        write = sheet.write_number if is_number else sheet.write_string
                        write(row, column, value if is_number else str(value), wrapped)
                widest = max(len(line) for text in (heading, *values) for line in str(text).split("\n"))
                sheet.set_column(column, column, min(widest + 2, _WIDEST))
    return file.getvalue()
