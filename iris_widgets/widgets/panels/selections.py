"""What the three views share: the result that they show, and the selection."""

import numpy as np

from iris_widgets.data import keys, store
from iris_widgets.data.selection import Rule, matching, rules_of, selected, write_selection
from iris_widgets.errors import InputError
from iris_widgets.widgets import catalogue
from iris_widgets.widgets.session import Part, Session, State, memoised


def toolbar(session: Session) -> State:
    """Describe the results to choose from, and the saved selections."""
    shown = catalogue.shown_result(session)
    return {
        "result": shown.key if shown else None,
        "results": [{"value": result.key, "label": result.label} for result in catalogue.results(session)],
        "measure": session.choices.get("measure", "calls"),
        "saved": _saved(session),
    }


@memoised
def _saved(session: Session) -> list[State]:
    """List the saved selections. One is also stale once its rules pick other cells."""
    named = [r for r in store.read_all(session.adata, keys.SELECTION_RECORD).values() if r.params["name"] is not None]
    return [
        {
            "name": (name := r.params["name"]),
            "stale": r.stale or bool(r.derived_from and not rules_of(session.adata, name)),
        }
        for r in named
    ]


def selection(session: Session) -> State:
    """Return the selection, one bit per cell, with the browser's request that it answers."""
    return _selection(session, session.selections_made, session.ticket)


@memoised
def _selection(session: Session, _version: int, ticket: str) -> State:
    record = store.read(session.adata, keys.SELECTION_RECORD)
    rules = record.params["rules"] if record and not record.stale else []
    return {
        "cells": session.adata.n_obs,
        "bits": np.packbits(selected(session.adata), bitorder="little").tobytes(),
        "rules": rules if any("inside" in rule for rule in rules) or rules_of(session.adata) else [],
        "ticket": ticket,
    }


def select_cells(session: Session, rules: list[Rule], add: bool, ticket: str) -> None:
    """Select what a click, a brush or a lasso describes."""
    session.ticket, adata = ticket, session.adata
    if not (add and selected(adata).any()):
        write_selection(adata, rules, None, session)
    elif earlier := rules_of(adata):
        write_selection(adata, earlier + rules, None, session)
    else:
        write_selection(adata, selected(adata) | matching(adata, rules), None, session)


def name_selection(session: Session, name: str, replace: bool = False) -> None:
    """Save the selection under a name."""
    adata, name = session.adata, name.strip()
    if not selected(adata).any():
        raise InputError("No cells are selected. Use the lasso, the legend or a chart first.")
    if (column := keys.named(keys.SELECTED, name)) in adata.obs.columns and not replace:
        session.ask(
            f"A selection called {name!r} exists already.", "Replace it", name_selection, name=name, replace=True
        )
        return
    write_selection(adata, rules_of(adata) or selected(adata), name, session)
    session.tell("success", f"Saved {selected(adata).sum():,} cells as obs[{column!r}]")


def recall_selection(session: Session, name: str) -> None:
    """Make a saved selection the live one."""
    write_selection(session.adata, rules_of(session.adata, name) or selected(session.adata, name), None, session)


def forget_selection(session: Session, name: str, confirmed: bool = False) -> None:
    """Delete a saved selection, once the user has confirmed it."""
    if confirmed:
        store.remove(session.adata, keys.named(keys.SELECTION_RECORD, name))
    else:
        session.ask(f"Delete the saved selection {name!r}?", "Delete it", forget_selection, name=name, confirmed=True)


PARTS: tuple[Part, ...] = (toolbar, selection)
ACTIONS = (select_cells, name_selection, recall_selection, forget_selection)
