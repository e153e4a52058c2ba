"""How well a data set's genes match a model's."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from iris_widgets.data.counts import Counts
from iris_widgets.data.genes import UNMEASURED
from iris_widgets.errors import listed
from iris_widgets.model.model import Model

LEAST_COVERAGE = 0.5
_LEAST_BATCH = 100
_SUSPICIOUS_SHARE = 0.2


@dataclass(frozen=True, repr=False)
class Coverage:
    """The report that `predict` returns.

    Attributes
    ----------
    genes
        One row per model `gene`: the names in the data that it was `matched_to`, `how`, and its
        `importance`, averaged over the pathways.
    pathways
        One row per `pathway`: its `coverage`, which is the share of its importance that lies in
        measured genes, and why it is `unreliable`, if it is.
    source
        The matrix that held the counts.
    empty_cells
        The number of cells that had no counts in the model's genes, and so have no prediction.
    unfamiliar_cells
        The number of cells that lie far from all that the model was trained on; None if it cannot tell.
    """

    genes: pd.DataFrame
    pathways: pd.DataFrame
    source: str
    species: str
    empty_cells: int = 0
    unfamiliar_cells: int | None = None

    @property
    def measured(self) -> NDArray[np.bool_]:
        """Which of the model's genes the data have."""
        return (self.genes["how"] != UNMEASURED).to_numpy()

    def __repr__(self) -> str:
        kinds = ", ".join(f"{count:,} {how}" for how, count in self.genes["how"].value_counts().items())
        lines = [
            f"Counts: {self.source} ({self.species} gene names)",
            f"Matched {self.measured.sum():,} of the model's {len(self.genes):,} genes: {kinds}",
            "Coverage, weighted by importance:",
            *(
                f"  {row.pathway!s}: {row.coverage:.1%}"
                + (f" (unreliable: {row.unreliable!s})" if row.unreliable else "")
                for row in self.pathways.itertuples()
            ),
        ]
        if self.empty_cells:
            lines.append(f"No prediction for {self.empty_cells:,} cells without counts in these genes")
        if self.unfamiliar_cells:
            lines.append(f"{self.unfamiliar_cells:,} cells are unlike any in training; trust their calls less")
        return "\n".join(lines)


def gene_coverage(counts: Counts, model: Model) -> Coverage:
    """Match a model's genes to those of a data set."""
    genes = counts.genes.report(model.genes).assign(importance=model.importance.mean(1))
    missing = model.importance[(genes["how"] == UNMEASURED).to_numpy()].sum(0, dtype=np.float64)
    pathways = pd.DataFrame(
        {
            "pathway": model.pathways,
            "coverage": np.maximum(1 - missing, 0),
            "unreliable": [label.unreliable or "" for label in model.labels],
        }
    )
    return Coverage(genes, pathways, counts.source, counts.genes.species)


def padding_warning(detected: NDArray[np.bool_], batch: pd.Categorical, model: Model, coverage: Coverage) -> str | None:
    """Describe the batches in which important genes have no counts at all, as after an outer join.

    It can only be a warning: a cell's prediction must not depend on the other cells.
    """
    silent = ~detected @ model.importance[coverage.measured]
    silent[np.bincount(batch.codes) < _LEAST_BATCH] = 0
    if silent.max() < _SUSPICIOUS_SHARE:
        return None
    batches = batch.categories[silent.max(1) >= _SUSPICIOUS_SHARE]
    return (
        f"Genes that carry up to {silent.max():.0%} of the evidence for {model.pathways[silent.max(0).argmax()]} have "
        f"no counts at all in {listed(batches)}. If they were not measured there, as after an outer join, "
        "those calls are wrong: predict these cells by themselves, without those genes."
    )
