"""Note what a summary of many cells was computed from, so that it is not shown as current after that has changed."""

import zlib
from collections.abc import Iterable, Mapping
from typing import Any

from anndata import AnnData

from iris_widgets.data.columns import cells_digest, column_names, groups_of, is_number, numbers_of
from iris_widgets.data.conventions import MOST_GROUPS
from iris_widgets.data.count_marks import counts_changed, mark_counts, names_digest
from iris_widgets.data.store import Record


def basis_of(adata: AnnData, columns: Iterable[str | None] = (), genes: bool = True) -> dict[str, Any]:
    """Describe what a result rests on: the `digests_of` its cells, and a mark of their counts."""
    return digests_of(adata, columns, genes) | {"counts": mark_counts(adata)}


def digests_of(adata: AnnData, columns: Iterable[str | None] = (), genes: bool = True) -> dict[str, Any]:
    """Digest the cells' names, some `obs` columns and, if the counts were read, the `genes`' names."""
    return {
        "cells": cells_digest(adata),
        "genes": names_digest(adata.var_names.tolist()) if genes else None,
        "columns": {name: _of_column(adata, name) for name in columns if name is not None},
    }


def basis_with_groups(screens: AnnData, columns: Iterable[str | None]) -> dict[str, Any]:
    """As `basis_of`, with the columns' groups, for a result that may be kept apart from its cells."""
    basis = basis_of(screens, columns)
    return basis | {"groups": {name: group_names(screens, name) for name in basis["columns"]}}


def group_names(adata: AnnData, column: str | None) -> list[str]:
    """List the groups of a column, if it is there and has few enough to be tested."""
    if column is None or column not in column_names(adata):
        return []
    return (
        [] if len(adata.obs[column].drop_duplicates()) > MOST_GROUPS + 1 else list(groups_of(adata, column).categories)
    )


def changed_since(adata: AnnData, basis: Mapping[str, Any]) -> str | None:
    """Say what differs from a `basis_of`, if anything."""
    now = digests_of(adata, basis["columns"], basis["genes"] is not None)
    changed = [f"the {part}" for part in ("cells", "genes") if now[part] != basis[part]]
    changed += [f"obs[{name!r}]" for name, digest in basis["columns"].items() if now["columns"][name] != digest]
    return next(iter(changed), None)


def cells_behind(record: Record, home: AnnData, screens: AnnData | None = None) -> AnnData | None:
    """Return the cells that a record in `home` was computed from, if they are at hand."""
    return home if record.params.get("own", True) else screens


def out_of_date(adata: AnnData | None, record: Record) -> list[str]:
    """Say so if a record no longer fits the AnnData that it was computed from, where that is at hand."""
    basis = record.params.get("basis")
    changed = changed_since(adata, basis) if adata is not None and basis else None
    if adata is not None and not changed and counts_changed(adata, [record]):
        changed = "the counts"
    return [f"is out of date: {changed or 'what it rests on'} changed. Run it again."] * bool(changed or record.stale)


def _of_column(adata: AnnData, name: str) -> int | None:
    if name not in column_names(adata):
        return None
    if is_number(adata.obs[name]):
        return zlib.crc32(numbers_of(adata, name).tobytes())
    groups = groups_of(adata, name)
    return zlib.crc32(groups.codes.tobytes(), names_digest(groups.categories))
