"""Read the lineages that `pseudotime` has kept."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from anndata import AnnData
from numpy.typing import NDArray

from iris_widgets.data import keys, store
from iris_widgets.data.columns import column_names, groups_of, is_number, numbers_of
from iris_widgets.data.count_marks import mark_space
from iris_widgets.data.storage import Rows
from iris_widgets.errors import InputError, listed
from iris_widgets.histories.components import LEAST_CELLS
from iris_widgets.metrics import Doubles

UNNAMED = "unnamed lineage"


@dataclass(frozen=True, eq=False)
class Lineage:
    """Every cell's `position`, which is NaN outside the lineage, and the `params` that it was ordered with."""

    name: str | None
    column: str
    position: Doubles
    params: dict[str, Any]

    @property
    def title(self) -> str:
        """What tables call it."""
        return self.name or UNNAMED

    def rows(self, known: NDArray[np.bool_]) -> Rows:
        """Return those of its cells that are `known`, if they are enough to be followed."""
        rows = np.flatnonzero(known & ~np.isnan(self.position))
        if len(rows) < LEAST_CELLS or not np.ptp(self.position[rows]):
            raise InputError(
                f"{len(rows)} cells have both a call and a place in obs[{self.column!r}], and {LEAST_CELLS} at several "
                "places are needed. Order more cells."
            )
        return rows


def no_longer_fits(adata: AnnData, record: store.Record) -> bool:
    """Whether the groups, column or space that a pseudotime came from have changed. A subset still fits."""
    params, position = record.params, numbers_of(adata, record.columns[0])
    placed, present = ~np.isnan(position), column_names(adata)
    then, now = params.get("space"), mark_space(adata, params["use_rep"])
    if then and now and then[0] == now[0] and then != now:
        return True
    adopted = (column := params["column"]) in present and is_number(adata.obs[column])
    if adopted and not np.array_equal(numbers_of(adata, column)[placed], position[placed]):
        return True
    if not (params["lineage"] and params["groupby"] in present):
        return record.stale
    inside = groups_of(adata, params["groupby"]).isin(params["lineage"])
    newcomers = column is None and (inside & ~placed).sum() > params["unreachable"]
    return bool(record.stale or newcomers or (placed & ~inside).any())


def lineage_names(adata: AnnData) -> list[str]:
    """List the kept lineages, oldest first."""
    records = [r for key, r in store.read_all(adata, keys.PSEUDOTIME_RECORD).items() if key != keys.PSEUDOTIME_RECORD]
    return [record.params["name"] for record in sorted(records, key=lambda record: record.params["number"])]


def read_lineage(adata: AnnData, name: str | None = None) -> Lineage:
    """Return a kept lineage, or the current one, under its name if it has been kept."""
    if (column := keys.named(keys.PSEUDOTIME, name)) not in adata.obs.columns:
        known = f"No lineage is kept as {name!r}; there are {listed(lineage_names(adata))}."
        raise InputError(
            f"{'The cells have no pseudotime.' if name is None else known} Order them first, as in "
            'iw.pseudotime(adata, groupby="celltype", lineage=[first, ..., last], name="heart").'
        )
    position = numbers_of(adata, column)
    if name is None:
        current = store.read(adata, keys.PSEUDOTIME_RECORD)
        names = sorted(lineage_names(adata), key=lambda other: bool(current and other != current.params["name"]))
        for kept in (read_lineage(adata, other) for other in names):
            if np.array_equal(kept.position, position, equal_nan=True):
                return kept
    record = store.read(adata, keys.named(keys.PSEUDOTIME_RECORD, name))
    return Lineage(name, column, position, record.params if record else {})
