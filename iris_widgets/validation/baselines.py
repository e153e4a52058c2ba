"""Elastic net, SVM and random forest, each tuned by cross-validation within the training cells.

As in the paper, the last two read 50 principal components. The elastic net reads the genes
themselves, which makes it much harder to beat.
"""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from sklearn.ensemble import RandomForestClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import enet_path
from sklearn.svm import LinearSVC

from iris_widgets.data.storage import Rows
from iris_widgets.data.transforms import log_scaled, mean_and_variance, principal_axes, some_rows
from iris_widgets.metrics import areas
from iris_widgets.model.features import DEPTH
from iris_widgets.model.inference import Floats
from iris_widgets.model.sampling import Source, read_informative
from iris_widgets.progress import Progress
from iris_widgets.validation import runs
from iris_widgets.validation.runs import Answer

MOST_CELLS = 20_000
COMPONENTS = 50
ALPHAS = (0.1, 0.03, 0.01, 0.003)
COSTS = (1e-4, 1e-2, 1.0, 100.0)
DEPTHS = (4, 8, None)
_PARTS = 3
_TREES, _TUNING_TREES, _CELLS_PER_TREE = 100, 20, 2000

Mask = NDArray[np.bool_]
Parts = NDArray[np.intp]


@dataclass(frozen=True, eq=False)
class _Fitted:
    """What turns standardised genes, and their components, into scores."""

    score: Callable[[Floats, Floats], NDArray[np.floating]]
    threshold: float
    setting: str


def classify(
    methods: Sequence[str],
    known: Source,
    pathways: Sequence[str],
    candidates: list[str],
    test: Rows,
    seed: int,
    progress: Progress,
) -> dict[str, dict[str, Answer]]:
    """Fit each method to each pathway, on the genes that IRIS would choose, and score the held-out cells."""
    rng = np.random.default_rng(seed)
    cells, genes = read_informative([known.sample(MOST_CELLS, 0, rng)], candidates, None, rng, progress)
    mean, variance = (moment.astype(np.float32) for moment in mean_and_variance(log_scaled(cells.counts, DEPTH)))

    def standardised(counts: csr_array) -> Floats:
        values: Floats = log_scaled(counts, DEPTH).toarray()
        values -= mean
        values /= np.sqrt(variance + 0.01)
        return values

    values = standardised(cells.counts)
    axes, _ = principal_axes(values[some_rows(np.arange(len(values)), 6000, rng)], COMPONENTS, rng)
    components, at_random = values @ axes, rng.permutation(len(values)) % _PARTS
    fitters: dict[str, Callable[[Mask, Parts], _Fitted]] = {
        runs.ELASTIC_NET: _ElasticNet(values).fit,
        runs.SVM: partial(_svm, components),
        runs.FOREST: partial(_forest, components, seed),
    }
    fitted = {}
    for pathway, labels in zip(pathways, cells.labels.T, strict=True):
        if not ((labels == 0).any() and (labels == 1).any()):
            continue
        parts = _by_screen(cells.batch, labels >= 0)
        parts = parts if _usable(parts, labels == 1) else np.where(labels >= 0, at_random, -1)
        for method in methods:
            progress.advance(0)
            fitted[method, pathway] = fitters[method](labels == 1, parts)

    scores: dict[tuple[str, str], list[NDArray[np.floating]]] = {key: [] for key in fitted}
    for block in known.counts.blocks_of(genes, test, progress):
        held, empty = standardised(block), block.sum(axis=1) == 0
        projected = held @ axes
        for key, fit in fitted.items():
            scores[key].append(np.where(empty, np.nan, fit.score(held, projected)))
    answers: dict[str, dict[str, Answer]] = {method: {} for method in methods}
    for (method, pathway), fit in fitted.items():
        joined = np.concatenate(scores[method, pathway], dtype=np.float32)
        answers[method][pathway] = Answer(joined, fit.threshold, fit.setting)
    return answers


def _by_screen(batch: NDArray[np.int64], labelled: Mask) -> Parts:
    """Deal whole screens into parts, so that tuning rewards what carries over to another. Unlabelled cells get -1."""
    turn = np.argsort(-np.bincount(batch, labelled), kind="stable").argsort()
    return np.where(labelled, turn[batch] % _PARTS, -1)


