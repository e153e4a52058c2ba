"""Say which sample barcode each cell has, from a table of calls or of barcode counts."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd
from anndata import AnnData
from numpy.typing import NDArray

from iris_widgets.data.names import is_gene
from iris_widgets.data.sheets import Table, sheets_of
from iris_widgets.data.storage import read_rows
from iris_widgets.errors import InputError, listed
from iris_widgets.progress import Progress
from iris_widgets.protocols.conditions import plain_tag
from iris_widgets.worker import run_apart

NEGATIVE, DOUBLET = "Negative", "Doublet"
_SEQUENCE = r"([ACGT]{12,})"
_TOTALS = re.compile("numi|total|unmapped|nomatch|ambiguous|ncount|nfeature|sum")
_VERDICTS = [
    re.compile(headings)
    for headings in (
        "hashid|multiid|assignment|featurecall|(final)?calls?",
        ".*classification",
        ".*(barcode|tag|sample|well)",
    )
]
_SINGLET = ("Singlet", "singlet", "SINGLET", "SNG")
_TITLE_ROWS, _JUDGED = 30, 2000


def tags_from_table(source: Table, cells: pd.Index, names: set[str], progress: Progress) -> "pd.Series[str]":
    """Return each cell's barcode, or nothing. Columns are found by holding the `cells` and the sheet's `names`."""
    table = _by_cell(
        [row for sheet in sheets_of(source, "the barcode table")[:1] for row in sheet.rows.values()], cells
    )
    has_calls = any(_VERDICTS[0].fullmatch(plain_tag(name)) for name in table.columns)
    if not has_calls and _named(table.columns.tolist(), names) > 1:
        counts = table.loc[:, [_holds_counts(str(name), own, names) for name, own in table.items()]]
        calls = pd.Series(demultiplexed(_numbers(counts), counts.columns.tolist(), progress), table.index)
    else:
        calls = _calls(table, names)
    by_cell = calls.groupby(level=0)
    return by_cell.first().mask(by_cell.nunique() > 1, DOUBLET).reindex(range(len(cells)), fill_value="")


def tags_from_features(screen: AnnData, names: set[str], progress: Progress) -> "pd.Series[str]":
    """Demultiplex by the barcode counts that came with the genes'."""
    features = screen.var_names.astype(str)
    if not (chosen := ~is_gene(screen.var) & features.map(plain_tag).isin(names)).any():
        raise InputError("No feature of the counts is a barcode of the condition sheet. Give a barcode table.")
    counts = read_rows(screen.X[:, np.flatnonzero(chosen)], np.arange(screen.n_obs)).toarray()
    return pd.Series(demultiplexed(counts, features[chosen].tolist(), progress))


def demultiplexed(counts: NDArray[np.floating], barcodes: Sequence[str], progress: Progress) -> NDArray[np.object_]:
    """Call each cell's barcode, `NEGATIVE` or `DOUBLET`, with scanpy's hashsolo."""
    if len(barcodes) < 2:
        raise InputError(f"There are counts of {listed(barcodes)} only. Demultiplexing needs two barcodes or more.")
    progress.stage(f"Demultiplexing {len(barcodes)} barcodes")
    calls, counted = np.full(len(counts), NEGATIVE, object), np.flatnonzero(counts.any(axis=1))
    if not len(counted):
        return calls
    # hashsolo takes a cell's highest count for its signal, and divides by the variance of each background.
    background = np.quantile(counts[counted], 0.1, axis=0) + 3
    levelled = np.rint(counts[counted] * (background.min() / background)).astype(int)
    noisy = levelled + np.random.default_rng(0).poisson(1, size=(len(counted), len(barcodes)))
    (kind,) = run_apart("hashsolo", [noisy], 0, progress)
    calls[counted] = np.where(kind == 1, np.array(barcodes, object)[noisy.argmax(1)], np.where(kind, DOUBLET, NEGATIVE))
    return calls


