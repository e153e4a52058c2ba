"""Store a result that was read from the calls."""

from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd
from anndata import AnnData
from numpy.typing import NDArray

from iris_widgets.data import store
from iris_widgets.data.basis import basis_of
from iris_widgets.model.calls import Calls
from iris_widgets.progress import Progress


def keep(
    adata: AnnData,
    key: str,
    calls: Calls,
    arguments: Mapping[str, Any],
    tables: Mapping[str, pd.DataFrame],
    columns: Iterable[str | None],
    progress: Progress,
    arrays: Mapping[str, NDArray[Any]] | None = None,
    **facts: Any,
) -> None:
    """Write its record, which rests on the calls and on other `columns`, and pass on the calls' cautions."""
    read = tuple(filter(None, (*calls.columns, *columns)))
    params = {"arguments": calls.arguments | dict(arguments), "cautions": calls.cautions, **facts}
    params["basis"] = basis_of(adata, read, genes=False)
    store.write(
        adata, key, params, tables=tables, arrays=arrays, derived_from=read, cells=calls.cells, progress=progress
    )
    for text in calls.cautions:
        progress.warn(text)
