"""Decide what a shared page holds, and describe it in the shapes of `js/page/state.ts`."""

import json
import re
from collections.abc import Callable, Sequence
from typing import Any

from anndata import AnnData

from iris_widgets.data import keys, store
from iris_widgets.data.columns import column_names, groups_of, is_number, obs_column
from iris_widgets.data.embeddings import embedding_keys
from iris_widgets.errors import InputError, check_choice, listed
from iris_widgets.widgets import catalogue
from iris_widgets.widgets.panels import cells, combinations, lineage, specs
from iris_widgets.widgets.session import Session, State
from iris_widgets.widgets.sharing.methods import methods_of
from iris_widgets.widgets.sharing.results import finished_results, laid_out

_BEHIND_VIEWS = (keys.PREDICTION_RECORD, keys.RESPONSE_RECORD, keys.EMBEDDING_RECORD, keys.PSEUDOTIME_RECORD)


class Reading(Session):
    """A session whose choices leave the AnnData as it is."""

    def __init__(self, adata: AnnData) -> None:
        self._own: State = {}
        super().__init__(adata, None, None, None)
        self.close()

    @property
    def choices(self) -> State:
        """The user's choices, under those made here."""
        return super().choices | self._own

    def choose(self, **choices: Any) -> None:
        """Note choices."""
        self._own |= choices


def usual_columns(session: Session) -> list[str]:
    """List the columns that are shared unless the user says otherwise: the cell types."""
    return [column] if (column := catalogue.cell_type_column(session)) else []


def page_contents(
    session: Reading, genes: Sequence[str], columns: Sequence[str], results: Sequence[str], embedding: str | None
) -> State:
    """Describe the views, the results and the methods, with a list of what they hold."""
    adata, finished = session.adata, finished_results(session)
    for name in results:
        check_choice(name, finished, "finished result")
    for name in columns:
        obs_column(adata, name)
    if embedding is not None:
        check_choice(embedding, embedding_keys(adata), "embedding")
        session.choose(embedding=embedding)
    may_show = _discretion(adata, columns)
    shown: list[State] = []
    withheld = []
    for result in (finished[name] for name in results):
        whole = laid_out(session, result)
        open_ = {part: [entry for entry in whole[part] if may_show(_text_of(entry))] for part in whole}
        withheld += [f"{result.title}: {block['title']}" for block in whole["blocks"] if block not in open_["blocks"]]
        hidden = [(kind, "A remark is left out.") for kind, text in whole["messages"] if not may_show(text)]
        shown.append({"title": result.title, "report": open_ | {"messages": [*open_["messages"], *hidden[:1]]}})
    genes = [cells.shown_gene(session, name) for name in genes]
    views = _views(session, genes, columns, may_show)
    kinds = {*_BEHIND_VIEWS, *(name.partition("_")[0] for name in results)}
    holds = _holds(views["parts"], genes, columns, [result["title"] for result in shown])
    holds += [f"Left out, for naming groups of a column that is not shared: {'; '.join(withheld)}."] * bool(withheld)
    return views | {"results": shown, "methods": methods_of(adata, kinds, may_show), "holds": holds}


def _text_of(entry: Any) -> str:
    """Join the text of a block or a message, and none of a chart's own vocabulary."""
    if isinstance(entry, dict):
        tables = entry["spec"].get("datasets", {}).values() if "spec" in entry else [entry["rows"]]
        values = (v for table in tables for row in table for v in (row.values() if isinstance(row, dict) else row))
        return "\n".join({entry["title"], entry.get("caption", ""), *(v for v in values if isinstance(v, str))})
    return json.dumps(entry, ensure_ascii=False)


def _discretion(adata: AnnData, shared: Sequence[str]) -> Callable[[str], bool]:
    """Return a test that text names no group, such as a donor, of a column that results rest on but is not shared."""
    records = store.read_all(adata).values()
    used = {name for record in records for name in record.params.get("basis", {}).get("columns", ())}
    used |= {record.params.get("groupby") for record in records}
    public = {*shared, *(column for record in records for column in record.columns)}

    def labels(names: set[Any]) -> set[str]:
        columns = [name for name in column_names(adata) if name in names and not is_number(adata.obs[name])]
        return {label for name in columns for label in groups_of(adata, name).categories}

    private = labels(used - public) - labels(public)
    # A short label, such as 1 or a, is common in prose, and gives nobody away there.
    forms = [rf"(?<!\w){re.escape(label)}(?!\w)" if len(label) > 2 else f"^{re.escape(label)}$" for label in private]
    pattern = re.compile("|".join(forms), re.MULTILINE)
    return lambda text: not (private and pattern.search(text))


def _views(session: Reading, genes: Sequence[str], columns: Sequence[str], may_show: Callable[[str], bool]) -> State:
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
        "shell": {"data": catalogue.describe_data(adata, "") | {"matrices": []}},
        "jobs": {},
        "specs": specs.specs(session),
        "cells": {"embedding": points["embedding"], "embeddings": [], "computable": [], "camera": None}
        | {"colour": colour, "colours": offered},
        "points": points if catalogue.cell_type_column(session) in columns else points | {"types": None},
        "colouring": colourings[colour],
        "activity": combinations.activity(session),
        "grouping": groupings[by],
        "axis": axis,
        "lineage": {"current": order if may_show(_text_of([order])) else None},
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
