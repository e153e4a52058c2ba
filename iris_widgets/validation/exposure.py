"""Whether a signal that was withdrawn is still called."""

import numpy as np
import pandas as pd
from anndata import AnnData

from iris_widgets.data import keys, store
from iris_widgets.data.basis import basis_with_groups
from iris_widgets.data.columns import cells_digest, check_anndata
from iris_widgets.data.labels import PathwayLabels, parse_labels, read_labels
from iris_widgets.data.screens import screen_of_cell
from iris_widgets.errors import InputError, listed
from iris_widgets.validation.evaluation import Evaluation
from iris_widgets.validation.held_out import HeldOut, Scored
from iris_widgets.validation.runs import IRIS

_COLUMNS = ["pathway", "screen", "exposed", "controls", "false_positives", "rate", "p_value"]


def carry_over(
    screens: AnnData, evaluation: Evaluation, earlier: PathwayLabels, *, into: AnnData | None = None
) -> pd.DataFrame:
    """Compare the false-positive rate of held-out controls with and without earlier exposure to a pathway.

    Writes the record `carryover`.

    Parameters
    ----------
    evaluation
        An evaluation of these screens. The calls are those of IRIS, with its first seed.
    earlier
        For each pathway, the column that labels an earlier step, as in `{"Wnt": "Wnt_step2"}`. It is read
        as `train` reads `pathways`. Leave it missing in screens that had no such step.
    into
        The AnnData that keeps the result; by default `screens`.

    Returns
    -------
    For each `pathway`, `screen` and whether the cells were `exposed` before: the `controls`, the
    `false_positives` and their `rate`. `p_value` is from Fisher's two-sided test between the two, and
    counts cells as independent, which cells of one well are not.
    """
    from scipy.stats import fisher_exact

    check_anndata(screens)
    store.check_writable(home := screens if into is None else into)
    if not isinstance(evaluation, Evaluation):
        raise InputError(f"Expected an evaluation, not a {type(evaluation).__name__}. Get one from iw.evaluate.")
    params, held, labels = evaluation.record.params, HeldOut.restored(evaluation.record), parse_labels(earlier)
    if params["basis"]["cells"] != cells_digest(screens):
        raise InputError("The evaluation is of other cells, or of these in another order. Evaluate these screens.")
    if strange := [name for name in labels if name not in held.pathways]:
        raise InputError(f"The evaluation has no pathway {listed(strange)}. Choose from {listed(held.pathways)}.")
    if not (runs := [run for run in sorted(held.answers) if run.method == IRIS]):
        raise InputError(f"The evaluation has no calls by {IRIS}. Run it with that among its methods.")

    screen = screen_of_cell(screens, params["arguments"]["screen_key"], strict=False)
    rows: list[tuple[object, ...]] = []
    for pathway, label in labels.items():
        scored = Scored.joined([held.scored(run, pathway) for run in runs if run.seed == runs[0].seed])
        controls, called = held.rows[scored.places[~scored.on]], scored.calls[~scored.on] == 1
        before, found = read_labels(screens, label)[controls], len(rows)
        for name in screen.categories:
            inside = screen[controls] == name
            table = np.array([np.bincount(called[inside & (before == state)], minlength=2) for state in (0, 1)])
            if table.sum(1).all():
                p = float(fisher_exact(table).pvalue)
                rows += [
                    (pathway, name, bool(state), n.sum(), n[1], n[1] / n.sum(), p) for state, n in enumerate(table)
                ]
        if len(rows) == found:
            raise InputError(
                f"No held-out screen has controls for {pathway} both with and without earlier exposure in "
                f"{label.column!r}. Name the column of an earlier step, and hold out a screen that had one."
            )
    result = pd.DataFrame(rows, columns=_COLUMNS)
    store.write(
        home,
        keys.CARRY_OVER_RECORD,
        {
            "arguments": {"earlier": {name: label.as_argument() for name, label in labels.items()}},
            "evaluation": params["name"],
            "own": home is screens,
            "basis": basis_with_groups(
                screens, [*params["basis"]["columns"], *(label.column for label in labels.values())]
            ),
        },
        tables={"rates": result},
        derived_from=(keys.whole_record(keys.named(keys.EVALUATION_RECORD, params["name"])),),
    )
    return result
