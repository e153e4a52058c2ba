"""Read the cells that a model learns from, in memory that does not grow with their number."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from iris_widgets.data.counts import Counts
from iris_widgets.data.labels import UNLABELLED
from iris_widgets.data.storage import Rows, stacked
from iris_widgets.model.cells import TrainingCells
from iris_widgets.model.features import informative_genes
from iris_widgets.progress import Progress

MOST_LABELLED, MOST_UNLABELLED = 64_000, 20_000
_LEAST_QUERY = 100  # fewer cells do not show how they vary, and are not learned from
_CELLS_PER_STEP = 25  # ten passes
_LABELLED_TO_CHOOSE_GENES, _UNLABELLED_TO_CHOOSE_GENES = 16_000, 8_000


@dataclass(frozen=True)
class Source:
    """Some rows of a count matrix, with their batches, cells-by-pathways labels and covariates' codes."""

    counts: Counts
    rows: Rows
    batch: NDArray[np.int64]
    labels: NDArray[np.int8]
    covariates: tuple[NDArray[np.int64], ...]
    is_query: bool

    def sample(self, labelled: int, unlabelled: int, rng: np.random.Generator) -> "Source":
        """Keep up to so many cells. The largest conditions are cut first, so that a rare one stays whole."""
        order = rng.permutation(len(self.rows))
        known = np.asarray((self.labels[order] >= 0).any(axis=1))
        kept = order[known]
        if len(kept) > labelled:
            conditions = pd.DataFrame(self.labels[kept]).assign(batch=self.batch[kept])
            turn = conditions.groupby(list(conditions.columns)).cumcount().to_numpy()
            kept = kept[np.argsort(turn, kind="stable")[:labelled]]
        keep = np.sort(np.concatenate([kept, order[~known][:unlabelled]]))
        covariates = tuple(codes[keep] for codes in self.covariates)
        return Source(self.counts, self.rows[keep], self.batch[keep], self.labels[keep], covariates, self.is_query)

    def with_query(self, counts: Counts, rows: Rows, batch: NDArray[np.integer]) -> list["Source"]:
        """Add the query, if it has any rows. It brings neither labels nor covariates."""
        hidden = np.full((len(rows), self.labels.shape[1]), UNLABELLED, np.int8)
        unknown = tuple(np.full(len(rows), -1) for _ in self.covariates)
        query = Source(counts, rows, batch.astype(np.int64) + self.batch.max() + 1, hidden, unknown, True)
        return [self, query] if len(rows) else [self]


def read_all(sources: list[Source], genes: list[str], progress: Progress) -> TrainingCells:
    """Read every cell, and drop those that have no counts."""
    progress.stage("Reading counts", sum(len(source.rows) for source in sources))
    counts = stacked([block for each in sources for block in each.counts.blocks_of(genes, each.rows, progress)])
    counts.sort_indices()  # so that the order of genes in the file cannot change a sum
    cells = TrainingCells(
        counts,
        np.concatenate([source.labels for source in sources]),
        np.unique(np.concatenate([source.batch for source in sources]), return_inverse=True)[1],
        np.concatenate([np.full(len(source.rows), source.is_query) for source in sources]),
        tuple(map(np.concatenate, zip(*(source.covariates for source in sources), strict=True))),
    )
    return _with_counts(cells)


def read_informative(
    sources: list[Source], candidates: list[str], steps: int | None, rng: np.random.Generator, progress: Progress
) -> tuple[TrainingCells, list[str]]:
    """Read the informative genes, in no more cells than training for `steps` has a use for."""
    labelled = max(MOST_LABELLED, _CELLS_PER_STEP * (steps or 0))
    sources = [source.sample(labelled, MOST_UNLABELLED, rng) for source in sources]
    few = [source.sample(_LABELLED_TO_CHOOSE_GENES, _UNLABELLED_TO_CHOOSE_GENES, rng) for source in sources]
    cells = read_all(few, candidates, progress)
    progress.stage("Choosing genes")
    chosen = informative_genes(cells)
    genes = [candidates[index] for index in chosen]
    if all(len(part.rows) == len(whole.rows) for part, whole in zip(few, sources, strict=True)):
        cells = _with_counts(replace(cells, counts=cells.counts[:, chosen]))
    else:
        del cells
        cells = read_all(sources, genes, progress)
    too_few = [row for rows in cells.queries() if len(rows) < _LEAST_QUERY for row in rows]
    return cells.take(np.delete(np.arange(len(cells.batch)), too_few)), genes


def _with_counts(cells: TrainingCells) -> TrainingCells:
    return cells.take(np.flatnonzero(cells.counts.sum(axis=1) > 0))
