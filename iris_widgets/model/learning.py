"""From checked sources of cells to a model. PyTorch and scvi-tools are imported here, when they are needed."""

import numpy as np

from iris_widgets.data.transforms import log_scaled, some_rows
from iris_widgets.errors import InputError
from iris_widgets.model import cohort
from iris_widgets.model.familiarity import fit_familiarity
from iris_widgets.model.model import SKETCH, Model
from iris_widgets.model.sampling import Source, read_all, read_informative
from iris_widgets.model.seen import sketch
from iris_widgets.model.settings import PaperSettings, Settings
from iris_widgets.progress import Progress


def learn(
    sources: list[Source],
    genes: list[str],
    pathways: tuple[str, ...],
    settings: Settings,
    seed: int,
    device: str,
    progress: Progress,
) -> Model:
    """Read the cells, run a recipe, and describe what it learned."""
    progress.stage("Loading PyTorch")
    from iris_widgets.model.devices import describe_device, resolve_device
    from iris_widgets.model.importance import gene_importance

    where, rng = resolve_device(device), np.random.default_rng(seed)
    if isinstance(settings, PaperSettings):
        cells = read_all(sources, genes, progress)
    else:
        cells, genes = read_informative(sources, genes, settings.steps, rng, progress)
    labels = cohort.describe_pathways(dict(zip(pathways, cells.labels.T, strict=True)))
    if lost := [f"{p.name} has {p.unreliable}" for p in labels if not (p.stimulated and p.control)]:
        raise InputError(f"Among cells that have counts, {'; '.join(lost)}. Check the screens' count matrix.")
    if isinstance(settings, PaperSettings):
        from iris_widgets.model.paper import recipe as by_scvi

        learned = by_scvi.learn(cells, pathways, settings, seed, where, progress)
    else:
        from iris_widgets.model.fast import recipe as by_cvae

        learned = by_cvae.learn(cells, pathways, settings, seed, where, progress)

    labelled = np.flatnonzero(cells.labelled)
    values = log_scaled(cells.counts[some_rows(labelled, 2000, rng)], learned.transform.depth)
    importance = gene_importance(learned.networks, pathways, values)
    familiarity = fit_familiarity(cells.counts[some_rows(np.arange(len(cells.batch)), 6000, rng)], rng)
    facts = {
        "labelled_cells": len(labelled),
        "unlabelled_cells": len(cells.batch) - len(labelled),
        SKETCH: sketch(cells.counts[labelled]),
        "device": describe_device(where),
        "losses": [[step, round(loss, 2)] for step, loss in learned.losses],
    }
    return Model(
        tuple(genes), labels, learned.transform, learned.networks, importance, False, facts, familiarity=familiarity
    )
