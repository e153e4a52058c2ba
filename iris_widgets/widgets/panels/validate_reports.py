"""Step 5, continued: what each check found."""

from typing import Any

import pandas as pd

from iris_widgets import charts
from iris_widgets.data import keys, store
from iris_widgets.data.genes import UNMEASURED
from iris_widgets.signatures.gene_sets import response_sets
from iris_widgets.validation.fixed import FIXED_MODEL
from iris_widgets.validation.scoring import METRICS
from iris_widgets.widgets import catalogue
from iris_widgets.widgets.panels import gene_lists, validate
from iris_widgets.widgets.report import chart_block, chosen, model_messages, outdated, report, table_block
from iris_widgets.widgets.session import Part, Session, State, memoised

RECORDS = {
    "fixed": keys.named(keys.EVALUATION_RECORD, FIXED_MODEL),
    "audit": keys.AUDIT_RECORD,
    "sweep": keys.SWEEP_RECORD,
    "carry": keys.CARRY_OVER_RECORD,
    "diversity": keys.DIVERSITY_RECORD,
}
_CURVES = {
    "roc": ("ROC", "Averaged over the folds. The nearer the top left, the better."),
    "precision-recall": ("Precision and recall", "Averaged over the folds. Chance is the share of stimulated cells."),
    "calibration": (
        "Calibration",
        "On the dashed line, a probability of 0.8 is right in 80% of cells. Larger dots hold more cells.",
    ),
}
_VIEWS = ("folds", *_CURVES, "groups", "seeds")


def validation(session: Session) -> State:
    """Describe the result of the shown section, if it has one."""
    section = chosen(session, "validate_section", validate.SECTIONS)
    menus = (
        chosen(session, "metric", METRICS),
        chosen(session, "test_view", _VIEWS),
        session.choices.get("sweep_pathway"),
    )
    genes = repr(gene_lists.own_sets(session))
    return _validation(session, section, validate.shown_test(session), *menus, genes)


@memoised
def _validation(
    session: Session, section: str, test: str | None, metric: str, view: str, pathway: str | None, _genes: str
) -> State:
    tests = [{"value": key, "label": title} for key, title in validate.held_out_tests(session).items()]
    tested = store.read(session.adata, test) if test else None
    frame = {
        "section": section,
        "tests": tests,
        "test": test,
        "testPathways": tested.params["pathways"] if tested else [],
    }
    key = RECORDS.get(section, test)
    if key is None or (record := store.read(session.adata, key)) is None:
        return frame | {"report": None}
    reports = {
        "audit": lambda: _audit(session, record),
        "sweep": lambda: _sweep(record, pathway),
        "carry": lambda: _carry_over(session, record),
        "diversity": lambda: _diversity(record),
    }
    shown = reports[section]() if section in reports else _evaluation(session, record, metric, view)
    messages = outdated(session, record)
    if store.read(session.adata, keys.named(keys.UNFINISHED_RECORD, key)):
        messages.append(("warning", "A later run has not finished, so this is the one before it."))
    return frame | {"report": shown | {"messages": [*messages, *shown["messages"]]}}


def _evaluation(session: Session, record: store.Record, metric: str, view: str) -> State:
    tables = record.tables
    messages = [*(model_messages(session, record) if "model" in record.params else []), *record.params["findings"]]
    own = response_sets(record.params["genes"], gene_lists.own_sets(session))
    usual = response_sets(own, None)
    if edited := [name for name, genes in record.params["genes"].items() if own[name] not in (genes, usual[name])]:
        messages.insert(0, ("warning", f"The response genes of {', '.join(edited)} have changed. Run it again."))
    if view in _CURVES:
        blocks = [chart_block(*_CURVES[view], charts.curves(tables["curves"], view))]
    elif view == "groups":
        blocks = [
            chart_block(
                "Pooled, and within matched groups",
                "Lines are 95% intervals from resampling whole groups, if there are three or more.",
                charts.matched(tables["summary"], metric),
            ),
            table_block("Summary", tables["summary"][tables["summary"]["metric"] == metric]),
            table_block("Every group", tables["groups"]),
            table_block("Confounding", tables["confounding"].drop(columns="warning")),
        ]
    elif view == "seeds":
        caption = "A dot is one seed's mean over the folds. Raise the number of seeds to see the spread."
        blocks = [
            chart_block("Seeds", caption, charts.seeds(tables["runs"], metric)),
            table_block("Every run", tables["runs"]),
        ]
    else:
        caption = "One-sided binomial tests, as in the paper. Folds share training cells, so take p as a guide."
        blocks = [
            chart_block(
                "Folds", "A dot is one fold, and the bar is their mean.", charts.metrics(tables["metrics"], metric)
            ),
            chart_block("IRIS against each method", caption, charts.wins(tables["wins"], metric)),
            table_block("Every fold", tables["metrics"]),
            table_block("Why values are missing", _reasons(tables["metrics"])),
        ]
    held = ", ".join(record.params["folds"])
    return report(*blocks, messages=messages, held=held, metric=metric, view=view, simulated=record.params["simulated"])


