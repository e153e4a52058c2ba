"""Step 1: choose screens and pathways."""

import anndata
from anndata import AnnData

from iris_widgets.data import keys, store
from iris_widgets.data.counts import Counts, matrix_names
from iris_widgets.data.labels import Label, class_columns, read_labels, usual_meaning
from iris_widgets.data.screens import DEFAULT_KEY, MOST_SCREENS, label_shortage, screen_of_cell, tally
from iris_widgets.errors import InputError
from iris_widgets.widgets import catalogue
from iris_widgets.widgets.jobs import Job
from iris_widgets.widgets.panels.shell import typed_path
from iris_widgets.widgets.session import Part, Session, State, memoised


def screens(session: Session) -> State:
    """Describe the screens; without them, the table that the last model was trained from."""
    if session.screens is None:
        record = store.read(session.adata, keys.MODEL_RECORD)
        return {"table": record.params["table"] if record else None, "columns": None}
    described = [
        {"name": name, "values": [[value, usual_meaning(value)] for value in values]}
        for name, values in columns(session).items()
    ]
    return {"table": table(session), "columns": described}


def table(session: Session) -> State:
    """Tabulate screens against pathways, with what is ticked and anything that blocks training."""
    choices, key = session.choices, screen_key(session)
    labels = chosen_labels(session)
    sizes, tallies = _tallies(session, key, tuple(labels.items()))
    ticked = [name not in choices.get("unticked_screens", []) for name in sizes]
    pathways = []
    for name, label in labels.items():
        cells = tallies[name]
        totals = (
            [sum(row[kind] for row, used in zip(cells, ticked, strict=True) if used) for kind in (0, 1)]
            if cells
            else [0, 0]
        )
        shortage = label_shortage(*totals) if cells else None
        pathways.append(
            {
                "name": name,
                "column": label.column,
                "stimulated": list(label.stimulated),
                "control": list(label.control),
                "added": name in choices.get("labels", {}),
                "cells": cells,
                "totals": totals,
                "shortage": shortage,
                "usable": all(totals),
                "ticked": all(totals) and choices.get("pathway_ticks", {}).get(name, not shortage),
            }
        )
    counts = _counts(session, screen_layer(session), key, tuple(ticked))
    return {
        "data": catalogue.describe_data(loaded_screens(session), counts),
        "screenKey": key,
        "screens": [
            {"name": n, "cells": size, "ticked": t} for (n, size), t in zip(sizes.items(), ticked, strict=True)
        ],
        "pathways": pathways,
    }


def loaded_screens(session: Session) -> AnnData:
    """Return the screens, which a step now needs."""
    if session.screens is None:
        raise InputError("There are no screens to learn from. Open them in step 1.")
    return session.screens


def screen_key(session: Session) -> str | None:
    """Return the column that names the screens."""
    return next((key for key in (session.choices.get("screen_key"), DEFAULT_KEY) if key in columns(session)), None)


def screen_layer(session: Session) -> str | None:
    """Return the matrix that the user chose for the screens, if it is still there."""
    layer: str | None = session.choices.get("screen_layer")
    return layer if layer in matrix_names(loaded_screens(session)) else None


def chosen_labels(session: Session) -> dict[str, Label]:
    """Return the `_class` columns, and the labels that the user named."""
    stored = session.choices.get("labels", {})
    named = {name: Label(column, tuple(on), tuple(off)) for name, (column, on, off) in stored.items()}
    labels = class_columns(loaded_screens(session)) | named
    return {name: label for name, label in labels.items() if label.column in columns(session)}


@memoised
def columns(session: Session) -> dict[str, list[str]]:
    """List the grouping columns of the screens."""
    return catalogue.group_columns(loaded_screens(session), MOST_SCREENS)


@memoised
def _counts(session: Session, layer: str | None, key: str | None, ticked: tuple[bool, ...]) -> Counts | str:
    adata = loaded_screens(session)
    screen = screen_of_cell(adata, key, strict=False)
    rows = screen.isin(screen.categories[list(ticked)]).nonzero()[0]
    return catalogue.counts_or_problem(adata, layer, key, rows if len(rows) else None)


@memoised
def _tallies(
    session: Session, key: str | None, labels: tuple[tuple[str, Label], ...]
) -> tuple[dict[str, int], dict[str, list[list[int]] | None]]:
    """Return each screen's size, and each pathway's counts; None where its labels need explaining."""
    adata = loaded_screens(session)
    screen = screen_of_cell(adata, key, strict=False)
    tallies: dict[str, list[list[int]] | None] = {}
    for name, label in labels:
        try:
            tallies[name] = tally(screen, read_labels(adata, label)).to_numpy().tolist()
        except InputError:
            tallies[name] = None
    return {str(name): int(size) for name, size in screen.value_counts().items()}, tallies


def tick_screen(session: Session, name: str, ticked: bool) -> None:
    """Use a screen, or leave it out."""
    others = [other for other in session.choices.get("unticked_screens", []) if other != name]
    session.choose(unticked_screens=others if ticked else [*others, name])


def tick_pathway(session: Session, name: str, ticked: bool) -> None:
    """Learn a pathway, or leave it out."""
    session.choose(pathway_ticks=session.choices.get("pathway_ticks", {}) | {name: ticked})


def label_pathway(session: Session, name: str, column: str, stimulated: list[str], control: list[str]) -> None:
    """Name a column as a pathway's label, with what its values mean unless they say so themselves."""
    name = name.strip()
    keys.check_pathway_names(dict.fromkeys([*chosen_labels(session), name]))
    read_labels(loaded_screens(session), Label(column, tuple(stimulated), tuple(control)))
    session.choose(labels=session.choices.get("labels", {}) | {name: [column, stimulated, control]})


def unlabel_pathway(session: Session, name: str) -> None:
    """Undo `label_pathway`."""
    session.choose(labels={other: label for other, label in session.choices.get("labels", {}).items() if other != name})


def open_screens(session: Session, path: str | None) -> None:
    """Read screens from a file or, without a path, take the explored cells as the screens."""

    def work(job: Job) -> None:
        opened = session.adata
        if path is not None:
            if not (file := typed_path(path)).is_file():
                raise InputError(f"There is no file {file}. Type the path of an h5ad file.")
            job.stage(f"Reading {file.name}")
            opened = anndata.read_h5ad(file)
        job.commit()
        with store.lock:
            session.screens = opened
            session.memos.clear()

    session.start("open", work)


PARTS: tuple[Part, ...] = (screens,)
ACTIONS = (tick_screen, tick_pathway, label_pathway, unlabel_pathway, open_screens)
