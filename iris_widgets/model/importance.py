"""How much each gene matters to each pathway's call."""

from collections.abc import Sequence

import numpy as np
import torch
from scipy.sparse import csr_array

from iris_widgets.data.transforms import mean_and_variance
from iris_widgets.metrics import Doubles
from iris_widgets.model.forward import Stack, upload
from iris_widgets.model.inference import Floats, Network


def gene_importance(networks: Sequence[Network], pathways: Sequence[str], values: csr_array) -> Floats:
    """Return genes-by-pathways shares that sum to 1 for each pathway, from some cells' transformed counts.

    A gene's importance is the variance that it alone gives the logit: its own variance times the
    square of the mean gradient.
    """
    effect = np.square(mean_gradient(networks, pathways, values)) * mean_and_variance(values)[1][:, None] + 1e-12
    return np.ascontiguousarray(effect / effect.sum(0), np.float32)


def mean_gradient(networks: Sequence[Network], pathways: Sequence[str], values: csr_array) -> Doubles:
    """Return the genes-by-pathways slope of the logit, averaged over the cells."""
    gradient = np.zeros((values.shape[1], len(pathways)))
    for network in networks:
        stack = Stack(network.layers)
        with torch.enable_grad():
            first = stack.first(upload(values)).requires_grad_()
            for head, logit in zip(network.heads, stack.rest(first).mean(0), strict=True):
                (slopes,) = torch.autograd.grad(logit, first, retain_graph=True)
                gradient[:, pathways.index(head)] += network.layers[0].weight @ slopes.sum(0).numpy()
    return gradient
