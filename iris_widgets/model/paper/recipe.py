"""Train as the paper does, with stock scvi-tools: scVI on all cells, then one scANVI per pathway."""

import logging
import math
import os
import random
import threading
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import count
from typing import Any

import numpy as np
import pandas as pd
import scvi
import torch
from anndata import AnnData
from lightning.pytorch import Callback
from scipy.sparse import csr_matrix

from iris_widgets.model.cells import TrainingCells
from iris_widgets.model.devices import describe_device
from iris_widgets.model.features import fit_transform
from iris_widgets.model.inference import Learned, Network
from iris_widgets.model.paper.layers import classifier_layers
from iris_widgets.model.settings import PaperSettings
from iris_widgets.progress import Progress

_CLASSES = ["Ctrl", "Stim", "unknown"]  # a label of -1 picks the last
_TRAINING_SHARE = 0.9
_KL_WARM_UP = {"n_steps_kl_warmup": 1600, "n_epochs_kl_warmup": None}
_one_at_a_time = threading.Lock()


def learn(
    cells: TrainingCells,
    pathways: tuple[str, ...],
    settings: PaperSettings,
    seed: int,
    device: torch.device,
    progress: Progress,
) -> Learned:
    """Train one scVI for each distinct architecture, and each pathway's scANVI from its scVI."""
    adata, batch_size = as_scvi_data(cells), _batch_size(cells)
    architectures = [tuple(settings.architecture[name].items()) for name in pathways]
    scvi_epochs, scanvi_epochs = settings.epochs
    total = len(set(architectures)) * scvi_epochs + len(pathways) * scanvi_epochs
    progress.stage(f"Training scVI and scANVI on {describe_device(device)}", total)

    autoencoders, networks, watch = {}, [], _Watch(progress)
    with _seeded_and_quiet(seed):
        for column, (name, sizes) in enumerate(zip(pathways, architectures, strict=True)):
            if sizes not in autoencoders:
                autoencoders[sizes] = scvi.model.SCVI(adata, gene_likelihood="zinb", **dict(sizes))
                watch.train(autoencoders[sizes], scvi_epochs, device, batch_size=batch_size)
            model = scvi.model.SCANVI.from_scvi_model(autoencoders[sizes], _CLASSES[-1], f"label{column}")
            watch.train(model, scanvi_epochs, device, batch_size=batch_size, plan_kwargs=dict(_KL_WARM_UP))
            state = {key: tensor.cpu().numpy() for key, tensor in model.module.state_dict().items()}
            networks.append(Network(classifier_layers(state, _CLASSES.index("Stim")), (name,)))
    return Learned(fit_transform(cells.counts, None, np.random.default_rng(seed)), tuple(networks), watch.losses)


def as_scvi_data(cells: TrainingCells) -> AnnData:
    """Register the cells with scvi-tools. Pathway `n` is labelled in the column `label<n>`."""
    # A cell type that is named for its treatment would give a held-out label away.
    covariates = {f"covariate{n}": np.where(cells.labelled, codes, -1) for n, codes in enumerate(cells.covariates)}
    labels = {f"label{n}": np.take(_CLASSES, codes).astype(object) for n, codes in enumerate(cells.labels.T)}
    obs = pd.DataFrame({"batch": cells.batch} | covariates | labels).rename(index=str)
    adata = AnnData(csr_matrix(cells.counts), obs)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about fractional counts and small batches, which were judged already
        scvi.model.SCVI.setup_anndata(adata, batch_key="batch", categorical_covariate_keys=list(covariates) or None)
    return adata


def _batch_size(cells: TrainingCells) -> int:
    """Return scvi-tools' 128, or a little more where that would leave one cell, which batch normalisation refuses."""
    labelled = (cells.labels >= 0).sum(0).tolist()

    def trained(size: int) -> int:
        return math.ceil(_TRAINING_SHARE * size)

    total = len(cells.batch)
    sizes = [trained(total), *map(trained, labelled), *(trained(n) + trained(total - n) for n in labelled)]
    return next(size for size in count(128) if all(cells % size != 1 or cells == 1 for cells in sizes))


class _Watch(Callback):
    """Reports each epoch's loss, and lets the reporter stop the work between minibatches."""

    def __init__(self, progress: Progress) -> None:
        self._progress, self._recent = progress, list[torch.Tensor]()
        self.losses: list[tuple[int, float]] = []

    def train(self, model: Any, epochs: int, device: torch.device, **options: Any) -> None:
        done = len(self.losses)
        try:
            model.train(
                max_epochs=epochs,
                train_size=_TRAINING_SHARE,
                accelerator=device.type,
                devices=[device.index] if device.type == "cuda" else 1,
                callbacks=[self],
                enable_progress_bar=False,
                **options,
            )
        except SystemExit as error:  # Lightning's answer to an interrupt
            raise KeyboardInterrupt from error
        if len(self.losses) < done + epochs:  # or scvi-tools', which hands back a half-trained model
            raise KeyboardInterrupt

    def on_train_batch_end(self, trainer: Any, module: Any, outputs: Any, *_: Any) -> None:
        self._recent.append(outputs["loss"].detach())
        self._progress.advance(0)

    def on_train_epoch_end(self, *_: Any) -> None:
        loss = float(torch.stack(self._recent).mean())
        if not math.isfinite(loss):
            raise FloatingPointError("Training diverged, so no model was made. Try another seed or architecture.")
        self._recent.clear()
        self.losses.append((len(self.losses) + 1, loss))
        self._progress.advance(loss=loss)


@contextmanager
def _seeded_and_quiet(seed: int) -> Iterator[None]:
    """Seed scvi-tools, which draws from the global generators, and give those back to the notebook afterwards."""
    with _one_at_a_time, ExitStack() as afterwards:
        afterwards.enter_context(torch.random.fork_rng(range(torch.cuda.device_count())))
        afterwards.enter_context(warnings.catch_warnings())
        for name in {"PL_GLOBAL_SEED", "PL_SEED_WORKERS"} - os.environ.keys():
            afterwards.callback(os.environ.pop, name, None)
        afterwards.callback(random.setstate, random.getstate())
        afterwards.callback(np.random.set_state, np.random.get_state())  # noqa: NPY002
        cudnn = torch.backends.cudnn
        for owner, name in ((cudnn, "deterministic"), (cudnn, "benchmark"), (scvi.settings, "seed")):
            afterwards.callback(setattr, owner, name, getattr(owner, name))
        for logger in map(logging.getLogger, ("scvi", "lightning.pytorch", "lightning.fabric")):
            afterwards.callback(logger.setLevel, logger.level)
            logger.setLevel(logging.ERROR)
        warnings.filterwarnings("ignore", module="scvi|lightning|anndata|iris_widgets.model.paper")
        scvi.settings.seed = seed
        yield
