"""Follow values along an axis, in bins or smoothed."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from iris_widgets.data.transforms import group_sums
from iris_widgets.histories.bins import equal_bins
from iris_widgets.metrics import Doubles
from iris_widgets.progress import Progress

ERRORS = ("standard", "bootstrap")
RESAMPLES = 1000
_FINE_BINS = 500
_BLOCK = 4096


@dataclass(frozen=True)
class Averaging:
    """How to average: in `bins`, or at their centres with a Gaussian `bandwidth`, as a share of the axis."""

    bins: int
    bandwidth: float | None
    errors: str
    seed: int


def curves(position: Doubles, values: NDArray[np.floating], how: Averaging, progress: Progress) -> pd.DataFrame:
    """Return each `column`'s `mean` and its `error` at each `position`, with the `cells` in that bin."""
    edges, part = equal_bins(position, how.bins)
    points, cells, kernel = (edges[:-1] + edges[1:]) / 2, np.bincount(part, minlength=how.bins), np.eye(how.bins)
    if how.bandwidth is not None:  # cells are pooled in bins that are far narrower than the kernel
        edges, part = equal_bins(position, _FINE_BINS)
        apart = points[:, None] - (edges[:-1] + edges[1:]) / 2
        kernel = np.exp(-0.5 * (apart / (how.bandwidth * np.ptp(edges))) ** 2)
    parts, values = kernel.shape[1], values.astype(float)
    sizes, sums = np.bincount(part, minlength=parts)[:, None], group_sums(values, part, parts)
    with np.errstate(invalid="ignore", divide="ignore"):
        total, squared = kernel @ sizes, kernel**2
        mean, effective = kernel @ sums / total, total**2 / (squared @ sizes)
        if how.errors == "bootstrap":
            drawn = np.tensordot(kernel, _resampled_sums(values, part, parts, how.seed, progress), 1)
            error = (drawn[..., 1:] / drawn[..., :1]).std(1)
        else:
            scatter = squared @ group_sums(values**2, part, parts) - mean * (
                squared @ (2 * sums) - mean * (squared @ sizes)
            )
            error = np.sqrt(np.maximum(scatter, 0) * effective / (effective - 1)) / total
    column, point = np.indices(mean.T.shape).reshape(2, -1)
    table = {"column": column, "position": points[point], "cells": cells[point], "mean": mean.T.ravel()}
    return pd.DataFrame(table | {"error": np.where(effective > 1.5, error, np.nan).T.ravel()})


def _resampled_sums(
    values: NDArray[np.floating], part: NDArray[np.intp], parts: int, seed: int, progress: Progress
) -> Doubles:
    """Return parts by resamples by (weight, sums). Rubin's Bayesian bootstrap never leaves a small bin empty."""
    rng, sums = np.random.default_rng(seed), np.zeros((parts, RESAMPLES, 1 + values.shape[1]))
    counted = np.column_stack([np.ones(len(values)), values]).astype(np.float32)
    for number, own in enumerate(sums):
        members = counted[part == number]
        for start in range(0, len(members), _BLOCK):
            block = members[start : start + _BLOCK]
            own += rng.standard_exponential((RESAMPLES, len(block)), np.float32) @ block
            progress.advance(0)
    return sums
