"""The cells that a network is trained on, as plain arrays."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array


@dataclass(frozen=True, eq=False)
class TrainingCells:
    """Arrays with one row per cell.

    Attributes
    ----------
    labels
        One column per pathway: 1 stimulated, 0 control, -1 unlabelled.
    batch
        The cell's screen, or its batch of the query, numbered from 0.
    in_query
        Whether the cell came with the query, and not with the screens.
    covariates
        The codes of each covariate; -1 if it is unknown.
    """

    counts: csr_array
    labels: NDArray[np.int8]
    batch: NDArray[np.int64]
    in_query: NDArray[np.bool_]
    covariates: tuple[NDArray[np.int64], ...] = ()

    @property
    def labelled(self) -> NDArray[np.bool_]:
        """Which cells have a label for any pathway."""
        return np.asarray((self.labels >= 0).any(axis=1))

    def take(self, rows: NDArray[np.intp]) -> "TrainingCells":
        """Keep the cells at some sorted rows."""
        if len(rows) == len(self.batch):
            return self
        batch = np.unique(self.batch[rows], return_inverse=True)[1]
        covariates = tuple(codes[rows] for codes in self.covariates)
        return TrainingCells(self.counts[rows], self.labels[rows], batch, self.in_query[rows], covariates)

    def queries(self) -> list[NDArray[np.intp]]:
        """List the rows of the query, and those of the screens that have no labels, such as a joined atlas."""
        foreign = ~np.isin(self.batch, self.batch[self.labelled])
        return [rows for part in (self.in_query, ~self.in_query) if len(rows := np.flatnonzero(foreign & part))]

    def contrasts(self) -> NDArray[np.float32]:
        """Centre the labels within each screen, so that what sets screens apart is not taken for a response.

        Where screens hardly ever have both classes, there is nothing to go by but the screens' differences.
        """
        contrasts = np.zeros(self.labels.shape, np.float32)
        for contrast, labels in zip(contrasts.T, self.labels.T, strict=True):
            known = labels >= 0
            batch, on = self.batch[known], labels[known]
            within = on - (np.bincount(batch, on) / np.maximum(np.bincount(batch), 1))[batch]
            overall = on - on.sum() / max(len(on), 1)
            contrast[known] = within if within @ within > 0.05 * (overall @ overall) else overall
        return contrasts

    def label_weights(self) -> NDArray[np.float32]:
        """Weigh labels so that a pathway's two classes count equally in each screen that has both."""
        weights = np.zeros(self.labels.shape, np.float32)
        for weight, labels in zip(weights.T, self.labels.T, strict=True):
            known = labels >= 0
            batch, on = self.batch[known], labels[known].astype(np.intp)
            sizes = np.zeros((batch.max() + 1, 2))
            np.add.at(sizes, (batch, on), 1)
            # The extra cells keep a screen's stray cell from outweighing hundreds of others.
            by_screen = ((sizes.mean(1, keepdims=True) + 20) / (sizes + 20))[batch, on]
            weight[known] = by_screen * 0.5 * len(on) / np.bincount(on, by_screen)[on]
        return weights
