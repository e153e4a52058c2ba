"""Run a model's networks on counts. It needs only torch, NumPy and SciPy."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.sparse import csr_array
from torch import Tensor
from torch.nn import functional

from iris_widgets.data.transforms import log_scaled
from iris_widgets.model.familiarity import Familiarity
from iris_widgets.model.inference import Floats, InputTransform, Layer, Network

_CPU = torch.device("cpu")


class Stack:
    """Layers on a device."""

    def __init__(self, layers: Sequence[Layer], device: torch.device = _CPU) -> None:
        self._weights = [torch.tensor(np.ascontiguousarray(layer.weight), device=device) for layer in layers]
        self._biases = [torch.tensor(layer.bias, device=device) for layer in layers]
        self._activations = [layer.activation for layer in layers]

    def __call__(self, values: Tensor) -> Tensor:
        """Apply the layers to dense values."""
        return self.rest(values @ self._weights[0])

    def first(self, values: tuple[Tensor, Tensor, Tensor]) -> Tensor:
        """Multiply a sparse matrix from `upload` by the first weights: each entry adds its gene's row."""
        genes, starts, entries = values
        return functional.embedding_bag(genes, self._weights[0], starts, mode="sum", per_sample_weights=entries)

    def rest(self, out: Tensor) -> Tensor:
        """Go on from the product that `first` gives."""
        for depth, activation in enumerate(self._activations):
            out = (out @ self._weights[depth] if depth else out) + self._biases[depth]
            if activation == "layer_norm_relu":
                out = functional.layer_norm(out, out.shape[1:])
            if activation != "none":
                out = out.relu()
        return out


def upload(values: csr_array, device: torch.device = _CPU) -> tuple[Tensor, Tensor, Tensor]:
    """Put a sparse matrix on a device."""
    genes, starts, entries = (torch.as_tensor(a, device=device) for a in (values.indices, values.indptr, values.data))
    return genes, starts[:-1], entries


def run_layers(layers: Sequence[Layer], values: csr_array) -> Floats:
    """Apply layers to sparse values, on the CPU."""
    stack = Stack(layers)
    return stack.rest(stack.first(upload(values))).numpy()


class Predictor:
    """Networks on a device, ready for the genes that one data set measured."""

    def __init__(
        self,
        transform: InputTransform,
        networks: Sequence[Network],
        familiarity: Familiarity | None,
        pathways: Sequence[str],
        measured: NDArray[np.bool_],
        device: torch.device,
    ) -> None:
        self.device, self._pathways, self._depth = device, len(pathways), transform.depth_of(measured)
        self._stacks = [Stack(network.reading(measured, transform).layers, device) for network in networks]
        self._heads = [[pathways.index(head) for head in network.heads] for network in networks]
        self._familiarity = familiarity and familiarity.of_genes(measured)
        self._profiles = self._familiarity and Stack([self._familiarity.layer], device)

    def __call__(self, counts: csr_array) -> tuple[Floats, NDArray[np.bool_]]:
        """Return cells-by-pathways probabilities, NaN for empty cells, and which cells are unfamiliar."""
        totals = counts.sum(axis=1)
        genes, starts, values = upload(log_scaled(counts, self._depth), self.device)
        logits = torch.zeros(counts.shape[0], self._pathways, device=self.device)
        for stack, heads in zip(self._stacks, self._heads, strict=True):
            logits[:, heads] += stack.rest(stack.first((genes, starts, values)))
        probabilities: Floats = logits.sigmoid().cpu().numpy()
        probabilities[totals == 0] = np.nan
        if not (self._familiarity and self._profiles):
            return probabilities, np.zeros(len(totals), bool)
        fits = self._profiles.first((genes, starts, torch.as_tensor(counts.data, device=self.device))).cpu().numpy()
        return probabilities, (self._familiarity.distances(counts, fits) > self._familiarity.limit) & (totals > 0)
