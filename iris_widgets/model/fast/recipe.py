"""From cells to networks: label the query provisionally, train, and set the threshold."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
import torch

from iris_widgets.data.transforms import log_scaled, some_rows
from iris_widgets.model.cells import TrainingCells
from iris_widgets.model.devices import describe_device
from iris_widgets.model.fast import fit
from iris_widgets.model.fast.cvae import Caution
from iris_widgets.model.fast.linear import with_linear_path
from iris_widgets.model.fast.provisional import provisional_labels
from iris_widgets.model.features import DEPTH, fit_transform
from iris_widgets.model.forward import run_layers
from iris_widgets.model.inference import Learned, Network
from iris_widgets.progress import Progress

if TYPE_CHECKING:
    from iris_widgets.model.settings import FastSettings

# A model that does not know which cells it will meet gives up some sharpness to be safer on all of them.
_WITH_QUERY, _FOR_ANY_CELLS = Caution(0.5, 0.4, 1.0), Caution(0.25, 0.6, 4.0)
_THRESHOLD_AT = 0.37
_SPARED_CONTROLS = 0.99


def learn(
    cells: TrainingCells,
    pathways: tuple[str, ...],
    settings: "FastSettings",
    seed: int,
    device: torch.device,
    progress: Progress,
) -> Learned:
    """Train the default model. No cell may be empty."""
    rng = np.random.default_rng(seed)
    queries, labelled = cells.queries(), cells.take(np.flatnonzero(cells.labelled))
    targets, weights = cells.labels.clip(min=0).astype(np.float32), cells.label_weights()
    if queries:
        progress.stage("Finding the responses in the query")
        found = provisional_labels(labelled, [cells.counts[rows] for rows in queries], DEPTH, rng, progress)
        for rows, labels in zip(queries, found, strict=True):
            targets[rows], weights[rows] = labels, 1

    transform = fit_transform(cells.counts, DEPTH, rng)
    steps = settings.steps or fit.default_steps(len(cells.batch))
    progress.stage(f"Training on {describe_device(device)}", steps)
    caution = _WITH_QUERY if queries else _FOR_ANY_CELLS
    result = fit.fit(cells, targets, weights, transform, settings.architecture, caution, steps, seed, device, progress)
    network = Network(result.layers, pathways)
    if queries:
        return Learned(transform, (network,), result.losses)
    sample = labelled.take(some_rows(np.arange(len(labelled.batch)), 8000, rng))
    return Learned(transform, with_linear_path(_sensitive(network, sample), labelled, DEPTH, rng), result.losses)


def _sensitive(network: Network, cells: TrainingCells) -> Network:
    """Lower each threshold from midway between the classes, as far as the controls leave room.

    Screens use saturating doses on cells that were chosen to respond. Elsewhere a response is weaker.
    """
    *others, last = network.layers
    logits = run_layers(network.layers, log_scaled(cells.counts, DEPTH))
    thresholds = np.zeros(len(last.bias), np.float32)
    for head, (values, labels) in enumerate(zip(logits.T, cells.labels.T, strict=True)):
        if len(off := values[labels == 0]) and len(on := values[labels == 1]):
            wanted = off.mean() + _THRESHOLD_AT * (on.mean() - off.mean())
            thresholds[head] = min(0, max(wanted, np.quantile(off, _SPARED_CONTROLS)))
    return replace(network, layers=(*others, replace(last, bias=last.bias - thresholds)))
