"""The History step: run the analyses that lead from calls to signaling histories."""

from collections.abc import Callable
from typing import Any

from anndata import AnnData

from iris_widgets.data import keys, store
from iris_widgets.data.conventions import SAMPLE, STAGE, likely_column
from iris_widgets.data.selection import rules_of, selected
from iris_widgets.errors import InputError
from iris_widgets.histories import clusters, history, markers, responders, usage
from iris_widgets.histories.lineages import lineage_names, read_lineage
from iris_widgets.model.calls import SCORES
from iris_widgets.signatures.gene_files import format_genes, parse_genes
from iris_widgets.widgets import catalogue
from iris_widgets.widgets.catalogue import Result
from iris_widgets.widgets.jobs import Job
from iris_widgets.widgets.session import Part, Session, State, memoised

SECTIONS = ("trends", "lineages", "clusters", "usage", "groups", "receptors", "markers")


def tracing(session: Session) -> State:
    """Describe what the forms of History, Protocol and Signals offer, and how they were last filled in."""
    forms = {key.removesuffix("_form"): form for key, form in session.choices.items() if key.endswith("_form")}
    return _offered(session, catalogue.shown_result(session)) | {"forms": forms}


@memoised
def _offered(session: Session, result: Result | None) -> State:
    adata, pathways = session.adata, [name for name, _ in result.columns] if result else []
    current = read_lineage(adata) if keys.PSEUDOTIME in adata.obs.columns else None
    lineages = [{"value": name, "label": name} for name in lineage_names(adata)]
    clustered, names = store.read(adata, keys.LEIDEN_RECORD), clusters.cluster_names(adata)
    return {
        "result": result and result.label,
        "pathways": pathways,
        "calls": bool(result and result.code),
        "lineages": lineages + ([{"value": "", "label": current.title}] if current and current.name is None else []),
        "current": current and (current.name or ""),
        "columns": list(catalogue.own_groups(session)),
        "likely": {
            "cellType": catalogue.cell_type_column(session),
            "stage": likely_column(adata, STAGE),
            "sample": likely_column(adata, SAMPLE),
        },
        "receptors": {name: format_genes(genes) for name, genes in responders.receptor_sets(pathways).items()},
        "stored": {
            "lineages": [name or "" for name in _arguments(adata, keys.HISTORY_RECORD).get("lineages") or ()],
            "targets": ", ".join(_arguments(adata, keys.SIGNALS_RECORD).get("targets", ())),
        },
        "clusters": [
            row | {"name": names.get(row["cluster"], "")}
            for row in (clustered.tables["clusters"].to_dict("records") if clustered else [])
        ],
    }


def _arguments(adata: AnnData, key: str) -> State:
    record = store.read(adata, key)
    return record.params["arguments"] if record else {}


def shown_calls(session: Session) -> State:
    """Return the `prediction` argument for the result that the views show."""
    result = catalogue.shown_result(session)
    record = store.read(session.adata, result.key) if result and result.code else None
    prefix = record.params["key_added"] if record else SCORES if result else None
    return {"prediction": None if prefix == keys.PREFIX else prefix}


def _run(session: Session, section: str, form: State, function: Callable[..., object], **arguments: Any) -> None:
    """Remember a section's form, and call its function on the explored cells in the background."""
    session.choose(**{f"{section}_form": form})
    session.start(section, lambda job: function(session.adata, **arguments, progress=job), ("scipy.stats",))


def find_history(session: Session, form: State) -> None:
    """Follow the ticked lineages."""
    lineages = [name or None for name in form["lineages"]]
    titles = {name: read_lineage(session.adata, name or None).title for name in form["lineages"]}
    _run(
        session,
        "trends",
        form,
        history.history,
        lineages=lineages,
        expected={titles[name]: codes for name, codes in form["expected"].items() if codes and name in titles} or None,
        genes=list(parse_genes(form["genes"])),
        pathways=form["pathways"],
        bandwidth=0.1 if form["smooth"] else None,
        errors=form["errors"],
        layer=catalogue.chosen_layer(session),
        **_common(session, form),
    )


def find_clusters(session: Session, form: State) -> None:
    """Cluster the cells, and colour them so."""
    resolution, layer = float(form["resolution"]), catalogue.chosen_layer(session)

    def work(job: Job) -> None:
        clusters.leiden(session.adata, resolution, use_rep=form["space"] or None, layer=layer, progress=job)
        session.choose(colour=f"column:{keys.LEIDEN}")

    session.choose(clusters_form=form)
    session.start("clusters", work, ("sklearn.neighbors",))


def name_cluster(session: Session, cluster: str, name: str) -> None:
    """Name one cluster, and colour the cells by the names."""
    clusters.name_clusters(session.adata, {cluster: name.strip()})
    session.choose(colour=f"column:{keys.CLUSTER}")


def find_usage(session: Session, form: State) -> None:
    """Count the combinations in the groups of the ticked columns."""
    _run(session, "usage", form, usage.code_usage, groupby=form["groupby"], **_common(session, form))


def test_groups(session: Session, form: State) -> None:
    """Test each pathway in each group."""
    options = {"groupby": form["groupby"], "cells": cells_of(session, form["cells"])}
    _run(session, "groups", form, responders.pathway_enrichment, **options, **_common(session, form))


def test_receptors(session: Session, form: State) -> None:
    """Test each pathway among the cells that express its receptors."""
    usual = _offered(session, catalogue.shown_result(session))["receptors"]
    own = {name: list(parse_genes(text)) for name, text in form["receptors"].items() if text != usual.get(name, text)}
    options = {
        "receptors": own or None,
        "cells": cells_of(session, form["cells"]),
        "layer": catalogue.chosen_layer(session),
    }
    _run(session, "receptors", form, responders.receptor_enrichment, **options, **_common(session, form))


def find_markers(session: Session, form: State) -> None:
    """Compare two sets of cells, or the on and off cells of one."""
    other = (
        {"pathway": form["other"][1]} if form["other"][0] == "pathway" else {"other": cells_of(session, form["other"])}
    )
    options = {"cells": cells_of(session, form["cells"]), "layer": catalogue.chosen_layer(session)}
    _run(session, "markers", form, markers.markers, **options, **other, **_common(session, form))


def _common(session: Session, form: State) -> State:
    return shown_calls(session) | {"sample_key": form["sample"] or None}


def cells_of(session: Session, choice: list[str]) -> Any:
    """Read a menu of cells: `["all"]`, `["selected"]`, `["kept", name]` or `["group", column, value]`."""
    match choice:
        case ["selected"]:
            if not selected(session.adata).any():
                raise InputError("No cells are selected. Use the lasso or the legend first.")
            return rules_of(session.adata) or selected(session.adata)
        case ["kept", name]:
            return {"is": {keys.named(keys.SELECTED, name): ["True"]}}
        case ["group", column, value]:
            return {"is": {column: [value]}}
    return None


PARTS: tuple[Part, ...] = (tracing,)
ACTIONS = (find_history, find_clusters, name_cluster, find_usage, test_groups, test_receptors, find_markers)
