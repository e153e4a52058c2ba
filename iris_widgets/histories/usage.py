"""Which combinations of signals each stage and cell type uses."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from anndata import AnnData

from iris_widgets.data import keys, store
from iris_widgets.data.columns import as_list
from iris_widgets.data.conventions import AUTO, CELL_TYPE, SAMPLE, STAGE, few_groups, likely_column, named_or_likely
from iris_widgets.errors import InputError, listed
from iris_widgets.histories.contingency import enriched
from iris_widgets.histories.recording import keep
from iris_widgets.model.calls import read_calls
from iris_widgets.model.codes import code_label, distinct_patterns, signals_label
from iris_widgets.progress import Progress, reporting

MOST_CODES = 64


def code_usage(
    adata: AnnData,
    groupby: str | Iterable[str] | None = None,
    *,
    pathways: Iterable[str] | None = None,
    prediction: str | None = None,
    sample_key: str | None = AUTO,
    progress: bool | Progress = True,
) -> pd.DataFrame:
    """Count the combinations in each group of the whole atlas. Writes the record `usage`.

    `groupby` lists `obs` columns; by default the stage and the cell type, found by their names. The other
    arguments are those of `history`.

    Returns
    -------
    For each `column`, `group` and `code`, of the 64 commonest: the `signals` that are on in it, and the
    numbers that `pathway_enrichment` gives, with `on` counting the cells that have the code.
    """
    store.check_writable(adata)
    calls = read_calls(adata, prediction, pathways)
    guessed = (likely_column(adata, kind) for kind in (STAGE, CELL_TYPE))
    if not (columns := list(dict.fromkeys(filter(None, guessed) if groupby is None else as_list(groupby)))):
        raise InputError(
            f"Say which columns hold stages or cell types. Set groupby= to some of {listed(adata.obs, 30)}."
        )
    sample_column = named_or_likely(adata, sample_key, SAMPLE)

    with reporting(progress) as reporter:
        reporter.stage("Counting combinations", len(columns))
        patterns, of_cell = distinct_patterns(calls.values)
        common = np.argsort(-np.bincount(of_cell[calls.known]), kind="stable")[:MOST_CODES]
        codes = [dict(zip(calls.pathways, pattern, strict=True)) for pattern in patterns[common]]
        labels = pd.DataFrame({"code": [code_label(calls.pathways, pattern) for pattern in patterns[common]]})
        labels["signals"] = list(map(signals_label, codes))
        has_code, tables = of_cell[:, None] == common, []
        for column in columns:
            table = enriched(adata, labels, has_code, few_groups(adata, column), calls.known, sample_column)
            tables.append(table.assign(column=column)[["column", *table.columns]])
            reporter.advance()
        result = pd.concat(tables, ignore_index=True)
        arguments = {"groupby": columns, "sample_key": sample_key}
        keep(adata, keys.USAGE_RECORD, calls, arguments, {"codes": result}, [*columns, sample_column], reporter)
    return result
