"""Propose a differentiation protocol from a lineage's calls."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from anndata import AnnData
from numpy.typing import NDArray

from iris_widgets.data import keys, store
from iris_widgets.data.conventions import (
    AUTO,
    CELL_TYPE,
    SAMPLE,
    STAGE,
    few_groups,
    likely_column,
    members,
    named_or_likely,
)
from iris_widgets.errors import InputError
from iris_widgets.histories.lineages import read_lineage
from iris_widgets.histories.recording import keep
from iris_widgets.histories.statistics import LEAST_CELLS, agreement
from iris_widgets.metrics import Doubles
from iris_widgets.model.calls import Calls, read_calls
from iris_widgets.progress import Progress, reporting
from iris_widgets.protocols import steps
from iris_widgets.protocols.reagents import ADD, INHIBIT, TEST, WITHHOLD, usual_reagent

HYPOTHESIS = "A hypothesis to test, not a validated protocol"
MOST_STEPS = 20
_DAYS = (1.0, 1.0, 2.0, 3.0)
"""The lengths of the four steps of the paper's longest protocol."""

_NAMED_SHARE = 0.25


class EditedError(InputError):
    """A new proposal would replace the user's edits."""


def propose_protocol(
    adata: AnnData,
    lineage: str | None = None,
    *,
    by: str | None = None,
    pathways: Iterable[str] | None = None,
    prediction: str | None = None,
    stage_key: str | None = AUTO,
    sample_key: str | None = AUTO,
    replace: bool = False,
    progress: bool | Progress = True,
) -> pd.DataFrame:
    """Turn a lineage's calls into steps, as a hypothesis to test. Writes the record `protocol_<lineage>`.

    Days, reagents and doses are the IRIS paper's, as a starting point: nothing in the data sets them.

    Parameters
    ----------
    lineage
        The name under which `pseudotime` kept it; by default the current one.
    by
        A column, such as the stage, whose groups are the steps. By default a step ends where the calls change.
    stage_key
        The column of stages, or None. By default it is found by its name.
    replace
        Whether to discard the edits of this lineage's earlier protocol.
    pathways, prediction, sample_key
        As for `history`.

    Returns
    -------
    One row for each `step` and `pathway`. A step has the `name` of its cell types, its `stage`, and runs from
    `day` to `end_day`. The data give the `state` (on, off or undecided), from the `share` of its `cells` that are
    on, with a 95% interval from `low` to `high`; `support` is the share that are on the majority's side. What to
    do is the `action` (add, withhold, inhibit or test both), with a `reagent`, a `dose` and a `note`.
    """
    store.check_writable(adata)
    calls, chosen = read_calls(adata, prediction, pathways), read_lineage(adata, lineage)
    key = keys.named(keys.PROTOCOL_RECORD, chosen.name)
    if not replace and (earlier := store.read(adata, key)) and earlier.params["edits"]:
        raise EditedError(f"The protocol for {chosen.title!r} has been edited. To discard that, set replace=True.")
    stage_column, sample_column = named_or_likely(adata, stage_key, STAGE), named_or_likely(adata, sample_key, SAMPLE)
    name_column = (
        by if by not in (None, stage_column) else chosen.params.get("groupby") or likely_column(adata, CELL_TYPE)
    )

    with reporting(progress) as reporter:
        reporter.stage("Finding the steps")
        rows = chosen.rows(calls.known)
        position = chosen.position[rows]
        step = steps.steps_by_change(position, calls.on[rows]) if by is None else _steps_by(adata, by, rows, position)
        if step.max() >= MOST_STEPS:
            raise InputError(f"That makes {step.max() + 1} steps, and the limit is {MOST_STEPS}. Use a coarser by=.")
        stages = _in_order(members(adata, stage_column, rows), position)
        tables, day, was_on = [], 0.0, np.zeros(len(calls.pathways), bool)
        for number in range(step.max() + 1):
            own = rows[step == number]
            evidence = _evidence(calls, own, list(members(adata, sample_column, own).values()))
            days = {"day": day, "end_day": (day := day + _DAYS[min(number, len(_DAYS) - 1)])}
            about = {
                "step": number + 1,
                "name": _name(adata, name_column, own),
                "stage": _stage(stages, step == number),
            }
            advice = pd.DataFrame(map(_advice, calls.pathways, evidence["state"], was_on, evidence.pop("doubt")))
            tables.append(pd.DataFrame(about | days | {"pathway": calls.pathways}).join(advice).join(evidence))
            was_on |= (evidence["state"] == steps.ON).to_numpy()
        table = pd.concat(tables, ignore_index=True).assign(edited=False)
        arguments = {"lineage": chosen.name, "by": by, "stage_key": stage_key, "sample_key": sample_key}
        read = [chosen.column, by, name_column, stage_column, sample_column]
        keep(adata, key, calls, arguments, {"steps": table}, read, reporter, edits=[])
    return table