def _usable(parts: Parts, on: Mask) -> list[int]:
    """List the parts that have both classes, and leave both to the others."""
    sizes = np.array([np.bincount(on[parts == part], minlength=2) for part in range(_PARTS)])
    return [part for part, own in enumerate(sizes) if own.all() and (sizes.sum(0) - own).all()]


def _best(on: Mask, parts: Parts, scores_of: Callable[[int], Sequence[NDArray[np.floating]]]) -> int:
    """Return the number of the setting with the best mean AUPRC, given each setting's scores of a left-out part."""
    results = [[areas(scores, on[parts == part])[1] for scores in scores_of(part)] for part in _usable(parts, on)]
    return int(np.mean(results, axis=0).argmax()) if results else 1


class _ElasticNet:
    """The paper's least-squares elastic net. Pathways share the genes' Gram matrices, which are most of the work."""

    def __init__(self, values: Floats) -> None:
        self._values, self._parts, self._grams = values, np.empty(0, np.intp), list[Floats]()

    def fit(self, on: Mask, parts: Parts) -> _Fitted:
        if not np.array_equal(parts, self._parts):
            self._parts, self._grams = parts, [(own := self._values[parts == part]).T @ own for part in range(_PARTS)]
        best = _best(on, parts, lambda part: list((self._values @ self._path(on, part, ALPHAS))[parts == part].T))
        weights = self._path(on, None, ALPHAS[: best + 1])[:, -1]
        scores = self._values @ weights
        midway = (scores[on].mean() + scores[~on & (parts >= 0)].mean()) / 2
        return _Fitted(lambda genes, _: genes @ weights, float(midway), f"alpha {ALPHAS[best]:g}")

    def _path(self, on: Mask, left_out: int | None, alphas: Sequence[float]) -> Floats:
        rows = (self._parts >= 0) & (self._parts != left_out)
        target = np.where(rows, on - on[rows].mean(), 0).astype(np.float32)
        gram = sum(gram for part, gram in enumerate(self._grams) if part != left_out)
        # Given the Gram matrix, only the shape of the values is read.
        shape = np.broadcast_to(np.float32(0), (int(rows.sum()), self._values.shape[1]))
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)
            path = enet_path(
                shape,
                target[rows],
                alphas=alphas,
                precompute=gram,
                Xy=target @ self._values,
                check_input=False,
                tol=1e-2,
                max_iter=100,
            )
        return np.asarray(path[1], np.float32)


def _svm(components: Floats, on: Mask, parts: Parts) -> _Fitted:
    def fit(cost: float, left_out: int | None) -> Any:
        rows = (parts >= 0) & (parts != left_out)
        return LinearSVC(C=cost, class_weight="balanced", dual=False, tol=1e-3).fit(components[rows], on[rows])

    cost = COSTS[_best(on, parts, lambda p: [fit(cost, p).decision_function(components[parts == p]) for cost in COSTS])]
    machine = fit(cost, None)
    return _Fitted(lambda _, held: machine.decision_function(held), 0, f"C {cost:g}")


def _forest(components: Floats, seed: int, on: Mask, parts: Parts) -> _Fitted:
    def fit(depth: int | None, trees: int, left_out: int | None) -> Callable[[Floats], NDArray[np.floating]]:
        rows = (parts >= 0) & (parts != left_out)
        forest = RandomForestClassifier(
            trees,
            max_depth=depth,
            max_samples=min(int(rows.sum()), _CELLS_PER_TREE),
            class_weight="balanced",
            n_jobs=-1,
            random_state=seed,
        ).fit(components[rows], on[rows])
        # Threads would add the trees' votes in an order that varies between runs.
        return lambda held: forest.set_params(n_jobs=1).predict_proba(held)[:, 1]

    depth = DEPTHS[_best(on, parts, lambda p: [fit(d, _TUNING_TREES, p)(components[parts == p]) for d in DEPTHS])]
    votes = fit(depth, _TREES, None)
    return _Fitted(lambda _, held: votes(held), 0.5, f"depth {depth or 'unlimited'}")
