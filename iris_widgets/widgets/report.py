"""Lay a finished result out as messages, charts and tables, in the shapes of `js/checks/state.ts`."""

import hashlib
import json
from collections.abc import Iterable
from typing import Any
from weakref import WeakValueDictionary

import pandas as pd

from iris_widgets.data import store
from iris_widgets.data.basis import cells_behind, out_of_date
from iris_widgets.errors import InputError
from iris_widgets.widgets.session import Session, State

MOST_ROWS = 500
_HEADINGS = {
    "auroc": "AUROC",
    "auprc": "AUPRC",
    "f1": "F1",
    "nes": "NES",
    "es": "ES",
    "fdr": "FDR",
    "iris": "IRIS",
    "auc": "AUC",
}


_whole_tables: WeakValueDictionary[str, pd.DataFrame] = WeakValueDictionary()


class _TableBlock(State):
    """Keeps the `whole` table alive, and out of the browser, for as long as its start is on show."""

    whole: pd.DataFrame


def report(*blocks: State, messages: Iterable[Iterable[str]] = (), **facts: Any) -> State:
    """Describe a result. Each message is a kind and a text."""
    return {"blocks": list(blocks), "messages": [list(message) for message in messages], **facts}


def chart_block(title: str, caption: str, chart: Any, marks: int = 0) -> State:
    """Describe a chart. One with very many `marks` is drawn on a canvas."""
    return {"title": title, "caption": caption, "spec": chart.to_dict(validate=False), "canvas": marks > 5000}


def table_block(title: str, table: pd.DataFrame, shown: bool = False) -> State:
    """Describe the start of a table, without its empty columns. It is folded away unless `shown`."""
    table = table.loc[:, (table.notna() & (table != "")).any()]
    columns = [" ".join(_HEADINGS.get(word, word) for word in column.split("_")) for column in table.columns]
    rows, content = _rows(table[:MOST_ROWS]), pd.util.hash_pandas_object(table).to_numpy().tobytes()
    key = hashlib.sha256(f"{title} {columns}".encode() + content).hexdigest()[:16]
    block = _TableBlock(title=title, columns=columns, rows=json.loads(rows), total=len(table), shown=shown, key=key)
    block.whole = _whole_tables.setdefault(key, table)
    return block


def whole_table(key: str) -> list[list[Any]]:
    """Return all rows of a table that is on show."""
    if (table := _whole_tables.get(key)) is None:
        raise InputError("That table has changed meanwhile. Download it again.")
    rows: list[list[Any]] = json.loads(_rows(table))
    return rows


def _rows(table: pd.DataFrame) -> str:
    return table.to_json(orient="values", double_precision=15)


def model_messages(session: Session, record: store.Record) -> list[tuple[str, str]]:
    """Warn of a result that is about another model than the current one, and of unreliable pathways."""
    model = record.params["model"]
    current = session.model.hash if session.model else (session.last_model or model)["hash"]
    said = (
        [] if current == model["hash"] else ["This result is from another model. Run it again to see the current one."]
    )
    said += [
        f"{p['name']} is unreliable: it was learned from {p['unreliable']}."
        for p in model["pathways"]
        if p["unreliable"]
    ]
    return [("warning", text) for text in said]


def outdated(session: Session, record: store.Record) -> list[tuple[str, str]]:
    """Warn of a result whose cells, genes or columns are no longer what it came from, and give its cautions."""
    data = cells_behind(record, session.adata, session.screens)
    said = [f"This result {text}" for text in out_of_date(data, record)]
    return [("warning", text) for text in said + record.params.get("cautions", [])]


def chosen(session: Session, choice: str, options: Iterable[Any]) -> Any:
    """Return what a menu was set to if that is still on offer, or else its first option."""
    options = list(options)
    return session.choices[choice] if session.choices.get(choice, ...) in options else next(iter(options), None)
