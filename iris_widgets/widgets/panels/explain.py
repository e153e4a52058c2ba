"""Step 6: which genes the calls rest on."""

from iris_widgets import charts
from iris_widgets.data import keys, store
from iris_widgets.data.selection import rules_of, selected
from iris_widgets.metrics import SIGNIFICANT
from iris_widgets.signatures import ablation, enrichment, saliency
from iris_widgets.widgets import catalogue
from iris_widgets.widgets.jobs import Job
from iris_widgets.widgets.panels import gene_lists, models
from iris_widgets.widgets.panels.cells import shown_gene
from iris_widgets.widgets.panels.shell import typed_path
from iris_widgets.widgets.panels.validate import data_arguments
from iris_widgets.widgets.report import chart_block, chosen, model_messages, outdated, report, table_block
from iris_widgets.widgets.session import Part, Session, State, memoised

SECTIONS = ("saliency", "ablation", "enrichment", "genes")
_RECORDS = {"saliency": keys.SALIENCY_RECORD, "ablation": keys.ABLATION_RECORD, "enrichment": keys.ENRICHMENT_RECORD}
_AGAINST = {
    "labels": "Scored against the cells' labels.",
    "training labels": "Scored against labels that trained the model, so the start is optimistic.",
    "own calls": "These cells have no labels, so they are scored against the model's own calls.",
}


def explain(session: Session) -> State:
    """Describe what the forms offer, and how they were last filled in."""
    forms = {name: session.choices.get(f"{name}_form") for name in ("ablation", "enrichment")}
    return {"rankings": ablation.RANKINGS, "forms": forms}


def explanation(session: Session) -> State:
    """Describe the result of the shown section, if it has one."""
    return _explanation(session, chosen(session, "explain_section", SECTIONS), session.choices.get("explain_pathway"))


@memoised
def _explanation(session: Session, section: str, pathway: str | None) -> State:
    salient = store.read(session.adata, keys.SALIENCY_RECORD)
    pathways = list(salient.tables["genes"]["pathway"].unique()) if salient else []
    pathway = pathway if pathway in pathways else next(iter(pathways), None)
    frame = {"section": section, "pathways": pathways, "pathway": pathway, "report": None}
    if section not in _RECORDS or (record := store.read(session.adata, _RECORDS[section])) is None:
        return frame
    reports = {"saliency": _saliency, "ablation": _ablation, "enrichment": _enrichment}
    return frame | {"report": reports[section](session, record, pathway)}


def _saliency(session: Session, record: store.Record, pathway: str | None) -> State:
    genes = record.tables["genes"]
    genes = genes[genes["pathway"] == pathway]
    cells = "all" if record.params["arguments"]["cells"] is None else "a selection of"
    caption = f"In {cells} {record.params['cells']:,} cells. Click a gene to colour the cells. ★ marks a response gene."
    return report(
        chart_block("Top genes", caption, charts.saliency(genes, colours=catalogue.colours(session))),
        table_block("Ranked genes", genes[["rank", "name", "saliency", "gradient", "response_gene"]]),
        messages=[*outdated(session, record), *model_messages(session, record)],
    )


def _ablation(session: Session, record: store.Record, _pathway: str | None) -> State:
    curves, fits, genes = (record.tables[name] for name in ("curves", "fits", "genes"))
    caption = (
        f"{record.params['cells']:,} cells; genes by {record.params['arguments']['rank_by']}. "
        f"{_AGAINST[fits['against'].iloc[0]]} 0% is chance, and the line is the exponential fit."
    )
    caption += " ★ marks a response gene." * bool(genes["response_gene"].any())
    halves = fits[["pathway", "auroc", "half_fitted", "half_observed", "reason"]].round(
        {"half_fitted": 0, "half_observed": 0}
    )
    return report(
        chart_block(
            "Accuracy as genes are resampled", caption, charts.ablation(curves, genes, catalogue.colours(session))
        ),
        table_block(
            "Genes that halve the accuracy", halves.rename(columns=lambda name: name.removeprefix("half_")), shown=True
        ),
        table_block(
            "Ranks of the response genes", genes.loc[genes["response_gene"], ["pathway", "name", "rank", "value"]]
        ),
        messages=[*outdated(session, record), *model_messages(session, record)],
    )


def _enrichment(session: Session, record: store.Record, pathway: str | None) -> State | None:
    terms = record.tables["terms"]
    if (terms := terms[terms["pathway"] == pathway]).empty:
        return None
    caption = (
        f"{(terms['fdr'] < SIGNIFICANT).sum():,} of {len(terms):,} sets are significant, "
        "and the others are pale. Of sets with much the same leading genes, the strongest is drawn."
    )
    salient = store.read(session.adata, keys.SALIENCY_RECORD)
    return report(
        chart_block("Enriched gene sets", caption, charts.enrichment(terms, 15, catalogue.colours(session))),
        table_block("Gene sets, by p", terms.sort_values("p_value", kind="stable").drop(columns=["pathway", "es"])),
        messages=[("warning", "The saliency has changed since. Test again.")]
        if record.stale or not salient
        else [*outdated(session, salient), *model_messages(session, salient)],
    )


def find_saliency(session: Session, selection: bool) -> None:
    """Rank genes in all explored cells, or in the selected ones."""
    adata, model, layer = session.adata, models.model_in_hand(session), catalogue.chosen_layer(session)
    cells, genes = (rules_of(adata) or selected(adata)) if selection else None, gene_lists.own_sets(session)
    session.start(
        "saliency",
        lambda job: saliency.saliency(adata, model, cells, genes=genes, layer=layer, progress=job),
        ("torch",),
    )


def run_ablation(session: Session, form: State) -> None:
    """Resample genes in the explored cells, or in screens."""
    model, arguments, genes = (
        models.model_in_hand(session),
        data_arguments(session, form["source"]),
        gene_lists.own_sets(session),
    )

    def work(job: Job) -> None:
        ablation.ablation(arguments.pop("data"), model, **arguments, rank_by=form["rank_by"], genes=genes, progress=job)

    session.choose(ablation_form=form)
    session.start("ablation", work, imports=("torch", "scipy.optimize"))


def run_enrichment(session: Session, form: State) -> None:
    """Test GO's biological processes, or the sets in a file."""
    path = typed_path(form["path"]) if form["own"] else None

    def work(job: Job) -> None:
        enrichment.enrichment(session.adata, path, min_size=form["min_size"], progress=job)

    session.choose(enrichment_form=form)
    session.start("enrichment", work, imports=("gseapy",))


def colour_by_gene(session: Session, name: str) -> None:
    """Colour the cells by a gene that a result names."""
    session.choose(colour=f"gene:{shown_gene(session, name)}")


PARTS: tuple[Part, ...] = (explain, explanation)
ACTIONS = (find_saliency, run_ablation, run_enrichment, colour_by_gene)
