"""AUROC, average precision and their curves, from counts of cells by score.

Working from counts lets one pass serve thousands of resamplings. The values are scikit-learn's.
"""

import numpy as np
from numpy.typing import NDArray

Doubles = NDArray[np.float64]
SIGNIFICANT = 0.05
"""The level of every test, after any correction."""


def counts_by_score(scores: NDArray[np.floating], on: NDArray[np.bool_]) -> tuple[Doubles, Doubles]:
    """Count the stimulated and the control cells at each distinct score, from the highest."""
    values, level = np.unique(-scores, return_inverse=True)
    stimulated, control = (np.bincount(level[kind], minlength=len(values)).astype(float) for kind in (on, ~on))
    return stimulated, control


def areas_of_counts(on: Doubles, off: Doubles) -> tuple[Doubles, Doubles]:
    """Return AUROC and average precision along the last axis; NaN without both classes."""
    hits, errors, positives, negatives = on.cumsum(-1), off.cumsum(-1), on.sum(-1), off.sum(-1)
    both = np.where((positives > 0) & (negatives > 0), positives, np.nan)
    precision = hits / np.maximum(hits + errors, 1e-12)
    return (off * (hits - on / 2)).sum(-1) / (both * negatives), (on * precision).sum(-1) / both


def areas(scores: NDArray[np.floating], on: NDArray[np.bool_]) -> tuple[float, float]:
    """Return AUROC and average precision; NaN without both classes."""
    auroc, auprc = areas_of_counts(*counts_by_score(scores, on))
    return float(auroc), float(auprc)


def f1_of_counts(hits: Doubles, called: Doubles, positives: Doubles) -> Doubles:
    """Return F1; NaN without stimulated cells, where recall has no meaning."""
    return 2 * hits / np.where(positives > 0, called + positives, np.nan)


def roc_and_precision(on: Doubles, off: Doubles, grid: Doubles) -> tuple[Doubles, Doubles]:
    """Return the true-positive rate at a grid of false-positive rates, and the precision at one of recalls."""
    hits, errors = on.cumsum(), off.cumsum()
    reached = np.searchsorted(hits, np.maximum(grid * hits[-1], 0.5)).clip(max=len(hits) - 1)
    roc = np.interp(grid, np.append(0, errors / errors[-1]), np.append(0, hits / hits[-1]))
    return roc, hits[reached] / (hits + errors)[reached]


def best_threshold(scores: NDArray[np.floating], on: NDArray[np.bool_]) -> float:
    """Return the cut, midway between two scores, at which the true-positive rate most exceeds the false."""
    values, (hits, errors) = np.unique(scores)[::-1].astype(float), counts_by_score(scores, on)
    if len(values) == 1:
        return float(values[0])
    best = int(np.argmax((hits.cumsum() / hits.sum() - errors.cumsum() / errors.sum())[:-1]))
    return float(values[best : best + 2].mean())
