"""What a trained model computes: an input transform, layers and heads. Nothing here trains."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]

ACTIVATIONS = ("relu", "layer_norm_relu", "none")


@dataclass(frozen=True, eq=False)
class InputTransform:
    """Counts of the model's genes become log1p(counts scaled to `depth` per cell).

    Attributes
    ----------
    depth
        None if the counts are not scaled, as in scANVI.
    share
        Each gene's share of all training counts. With some genes unmeasured, a cell is scaled to
        the measured genes' share of `depth`, so that their values stay as they were.
    mean
        Each gene's mean transformed value in training.
    loadings
        Genes by factors, for the main ways in which training cells varied, scaled so that the
        factors have unit variance. An unmeasured gene takes the value that the measured ones imply.
    noise
        Each gene's variance that the factors leave unexplained.
    """

    depth: float | None
    share: Floats
    mean: Floats
    loadings: Floats
    noise: Floats

    def depth_of(self, measured: NDArray[np.bool_]) -> float | None:
        """Return what a cell's counts of the measured genes are scaled to."""
        return self.depth and self.depth * float(self.share[measured].sum() / self.share.sum())

    def without(self, first: "Layer", measured: NDArray[np.bool_]) -> "Layer":
        """Rewrite a first layer to read only the measured genes.

        Under the factor model, the expected values of the others are linear in the measured ones,
        so filling them in amounts to a change of weights.
        """
        if measured.all():
            return first
        absent = first.weight[~measured]
        weighted = self.loadings[measured] / self.noise[measured, None]
        precision = np.eye(self.loadings.shape[1]) + self.loadings[measured].T @ weighted
        implied = weighted @ np.linalg.solve(precision, self.loadings[~measured].T @ absent)
        bias = first.bias + self.mean[~measured] @ absent - self.mean[measured] @ implied
        return Layer((first.weight[measured] + implied).astype(np.float32), bias.astype(np.float32), first.activation)


@dataclass(frozen=True, eq=False)
class Layer:
    """`activation(x @ weight + bias)`."""

    weight: Floats
    bias: Floats
    activation: str


@dataclass(frozen=True, eq=False)
class Network:
    """Layers from the genes to one logit for each pathway in `heads`.

    A model may hold several networks. The logits that they give for a pathway are summed.
    """

    layers: tuple[Layer, ...]
    heads: tuple[str, ...]

    def reading(self, measured: NDArray[np.bool_], transform: InputTransform) -> "Network":
        """Return the network that reads only the measured genes."""
        return Network((transform.without(self.layers[0], measured), *self.layers[1:]), self.heads)


@dataclass(frozen=True)
class Learned:
    """What a recipe gives: a transform, the networks that read it, and the loss per cell every few steps."""

    transform: InputTransform
    networks: tuple[Network, ...]
    losses: list[tuple[int, float]]


def check_layers(layers: tuple[Layer, ...], inputs: int) -> None:
    """Raise a ValueError unless layers that were read from a file can be run."""
    for layer in layers:
        if layer.weight.shape != (inputs, len(layer.bias)) or layer.activation not in ACTIVATIONS:
            raise ValueError("its layers do not fit together")
        if not (np.isfinite(layer.weight).all() and np.isfinite(layer.bias).all()):
            raise ValueError("some of its weights are not numbers")
        inputs = len(layer.bias)
