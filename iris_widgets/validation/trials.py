"""Fit methods to a fold's training cells, and score its held-out cells. A trial is what one worker takes on."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import TYPE_CHECKING

import numpy as np

from iris_widgets.cluster import distribute
from iris_widgets.data.counts import Counts
from iris_widgets.data.storage import Rows
from iris_widgets.metrics import best_threshold
from iris_widgets.model.codes import THRESHOLD
from iris_widgets.model.learning import learn
from iris_widgets.model.model import Model
from iris_widgets.model.settings import Settings
from iris_widgets.progress import Listener, Progress
from iris_widgets.signatures.gene_sets import Weights, match_sets, progeny_set
from iris_widgets.validation import runs
from iris_widgets.validation.runs import Answer, Answers, Run
from iris_widgets.validation.study import Study

if TYPE_CHECKING:
    from distributed import Client

_NO_CLASSES = "its training cells lack stimulated or control cells that have counts"


@dataclass(frozen=True)
class Trial:
    """Runs of one fold and seed that share their work, with the response `genes`, or `settings` of their own."""

    runs: tuple[Run, ...]
    genes: Mapping[str, Weights]
    settings: Settings | None = None


def trials_of(wanted: Sequence[Run], genes: Mapping[str, Weights]) -> list[Trial]:
    """Bundle runs, fold by fold, so that a test that is stopped has whole folds to show."""

    def bundle(run: Run) -> tuple[int, int, int]:
        return run.fold, run.seed, -1 if run.method in runs.CLASSIFIERS else runs.METHODS.index(run.method)

    return [Trial(tuple(members), genes) for _, members in groupby(sorted(wanted, key=bundle), bundle)]


def finished(
    study: Study, trials: Sequence[Trial], client: "Client | None", progress: Progress
) -> Iterator[tuple[int, Answers]]:
    """Yield each trial's number and answers, as they come."""
    if not trials:
        return
    progress.stage("Loading PyTorch")
    if client is None:
        from iris_widgets.model.devices import resolve_device

        resolve_device(study.device)
    folds = len({trial.runs[0].fold for trial in trials})
    progress.stage(f"Training and testing on {folds} fold{'s' * (folds != 1)}", sum(map(_effort, trials)))
    tasks = ((trial, Listener(None if client else progress)) for trial in trials)
    for number, answers in distribute(_answer, study.sent_to(client), tasks, client, progress):
        yield number, answers
        progress.advance(_effort(trials[number]))


def model_scores(model: Model, counts: Counts, rows: Rows, device: str, progress: Progress) -> dict[str, Answer]:
    """Predict some cells."""
    from iris_widgets.model.scanning import predictor_of

    measured = np.isin(model.genes, counts.genes.table["gene"].tolist())
    predictor = predictor_of(model, measured, device)
    blocks = counts.blocks_of(np.compress(measured, model.genes).tolist(), rows, progress)
    probabilities = np.concatenate([predictor(block)[0] for block in blocks])
    return {name: Answer(scores, THRESHOLD) for name, scores in zip(model.pathways, probabilities.T, strict=True)}


def untrained_scores(
    method: str, genes: Mapping[str, Weights], counts: Counts, rows: Rows, progress: Progress
) -> dict[str, Answer]:
    """Score cells by response genes, by PROGENy's weights or all alike, with no threshold yet."""
    if method == runs.CHANCE:
        return {name: Answer(np.zeros(len(rows), np.float32)) for name in genes}
    sets = {name: progeny_set(name) if method == runs.PROGENY else ("", weights) for name, weights in genes.items()}
    matched = match_sets(counts.genes, [weights for _, weights in sets.values()])
    scores = (
        counts.log_normalised_sums(matched.genes, matched.matrix, rows, progress) if matched.genes else matched.matrix
    )
    absent = "PROGENy has no such pathway" if method == runs.PROGENY else "no response genes are given for this pathway"
    answers = {}
    for at, (name, found, total) in enumerate(zip(sets, matched.found, matched.total, strict=True)):
        setting = f"{sets[name][0]} {found} of {total} genes".strip()
        reason = "none of its genes was measured" if total else absent
        answers[name] = Answer(scores[:, at], setting=setting) if found else Answer(reason=reason)
    return answers


def _effort(trial: Trial) -> int:
    return 1 if trial.runs[0].method in runs.UNTRAINED else 30


def _answer(study: Study, trial: Trial, progress: Progress) -> Answers:
    first = trial.runs[0]
    pathways, test = study.learned[first.fold], study.folds[first.fold].test
    found: dict[str, dict[str, Answer]] = {}
    if first.method in runs.UNTRAINED:
        found[first.method] = _thresholded(study, first, trial.genes, progress)
    elif pathways and first.method in runs.NETWORKS:
        found[first.method] = _network(study, trial.settings or study.settings, first, progress)
    elif pathways:
        from iris_widgets.validation.baselines import classify

        methods = [run.method for run in trial.runs]
        found = classify(methods, study.training(first.fold), pathways, study.genes, test, first.seed, progress)
    unlearned = {name: Answer(reason=study.shortage(first.fold, name) or _NO_CLASSES) for name in study.labels}
    return {run: unlearned | found.get(run.method, {}) for run in trial.runs}


def _network(study: Study, settings: Settings, run: Run, progress: Progress) -> dict[str, Answer]:
    known = study.training(run.fold, added=run.method != runs.WITHOUT_ADDED)
    test, labels = study.folds[run.fold].test, known.labels.copy()
    if run.method == runs.SHUFFLED:
        rng = np.random.default_rng([run.seed, run.fold])
        for column in labels.T:
            column[column >= 0] = rng.permutation(column[column >= 0])
    both = (labels == 0).any(axis=0) & (labels == 1).any(axis=0)
    if not both.any():
        return {}
    known, pathways = replace(known, labels=labels[:, both]), tuple(np.compress(both, study.learned[run.fold]).tolist())
    # All in one batch: their own batches might be their conditions.
    sources = [known] if run.method == runs.WITHOUT_QUERY else known.with_query(known.counts, test, np.zeros_like(test))
    model = learn(sources, study.genes, pathways, settings, run.seed, study.device, progress)
    return model_scores(model, known.counts, test, study.device, progress)


def _thresholded(study: Study, run: Run, genes: Mapping[str, Weights], progress: Progress) -> dict[str, Answer]:
    """Take each threshold from the ROC curve of the training cells, if they have both classes."""
    fold = study.folds[run.fold]
    rows = np.union1d(fold.train, fold.test)
    train, test = np.searchsorted(rows, fold.train), np.searchsorted(rows, fold.test)
    answers = untrained_scores(run.method, genes, study.counts, rows, progress)
    for name, answer in answers.items():
        if not answer.reason:
            labels = np.where(np.isnan(answer.scores[train]), -1, study.labels[name][fold.train])
            has_one = run.method != runs.CHANCE and (labels == 0).any() and (labels == 1).any()
            cut = best_threshold(answer.scores[train][labels >= 0], labels[labels >= 0] == 1) if has_one else np.nan
            answers[name] = replace(answer, scores=answer.scores[test], threshold=cut)
    return answers
