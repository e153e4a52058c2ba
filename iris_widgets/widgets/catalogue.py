"""What an AnnData offers to choose from: matrices, columns, results and their colours."""

from dataclasses import dataclass

from anndata import AnnData

from iris_widgets.charts.palette import pathway_colours
from iris_widgets.data import keys, store
from iris_widgets.data.columns import column_names, groups_of, is_number
from iris_widgets.data.conventions import CELL_TYPE, names_like
from iris_widgets.data.count_marks import counts_changed
from iris_widgets.data.counts import Counts, find_counts, matrix_names, matrix_title
from iris_widgets.data.labels import class_columns
from iris_widgets.data.pathways import RESPONSE_GENES
from iris_widgets.data.screens import DEFAULT_KEY
from iris_widgets.data.simulated import simulated_share
from iris_widgets.data.storage import Rows
from iris_widgets.errors import InputError
from iris_widgets.model.calls import score_records
from iris_widgets.widgets.session import Session, State, memoised

MOST_LISTED = 200


@dataclass(frozen=True)
class Result:
    """A prediction, or the response scores: one column per pathway."""

    key: str
    label: str
    columns: tuple[tuple[str, str], ...]
    code: str | None
    outdated: bool
    unreliable: tuple[str, ...] = ()


def counts_or_problem(
    adata: AnnData, layer: str | None, screen_key: str | None = None, rows: Rows | None = None
) -> Counts | str:
    """Find the counts, or say why there are none."""
    try:
        return find_counts(adata, layer, screen_key, rows)
    except InputError as error:
        return str(error)


def describe_data(adata: AnnData, counts: Counts | str) -> State:
    """Summarise a data set and where its counts are."""
    return {
        "cells": adata.n_obs,
        "simulated": bool(simulated_share(adata)),
        "matrices": [{"value": name, "label": matrix_title(name)} for name in matrix_names(adata)],
        "problem": counts if isinstance(counts, str) else None,
        "counts": None
        if isinstance(counts, str)
        else {
            "layer": counts.layer,
            "source": counts.source,
            "genes": int(counts.genes.is_gene.sum()),
            "species": counts.genes.species,
            "column": counts.genes.column,
        },
    }


def chosen_layer(session: Session) -> str | None:
    """Return the matrix that the user chose for the explored cells, if it is still there."""
    layer: str | None = session.choices.get("layer")
    return layer if layer in matrix_names(session.adata) else None


@memoised
def _counts(session: Session, layer: str | None) -> Counts | str:
    return counts_or_problem(session.adata, layer)


def own_counts(session: Session) -> Counts | str:
    """Return the counts of the explored cells, or why there are none."""
    return _counts(session, chosen_layer(session))


def group_columns(adata: AnnData, most: int = MOST_LISTED) -> dict[str, list[str]]:
    """List the columns that divide the cells into up to `most` groups, with the groups."""
    found = {}
    for name in column_names(adata):
        column, ours = adata.obs[name], name.startswith((keys.SELECTED, keys.SIMULATED, keys.PSEUDOTIME))
        limit = 30 if is_number(column) and name != DEFAULT_KEY else most
        if not ours and column.iloc[:2000].astype(str).nunique() <= limit + 1:
            groups = groups_of(adata, name).categories
            if 0 < len(groups) <= limit:
                found[name] = groups.tolist()
    return found


@memoised
def own_groups(session: Session) -> dict[str, list[str]]:
    """List the grouping columns of the explored cells."""
    drawn = result_columns(session)
    return {name: groups for name, groups in group_columns(session.adata).items() if name not in drawn}


def result_columns(session: Session) -> set[str | None]:
    """List the columns of the predictions and scores."""
    return {column for result in results(session) for column in (result.code, *dict(result.columns).values())}


def likely_column(session: Session, *patterns: str) -> str | None:
    """Find a grouping column by its name, trying the patterns in turn."""
    groups = own_groups(session)
    return next((name for name in names_like(groups, patterns) if len(groups[name]) > 1), None)


def cell_type_column(session: Session) -> str | None:
    """Guess which column holds the cell types."""
    return likely_column(session, *CELL_TYPE)


@memoised
def results(session: Session) -> list[Result]:
    """List the predictions, then the scores."""
    found = []
    for key, record in store.read_all(session.adata, keys.PREDICTION_RECORD).items():
        prefix, pathways = record.params["key_added"], record.params["model"]["pathways"]
        found.append(
            Result(
                key,
                "IRIS calls" if prefix == keys.PREFIX else f"IRIS calls: {prefix}",
                tuple((pathway["name"], keys.probability(pathway["name"], prefix)) for pathway in pathways),
                keys.code(prefix),
                counts_changed(session.adata, [record]),
                tuple(pathway["name"] for pathway in pathways if pathway["unreliable"]),
            )
        )
    if scored := [record for record in score_records(session.adata) if record.columns]:
        columns = tuple((record.params["pathway"], record.columns[0]) for record in scored)
        found.append(
            Result(keys.RESPONSE_RECORD, "Response scores", columns, None, counts_changed(session.adata, scored))
        )
    return found


def shown_result(session: Session) -> Result | None:
    """Return the result that the views show."""
    found, chosen = results(session), session.choices.get("result")
    return next((result for result in found if result.key == chosen), found[0] if found else None)


def colours(session: Session) -> dict[str, str]:
    """Colour every pathway that any panel mentions, in the order of the steps, so that colours stay put."""
    record = store.read(session.adata, keys.MODEL_RECORD)
    names = [row["name"] for row in record.params["table"]["pathways"]] if record and record.params["table"] else []
    names += class_columns(session.screens) if session.screens is not None else []
    names += session.choices.get("labels", {})
    names += [name for result in results(session) if result.code for name, _ in result.columns]
    names += [row["name"] for row in record.params["model"]["pathways"]] if record else []
    names += session.model.pathways if session.model else []
    names += [record.params["pathway"] for record in score_records(session.adata)]
    names += [*session.choices.get("gene_sets", {}), *RESPONSE_GENES]
    return pathway_colours(names)