def _reasons(metrics: pd.DataFrame) -> pd.DataFrame:
    missing = metrics[metrics["reason"] != ""]
    return missing.groupby("reason", sort=False)[["method", "pathway", "fold"]].agg(_each_once).reset_index()


def _each_once(values: "pd.Series[Any]") -> str:
    return ", ".join(values.unique())


def _audit(session: Session, record: store.Record) -> State:
    genes, fills = record.tables["genes"], record.tables["fills"]
    weightiest = genes.sort_values("importance", ascending=False).drop_duplicates("gene")
    absent = weightiest.loc[weightiest["how"] == UNMEASURED, ["gene", "pathway", "importance"]]
    renamed = weightiest[(weightiest["how"] != UNMEASURED) & (weightiest["gene"] != weightiest["matched_to"])]
    worst = fills.nlargest(1, "changed_share").iloc[0]
    text = (
        f"{len(absent):,} of the model's {len(weightiest):,} genes were not measured. Filling them in changes up to "
        f"{worst['changed_share']:.1%} of the calls, for {worst['pathway']}."
    )
    verdict = ("warning", text) if len(absent) else ("success", "These cells measure every gene of the model.")
    caption = "Against the calls of Predict, which infers those genes. The fills are a stress test, not estimates."
    filled = chart_block("With unmeasured genes filled in", caption, charts.fills(fills, catalogue.colours(session)))
    return report(
        chart_block("How the genes matched", "Weighted by each gene's importance.", charts.gene_matches(genes)),
        *[filled, table_block("Every fill", fills)] * bool(len(absent)),
        table_block("Unmeasured genes, with the pathway that needs each most", absent),
        table_block("Genes matched under another name", renamed[["gene", "matched_to", "how"]]),
        messages=[*model_messages(session, record), verdict],
    )


def _sweep(record: store.Record, pathway: str | None) -> State:
    scores, params = record.tables["scores"], record.params
    pathways = list(scores["pathway"].unique())
    pathway = pathway if pathway in pathways else None
    text = f"This sweep is not finished: it has {params['done']} of {params['total']} fits. Run it again to go on."
    caption = "The mean of the folds. A star marks the best, whose score is a little optimistic because it won."
    return report(
        *[chart_block("Held-out AUPRC", caption, charts.sweep(scores, pathway))] * bool(pathways),
        table_block("The best", scores[scores["best"]].drop(columns="best"), shown=True),
        table_block("Every fold", record.tables["metrics"]),
        messages=[("warning", text)] * (params["done"] < params["total"]),
        pathways=pathways,
        pathway=pathway,
    )


def _carry_over(session: Session, record: store.Record) -> State:
    rates = record.tables["rates"]
    caption = "Among held-out controls. Fisher's p counts cells as independent, which cells of one well are not."
    return report(
        chart_block("False positives", caption, charts.carry_over(rates, catalogue.colours(session))),
        table_block("Rates", rates, shown=True),
    )


def _diversity(record: store.Record) -> State:
    correlations, conditions = record.tables["correlations"], record.tables["conditions"]
    caption = f"Pearson's r of mean expression in {len(conditions)} conditions, with Ward's clustering."
    if left_out := record.params["left_out"]:
        caption += f" {left_out} more have fewer than {record.params['arguments']['min_cells']} cells."
    chart = charts.diversity(correlations, record.tables["tree"])
    return report(
        chart_block("Conditions", caption, chart, len(correlations)), table_block("In the tree's order", conditions)
    )


PARTS: tuple[Part, ...] = (validation,)
