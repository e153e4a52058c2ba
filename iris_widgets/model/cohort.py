"""Decide which screens, pathways and genes a model can learn from."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd
from anndata import AnnData
from numpy.typing import NDArray

from iris_widgets.data import keys
from iris_widgets.data.columns import as_text, groups_of
from iris_widgets.data.counts import Counts
from iris_widgets.data.labels import CONTROL, STIMULATED, UNLABELLED, Label, guesswork
from iris_widgets.data.screens import FEW_CELLS, label_shortage
from iris_widgets.data.storage import Rows
from iris_widgets.errors import InputError, listed
from iris_widgets.model.model import Pathway
from iris_widgets.model.settings import PaperSettings, Settings
from iris_widgets.progress import Progress

LEAST_SHARED = 0.3
LEAST_GENES = 10


def chosen_rows(screens: pd.Categorical, use_screens: Iterable[object] | None) -> Rows:
    """Return the rows of the screens that are to be used."""
    if use_screens is None:
        return np.arange(len(screens))
    names = [as_text(name) for name in ([use_screens] if np.isscalar(use_screens) else use_screens)]
    if (absent := [name for name in names if name not in screens.categories]) or not names:
        problem = f"There is no screen {listed(absent)}" if names else "No screen is chosen"
        raise InputError(f"{problem}. Choose from {listed(screens.categories)}.")
    return np.flatnonzero(screens.isin(names))


def check_labels(screens: AnnData, labels: dict[str, Label], progress: Progress) -> None:
    """Refuse names that cannot be stored, and say how labels were read where there was a choice."""
    keys.check_pathway_names(labels, flagged=True)
    for label in labels.values():
        if message := guesswork(groups_of(screens, label.column).categories.tolist(), label):
            progress.warn(message)


def learnable(read: dict[str, NDArray[np.int8]], asked_for: bool, progress: Progress) -> dict[str, NDArray[np.int8]]:
    """Leave out the pathways that cannot be learned from their labels.

    One with few cells in a class is kept only if it was `asked_for` by name, or is all there is.
    """
    found = {name: _counted(name, values) for name, values in read.items()}
    keep_scarce = asked_for or all(pathway.unreliable for pathway in found.values())
    kept = [p.name for p in found.values() if p.stimulated and p.control and (keep_scarce or not p.unreliable)]
    if not kept:
        raise InputError(
            "; ".join(f"{pathway.name} has {pathway.unreliable}" for pathway in found.values())
            + ". A pathway needs both stimulated and control cells, and unknown labels count as neither. "
            "Add a screen that has both, or name another label column."
        )
    for pathway in found.values():
        if pathway.unreliable:
            fate = "will be marked unreliable" if pathway.name in kept else "is left out"
            progress.warn(f"{pathway.name} {fate}: it has {pathway.unreliable}, and should have {FEW_CELLS} or more.")
    kept_labels = {name: read[name] for name in kept}
    for pathway in describe_pathways(kept_labels):
        if pathway.unreliable and not found[pathway.name].unreliable:
            progress.warn(f"{pathway.name} will be marked unreliable: it has {pathway.unreliable}.")
    return kept_labels


def describe_pathways(labels: dict[str, NDArray[np.int8]]) -> tuple[Pathway, ...]:
    """Count each pathway's labelled cells, and note those that the screens cannot tell from another."""
    described = []
    for name, own in labels.items():
        pathway = _counted(name, own)
        twins = [other for other in labels if other != name and _inseparable(own, labels[other])]
        reason = f"labels that nearly always follow those of {twins[0]}" if twins else None
        described.append(replace(pathway, unreliable=pathway.unreliable or reason))
    return tuple(described)


def _inseparable(own: NDArray[np.int8], other: NDArray[np.int8]) -> bool:
    """Whether the other pathway's label gives away this one's, as when two ligands are always added together."""
    own, other = own[own != UNLABELLED], other[own != UNLABELLED]
    exceptions = min(int((own != other).sum()), int((own != 1 - other).sum()))
    return exceptions < min(FEW_CELLS, 0.02 * len(own))


def _counted(name: str, labels: NDArray[np.int8]) -> Pathway:
    stimulated, control = int((labels == STIMULATED).sum()), int((labels == CONTROL).sum())
    return Pathway(name, stimulated, control, label_shortage(stimulated, control))


def covariates(screens: AnnData, settings: Settings) -> list[pd.Categorical]:
    """Read the covariates, which only the paper's recipe has."""
    return [groups_of(screens, name) for name in settings.covariates] if isinstance(settings, PaperSettings) else []


def shared_genes(screens: Counts, query: Counts | None) -> list[str]:
    """List the genes of the screens, without those that the query did not measure."""
    genes = screens.genes.distinct()
    if len(genes) < LEAST_GENES:
        raise InputError(f"The screens have {len(genes)} genes, and {LEAST_GENES} are needed. Use all genes.")
    if query is None:
        return genes
    shared = sorted(set(genes) & set(query.genes.table["gene"].tolist()))
    # Screens often list every annotated gene, and an atlas only those that it detected.
    if len(shared) < max(LEAST_GENES, LEAST_SHARED * min(len(genes), 12_000)):
        raise InputError(
            f"The cells to be predicted measure only {len(shared):,} of the screens' {len(genes):,} genes. "
            "Use counts of all genes, not a subset. For a targeted panel, cut the screens to the panel's genes."
        )
    return shared
