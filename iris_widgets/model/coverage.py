"""How well a data set's genes match a model's."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from anndata import AnnData
from numpy.typing import NDArray

from iris_widgets.data.columns import check_anndata
from iris_widgets.data.counts import Counts, find_counts
from iris_widgets.data.genes import UNMEASURED
from iris_widgets.data.simulated import simulated_share
from iris_widgets.data.storage import Rows
from iris_widgets.errors import InputError, listed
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

    @property
    def measured_genes(self) -> list[str]:
        """The names of those genes, in the model's order."""
        return list(self.genes["gene"][self.measured])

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


def check_model(adata: AnnData, model: Model) -> None:
    """Refuse what is not a model, or is none for these cells."""
    if not isinstance(model, Model):
        raise InputError(f"Expected a model, not a {type(model).__name__}. Get one from iw.train or iw.load_model.")
    check_anndata(adata)
    if model.simulated and simulated_share(adata) < 1:
        raise InputError(
            "This model was trained on simulated cells, and says nothing about real ones. "
            "Train on real screens, or load a model that was."
        )


def match_genes(adata: AnnData, model: Model, layer: str | None, rows: Rows | None = None) -> tuple[Counts, Coverage]:
    """Find the counts, and match a model's genes to theirs."""
    counts = find_counts(adata, layer, rows=rows)
    if model.genes_as_written:
        counts = replace(counts, genes=counts.genes.under_names(model.genes))
    genes = counts.genes.report(model.genes).assign(importance=model.importance.mean(1))
    missing = model.importance[(genes["how"] == UNMEASURED).to_numpy()].sum(0, dtype=np.float64)
    pathways = pd.DataFrame(
        {
            "pathway": model.pathways,
            "coverage": np.maximum(1 - missing, 0),
            "unreliable": [label.unreliable or "" for label in model.labels],
        }
    )
    return counts, Coverage(genes, pathways, counts.source, counts.genes.species)


def require_enough(coverage: Coverage) -> None:
    """Refuse data that lack too much of any pathway's evidence."""
    worst = coverage.pathways.sort_values("coverage").iloc[0]
    if worst["coverage"] < LEAST_COVERAGE:
        absent = coverage.genes[~coverage.measured].sort_values("importance", ascending=False)["gene"]
        raise InputError(
            f"These data measure {coverage.measured.sum():,} of the model's {len(coverage.genes):,} genes, which "
            f"carry {worst['coverage']:.0%} of the evidence for {worst['pathway']}; {LEAST_COVERAGE:.0%} is needed. "
            f"Missing are {listed(absent, 5)}. Use counts of all genes, not a subset. For a targeted panel, "
            "train on screens cut to the panel's genes, or use response scores."
        )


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
