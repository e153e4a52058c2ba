"""The one place that writes results to an AnnData, and tells live widgets.

Each result is a record in `uns["iris"]`: its parameters as JSON, its tables, and the `obs` columns
that it owns. Users' names are only ever values there, so any text survives `write_h5ad`.
"""

import json
import threading
import warnings
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Protocol
from weakref import WeakSet

import pandas as pd
from anndata import AnnData, ImplicitModificationWarning
from numpy.typing import NDArray

from iris_widgets import __version__
from iris_widgets.data import keys
from iris_widgets.data.columns import check_anndata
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


class Watcher(Protocol):
    """Something that shows an AnnData."""

    adata: AnnData

    def stored(self, key: str) -> None:
        """React to a record that was written or removed."""

    def look_again(self) -> None:
        """Catch up with changes that were not announced."""


_watchers: WeakSet[Watcher] = WeakSet()


def watch(watcher: Watcher) -> None:
    """Tell `watcher` of every write to its AnnData, for as long as it lives."""
    with lock:
        _watchers.add(watcher)


def unwatch(watcher: Watcher) -> None:
    """Stop telling `watcher`."""
    with lock:
        _watchers.discard(watcher)


def watchers() -> list[Watcher]:
    """List the watchers of all AnnData objects."""
    with lock:
        return list(_watchers)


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
    _announce(adata, key)


def amend(adata: AnnData, key: str, params: Mapping[str, Any], tables: Mapping[str, pd.DataFrame]) -> None:
    """Change some parameters and tables of a record. If it is stale, it stays so."""
    with lock:
        stored = dict(_records(adata)[key])
        stored["params"] = _json(json.loads(stored["params"]) | dict(params))
        stored["tables"] = {**stored["tables"], **{name: _storable(table) for name, table in tables.items()}}
        _replace(adata, key, stored, ())
    _announce(adata, key)


def remove(adata: AnnData, key: str) -> None:
    """Remove a record and its columns."""
    with lock:
        if key not in _records(adata):
            return
        _replace(adata, key, None, ())
    _announce(adata, key)


def results_only(adata: AnnData) -> AnnData:
    """Return the records, with their columns and maps, in an AnnData without counts."""
    records = read_all(adata)
    columns = [column for record in records.values() for column in record.columns]
    maps = [keys.EMBEDDINGS[record.params["method"]] for record in read_all(adata, keys.EMBEDDING_RECORD).values()]
    obsm = {name: values for name, values in adata.obsm.items() if name in maps or name.startswith(keys.LINEAGE_MAP)}
    root = {"format_version": FORMAT_VERSION} | {key: _records(adata)[key] for key in records}
    return AnnData(
        obs=adata.obs[columns].set_axis(pd.RangeIndex(adata.n_obs).astype(str)), obsm=obsm, uns={keys.UNS: root}
    )


def adopt(adata: AnnData, results: AnnData) -> None:
    """Replace all records with `results_only` of the same cells."""
    with lock, warnings.catch_warnings():
        warnings.simplefilter("ignore", ImplicitModificationWarning)
        _records(results)  # refuses a newer format
        for key in _records(adata):
            _replace(adata, key, None, ())
        adata.uns[keys.UNS] = results.uns[keys.UNS]
        for column, values in results.obs.items():
            adata.obs[column] = values.array
        adata.obsm.update(results.obsm)
    _announce(adata, keys.UNS)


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


def _announce(adata: AnnData, key: str) -> None:
    for watcher in watchers():
        if watcher.adata is adata:
            watcher.stored(key)
