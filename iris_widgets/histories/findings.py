"""Say in plain words what a history shows."""

from collections.abc import Iterator, Mapping
from math import factorial
from typing import Any

import numpy as np
import pandas as pd

from iris_widgets.histories.statistics import CONCORDANT, LEAST_CELLS
from iris_widgets.metrics import SIGNIFICANT

_NOTABLE_RHO = 0.1
_TURN = 0.5
"""The share of the cells that must change both ways, beyond two errors."""
_MAIN_SHARE = 0.05
_MOST_SAMPLES = 2 / 3


def history_findings(tables: Mapping[str, pd.DataFrame]) -> list[tuple[str, str]]:
    """Return sentences for each lineage, each a `success` or a `warning`."""
    said = []
    for lineage in tables["trends"]["lineage"].unique():
        own = {name: table[table["lineage"] == lineage] for name, table in tables.items() if len(table)}
        said += [(kind, f"{lineage}: {text}") for kind, text in (*_trends(own), *_expected(own))]
    return said


def _trends(tables: Mapping[str, pd.DataFrame]) -> Iterator[tuple[str, str]]:
    trends = tables["trends"].drop_duplicates("pathway")
    moving = trends[(trends["fdr"] < SIGNIFICANT) & (trends["rho"].abs() >= _NOTABLE_RHO)].to_dict("records")
    turns = {name: turn for name in trends["pathway"] if (turn := _turn(tables["curves"], name))}
    moving = [row for row in moving if row["pathway"] not in turns]
    moves = [f"{row['pathway']} {'rises' if row['rho'] > 0 else 'falls'} (rho {row['rho']:.2f})" for row in moving]
    moves += [f"{name} {turn}" for name, turn in turns.items()]
    codes = tables.get("codes")
    order = "" if codes is None else " → ".join(codes.loc[codes["share"] >= _MAIN_SHARE, "signals"])
    text = f"{', '.join(moves) or 'no pathway rises or falls overall'}."
    yield "success", f"{text} The main combinations are, in order: {order}." if order else text
    if doubts := [_doubt(row) for row in moving if row.get("agree", 0) < _MOST_SAMPLES * row.get("samples", 0)]:
        yield "warning", f"by themselves, few samples show the trend of {', '.join(doubts)}."


def _turn(curves: pd.DataFrame, pathway: str) -> str:
    """Word a pulse or a pause of the calls, which a correlation misses or misnames."""
    own = curves[(curves["pathway"] == pathway) & (curves["measure"] == "frequency") & (curves["cells"] >= LEAST_CELLS)]
    low, high = ((own["mean"] + sign * 2 * own["error"]).to_numpy() for sign in (-1, 1))
    for words, inner, outer in (("rises and then falls", low, high), ("falls and then rises", -high, -low)):
        before, after = np.minimum.accumulate(outer), np.minimum.accumulate(outer[::-1])[::-1]
        if (inner - np.maximum(before, after) > _TURN).any():
            return words
    return ""


def _doubt(trend: Mapping[Any, Any]) -> str:
    return f"{trend['pathway']} ({trend['agree']:.0f} of {trend['samples']:.0f})"


def _expected(tables: Mapping[str, pd.DataFrame]) -> Iterator[tuple[str, str]]:
    if "order_test" not in tables or tables["order_test"].empty:
        return
    codes, test = tables["expected"], tables["order_test"].iloc[0]
    found = codes[codes["cells"] >= LEAST_CELLS]
    if len(found) < len(codes):
        absent = "; ".join(codes.loc[codes["cells"] < LEAST_CELLS, "code"])
        yield (
            "warning",
            f"fewer than {LEAST_CELLS} cells have {absent}, so the expected order cannot be tested in full.",
        )
    if len(found) < 2:
        return
    numbers = f"concordance {test['concordance']:.2f}; p = {test['p_orders']:.2g} among the orders"
    if 1 / factorial(len(found)) > SIGNIFICANT:
        numbers += f", of which there are only {factorial(len(found))}"
    numbers += f"; p = {test['p_cells']:.2g} among shuffles of the cells"
    if not found["median"].is_monotonic_increasing:
        order = " → ".join(found.sort_values("median")["code"])
        yield "warning", f"the combinations do not come in the expected order, but as {order} ({numbers})."
    elif test["p_cells"] < SIGNIFICANT and test["concordance"] >= CONCORDANT:
        yield "success", f"the combinations come in the expected order ({numbers})."
    else:
        yield "warning", f"the combinations overlap too much to confirm the expected order ({numbers})."
