"""Write one call of a public function. Every value goes through `repr`, so users' text stays text."""

from inspect import signature
from typing import Any

from anndata import AnnData

import iris_widgets as iw
from iris_widgets.data import store
from iris_widgets.data.columns import cells_digest

_WIDTH = 100
_OPTIONS = {"seed": 0, "add_share": 0}
"""The defaults of `**options` that are not None."""


def call(function: str, *written: str, result: str = "", **arguments: Any) -> str:
    """Write a call, without the arguments that have their defaults, and on one line if it fits."""
    defaults = _OPTIONS | {name: own.default for name, own in signature(getattr(iw, function)).parameters.items()}
    given = [*written, *(f"{name}={value!r}" for name, value in arguments.items() if value != defaults.get(name))]
    start = f"{result} = iw.{function}(" if result else f"iw.{function}("
    line = f"{start}{', '.join(given)})"
    return line if len(line) <= _WIDTH else "".join([f"{start}\n", *(f"    {text},\n" for text in given), ")"])


def arguments_of(record: store.Record) -> dict[str, Any]:
    """Return a record's arguments, with the cells that were given one by one."""
    rows = {name: rows.tolist() for name, rows in record.arrays.items()}
    return dict(record.params["arguments"] | rows | record.params.get("options", {}))


def recorded(adata: AnnData, key: str, function: str) -> list[str]:
    """Write the call behind a record of the explored cells, if there is one."""
    if (record := store.read(adata, key)) is None:
        return []
    if record.stale:
        return [f"# The result of iw.{function} is out of date, so it is left out."]
    return [call(function, "adata", **arguments_of(record))]


def check(adata: AnnData, record: store.Record, screens: str, function: str, *more: str, result: str = "") -> list[str]:
    """Write the call of a check, on the explored cells or on the variable that holds the `screens`."""
    params = record.params
    data, into = ("adata", []) if params.get("own", True) else (screens, ["into=adata"])
    notes, given = query(adata, params.get("query"), screens)
    arguments = {"name": params.get("name")} | params["arguments"]
    return [*notes, call(function, data, *more, *given, *into, result=result, **arguments)]


def query(adata: AnnData, cells: str | None, screens: str) -> tuple[list[str], list[str]]:
    """Return a comment if the query is unknown, and the argument if there was one."""
    known = {None: [], cells_digest(adata): ["query=adata"], "screens": [f"query={screens}"]}.get(cells)
    return (["# Other cells were the query. Load them as `query`."], ["query=query"]) if known is None else ([], known)
