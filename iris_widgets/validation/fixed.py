"""Score a trained model on new labelled cells."""

from collections.abc import Iterable

import numpy as np
from anndata import AnnData

from iris_widgets.data.counts import find_counts
from iris_widgets.data.labels import PathwayLabels
from iris_widgets.data.screens import matched_groups
from iris_widgets.errors import InputError, listed
from iris_widgets.model.coverage import check_model, match_genes, require_enough
from iris_widgets.model.labelled import chosen_cells, labels_for
from iris_widgets.model.model import Model
from iris_widgets.model.seen import recognised
from iris_widgets.progress import Progress, reporting
from iris_widgets.signatures.gene_sets import GeneSets, given_sets, response_sets
from iris_widgets.validation import runs
from iris_widgets.validation.context import confounded_labels, home_of, matching, origin, screen_column
from iris_widgets.validation.evaluation import Evaluation, keep_evaluation
from iris_widgets.validation.held_out import HeldOut
from iris_widgets.validation.runs import Run
from iris_widgets.validation.trials import model_scores, untrained_scores

FIXED_MODEL = "model"


def evaluate_model(
    screens: AnnData,
    model: Model,
    pathways: PathwayLabels | None = None,
    *,
    screen_key: str | None = None,
    use_screens: Iterable[object] | None = None,
    genes: GeneSets | None = None,
    groups: Iterable[str] | None = None,
    layer: str | None = None,
    device: str = "auto",
    name: str | None = FIXED_MODEL,
    into: AnnData | None = None,
    progress: bool | Progress = True,
) -> Evaluation:
    """Score a trained model on new labelled cells, beside response genes, PROGENy and chance. Nothing is trained.

    Writes the record `evaluation_model`. Cells whose labels trained the model are refused, where it can tell.
    `pathways` gives label columns as for `train`: by default the model's own, or `<pathway>_class`. The
    other arguments are those of `evaluate`.
    """
    check_model(screens, model)
    home, _ = home_of(screens, into, name)
    if not (labels := labels_for(screens, model, pathways)):
        raise InputError(
            f"No obs column labels {listed(model.pathways)}. Name one, as in "
            f"pathways={{{model.pathways[0]!r}: (column, stimulated value)}}. "
            f"The columns are {listed(screens.obs.columns, 30)}."
        )
    rows, used, known = chosen_cells(screens, labels, screen_key, use_screens)
    columns, matched = matching(screens, groups, screen_key, rows)
    sets = response_sets(labels, genes)
    with reporting(progress) as reporter:
        reporter.stage("Checking the data", len(rows))
        counts, coverage = match_genes(screens, model, layer, rows)
        require_enough(coverage)
        blocks = counts.blocks_of(coverage.measured_genes, rows, reporter)
        if (seen := np.concatenate([recognised(block, model, coverage.measured) for block in blocks])).any():
            where = matched_groups(screens, screen_column(screens, screen_key), rows[seen]).categories
            raise InputError(
                f"The model was trained on labelled cells of {listed(where)}, so its scores there would flatter it. "
                "Use other cells, leave those screens out, or hold them out with iw.evaluate."
            )
        confounded = confounded_labels(screens, columns, screen_key, rows, known, reporter)

        reporter.stage("Scoring", 3 * len(rows))
        answers = {Run(0, 0, runs.IRIS): model_scores(model, counts, rows, device, reporter)}
        plain = find_counts(screens, counts.layer, rows=rows) if model.genes_as_written else counts
        answers |= {
            Run(0, 0, method): untrained_scores(method, sets, plain, rows, reporter) for method in runs.UNTRAINED
        }
        held = HeldOut(
            ["new cells"], list(known), rows, np.zeros_like(rows), np.column_stack([*known.values()]), answers
        )
        arguments = {
            "pathways": {name: label.as_argument() for name, label in labels.items()},
            "screen_key": screen_key,
            "use_screens": used,
            "genes": given_sets(genes),
            "groups": None if groups is None else columns,
            "layer": layer,
        }
        params = origin(screens, home, name, [*(label.column for label in labels.values()), *columns])
        params |= {"arguments": arguments, "model": model.summary(), "genes": sets, "complete": True}
        return keep_evaluation(
            home, held, matched, confounded, [*filter(None, confounded["warning"])], params, reporter
        )
