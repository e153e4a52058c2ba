"""Make one model out of scANVI checkpoints."""

from dataclasses import replace

import numpy as np
import pandas as pd
import torch
from scipy.sparse import csr_array
from torch.nn import functional

from iris_widgets.data import keys
from iris_widgets.data.names import made_unique
from iris_widgets.data.transforms import log_scaled
from iris_widgets.errors import InputError
from iris_widgets.model.features import fit_transform
from iris_widgets.model.forward import Stack
from iris_widgets.model.importance import gene_importance
from iris_widgets.model.inference import Network
from iris_widgets.model.model import Model
from iris_widgets.model.paper.checkpoint import Checkpoint

_CELLS = 768
_DEPTHS = (500, 30_000)


def assemble(checkpoints: list[Checkpoint]) -> Model:
    """Join the checkpoints of different pathways, which must read the same genes."""
    first, pathways = checkpoints[0], [checkpoint.pathway.name for checkpoint in checkpoints]
    keys.check_pathway_names(pathways)
    genes, networks = made_unique(first.genes), []
    for checkpoint in checkpoints:
        order = pd.Index(made_unique(checkpoint.genes)).get_indexer(pd.Index(genes))
        if len(checkpoint.genes) != len(genes) or (order < 0).any():
            raise InputError(
                f"{checkpoint.file} and {first.file} read different genes, so they cannot form one model. "
                "Load them one by one, and predict with a different key_added= for each."
            )
        entry, *others = checkpoint.layers
        networks.append(Network((replace(entry, weight=entry.weight[order]), *others), (checkpoint.pathway.name,)))

    rng = np.random.default_rng(0)
    counts = _imagined_cells(first, rng)
    provenance = {
        "checkpoints": {each.pathway.name: [str(each.file), each.stimulated] for each in checkpoints},
        "scvi_tools": sorted({checkpoint.version for checkpoint in checkpoints}),
        "screens": first.screens,
        "cells": first.cells,
        "losses": [],
    }
    return Model(
        tuple(genes),
        tuple(checkpoint.pathway for checkpoint in checkpoints),
        fit_transform(counts, None, rng),
        tuple(networks),
        gene_importance(networks, pathways, log_scaled(counts, None)),
        False,
        provenance,
        genes_as_written=True,
    )


def _imagined_cells(checkpoint: Checkpoint, rng: np.random.Generator) -> csr_array:
    """Draw cells from the decoder, at many depths. They stand in for the training cells, which a file lacks.

    They say how much each gene matters, and what to expect of a gene that was not measured.
    """
    one_hot = [np.eye(size)[rng.integers(size, size=_CELLS)] for size in checkpoint.categories if size > 1]
    covariates = torch.from_numpy(np.hstack([np.empty((_CELLS, 0)), *one_hot], dtype=np.float32))
    out = torch.from_numpy(rng.standard_normal((_CELLS, checkpoint.latent), np.float32))
    for layer in checkpoint.decoder:
        # Continuous covariates come before the one-hot ones, and are left at 0. Some layers are told none.
        told = functional.pad(covariates, (len(layer.weight) - out.shape[1] - covariates.shape[1], 0))
        out = Stack([layer])(torch.hstack([out, told]))
    depths = np.geomspace(*_DEPTHS, _CELLS) * min(len(checkpoint.genes) / 5000, 1)
    return csr_array(rng.poisson(out.softmax(1).numpy() * depths[:, None]).astype(np.float32))
