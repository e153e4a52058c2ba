"""Check once all that a held-out test needs, and hand each fold's training cells out without the others' labels."""

import hashlib
import json
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from typing import TYPE_CHECKING, Any, TypedDict

import numpy as np
import pandas as pd
from anndata import AnnData
from numpy.typing import NDArray

from iris_widgets import __version__
from iris_widgets.data.columns import cells_digest, check_anndata
from iris_widgets.data.counts import Counts, find_counts
from iris_widgets.data.labels import PathwayLabels, labels_to_read, read_labels
from iris_widgets.data.screens import DEFAULT_KEY, label_shortage, screen_of_cell
from iris_widgets.data.storage import Rows, for_workers
from iris_widgets.errors import InputError, whole_number
from iris_widgets.model import cohort
from iris_widgets.model.sampling import Source
from iris_widgets.model.settings import Architecture, Settings, recipe_settings
from iris_widgets.progress import Listener, Progress
from iris_widgets.validation.held_out import HeldOut
from iris_widgets.validation.splits import Fold, Groups, Split, make_folds, read_split

if TYPE_CHECKING:
    from distributed import Client


class StudyOptions(TypedDict, total=False):
    """The arguments that `evaluate` and `sweep` share: those of the split, and those of `train`."""

    holdout: str | Groups | None
    train_on: Groups | None
    add_share: float
    add_from: Groups | None
    screen_key: str | None
    use_screens: Iterable[object] | None
    query: AnnData | None
    layer: str | None
    query_layer: str | None
    recipe: str
    steps: int | None
    covariates: Iterable[str] | None
    architecture: Architecture | None
    epochs: Sequence[int] | None
    seed: int
    device: str


@dataclass(frozen=True, eq=False)
class Study:
    """Checked screens and their folds.

    Attributes
    ----------
    genes
        Those that a model may choose from.
    labels
        Every cell's, by pathway.
    learned
        For each fold, the pathways that `train` would learn from its training cells.
    arguments
        What gives this study again, as plain values.
    query
        The digest of any other cells that limit the genes.
    columns
        Those of `obs` that were read.
    """

    counts: Counts
    genes: list[str]
    screen: pd.Categorical
    labels: dict[str, NDArray[np.int8]]
    covariates: list[pd.Categorical]
    split: Split
    folds: list[Fold]
    learned: list[tuple[str, ...]]
    settings: Settings
    seed: int
    device: str
    arguments: dict[str, Any]
    query: str | None
    columns: list[str]

    @property
    def rows(self) -> Rows:
        """The cells that are in any fold, on either side."""
        return _rows_of(self.folds)

    def held_out(self) -> HeldOut:
        """Return the held-out cells, with no answers yet."""
        rows = np.concatenate([fold.test for fold in self.folds])
        fold = np.repeat(np.arange(len(self.folds)), [len(fold.test) for fold in self.folds])
        labels = np.column_stack([values[rows] for values in self.labels.values()])
        return HeldOut([fold.name for fold in self.folds], list(self.labels), rows, fold, labels, {})

    def training(self, fold: int, added: bool = True) -> Source:
        """Return a fold's training cells. It is all that a method is told about any label or covariate."""
        rows = self.folds[fold].train if added else np.setdiff1d(self.folds[fold].train, self.folds[fold].added)
        labels = np.column_stack([self.labels[name][rows] for name in self.learned[fold]])
        codes = tuple(groups[rows].remove_unused_categories().codes.astype(np.int64) for groups in self.covariates)
        return Source(self.counts, rows, self.screen.codes[rows].astype(np.int64), labels, codes, False)

    def shortage(self, fold: int, pathway: str) -> str:
        """Say what a fold's training cells lack for a pathway, if anything."""
        labels = self.labels[pathway][self.folds[fold].train]
        lack = label_shortage(int((labels == 1).sum()), int((labels == 0).sum()))
        return f"training has {lack}" if lack else ""

    def digest(self, progress: Progress) -> str:
        """Identify everything that a result depends on, so that a stored one can stand in for it."""
        progress.stage("Checking the counts", len(rows := self.rows))
        checksum = 0
        for block in self.counts.blocks(rows, progress):
            for array in (block.data, block.indices, block.indptr):
                checksum = zlib.crc32(np.ascontiguousarray(array).data, checksum)
        names = self.counts.genes.table["gene"].tolist()
        digest = hashlib.sha256(
            json.dumps([__version__, self.arguments, checksum, self.genes, names, list(self.labels)]).encode()
        )
        parts = [part for fold in self.folds for part in (fold.train, fold.test)]
        for values in (*self.labels.values(), *(groups.codes for groups in (self.screen, *self.covariates)), *parts):
            digest.update(values.tobytes())
        return digest.hexdigest()

    def sent_to(self, client: "Client | None") -> "Study":
        """Leave behind what a cluster's workers have no use for."""
        return (
            self if client is None else replace(self, counts=replace(self.counts, adata=for_workers(self.counts.adata)))
        )


