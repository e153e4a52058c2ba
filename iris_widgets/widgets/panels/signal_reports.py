"""The Signals step, continued: what was found."""

import json

from iris_widgets import charts
from iris_widgets.data import keys, store
from iris_widgets.external.cutoffs import SENDER, read_cuts
from iris_widgets.external.signals import Signals
from iris_widgets.metrics import SIGNIFICANT
from iris_widgets.widgets.panels.signals import SECTIONS
from iris_widgets.widgets.report import chart_block, chosen, outdated, report, table_block
from iris_widgets.widgets.session import Part, Session, State, memoised

VIEWS = ("network", "ranking", "expression", "flows", "pairs", "pathways", "processes")
_EVIDENCE = ["rank", "gene", "score", "p_corrected", "external", "receptor", "sender", "process", "process_targets"]
_EVIDENCE += ["factor", "factor_targets", "level", "outflow"]


def sought(session: Session) -> State:
    """Describe the result of the shown section, if it has one."""
    return _sought(session, chosen(session, "signals_section", SECTIONS), chosen(session, "signals_view", VIEWS))


@memoised
def _sought(session: Session, section: str, view: str) -> State:
    frame: State = {"section": section, "view": view, "views": VIEWS, "cuts": None, "report": None}
    key = {"critical": keys.CRITICALITY_RECORD, "recovery": keys.RECOVERY_RECORD}.get(section, keys.SIGNALS_RECORD)
    if (record := store.read(session.adata, key)) is None:
        return frame
    if section == "ligands":
        signals = Signals.from_adata(session.adata)
        frame["cuts"], shown = _cuts(signals), _ligands(session, signals, view)
    else:
        shown = _critical(session, record) if section == "critical" else _recovery(record)
    return frame | {"report": shown | {"messages": [*outdated(session, record), *shown["messages"]]}}


def _cuts(signals: Signals) -> State:
    params = signals.record.params
    cuts = read_cuts(params["arguments"]["method"], params["options"])
    layers = [
        row | {"groups": params["senders" if row["layer"] == SENDER else "means"]}
        for row in json.loads(signals.cutoffs.to_json(orient="records"))
    ]
    return vars(cuts) | {"layers": layers, "allGroups": params["means"], "ranked": "score" in signals.ligands}


def _ligands(session: Session, signals: Signals, view: str) -> State:
    ligands, empty = signals.ligands, signals.record.params["empty"]
    said = [("warning", empty)] if empty else []
    if "score" in ligands:
        leading = ligands.index[ligands["p_corrected"] < SIGNIFICANT]
        text = f"{len(leading)} of {len(ligands):,} ligands fit the targets better than the best does for random genes"
        said.append(
            ("success", f"{text}, led by {', '.join(leading[:5])}.") if len(leading) else ("warning", f"{text}.")
        )
    if view == "ranking" and len(ligands):
        caption = "Grey ligands are made by these cells themselves. Those of one family often share their evidence."
        table = ligands.reset_index().filter(_EVIDENCE).rename(columns={"gene": "name"})
        blocks = [chart_block("Ligands", caption, charts.ligands(ligands)), table_block("Evidence", table, shown=True)]
        return report(*blocks, messages=said)
    if empty:
        return report(messages=said)
    if view in ("pairs", "processes"):
        return _summary(session, view, said)
    return report(*_network_blocks(signals, view), messages=said)


def _network_blocks(signals: Signals, view: str) -> list[State]:
    from iris_widgets.charts.networks import MOST_NODES

    if view == "expression":
        caption = f"The targets were {', '.join(signals.record.params['arguments']['targets'])}."
        return [chart_block("Expression", caption, charts.signal_expression(signals.expression))]
    if view == "flows":
        caption = (
            f"The critical ligand is {signals.critical_ligand}, and the critical target {signals.critical_target}."
        )
        return [
            chart_block("Maximum flow", caption, charts.flows(signals.flows)),
            table_block("Every pair", signals.flows),
        ]
    if view == "pathways":
        caption = f"That of the whole network is {signals.activation_index:.3f}. A larger network has a higher one."
        caption += "" if len(signals.pathways) else " None of its pairs is in a named pathway."
        return [chart_block("Activation index", caption, charts.signal_pathways(signals.pathways))]
    caption = f"{len(signals.edges):,} edges. Click a ligand to follow its paths, or another gene to colour the cells."
    if signals.nodes["role"].value_counts().max() > MOST_NODES:
        caption += f" The {MOST_NODES} strongest genes of each layer are drawn."
    return [
        chart_block("Network", caption, charts.signal_network(signals.nodes, signals.edges)),
        table_block("Genes", signals.nodes.rename(columns={"gene": "name"})),
    ]


def _summary(session: Session, view: str, said: list[tuple[str, str]]) -> State:
    if (record := store.read(session.adata, view)) is None or record.stale:
        return report(messages=said)
    table = record.tables[view]
    if view == "pairs":
        chart = chart_block("Pairs", "Pairs of one colour use similar paths. Size is flow.", charts.signal_pairs(table))
    else:
        chart = chart_block(
            "GO processes", f"{len(table):,} are enriched in the network.", charts.signal_processes(table)
        )
    return report(chart, table_block("All of them", table), messages=said)


def _critical(session: Session, record: store.Record) -> State:
    groups = record.tables["groups"]
    caption = "A mixed group, or one whose cells differ in their cell cycle, has a high index too."
    blocks = [
        chart_block("Index of criticality", caption, charts.criticality(groups)),
        table_block("Transition signals", groups[["group", "index", "cells", "factors", "genes"]], shown=True),
    ]
    if (paths := store.read(session.adata, keys.TRANSITION_RECORD)) and not paths.stale:
        chart = charts.signal_network(Signals.from_adata(session.adata).nodes, paths.tables[keys.TRANSITION_RECORD])
        blocks.append(chart_block("Paths", f"Through {', '.join(paths.params['arguments']['factors'])}.", chart))
    return report(*blocks)


def _recovery(record: store.Record) -> State:
    table = record.tables["ligands"]
    caption = (
        f"{table['recovered'].sum()} of {len(table)} cases of a ligand and a receiver, among a median of "
        f"{table['external_ligands'].median():.0f} external ligands."
    )
    return report(chart_block("Recovered", caption, charts.sender_recovery(table)), table_block("Every case", table))


PARTS: tuple[Part, ...] = (sought,)
