"""The one place that writes results to an AnnData, and tells live widgets.

Each result is a record in `uns["iris"]`: its parameters as JSON, its tables, and the `obs` columns
that it owns. Users' names are only ever values there, so any text survives `write_h5ad`.
"""

import json
import threading
import warnings
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import pandas as pd
from anndata import AnnData, ImplicitModificationWarning
from numpy.typing import NDArray

from iris_widgets import __version__
from iris_widgets.data import keys
from iris_widgets.data.columns import check_anndata
from iris_widgets.data.watching import announce
from iris_widgets.errors import InputError, listed
from iris_widgets.progress import Progress

FORMAT_VERSION = 1
_FIELDS = {"params", "tables", "columns", "derived_from", "stale"}

lock = threading.RLock()
"""Held while an AnnData is written or saved. Widget callbacks and jobs run beside notebook cells."""


@dataclass(frozen=True)
class Record:
    """A stored result.

    Attributes
    ----------
    params
        How it was made, and small findings. Plain JSON values.
    columns
        The `obs` columns that it owns, which are removed when it is replaced.
    derived_from
        The columns, or the whole records, that it rests on. It turns `stale` when one of them is replaced.
    arrays
        Numbers that are too many for a table.
    version
        The release of iris_widgets that wrote it, if that is known.
    """

    params: dict[str, Any]
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    columns: tuple[str, ...] = ()
    derived_from: tuple[str, ...] = ()
    stale: bool = False
    arrays: dict[str, NDArray[Any]] = field(default_factory=dict)
    version: str = ""


@dataclass(frozen=True, eq=False)
class Excerpt:
    """A record as it is `stored`, with the columns and maps that it wrote."""

    stored: Mapping[str, Any]
    obs: dict[str, Any]
    obsm: dict[str, Any]


def read(adata: AnnData, key: str) -> Record | None:
    """Return a record, unless there is none or the user has deleted one of its columns."""
    stored = _records(adata).get(key)
    if stored is None or not set(stored["columns"]) <= set(adata.obs.columns):
        return None
    return Record(
        json.loads(stored["params"]),
        {name: table.reset_index(drop=True) for name, table in stored["tables"].items()},
        tuple(map(str, stored["columns"])),
        tuple(map(str, stored["derived_from"])),
        bool(stored["stale"]),
        dict(stored.get("arrays", {})),
        str(stored.get("version", "")),
    )


def read_all(adata: AnnData, kind: str | None = None) -> dict[str, Record]:
    """Return the records of one kind, or all, sorted by key."""
    found = {key: read(adata, key) for key in sorted(_records(adata)) if kind in (None, key.partition("_")[0])}
    return {key: record for key, record in found.items() if record is not None}


def check_writable(adata: AnnData, key: str | None = None, columns: tuple[str, ...] = ()) -> None:
    """Refuse, before any work, what `write` would have to refuse after it."""
    check_anndata(adata)
    records = _records(adata)
    if adata.is_view and adata.isbacked:
        raise InputError("A view of a backed file cannot hold results. Load it first: adata = view.to_memory().")
    owner = {column: name for name, stored in records.items() for column in stored["columns"]}
    # A column in our own namespace without a record has only lost its record, as in anndata.concat.
    foreign = [column for column in columns if column in adata.obs.columns and not column.startswith(f"{keys.PREFIX}_")]
    taken = [column for column in columns if owner.get(column, None if column in foreign else key) != key]
    if taken:
        raise InputError(f"obs already has {listed(taken)}, which would be overwritten. Choose another name.")


def write(
    adata: AnnData,
    key: str,
    params: Mapping[str, Any],
    *,
    tables: Mapping[str, pd.DataFrame] | None = None,
    arrays: Mapping[str, NDArray[Any]] | None = None,
    obs: Mapping[str, Any] | None = None,
    obsm: Mapping[str, Any] | None = None,
    derived_from: tuple[str, ...] = (),
    supersedes: tuple[str, ...] = (),
    cells: pd.Index | None = None,
    progress: Progress | None = None,
) -> None:
    """Replace a record, with its columns, as a whole.

    `obs` and `obsm` values are assigned by position, so duplicate cell names do no harm. `cells`
    are the `obs_names` that they were computed for. `supersedes` lists columns to remove that have
    lost their record.
    """
    obs, progress = obs or {}, progress or Progress()
    stored = {
        "params": _json(params),
        "tables": {name: _storable(table) for name, table in (tables or {}).items()},
        "columns": list(obs),
        "derived_from": list(derived_from),
        "stale": False,
        "version": __version__,
    } | ({"arrays": dict(arrays)} if arrays else {})
    with lock:
        check_writable(adata, key, tuple(obs))
        if cells is not None and not cells.equals(adata.obs_names):
            raise InputError("The cells of the AnnData changed while this was running. Run it again.")
        if adata.is_view:
            progress.warn(
                "The AnnData is a view, so results go into it and not into the object that it was cut from. "
                "Keep it in a variable (part = adata[mask].copy()), or pass the whole object."
            )
        progress.commit()
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ImplicitModificationWarning)
            _replace(adata, key, stored, supersedes)
            for column, values in obs.items():
                adata.obs[column] = values
                adata.uns.pop(f"{column}_colors", None)  # scanpy's colours for the old categories
            for name, values in (obsm or {}).items():
                adata.obsm[name] = values
    announce(adata, key)


