"""Decide what a shared page holds, and describe it in the shapes of `js/page/state.ts`."""

import json
from collections.abc import Sequence
from typing import Any

from anndata import AnnData

from iris_widgets.data import keys, store
from iris_widgets.data.basis import cells_behind, out_of_date
from iris_widgets.data.columns import obs_column
from iris_widgets.data.embeddings import embedding_keys
from iris_widgets.errors import InputError, check_choice, listed
from iris_widgets.widgets import catalogue
from iris_widgets.widgets.panels import cells, combinations, lineage, shell
from iris_widgets.widgets.session import Session, State
from iris_widgets.widgets.sharing.discretion import Discretion, groups_behind, text_of
from iris_widgets.widgets.sharing.methods import methods_of
from iris_widgets.widgets.sharing.results import Finished, finished_results, laid_out

_STAGE = r"^stages?$"  # and no looser pattern, which could take in an age or a date of surgery
_BEHIND_VIEWS = (keys.PREDICTION_RECORD, keys.RESPONSE_RECORD, keys.EMBEDDING_RECORD, keys.PSEUDOTIME_RECORD)


class Reading(Session):
    """A session whose choices leave the AnnData as it is."""

    def __init__(self, adata: AnnData) -> None:
        self._own: State = {}
        super().__init__(adata, None, None, None)
        self.values_wanted = True
        self.close()

    @property
    def choices(self) -> State:
        """The user's choices, under those made here."""
        return super().choices | self._own

    def choose(self, **choices: Any) -> None:
        """Note choices."""
        self._own |= choices


def usual_columns(session: Session) -> list[str]:
    """List the columns that are shared unless the user says otherwise: the cell types and the stages."""
    return list(filter(None, [catalogue.cell_type_column(session), catalogue.likely_column(session, _STAGE)]))


def page_contents(
    session: Reading, genes: Sequence[str], columns: Sequence[str], results: Sequence[str], embedding: str | None
) -> State:
    """Describe the views, the results and the methods, with a list of what they hold."""
    adata, finished = session.adata, finished_results(session)
    for name in results:
        check_choice(name, finished, "finished result")
    for name in set(columns) - set(groups_behind(adata)):
        obs_column(adata, name)
    if embedding is not None:
        check_choice(embedding, embedding_keys(adata), "embedding")
        session.choose(embedding=embedding)
    discretion, stale = Discretion(adata, columns), [name for name in results if _is_stale(adata, name)]
    current = [finished[name] for name in dict.fromkeys(results) if name not in stale]
    shown, withheld = _results(session, current, discretion)
    genes, columns = [cells.shown_gene(session, name) for name in genes], [c for c in columns if c in adata.obs.columns]
    views = _views(session, genes, columns, discretion)
    kinds = {*_BEHIND_VIEWS, *(result.record.partition("_")[0] for result in current)}
    holds = _holds(views["parts"], genes, columns, [result.title for result in current])
    holds += [f"Left out as out of date: {'; '.join(finished[name].title for name in stale)}."] * bool(stale)
    return views | {"results": shown, "methods": methods_of(adata, kinds, discretion.allows), "holds": holds + withheld}


def _is_stale(adata: AnnData, key: str) -> bool:
    """Such a result may also name groups that have since been given pseudonyms."""
    record = store.read(adata, key)
    return bool(record and out_of_date(cells_behind(record, adata), record))


def _results(session: Reading, results: Sequence[Finished], discretion: Discretion) -> tuple[list[State], list[str]]:
    """Return the results without the parts that name private groups, and say which those are."""
    shown, withheld = [], []
    for result in results:
        whole = laid_out(session, result)
        named = [discretion.named_in(text_of(block)) for block in whole["blocks"]]
        blocks = [block for block, columns in zip(whole["blocks"], named, strict=True) if not columns]
        titles = [block["title"] for block, columns in zip(whole["blocks"], named, strict=True) if columns]
        messages = [message for message in whole["messages"] if discretion.allows(message[1])]
        titles += ["some findings or cautions"] * (len(messages) < len(whole["messages"]))
        if titles:
            columns = set[str]().union(*named, *(discretion.named_in(text) for _, text in whole["messages"]))
            withheld.append(
                f"Left out of {result.title}, unless {listed(sorted(columns))} is shared: {'; '.join(titles)}."
            )
            messages.append(["warning", withheld[-1]])
        shown.append({"title": result.title, "report": {"blocks": blocks, "messages": messages}})
    return shown, withheld