def check_study(
    screens: AnnData,
    pathways: PathwayLabels | None,
    progress: Progress,
    *,
    holdout: str | Groups | None = None,
    train_on: Groups | None = None,
    add_share: float = 0,
    add_from: Groups | None = None,
    screen_key: str | None = None,
    use_screens: Iterable[object] | None = None,
    query: AnnData | None = None,
    layer: str | None = None,
    query_layer: str | None = None,
    recipe: str = "fast",
    steps: int | None = None,
    covariates: Iterable[str] | None = None,
    architecture: Architecture | None = None,
    epochs: Sequence[int] | None = None,
    seed: int = 0,
    device: str = "auto",
) -> Study:
    """Refuse what cannot be tested, before anything is trained."""
    progress.stage("Checking the data")
    check_anndata(screens)
    seed, told = whole_number(seed, "seed", 0, 2**31), labels_to_read(screens, pathways)
    columns = {name: label.column for name, label in told.items()}
    settings = recipe_settings(screens, columns, recipe, steps, covariates, architecture, epochs)
    split = read_split(screens, screen_key, holdout, train_on, add_share, add_from)
    screen = screen_of_cell(screens, screen_key)
    used = np.isin(np.arange(screens.n_obs), cohort.chosen_rows(screen, use_screens))
    cohort.check_labels(screens, told, progress)
    labels = {name: read_labels(screens, label) for name, label in told.items()}
    folds = make_folds(screens, split, used, labels, seed)
    learned = _learned(labels, folds, pathways is not None)
    counts = find_counts(screens, layer, screen_key, _rows_of(folds))
    query = None if query is screens else query
    genes = cohort.shared_genes(counts, None if query is None else find_counts(query, query_layer))
    arguments = {
        "pathways": {name: label.as_argument() for name, label in told.items()} if pathways is not None else None,
        **asdict(split),
        "screen_key": screen_key,
        "use_screens": None if use_screens is None else screen[used].remove_unused_categories().categories.tolist(),
        "layer": layer,
        "query_layer": query_layer,
        "seed": seed,
        **settings.arguments(told),
    }
    groups = cohort.covariates(screens, settings)
    return Study(
        counts,
        genes,
        screen,
        labels,
        groups,
        split,
        folds,
        learned,
        settings,
        seed,
        device,
        arguments,
        None if query is None else cells_digest(query),
        [*columns.values(), screen_key or DEFAULT_KEY, *split.columns(screens)],
    )


def _learned(labels: dict[str, NDArray[np.int8]], folds: list[Fold], asked_for: bool) -> list[tuple[str, ...]]:
    learned, problem = [], ""
    for fold in folds:
        try:
            own = {name: values[fold.train] for name, values in labels.items()}
            learned.append(tuple(cohort.learnable(own, asked_for, Listener())))
        except InputError as error:
            learned.append(())
            problem = f"With {fold.name!r} held out, {error}"
    if not any(learned):
        raise InputError(problem)
    return learned


def _rows_of(folds: list[Fold]) -> Rows:
    return np.unique(np.concatenate([part for fold in folds for part in (fold.train, fold.test)]))