def amend(adata: AnnData, key: str, params: Mapping[str, Any], tables: Mapping[str, pd.DataFrame]) -> None:
    """Change some parameters and tables of a record. If it is stale, it stays so."""
    with lock:
        stored = dict(_records(adata)[key])
        stored["params"] = _json(json.loads(stored["params"]) | dict(params))
        stored["tables"] = {**stored["tables"], **{name: _storable(table) for name, table in tables.items()}}
        _replace(adata, key, stored, ())
    announce(adata, key)


def remove(adata: AnnData, key: str) -> None:
    """Remove a record and its columns."""
    with lock:
        if key not in _records(adata):
            return
        _replace(adata, key, None, ())
    announce(adata, key)


def excerpt(adata: AnnData, key: str) -> Excerpt | None:
    """Return a record, if there is one, without copying it. Writes replace its parts, and never change them."""
    stored = _records(adata).get(key)
    whole = stored is not None and set(stored["columns"]) <= set(adata.obs.columns)
    return _excerpt(key, stored, adata.obs, adata.obsm) if stored and whole else None


def excerpts_of(adata: AnnData, obs: Any, obsm: Mapping[str, Any]) -> dict[str, Excerpt]:
    """Return the records of an AnnData whose columns and maps lie elsewhere."""
    return {key: _excerpt(key, stored, obs, obsm) for key, stored in _records(adata).items()}


def adopt(adata: AnnData, excerpts: Mapping[str, Excerpt | None]) -> None:
    """Replace some records with those of the same cells, or with none. They do not make one another stale."""
    with lock, warnings.catch_warnings():
        warnings.simplefilter("ignore", ImplicitModificationWarning)
        for key in excerpts:
            _replace(adata, key, None, ())
        for key, own in excerpts.items():
            if own is not None:
                adata.uns[keys.UNS][key] = dict(own.stored)
                adata.obsm.update(own.obsm)
                for column, values in own.obs.items():
                    adata.obs[column] = values
    announce(adata, keys.UNS)


def _excerpt(key: str, stored: Mapping[str, Any], obs: Any, obsm: Mapping[str, Any]) -> Excerpt:
    kind, _, name = key.partition("_")
    maps = {
        keys.EMBEDDING_RECORD: keys.EMBEDDINGS.get(name),
        keys.PSEUDOTIME_RECORD: keys.named(keys.LINEAGE_MAP, name or None),
    }
    columns = {str(column): getattr(obs[column], "values", obs[column]) for column in stored["columns"]}
    return Excerpt(stored, columns, {own: obsm[own] for own in [maps.get(kind)] if own and own in obsm})


def _records(adata: AnnData) -> dict[str, Mapping[str, Any]]:
    """Return the whole records. `anndata.concat` can leave parts of records, which say nothing."""
    root = adata.uns.get(keys.UNS, {"format_version": FORMAT_VERSION})
    if not isinstance(root, Mapping) or "format_version" not in root:
        raise InputError('uns["iris"] was not written by iris_widgets. Move it to another key.')
    if root["format_version"] > FORMAT_VERSION:
        raise InputError('uns["iris"] was written by a newer iris_widgets. Upgrade iris_widgets to open it.')
    return {key: stored for key, stored in root.items() if isinstance(stored, Mapping) and stored.keys() >= _FIELDS}


def _replace(adata: AnnData, key: str, stored: dict[str, Any] | None, supersedes: tuple[str, ...]) -> None:
    records = _records(adata)
    old = {*supersedes, *(records[key]["columns"] if key in records else ())}
    # New dictionaries throughout: a view shares the old ones with its parent.
    root = {"format_version": FORMAT_VERSION, **adata.uns.get(keys.UNS, {})}
    root |= {
        name: {**other, "stale": True}
        for name, other in records.items()
        if {*old, keys.whole_record(key)} & {*other["derived_from"]}
    }
    root.pop(key, None)
    adata.uns[keys.UNS] = root if stored is None else root | {key: stored}
    for column in (old - set(stored["columns"] if stored else ())) & set(adata.obs.columns):
        del adata.obs[column]


def _json(params: Mapping[str, Any]) -> str:
    return json.dumps(params, ensure_ascii=False, default=_plain)


def _plain(value: Any) -> Any:
    """Turn what NumPy and pandas hand out, and sets, into JSON values."""
    return value.tolist() if hasattr(value, "tolist") else list(value)


def _storable(table: pd.DataFrame) -> pd.DataFrame:
    """Use plain objects for text, which every supported anndata writes and reads."""
    text = {
        column: object for column, values in table.items() if values.dtype.kind == "O" and values.dtype != "category"
    }
    return table.astype(text).set_axis(pd.Index([str(row) for row in range(len(table))], dtype=object))