def _views(session: Reading, genes: Sequence[str], columns: Sequence[str], discretion: Discretion) -> State:
    adata, menus, points = session.adata, cells.cells(session), cells.points(session)
    if points["embedding"] is None:
        raise InputError("The cells have no embedding to draw them on. Compute one first: iw.embed(adata).")
    offered = [group for group in menus["colours"] if group["label"] == "Pathways"]
    for label, kind, names in (("Columns", "column", columns), ("Genes", "gene", genes)):
        options = [{"value": f"{kind}:{name}", "label": name} for name in dict.fromkeys(names)]
        offered += [{"label": label, "options": options}] * bool(options)
    if not offered:
        raise InputError(f"There is nothing to colour the cells by. Predict, or share some of {listed(adata.obs)}.")
    colours = [option["value"] for group in offered for option in group["options"]]
    colour = menus["colour"] if menus["colour"] in colours else colours[0]
    groups = [name for name in catalogue.own_groups(session) if name in columns]
    axis, order = lineage.axis(session), lineage.lineage(session)["current"]
    by = next((name for name in (combinations.grouping(session)["column"], *groups) if name in groups), "")
    by = "" if axis["edges"] and session.choices.get("frequency_by") not in groups else by
    if order:
        order = {name: order[name] for name in ("column", "lineage", "root", "unreachable", "ordered", "stale")}
    colourings = {name: cells.colouring_by(session, name) for name in colours}
    groupings = {name: combinations.grouping_by(session, name or None) | {"columns": groups} for name in ("", *groups)}
    parts: State = {
        "shell": {"data": catalogue.describe_data(adata, "") | {"matrices": []}, "outdated": shell.outdated(session)},
        "jobs": {},
        "cells": {"embedding": points["embedding"], "embeddings": [], "computable": [], "camera": None}
        | {"colour": colour, "colours": offered},
        "points": points if catalogue.cell_type_column(session) in columns else points | {"types": None},
        "colouring": colourings[colour],
        "activity": combinations.activity(session),
        "grouping": groupings[by],
        "axis": axis,
        "lineage": {"current": order if discretion.allows(json.dumps(order, ensure_ascii=False)) else None},
        "toolbar": {"result": None, "results": [], "saved": [], "measure": session.choices.get("measure", "calls")},
        "selection": {"cells": adata.n_obs, "bits": bytes(adata.n_obs // 8 + 1), "rules": [], "ticket": ""},
    }
    return {"parts": parts, "colourings": colourings, "groupings": groupings}


def _holds(parts: State, genes: Sequence[str], columns: Sequence[str], results: Sequence[str]) -> list[str]:
    each = [f"its place in {parts['points']['embedding']}"] + ["its bin of pseudotime"] * bool(parts["axis"]["edges"])
    if pathways := parts["activity"]["pathways"]:
        kind = "probabilities" if parts["activity"]["calls"] else "response scores"
        each.append(f"its {kind} for {', '.join(pathway['name'] for pathway in pathways)}")
    return [
        f"For each of {parts['selection']['cells']:,} cells: {'; '.join(each)}.",
        f"Columns: {', '.join(columns) or 'none'}.",
        f"Expression of genes: {', '.join(genes) or 'none'}.",
        f"Results, with their charts and tables: {'; '.join(results) or 'none'}.",
        "Methods, with parameters and versions.",
        "No cell names, counts, other columns, selections, model weights or file paths.",
    ]
