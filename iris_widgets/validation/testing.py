"""Test IRIS on cells that it was not trained on, beside simpler methods."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Unpack

import numpy as np
import pandas as pd
from anndata import AnnData
from numpy.typing import NDArray

from iris_widgets.cluster import check_client
from iris_widgets.data import keys, store
from iris_widgets.data.columns import as_list, cells_digest
from iris_widgets.data.confounding import confounding
from iris_widgets.data.counts import find_counts
from iris_widgets.data.labels import PathwayLabels
from iris_widgets.data.screens import DEFAULT_KEY, matched_groups
from iris_widgets.data.simulated import simulated_share
from iris_widgets.data.storage import Rows
from iris_widgets.errors import InputError, listed, whole_number
from iris_widgets.model.coverage import check_model, match_genes, require_enough
from iris_widgets.model.labelled import chosen_cells, labels_for
from iris_widgets.model.model import Model
from iris_widgets.model.seen import recognised
from iris_widgets.progress import Progress, reporting
from iris_widgets.signatures.gene_sets import GeneSets, response_sets, weighted_sets
from iris_widgets.validation import runs, splits
from iris_widgets.validation.evaluation import Evaluation, keep_evaluation
from iris_widgets.validation.held_out import HeldOut
from iris_widgets.validation.matched import MOST_GROUPS
from iris_widgets.validation.runs import Run
from iris_widgets.validation.study import Study, StudyOptions, check_study
from iris_widgets.validation.trials import finished, model_scores, trials_of, untrained_scores

if TYPE_CHECKING:
    from distributed import Client

MOST_REPEATS = 100


def evaluate(
    screens: AnnData,
    pathways: PathwayLabels | None = None,
    *,
    methods: Iterable[str] | None = None,
    genes: GeneSets | None = None,
    repeats: int = 1,
    groups: Iterable[str] | None = None,
    name: str | None = None,
    into: AnnData | None = None,
    client: "Client | None" = None,
    progress: bool | Progress = True,
    **options: Unpack[StudyOptions],
) -> Evaluation:
    """Hold cells out, train on the others, and score IRIS beside baselines. Writes the record `evaluation`.

    The held-out cells join IRIS's training as its query, without labels, batches or covariates. Each fold
    is stored as it ends, and stored runs on the same data and settings are not repeated.

    Parameters
    ----------
    holdout
        An `obs` column, each of whose groups is held out in turn; by default the screens. Or `"random"`,
        for a random fifth; groups, as in `{"species": "human"}`; or a combination, as in `"Wnt+ Bmp-"`.
    train_on
        The groups to train on, as in `{"lineage": ["endoderm"]}`; by default all that are not held out.
    add_share, add_from
        The share of the held-out cells, or of the groups in `add_from`, that trains with its labels and
        is not scored. `"IRIS without added cells"` then joins the default methods.
    methods
        By default `"IRIS"`, `"response genes"`, `"PROGENy"`, `"elastic net"`, `"SVM"`, `"random forest"`
        and `"chance"`. There are also `"shuffled labels"`, the null, and `"IRIS without query"`.
    genes
        Response genes, as for `response_scores`, beside the built-in ones.
    repeats
        The number of seeds, counting up from `seed`. The folds stay the same.
    groups
        The `obs` columns in which cells must match to be compared within a group; by default the screen.
    name
        Keeps the result as `evaluation_<name>`, beside others.
    into
        The AnnData that keeps the result; by default `screens`.
    client
        A `dask.distributed` client, whose workers then train.
    options
        Any other argument of `train`. A `query` only limits the genes to those that it measures.
    """
    home, key = _home(screens, into, name)
    check_client(client)
    repeats = whole_number(repeats, "repeats", 1, MOST_REPEATS)
    with reporting(progress) as reporter:
        study = check_study(screens, pathways, reporter, **options)
        chosen, sets = _methods(methods, bool(study.split.add_share)), response_sets(study.labels, genes)
        held = study.held_out()
        columns, matched = _matched(screens, groups, study.arguments["screen_key"], held.rows)
        rows = study.rows
        known = {pathway: values[rows] for pathway, values in study.labels.items()}
        confounded = _confounding(screens, columns, study.arguments["screen_key"], rows, known, reporter)
        cautions = [*filter(None, confounded["warning"]), *_cautions(study)]
        arguments = study.arguments | {
            "methods": None if methods is None else chosen,
            "genes": genes and weighted_sets(genes),
            "repeats": repeats,
            "groups": None if groups is None else columns,
        }
        params = _origin(screens, home, name) | {
            "arguments": arguments,
            "digest": study.digest(reporter),
            "genes": sets,
        }
        params["query"] = cells_digest(query) if (query := options.get("query")) is not None else None

        wanted = [
            Run(fold, study.seed + repeat, method)
            for fold in range(len(study.folds))
            for method in chosen
            for repeat in range(1 if method in runs.UNTRAINED else repeats)
        ]
        if (earlier := store.read(home, key)) and earlier.params.get("digest") == params["digest"]:
            stored, same_genes = HeldOut.restored(earlier).answers, earlier.params["genes"] == sets
            reusable = [run for run in wanted if run in stored and (same_genes or run.method != runs.RESPONSE_GENES)]
            held.answers.update({run: stored[run] for run in reusable})
        trials = trials_of([run for run in wanted if run not in held.answers], sets)
        left, waiting = Counter(trial.runs[0].fold for trial in trials), runs.Answers()
        for number, answers in finished(study, trials, client, reporter):
            waiting |= answers
            left[fold := trials[number].runs[0].fold] -= 1
            if not left[fold]:
                held.answers.update({run: own for run, own in waiting.items() if run.fold == fold})
                if left.total():
                    keep_evaluation(home, held, matched, confounded, cautions, params | {"complete": False}, reporter)
        return keep_evaluation(home, held, matched, confounded, cautions, params | {"complete": True}, reporter)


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
    name: str | None = None,
    into: AnnData | None = None,
    progress: bool | Progress = True,
) -> Evaluation:
    """Score a trained model on new labelled cells, beside response genes, PROGENy and chance. Nothing is trained.

    Writes the record `evaluation`. Cells whose labels trained the model are refused, where it can tell.
    `pathways` gives label columns as for `train`: by default the model's own, or `<pathway>_class`. The
    other arguments are those of `evaluate`.
    """
    check_model(screens, model)
    home, _ = _home(screens, into, name)
    if not (labels := labels_for(screens, model, pathways)):
        raise InputError(
            f"No obs column labels {listed(model.pathways)}. Name one, as in "
            f"pathways={{{model.pathways[0]!r}: (column, stimulated value)}}. The columns are {listed(screens.obs.columns, 30)}."
        )
    rows, used, known = chosen_cells(screens, labels, screen_key, use_screens)
    columns, matched = _matched(screens, groups, screen_key, rows)
    sets = response_sets(labels, genes)
    with reporting(progress) as reporter:
        reporter.stage("Checking the data", len(rows))
        counts, coverage = match_genes(screens, model, layer, rows)
        require_enough(coverage)
        blocks = counts.blocks_of(coverage.measured_genes, rows, reporter)
        if (seen := np.concatenate([recognised(block, model, coverage.measured) for block in blocks])).any():
            where = matched_groups(screens, _screen_column(screens, screen_key), rows[seen]).categories
            raise InputError(
                f"The model was trained on labelled cells of {listed(where)}, so its scores there would flatter it. "
                "Use other cells, leave those screens out, or hold them out with iw.evaluate."
            )
        confounded = _confounding(screens, columns, screen_key, rows, known, reporter)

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
            "genes": genes and weighted_sets(genes),
            "groups": None if groups is None else columns,
            "layer": layer,
        }
        params = _origin(screens, home, name) | {"arguments": arguments, "model": model.summary(), "complete": True}
        return keep_evaluation(
            home, held, matched, confounded, [*filter(None, confounded["warning"])], params, reporter
        )


def _home(screens: AnnData, into: AnnData | None, name: str | None) -> tuple[AnnData, str]:
    if name is not None:
        keys.check_name(name, "an evaluation")
    store.check_writable(home := screens if into is None else into)
    return home, keys.named(keys.EVALUATION_RECORD, name)


def _origin(screens: AnnData, home: AnnData, name: str | None) -> dict[str, object]:
    return {
        "name": name,
        "own": home is screens,
        "cells": cells_digest(screens),
        "simulated": bool(simulated_share(screens)),
    }


def _methods(methods: Iterable[str] | None, adding: bool) -> list[str]:
    if methods is None:
        return [*runs.DEFAULT_METHODS, *[runs.WITHOUT_ADDED] * adding]
    known, names = {method.casefold(): method for method in runs.METHODS}, as_list(methods)
    if (strange := [name for name in names if str(name).casefold() not in known]) or not names:
        raise InputError(f"There is no method {listed(strange)}. Choose from {listed(runs.METHODS, 20)}.")
    chosen = list(dict.fromkeys(known[name.casefold()] for name in names))
    if runs.WITHOUT_ADDED in chosen and not adding:
        raise InputError(f"{runs.WITHOUT_ADDED!r} needs cells to be added. Set add_share=, or leave it out.")
    return chosen


def _screen_column(screens: AnnData, screen_key: str | None) -> list[str]:
    return [screen_key or DEFAULT_KEY] if screen_key or DEFAULT_KEY in screens.obs.columns else []


def _matched(
    screens: AnnData, groups: Iterable[str] | None, screen_key: str | None, rows: Rows
) -> tuple[list[str], pd.Categorical]:
    columns = _screen_column(screens, screen_key) if groups is None else list(dict.fromkeys(as_list(groups)))
    matched = matched_groups(screens, columns, rows)
    if len(matched.categories) > MOST_GROUPS:
        raise InputError(
            f"Matching by {listed(columns)} makes {len(matched.categories):,} groups, and the limit is {MOST_GROUPS}. "
            "Match by fewer columns, or by coarser ones."
        )
    return columns, matched


def _confounding(
    screens: AnnData,
    columns: list[str],
    screen_key: str | None,
    rows: Rows,
    labels: Mapping[str, NDArray[np.int8]],
    progress: Progress,
) -> pd.DataFrame:
    suspects = {
        name: matched_groups(screens, [name], rows) for name in (*_screen_column(screens, screen_key), *columns)
    }
    table = confounding(suspects, labels)
    for message in filter(None, table["warning"]):
        progress.warn(message)
    return table


def _cautions(study: Study) -> list[str]:
    said = []
    for pathway in study.labels:
        short = [at for at, learned in enumerate(study.learned) if pathway in learned and study.shortage(at, pathway)]
        if short:
            names = listed(study.folds[at].name for at in short)
            said.append(f"{pathway} is unreliable with {names} held out: {study.shortage(short[0], pathway)}.")
    if study.split.holdout == splits.RANDOM:
        said.append("A random split tests on cells of the same cultures that it trains on. New data will do worse.")
    return said