def _steps_by(adata: AnnData, column: str, rows: NDArray[np.intp], position: Doubles) -> NDArray[np.intp]:
    """Order a column's groups by their median positions. Those with too few cells in the lineage get -1."""
    groups = {name: own for name, own in members(adata, column, rows).items() if len(own) >= LEAST_CELLS}
    if not groups:
        raise InputError(f"No group of {column!r} has {LEAST_CELLS} cells in this lineage. Choose another column.")
    return np.asarray(_in_order(groups, position).codes, np.intp)


def _in_order(groups: dict[str, NDArray[np.intp]], position: Doubles) -> pd.Categorical:
    """Sort groups by their median positions. By their names, E7.5 could come before E7.25."""
    names, codes = sorted(groups, key=lambda name: float(np.median(position[groups[name]]))), np.full(len(position), -1)
    for number, name in enumerate(names):
        codes[groups[name]] = number
    return pd.Categorical.from_codes(codes, pd.Index(names, dtype=object))


def _evidence(calls: Calls, rows: NDArray[np.intp], samples: list[NDArray[np.intp]]) -> pd.DataFrame:
    on = calls.on[rows]
    share, (low, high) = on.mean(0), steps.interval(on.sum(0), len(on))
    table = pd.DataFrame({"state": steps.states(on.sum(0), len(on)), "support": np.maximum(share, 1 - share)})
    table = table.assign(share=share, low=low, high=high, cells=len(on), doubt="")
    if samples:
        shares = [on[own].mean(0) if len(own) >= LEAST_CELLS else share * np.nan for own in samples]
        table = table.assign(**agreement(np.array(shares) - 0.5, share - 0.5))
        table.loc[(table["samples"] > 1) & (2 * table["agree"] <= table["samples"]), "doubt"] = "The samples disagree."
    table.loc[[name in calls.unreliable for name in calls.pathways], "doubt"] = "The model is unreliable for it."
    return table.assign(state=table["state"].mask(table["doubt"] != "", steps.UNDECIDED))


def _advice(pathway: str, state: str, was_on: bool, doubt: str) -> dict[str, Any]:
    """Inhibit, as the paper does, a pathway that was on before. Calls cannot show whether that is needed."""
    inhibited = was_on and usual_reagent(pathway, INHIBIT)["reagent"]
    action = {steps.ON: ADD, steps.UNDECIDED: TEST}.get(state) or (INHIBIT if inhibited else WITHHOLD)
    usual = usual_reagent(pathway, action)
    lingers = "It was on before. If it lingers, inhibit it." if was_on and action == WITHHOLD else ""
    return {"action": action} | usual | {"note": doubt or lingers or usual["note"]}


def _name(adata: AnnData, column: str | None, rows: NDArray[np.intp]) -> str:
    if column is None or column not in adata.obs.columns:
        return ""
    sizes = pd.Series(few_groups(adata, column)[rows]).value_counts()
    return ", ".join(sizes.index[(sizes >= min(_NAMED_SHARE * len(rows), sizes.max())) & (sizes > 0)])


def _stage(stages: pd.Categorical, inside: NDArray[np.bool_]) -> str:
    """Name the stages of the middle half of some cells."""
    if not len(known := stages.codes[inside & (stages.codes >= 0)]):
        return ""
    return " to ".join(stages.categories[np.unique(np.quantile(known, [0.25, 0.75], method="nearest"))])
