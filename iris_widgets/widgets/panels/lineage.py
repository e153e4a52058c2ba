"""The Pseudotime view: which order the cells are in, and each cell's bin."""

from itertools import count
from typing import Any

import numpy as np

from iris_widgets.data import keys, store
from iris_widgets.data.columns import column_names, is_number, numbers_of
from iris_widgets.data.embeddings import embedding_keys
from iris_widgets.data.selection import selected
from iris_widgets.errors import InputError
from iris_widgets.histories.bins import equal_bins
from iris_widgets.histories.lineages import no_longer_fits
from iris_widgets.histories.pseudotime import pseudotime
from iris_widgets.widgets import catalogue
from iris_widgets.widgets.buffers import packed_index
from iris_widgets.widgets.jobs import Job
from iris_widgets.widgets.session import Part, Session, State, memoised


@memoised
def axis(session: Session) -> State:
    """Return the bins of the current pseudotime."""
    if (
        keys.PSEUDOTIME not in session.adata.obs.columns
        or np.isnan(values := numbers_of(session.adata, keys.PSEUDOTIME)).all()
    ):
        return {"edges": None}
    edges, bins = equal_bins(values)
    return {"column": keys.PSEUDOTIME, "edges": edges.tolist(), "index": packed_index(bins)}


@memoised
def lineage(session: Session) -> State:
    """Describe how the cells were ordered, and how else they could be."""
    adata = session.adata
    record = store.read(adata, keys.PSEUDOTIME_RECORD)
    kept = {
        record.columns[0]: record.params["name"]
        for key, record in store.read_all(adata, keys.PSEUDOTIME_RECORD).items()
        if key != keys.PSEUDOTIME_RECORD
    }
    taken = {column for result in catalogue.results(session) for _, column in result.columns} | {keys.PSEUDOTIME}
    numeric = [c for c in column_names(adata) if c not in taken and is_number(adata.obs[c])]
    numeric.sort(key=lambda name: (name not in kept, "time" not in name.lower()))
    return {
        "current": record.params | {"stale": no_longer_fits(adata, record)} if record else None,
        "groups": [{"name": name, "values": values} for name, values in catalogue.own_groups(session).items()],
        "suggested": catalogue.cell_type_column(session),
        "columns": [{"value": name, "label": kept.get(name, name)} for name in numeric],
        "spaces": [key for key in embedding_keys(adata) if not key.startswith(keys.LINEAGE_MAP)],
    }


def order_cells(session: Session, from_selection: bool = False, **arguments: Any) -> None:
    """Compute or adopt a pseudotime. A computed one is also kept by name, so that no click loses it."""
    if from_selection:
        arguments["root"] = selected(session.adata)
        if not arguments["root"].any():
            raise InputError("Select the cells to start from first, with the lasso or the legend.")
    if "column" not in arguments:
        arguments["layer"] = catalogue.chosen_layer(session)
        path = arguments.get("lineage") or ["selection" if from_selection else arguments["root"]]
        usual = f"{path[0]} to {path[-1]}" if len(path) > 1 else f"from {path[0]}"
        arguments["name"] = _unused_name(session, arguments.get("name", "").strip() or usual)

    def work(job: Job) -> None:
        current = store.read(session.adata, keys.PSEUDOTIME_RECORD)
        if current and current.params["name"] is None and current.params["column"] is None:  # computed in a cell
            pseudotime(
                session.adata, column=keys.PSEUDOTIME, name=_unused_name(session, "earlier order"), progress=False
            )
        pseudotime(session.adata, **arguments, progress=job)

    session.start("pseudotime", work, imports=() if "column" in arguments else ("sklearn.neighbors",))


def _unused_name(session: Session, name: str) -> str:
    name = " ".join(name.split())[:90]
    candidates = (name if number == 1 else f"{name} {number}" for number in count(1))
    return next(c for c in candidates if keys.named(keys.PSEUDOTIME, c) not in session.adata.obs.columns)


PARTS: tuple[Part, ...] = (axis, lineage)
ACTIONS = (order_cells,)
