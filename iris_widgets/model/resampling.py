"""Run a model on cells whose genes are replaced, group by group, with those of other cells."""

from collections.abc import Iterable, Iterator

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.sparse import csr_array

from iris_widgets.model.forward import Stack, upload
from iris_widgets.model.inference import Floats
from iris_widgets.model.model import Model


class Resampler:
    """The first layer is linear, so each group of genes only adds its own change to the product."""

    def __init__(self, model: Model, measured: NDArray[np.bool_], values: csr_array) -> None:
        self._networks = [network.reading(measured, model.transform) for network in model.networks]
        self._stacks = [Stack(network.layers) for network in self._networks]
        self._products = [stack.first(upload(values)) for stack in self._stacks]
        self._by_gene = csr_array(values.T)

    def logits(self, pathway: str) -> Floats:
        """Return the log odds of the cells as they are."""
        return self._logits(pathway, self._products)

    def resampled(self, pathway: str, groups: Iterable[NDArray[np.intp]], rng: np.random.Generator) -> Iterator[Floats]:
        """Yield the log odds after each further group of genes is drawn, with replacement, from all cells."""
        products, cells = list(self._products), self._by_gene.shape[1]
        for genes in groups:
            change = self._by_gene[genes].toarray()
            for gene in change:
                gene[:] = gene[rng.integers(cells, size=cells)] - gene
            for index, network in enumerate(self._networks):
                if pathway in network.heads:
                    weight = torch.from_numpy(network.layers[0].weight[genes])
                    products[index] = products[index] + torch.from_numpy(change).T @ weight
            yield self._logits(pathway, products)

    def _logits(self, pathway: str, products: list[torch.Tensor]) -> Floats:
        parts = [
            stack.rest(product)[:, network.heads.index(pathway)]
            for network, stack, product in zip(self._networks, self._stacks, products, strict=True)
            if pathway in network.heads
        ]
        return torch.stack(parts).sum(0).numpy()
