"""The Signals step: find the outside ligands behind some genes."""

from typing import Any

from iris_widgets.errors import InputError
from iris_widgets.external import criticality, recovery, signals, summaries
from iris_widgets.external.database import ROLES
from iris_widgets.external.targets import signal_targets
from iris_widgets.progress import Listener
from iris_widgets.signatures.gene_files import parse_genes
from iris_widgets.widgets import catalogue
from iris_widgets.widgets.jobs import Job
from iris_widgets.widgets.panels import models
from iris_widgets.widgets.panels.history import cells_of
from iris_widgets.widgets.panels.shell import typed_path
from iris_widgets.widgets.session import Session, State

SECTIONS = ("ligands", "critical", "recovery")


def find_ligands(session: Session, form: State) -> None:
    """Choose the targets, and rank and trace their ligands."""
    adata, layer, (kind, *chosen) = session.adata, catalogue.chosen_layer(session), form["source"]
    source: State = {"pathway": chosen[0], "model": models.model_in_hand(session)} if kind == "pathway" else {}
    if kind not in ("typed", "pathway"):
        source["cells"] = cells_of(session, form["source"])
    senders = typed_path(form["senders"]) if form["senders"].strip() else None
    options = {"method": form["method"], "database": _database(form), "senders": senders, "layer": layer}
    options["sender_groupby"] = form["senderColumn"].strip() or "auto"

    def work(job: Job) -> None:
        targets = signal_targets(adata, **source, n=form["n"], layer=layer, progress=Listener(job)) if source else None
        signals.external_signals(
            adata, form["groupby"] or None, targets or list(parse_genes(form["genes"])), **options, progress=job
        )
        job.warnings.clear()  # the report has them

    session.choose(ligands_form=form)
    session.start("ligands", work, ("scipy.sparse.csgraph", *["torch"] * (kind == "pathway")))


def adjust_ligands(session: Session, **options: Any) -> None:
    """Move a cut-off."""
    signals.adjust_signals(session.adata, **options, progress=Listener())  # the report says if nothing is left


def summarise_ligands(session: Session, view: str, k: int = 4) -> None:
    """Cluster the pairs, or find the processes."""

    def work(_job: Job) -> None:
        summaries.signal_pairs(session.adata, k) if view == "pairs" else summaries.signal_processes(session.adata)

    session.start("summary", work, ("sklearn.cluster", "scipy.stats"))


def find_critical(session: Session, form: State) -> None:
    """Find each group's index of criticality."""
    genes, layer = list(parse_genes(form["genes"])) or None, catalogue.chosen_layer(session)
    session.choose(critical_form=form)
    session.start(
        "critical",
        lambda job: criticality.criticality(session.adata, form["groupby"], genes, layer=layer, progress=job),
        ("scipy.cluster.hierarchy",),
    )


def trace_transition(session: Session, factors: str) -> None:
    """Keep the paths through the typed factors, or through those of the most critical group."""
    summaries.transition_network(session.adata, list(parse_genes(factors)) or None)


def test_recovery(session: Session, form: State) -> None:
    """Remove each group, and seek its ligands, with the database of the first section."""
    options = {"method": form["method"], "layer": catalogue.chosen_layer(session)}
    options["database"] = _database(session.choices.get("ligands_form", {}))
    session.choose(recovery_form=form)
    session.start(
        "recovery", lambda job: recovery.sender_recovery(session.adata, form["groupby"], **options, progress=job)
    )


def _database(form: State) -> Any:
    paths = [path for path in form.get("database", []) if path.strip()]
    if 0 < len(paths) < len(ROLES) - 1:
        raise InputError("A database is three tables. Give all three files, or none for the bundled one.")
    return list(map(typed_path, paths)) or None


ACTIONS = (find_ligands, adjust_ligands, summarise_ligands, find_critical, trace_transition, test_recovery)
