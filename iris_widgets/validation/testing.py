"""Test IRIS on cells that it was not trained on, beside simpler methods."""

from collections import Counter
from collections.abc import Iterable
from typing import TYPE_CHECKING, Unpack

from anndata import AnnData

from iris_widgets.cluster import check_client
from iris_widgets.data.columns import as_list
from iris_widgets.data.labels import PathwayLabels
from iris_widgets.errors import InputError, listed, whole_number
from iris_widgets.progress import Progress, reporting
from iris_widgets.signatures.gene_sets import GeneSets, given_sets, response_sets
from iris_widgets.validation import runs, splits
from iris_widgets.validation.context import confounded_labels, home_of, matching, origin, resumable
from iris_widgets.validation.evaluation import Evaluation, keep_evaluation
from iris_widgets.validation.held_out import HeldOut
from iris_widgets.validation.runs import Run
from iris_widgets.validation.study import Study, StudyOptions, check_study
from iris_widgets.validation.trials import finished, trials_of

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
    home, key = home_of(screens, into, name)
    check_client(client)
    repeats = whole_number(repeats, "repeats", 1, MOST_REPEATS)
    with reporting(progress) as reporter:
        study = check_study(screens, pathways, reporter, **options)
        chosen, sets = _methods(methods, bool(study.split.add_share)), response_sets(study.labels, genes)
        held = study.held_out()
        columns, matched = matching(screens, groups, study.arguments["screen_key"], held.rows)
        rows = study.rows
        known = {pathway: values[rows] for pathway, values in study.labels.items()}
        confounded = confounded_labels(screens, columns, study.arguments["screen_key"], rows, known, reporter)
        cautions = [*filter(None, confounded["warning"]), *_cautions(study)]
        if (given := given_sets(genes)) and not any(own in sets.values() for own in given.values()):
            reporter.warn(f"The genes of {listed(given)} are not used, because the pathways are {listed(sets)}.")
        arguments = study.arguments | {
            "methods": None if methods is None else chosen,
            "genes": given_sets(genes),
            "repeats": repeats,
            "groups": None if groups is None else columns,
        }
        params = origin(screens, home, name, [*study.columns, *columns]) | {
            "arguments": arguments,
            "digest": study.digest(reporter),
            "genes": sets,
        }
        params["query"] = study.query

        wanted = [
            Run(fold, study.seed + repeat, method)
            for fold in range(len(study.folds))
            for method in chosen
            for repeat in range(1 if method in runs.UNTRAINED else repeats)
        ]
        for earlier in resumable(home, key, str(params["digest"])):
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


def _cautions(study: Study) -> list[str]:
    said = []
    for pathway in study.labels:
        short = [at for at, learned in enumerate(study.learned) if pathway in learned and study.shortage(at, pathway)]
        if short:
            names = listed(study.folds[at].name for at in short)
            said.append(f"{pathway} is unreliable with {names} held out: {study.shortage(short[0], pathway)}.")
    mixed = (len(set(labels[fold.test]) & {0, 1}) == 2 for fold in study.folds for labels in study.labels.values())
    if len(study.folds) > 1 and not any(mixed):
        said.append(
            "No fold holds out both stimulated and control cells, so only pooled results can be compared. Hold out "
            "by a column whose groups have both, such as the donor or the experiment."
        )
    if study.split.holdout == splits.RANDOM:
        said.append("A random split tests on cells of the same cultures that it trains on. New data will do worse.")
    return said