def _by_cell(rows: list[list[str]], cells: pd.Index) -> pd.DataFrame:
    """Turn rows, with any title and header, into a table whose index is the cells' row numbers in the counts."""
    width, known = max(map(len, rows), default=0), {*cells, *_sequences(cells).dropna()}

    def cells_in(values: Sequence[str]) -> int:
        sequences = _sequences(pd.Index(list(values), dtype=object))
        return sum(name in known or sequence in known for name, sequence in zip(values, sequences, strict=True))

    named = [cells_in(row[:_JUDGED]) for row in rows[:_TITLE_ROWS]]
    first = next((at for at, count in enumerate(named) if count), len(named))
    across = first < len(named) and named[first] > 2  # one column a cell
    top = first if across else next((at for at in range(first) if len(rows[at]) >= max(width - 1, 2)), None)
    header = [] if top is None else rows[top]
    # R gives the column of row names no heading.
    padded = [[""] * (width - len(header)) + header]
    padded += [row + [""] * (width - len(row)) for row in rows[0 if top is None else top + 1 :]]
    table = np.array(padded, object).T if across else np.array(padded, object)
    found = [cells_in(column[1 :: max(1, len(table) // _JUDGED)].tolist()) for column in table.T]
    if not any(found):
        raise InputError(
            f"The barcode table names none of the cells, which are called {listed(cells, 2)}. "
            "Use the table of this run, with a column of cell barcodes."
        )
    place, table = _places(cells, pd.Index(table[1:, np.argmax(found)])), np.delete(table, np.argmax(found), axis=1)
    return pd.DataFrame(table[1:][place >= 0], place[place >= 0], table[0])


def _calls(table: pd.DataFrame, names: set[str]) -> "pd.Series[str]":
    """Take the column of final calls. Pipelines also list every cell's likeliest barcodes, doublet or not."""
    columns = [table.iloc[:, at] for at in range(table.shape[1])]
    if not (fitting := [own for own in columns if _named(own.unique().tolist(), names)]):
        raise InputError(
            f"The barcode table has values such as {listed(table.iloc[0], 4)}, and the condition sheet has "
            f"{listed(sorted(names), 4)}. Name the barcodes alike in both."
        )
    headed = ([own for own in fitting if heading.fullmatch(plain_tag(str(own.name)))] for heading in _VERDICTS)
    calls, *others = next(filter(None, headed), fitting)
    if not all(map(calls.equals, others)):
        raise InputError(
            f"Several columns of the barcode table could be the calls: {listed(own.name for own in fitting)}. "
            "Head the right one call, or remove the others."
        )
    for column in columns:
        if column.isin(_SINGLET).any():
            calls = calls.where(column.isin(_SINGLET), column.replace({"DBL": DOUBLET, "AMB": NEGATIVE}))
    return calls


def _holds_counts(heading: str, cells: "pd.Series[str]", names: set[str]) -> bool:
    """Pass over totals and remarks. A barcode that the sheet lacks still counts, or its cells would get another."""
    if not heading or _TOTALS.match(plain_tag(heading)):
        return False
    return plain_tag(heading) in names or bool(cells.iloc[:_JUDGED].str.fullmatch(r"[\d.]+").any())


def _named(values: Sequence[str], names: set[str]) -> int:
    return sum(plain_tag(value) in names for value in values[:_JUDGED])


def _numbers(counts: pd.DataFrame) -> NDArray[np.float64]:
    codes, written = pd.factorize(counts.to_numpy().ravel())
    numbers = pd.to_numeric(pd.Series(written).replace("", "0"), errors="coerce").to_numpy(float)
    if (wrong := ~(np.isfinite(numbers) & (numbers >= 0) & (numbers == np.round(numbers)))).any():
        raise InputError(
            f"The table of barcode counts holds {listed(written[wrong], 3)}. Give it only the cells' names and "
            "their raw, whole counts of each barcode."
        )
    return np.asarray(numbers[codes].reshape(counts.shape))


def _sequences(names: pd.Index) -> pd.Index:
    found: pd.Index = names.astype(object).str.extract(_SEQUENCE, expand=False).astype(object)
    return found


def _places(cells: pd.Index, written: pd.Index) -> NDArray[np.intp]:
    """Find cells by their names or, since pipelines add and drop prefixes and suffixes, by their sequences."""
    if not written.isin(cells).any():
        names, cells, written = written, _sequences(cells), _sequences(written).fillna("")
        if len(set(names[written.isin(cells)])) > written[written.isin(cells)].nunique():
            raise InputError("The barcode table has cells of several runs. Name its cells exactly as the counts do.")
    if cells.has_duplicates:
        raise InputError(
            f"The barcode table cannot tell the cells called {listed(cells[cells.duplicated()], 2)} apart. "
            "Read each run by itself, or give the cells the same unique names in both."
        )
    return cells.get_indexer(written)
