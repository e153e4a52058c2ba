"""Set a proposed protocol beside a published one."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise, product
from typing import Any

import numpy as np
import pandas as pd
from anndata import AnnData

from iris_widgets.data import keys, store
from iris_widgets.data.basis import out_of_date
from iris_widgets.data.pathways import plain_name
from iris_widgets.data.saving import StrPath, path_text
from iris_widgets.errors import InputError, check_choice, check_table, listed
from iris_widgets.progress import Progress, reporting
from iris_widgets.protocols.editing import COLUMNS, protocol_record
from iris_widgets.protocols.published import read_protocol
from iris_widgets.protocols.reagents import ADD, INHIBIT, TEST, WITHHOLD

ALIGNMENTS = ("signals", "days")
_SIGNAL = {ADD: 1.0, TEST: 0.5, WITHHOLD: 0.0, INHIBIT: 0.0}
_UNMATCHED = 1.5  # a first or last step that differs in one signal is compared; in two, it is another step

Period = tuple[int, int, float, float]
"""A proposed step, a published one, and the days that they share."""


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """What `compare_protocols` returns.

    Attributes
    ----------
    periods
        For each `period` and `pathway`: the proposed `step` and the `published_step` that meet in it, from `day`
        to `end_day` of the published protocol, their actions, `proposed` and `published`, and whether that `differs`.
    findings
        The differences in sentences, such as that Wnt should start earlier.
    """

    periods: pd.DataFrame
    findings: list[str]

    def __repr__(self) -> str:
        return "\n".join(self.findings)


def compare_protocols(
    adata: AnnData,
    published: StrPath | pd.DataFrame,
    lineage: str | None = None,
    *,
    align: str = ALIGNMENTS[0],
    progress: bool | Progress = True,
) -> Comparison:
    """Say what a lineage's protocol, as edited, would change in a published one. Writes the record `comparison`.

    Parameters
    ----------
    published
        A file that `read_protocol` reads, or its table.
    align
        `"signals"` pairs the steps, in order, so that as few signals as possible differ, because the proposed
        days are only a guess. `"days"` takes the days of both as they stand.
    """
    key, record = protocol_record(adata, lineage)
    check_choice(align, ALIGNMENTS, "alignment")
    theirs = published if isinstance(published, pd.DataFrame) else read_protocol(published, progress=progress)
    check_table(theirs, "a published protocol", *COLUMNS)
    for action in theirs["action"]:
        check_choice(action, _SIGNAL, "action")
    ours = record.tables["steps"]
    names = {plain_name(name): name for name in ours["pathway"]}
    if not (shared := theirs["pathway"].map(plain_name).map(names)).notna().any():
        raise InputError(
            f"The published protocol has {listed(theirs['pathway'].unique())}, and none of {listed(names.values())}. "
            "Name its pathways as the model does."
        )
    actions = [
        table.groupby(["step", "pathway"])["action"]
        .first()
        .unstack()
        .reindex(sorted({*table["step"]}), columns=list(names.values()))
        .astype(object)
        .fillna(WITHHOLD)
        for table in (ours, theirs.assign(pathway=shared))
    ]
    days = [table.groupby("step")[["day", "end_day"]].first().to_numpy(float) for table in (ours, theirs)]
    periods = _by_days(*days) if align == "days" else _by_signals(actions, days)
    rows = [
        (
            number,
            actions[0].index[a],
            actions[1].index[b],
            start,
            end,
            name,
            actions[0][name].iloc[a],
            actions[1][name].iloc[b],
        )
        for number, (a, b, start, end) in enumerate(periods, start=1)
        for name in names.values()
    ]
    columns = ["period", "step", "published_step", "day", "end_day", "pathway", "proposed", "published"]
    table = pd.DataFrame(rows, columns=columns)
    table["differs"] = table["proposed"] != table["published"]
    findings = [text for _, own in table.groupby("pathway", sort=False) for text in _changes(own.to_dict("records"))]
    findings = findings or ["Where their steps meet, the two protocols agree."]
    for whose, own, column in zip(("proposed", "published"), actions, ("step", "published_step"), strict=True):
        if left := [str(step) for step in own.index if step not in set(table[column])]:
            findings.append(f"Nothing matches the {whose} step{'s' * (len(left) > 1)} {', '.join(left)}.")

    if strange := theirs.loc[shared.isna(), "pathway"].unique().tolist():
        findings.append(f"The calls say nothing of {', '.join(strange)}.")
    cautions = [f"The proposed protocol {text}" for text in out_of_date(adata, record)]

    arguments = {"published": path_text(published), "lineage": record.params["arguments"]["lineage"], "align": align}
    with reporting(progress) as reporter:
        for text in cautions:
            reporter.warn(text)
        store.write(
            adata,
            keys.COMPARISON_RECORD,
            {"arguments": arguments, "findings": findings, "basis": record.params["basis"], "protocol": key},
            tables={"periods": table, "published": theirs[list(COLUMNS)]},
            derived_from=(keys.whole_record(key), *record.derived_from),
            progress=reporter,
        )
    return Comparison(table, findings)


def _by_days(ours: Any, theirs: Any) -> list[Period]:
    shared = [
        (a, b, max(first[0], second[0]), min(first[1], second[1]))
        for (a, first), (b, second) in product(enumerate(ours), enumerate(theirs))
    ]
    if np.isnan(theirs).any() or not (periods := [period for period in shared if period[2] < period[3]]):
        raise InputError("The two protocols have no days in common. Align them by their signals.")
    return periods


def _by_signals(actions: list[pd.DataFrame], days: list[Any]) -> list[Period]:
    """Warp one sequence of steps onto the other, with open ends. Ties go to steps at like places."""
    ours, theirs = (table.map(_SIGNAL.__getitem__).to_numpy(float) for table in actions)
    timed = not np.isnan(days[1]).any()
    spans = days if timed else [np.arange(len(own))[:, None] + [0, 1] for own in days]
    places = [(own.mean(1) - own.min()) / np.ptp(own) for own in spans]
    cost = np.square(ours[:, None] - theirs).sum(2) + 0.01 * np.abs(places[0][:, None] - places[1])
    best: dict[tuple[int, int], tuple[float, list[tuple[int, int]]]] = {}
    for a, b in np.ndindex(cost.shape):
        ways = [best[last] for last in ((a - 1, b - 1), (a - 1, b), (a, b - 1)) if last in best]
        total, path = min(ways + [(_UNMATCHED * (a + b), [])] * (not a or not b))
        best[a, b] = total + cost[a, b], [*path, (a, b)]
    left = {(a, b): (len(ours) - 1 - a, len(theirs) - 1 - b) for a, b in best}
    path = min((total + _UNMATCHED * sum(left[end]), path) for end, (total, path) in best.items() if 0 in left[end])[1]
    periods = []
    for b, pairs in groupby(path, lambda pair: pair[1]):  # steps that meet one published step share its days
        own = [a for a, _ in pairs]
        shares = pairwise(np.linspace(days[1][b, 0], days[1][b, 1], len(own) + 1).round(2))
        periods += [(a, b, start, end) for a, (start, end) in zip(own, shares, strict=True)]
    return periods


def _changes(periods: list[dict[Any, Any]]) -> Iterator[str]:
    """Word each stretch in which the protocols differ on one pathway."""

    def kind(period: dict[Any, Any]) -> str:
        ours, theirs = period["proposed"], period["published"]
        return "" if ours == theirs or theirs == TEST else "drop" if theirs == ADD and ours != TEST else ours

    both_add = {period["period"] for period in periods if period["proposed"] == period["published"] == ADD}
    for change, stretch in groupby(periods, kind):
        first, *rest = stretch
        last, name = (rest or [first])[-1], first["pathway"]
        start, end = f"day {first['day']:g}", f"day {last['end_day']:g}"
        if np.isnan(first["day"]):
            start, end = f"the start of step {first['published_step']}", f"the end of step {last['published_step']}"
        leads, follows = last["period"] + 1 in both_add, first["period"] - 1 in both_add
        if change in (ADD, "drop") and leads != follows:
            sooner = leads == (change == ADD)
            verb, (new, old) = "start" if leads else "stop", (start, end) if sooner else (end, start)
            yield f"{name} should {verb} {'earlier' if sooner else 'later'}: at {new}, not {old}."
        elif change:
            advice = {ADD: "should be added", "drop": "should not be added", INHIBIT: "may need an inhibitor"}
            advice |= {WITHHOLD: "may not need its inhibitor", TEST: "is undecided, so test it both ways"}
            yield f"{name} {advice[change]} from {start} to {end}."
