"""The Combinations view. Python assigns each cell its combination and group; the browser counts."""

import numpy as np
from numpy.typing import NDArray

from iris_widgets.charts.palette import combination_colours
from iris_widgets.data import keys
from iris_widgets.data.columns import groups_of, numbers_of
from iris_widgets.data.conventions import CELL_TYPE, STAGE
from iris_widgets.model.codes import THRESHOLD, code_label, distinct_patterns
from iris_widgets.signatures.response import high_score
from iris_widgets.widgets import catalogue
from iris_widgets.widgets.buffers import packed_floats, packed_index
from iris_widgets.widgets.catalogue import Result
from iris_widgets.widgets.session import Part, Session, State, memoised

_FEW_CELLS = 50_000


def activity(session: Session) -> State:
    """Return each pathway's values and each cell's combination."""
    result = catalogue.shown_result(session)
    only_calls = bool(result and result.code) and session.choices.get("measure", "calls") == "calls"
    return _activity(session, result, session.values_wanted or session.adata.n_obs <= _FEW_CELLS or not only_calls)


def grouping(session: Session) -> State:
    """Return the groups that frequencies are shown by; none means along pseudotime."""
    chosen, columns = session.choices.get("frequency_by"), catalogue.own_groups(session)
    if chosen not in columns:
        ordered = keys.PSEUDOTIME in session.adata.obs.columns
        chosen = None if ordered else catalogue.likely_column(session, *STAGE, *CELL_TYPE, "")
    return grouping_by(session, chosen)


@memoised
def _activity(session: Session, result: Result | None, with_values: bool) -> State:
    if result is None:
        return {"pathways": None}
    colours = catalogue.colours(session)
    pathways = [
        {
            "name": name,
            "column": column,
            "colour": colours[name],
            "unreliable": name in result.unreliable,
            "values": packed_floats(numbers_of(session.adata, column)) if with_values else None,
        }
        for name, column in result.columns
    ]
    return {"pathways": pathways, "calls": result.code is not None, "combinations": combinations_of(session, result)}


@memoised
def combinations_of(session: Session, result: Result) -> State:
    """List the combinations, commonest first, with each cell's `index` among them.

    Scores have no calls. For them, a combination says which scores are in their top quarter.
    """
    names, columns = zip(*result.columns, strict=True)
    values = np.array([numbers_of(session.adata, column) for column in columns]).T
    cuts = [high_score(column) for column in values.T] if result.code is None else []
    patterns, index = distinct_patterns(values, cuts or THRESHOLD)
    order = np.argsort(-np.bincount(index[index >= 0], minlength=len(patterns)), kind="stable")
    marked = [f"{name}†" if name in result.unreliable else name for name in names]
    colours = combination_colours(patterns[order], [catalogue.colours(session)[name] for name in names])

    def entry(pattern: NDArray[np.bool_]) -> State:
        high = [name for name, on in zip(marked, pattern, strict=True) if on]
        if result.code:
            # Whole codes of many pathways are too long for a legend, and differ only in their signs.
            label = code_label(marked, pattern) if len(names) < 3 else " ".join(f"{n}+" for n in high) or "All off"
            return {"label": label, "rule": {"is": {result.code: [code_label(names, pattern)]}}}
        bounds = {c: [cut, None] if on else [None, cut] for c, cut, on in zip(columns, cuts, pattern, strict=True)}
        return {"label": f"High {', '.join(high)}" if high else "None high", "rule": {"between": bounds}}

    return {
        "entries": [entry(p) | {"on": p.tolist(), "colour": c} for p, c in zip(patterns[order], colours, strict=True)],
        "index": packed_index(np.append(order.argsort(), -1)[index]),
        "missingRule": {"is": {result.code or columns[0]: [None]}},
    }


@memoised
def grouping_by(session: Session, column: str | None) -> State:
    """Return each cell's group in a column."""
    state: State = {"column": column, "columns": list(catalogue.own_groups(session))}
    if column is None:
        return state
    groups = groups_of(session.adata, column)
    return state | {"labels": groups.categories.tolist(), "index": packed_index(groups.codes)}


def send_values(session: Session) -> None:
    """Add the probabilities, which are most of the bytes, and which the first paint does not need."""
    session.values_wanted = True


PARTS: tuple[Part, ...] = (activity, grouping)
ACTIONS = (send_values,)
