"""The History step, continued: what each analysis found."""

from dataclasses import replace

import pandas as pd

from iris_widgets import charts
from iris_widgets.data import keys, store
from iris_widgets.histories.findings import history_findings
from iris_widgets.histories.group_order import PSEUDOTIME, best_component, order_warning
from iris_widgets.histories.lineages import no_longer_fits, read_lineage
from iris_widgets.metrics import SIGNIFICANT
from iris_widgets.widgets import catalogue
from iris_widgets.widgets.panels.history import SECTIONS
from iris_widgets.widgets.report import chart_block, chosen, outdated, report, table_block
from iris_widgets.widgets.session import Part, Session, State, memoised

RECORDS = {
    "trends": keys.HISTORY_RECORD,
    "usage": keys.USAGE_RECORD,
    "groups": keys.GROUPS_RECORD,
    "receptors": keys.RECEPTORS_RECORD,
    "markers": keys.MARKERS_RECORD,
}
VIEWS = {
    "pathways": "trends",
    "combinations": "codes",
    "expected": "expected",
    "genes": "gene_curves",
    "samples": "samples",
}
"""The views of a history, and the table that each needs."""

_INDEPENDENT = "Tests count cells as independent."


def traced(session: Session) -> State:
    """Describe the result of the shown section, if it has one."""
    menus = (session.choices.get(name) for name in ("history_view", "history_measure"))
    return _traced(session, chosen(session, "history_section", SECTIONS), *menus)


@memoised
def _traced(session: Session, section: str, view: str | None, measure: str | None) -> State:
    if section == "lineages":
        return {"section": section, "report": _lineage(session)}
    if section not in RECORDS or (record := store.read(session.adata, RECORDS[section])) is None:
        return {"section": section, "report": None}
    reports = {"usage": _usage, "groups": _groups, "receptors": _receptors, "markers": _markers}
    shown = reports[section](session, record) if section in reports else _history(session, record, view, measure)
    return {"section": section, "report": shown | {"messages": [*outdated(session, record), *shown["messages"]]}}


def _lineage(session: Session) -> State | None:
    if keys.PSEUDOTIME not in session.adata.obs.columns:
        return None
    lineage = read_lineage(session.adata)
    record = store.read(session.adata, keys.named(keys.PSEUDOTIME_RECORD, lineage.name))
    if record is None or (order := record.tables.get("order", pd.DataFrame())).empty:
        return None
    warning, component = order_warning(order, record.params.get("axis", PSEUDOTIME)), best_component(order)[0]
    verdict = (
        ("warning", warning)
        if warning
        else ("success", f"{component or 'This column'} orders the groups as you gave them.")
    )
    return report(
        chart_block(lineage.title, "Each group's median, and its middle half.", charts.group_order(order)),
        table_block("Every component", order.drop_duplicates("axis")[["axis", "concordance", "orders"]]),
        messages=[*outdated(session, replace(record, stale=no_longer_fits(session.adata, record))), verdict],
    )


def _history(session: Session, record: store.Record, view: str | None, measure: str | None) -> State:
    tables, colours, arguments = record.tables, catalogue.colours(session), record.params["arguments"]
    views = [name for name, table in VIEWS.items() if len(tables.get(table, ()))]
    measures = list(tables["trends"]["measure"].unique())
    view, measure = view if view in views else views[0], measure if measure in measures else measures[0]
    how = "Smoothed" if arguments["bandwidth"] else f"In {arguments['bins']} bins"
    how += f", with a band of one {arguments['errors']} error."
    if view == "pathways":
        trends = tables["trends"][tables["trends"]["measure"] == measure].drop(columns="measure")
        blocks = [
            chart_block("Pathways", f"{how} {_INDEPENDENT}", charts.trends(tables["curves"], measure, colours)),
            table_block("Trends", trends),
        ]
    elif view == "combinations":
        caption = "Each one's share of the cells, over the median and the middle half of its own."
        blocks = [
            chart_block("Combinations in order", caption, charts.timeline(tables["timeline"], tables["codes"])),
            table_block("Combinations", tables["codes"].drop(columns="signals")),
            table_block("Does the first come before the second?", tables["pairs"][tables["pairs"]["before"] >= 0.5]),
        ]
    elif view == "expected":
        caption = "If it holds, the bars run from top left to bottom right."
        blocks = [
            chart_block("The expected order", caption, charts.code_order(tables["expected"])),
            table_block("Permutation test", tables["order_test"], shown=True),
            table_block("Does the first come before the second?", tables["expected_pairs"]),
        ]
    elif view == "genes":
        blocks = [
            chart_block("Marker genes", how, charts.gene_trends(tables["gene_curves"])),
            table_block("Trends", tables["gene_trends"]),
        ]
    else:
        samples = tables["samples"][tables["samples"]["measure"] == measure]
        caption = f"A dot is one {record.params['sample_key']}. They agree if they lie on one side of 0."
        blocks = [
            chart_block("Samples", caption, charts.sample_trends(samples, colours)),
            table_block("Every sample", samples),
        ]
    return report(
        *blocks, messages=history_findings(tables), view=view, views=views, measure=measure, measures=measures
    )


def _usage(_session: Session, record: store.Record) -> State:
    codes = record.tables["codes"]
    caption = "The 20 commonest, named by what is on. A dot's area is the share of the group."
    enriched = codes[codes["fdr"] < SIGNIFICANT].sort_values("p_value", kind="stable").drop(columns="signals")
    return report(
        chart_block("Combinations in use", caption, charts.code_usage(codes)),
        table_block("Combinations that are enriched in a group", enriched),
    )


def _groups(session: Session, record: store.Record) -> State:
    tests = record.tables["tests"]
    caption = f"Solid where significantly more cells are on than in the others, whose share is the tick. {_INDEPENDENT}"
    return report(
        chart_block("Pathways by group", caption, charts.pathway_enrichment(tests, catalogue.colours(session))),
        table_block("Fisher's tests, by p", tests.sort_values("p_value", kind="stable")),
    )


def _receptors(session: Session, record: store.Record) -> State:
    tests = record.tables["tests"]
    caption = "Solid where significantly more are on than of the cells without, also among cells of like depth."
    return report(
        chart_block("Cells with a receptor", caption, charts.pathway_enrichment(tests, catalogue.colours(session))),
        table_block("Fisher's tests", tests, shown=True),
    )


def _markers(_session: Session, record: store.Record) -> State:
    genes, (first, second) = record.tables["genes"], record.params["sizes"]
    pathway = record.params["arguments"]["pathway"]
    sides = (
        f"{first:,} cells with {pathway} on against {second:,} with it off"
        if pathway
        else f"{first:,} cells against {second:,}"
    )
    caption = f"{sides}. {(genes['fdr'] < SIGNIFICANT).sum():,} genes are significant. Click one to colour the cells."
    return report(
        chart_block("Markers", caption, charts.markers(genes)),
        table_block("Higher genes", genes[genes["auc"] > 0.5]),
        table_block("Lower genes", genes[genes["auc"] < 0.5][::-1]),
    )


PARTS: tuple[Part, ...] = (traced,)
