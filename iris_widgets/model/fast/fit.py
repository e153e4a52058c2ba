"""The training loop. It needs only torch, NumPy and SciPy."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.sparse import csr_array
from torch.nn import functional

from iris_widgets.model.cells import TrainingCells
from iris_widgets.model.devices import room_for_data
from iris_widgets.model.fast.cvae import GENE_PARTS, Caution, Cvae
from iris_widgets.model.inference import Floats, InputTransform, Layer
from iris_widgets.progress import Progress

MINIBATCH = 256
LEARNING_RATE = 3e-3
CLASSIFIER_WEIGHT = 50.0
_MOST_DEPTH = 50_000  # deeper cells are scaled down, or they would outweigh the others


@dataclass(frozen=True)
class Fit:
    """A trained classifier, and the loss per cell every few steps."""

    layers: tuple[Layer, ...]
    losses: list[tuple[int, float]]


def default_steps(cells: int) -> int:
    """Allow about 10 passes over the cells, within bounds that suit tiny and huge inputs."""
    return GENE_PARTS * min(max(10 * cells // MINIBATCH // GENE_PARTS, 50), 250)


def fit(
    cells: TrainingCells,
    targets: Floats,
    weights: Floats,
    transform: InputTransform,
    sizes: Mapping[str, int],
    caution: Caution,
    steps: int,
    seed: int,
    device: torch.device,
    progress: Progress,
) -> Fit:
    """Train the autoencoder on all cells and the heads on the weighted cells-by-pathways `targets`, jointly."""
    generator = torch.Generator(device).manual_seed(seed)
    network = Cvae(transform, int(cells.batch.max()) + 1, cells.labels.shape[1], sizes, caution, generator)
    others = [parameter for parameter in network.parameters() if parameter is not network.gene_weights]
    groups = [
        {"params": [network.gene_weights], "weight_decay": caution.weight_decay},
        {"params": others, "weight_decay": 0},
    ]
    optimiser = torch.optim.AdamW(groups, LEARNING_RATE, fused=True)
    order = _minibatch_rows(cells.labelled, steps, np.random.default_rng(seed))
    annotations = (torch.as_tensor(array[order], device=device) for array in (cells.batch, targets, weights))
    minibatches = zip(_minibatches(cells.counts, order, device), *annotations, strict=True)

    losses: list[tuple[int, float]] = []
    recent: list[torch.Tensor] = []
    for step, (counts, batch, target, weight) in enumerate(minibatches, start=1):
        bound, logits = network(counts, batch, step % GENE_PARTS)
        error = functional.binary_cross_entropy_with_logits(logits, target, weight, reduction="none")
        loss = (bound + CLASSIFIER_WEIGHT * error.sum(1)).mean()
        for group in optimiser.param_groups:
            group["lr"] = LEARNING_RATE * min(step / 20, 1, 2 * (1 - (step - 1) / steps))
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()

        recent.append(loss.detach())
        if step % GENE_PARTS == 0 or step == steps:  # once all genes had their turn; reading waits for the GPU
            losses.append((step, float(torch.stack(recent).mean())))
            if not math.isfinite(losses[-1][1]):
                break
            progress.advance(len(recent), loss=losses[-1][1])
            recent.clear()

    layers = network.classifier()
    if recent or not all(np.isfinite(layer.weight).all() and np.isfinite(layer.bias).all() for layer in layers):
        raise FloatingPointError(
            "Training diverged: the loss is not a number, so no model was made. "
            'Look for cells with extreme counts, or try another seed or device="cpu".'
        )
    return Fit(layers, losses)


def _minibatches(counts: csr_array, order: NDArray[np.int64], device: torch.device) -> Iterator[torch.Tensor]:
    """Yield dense counts on the device. They move there once if there is room, and otherwise stream."""

    def dense(rows: NDArray[np.int64] | slice) -> torch.Tensor:
        block = torch.from_numpy(counts[rows].toarray()).to(device)
        return block.mul_((_MOST_DEPTH / block.sum(1, keepdim=True)).clamp(max=1))

    if 4 * math.prod(counts.shape) > room_for_data(device):
        yield from map(dense, order)
        return
    resident = torch.empty(counts.shape, device=device)
    for start in range(0, len(resident), 2048):
        resident[start : start + 2048] = dense(slice(start, start + 2048))
    for rows in torch.as_tensor(order, device=device):
        yield resident.index_select(0, rows)


def _minibatch_rows(labelled: NDArray[np.bool_], steps: int, rng: np.random.Generator) -> NDArray[np.int64]:
    """Deal shuffled cells into equal minibatches, at least half labelled however large the query."""
    unlabelled = math.ceil(MINIBATCH * min(0.5, float(np.mean(~labelled))))
    parts = []
    for rows, share in ((np.flatnonzero(labelled), MINIBATCH - unlabelled), (np.flatnonzero(~labelled), unlabelled)):
        if share:
            passes = [rng.permutation(rows) for _ in range(math.ceil(steps * share / len(rows)))]
            parts.append(np.concatenate(passes)[: steps * share].reshape(steps, share))
    return np.hstack(parts)
