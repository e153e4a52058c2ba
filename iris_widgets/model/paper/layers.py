"""Turn the tensors of scvi-tools' scANVI module into plain layers."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import count, takewhile
from typing import Any

import numpy as np
from numpy.typing import NDArray

from iris_widgets.model.inference import Layer

State = Mapping[str, NDArray[Any]]

_BATCH_NORM_EPSILON = 1e-3


def classifier_layers(state: State, stimulated: int, layer_norm: bool = False) -> tuple[Layer, ...]:
    """Return the path from log1p counts, through the latent mean, to the log odds of class `stimulated` of two."""
    hidden = _hidden(state, "classifier.classifier.0", layer_norm)
    classes = _linear(state, f"classifier.classifier.{1 if hidden else 0}")
    if len(classes.bias) != 2:
        raise ValueError(f"its classifier has {len(classes.bias)} outputs")
    sign = np.array([[-1], [1]] if stimulated else [[1], [-1]], np.float32)
    odds = replace(classes, weight=classes.weight @ sign, bias=classes.bias @ sign)
    return *_hidden(state, "z_encoder.encoder", layer_norm), _linear(state, "z_encoder.mean_encoder"), *hidden, odds


def decoder_layers(state: State, layer_norm: bool) -> tuple[Layer, ...]:
    """Return the path from the latent space and the covariates to the genes' log shares."""
    return *_hidden(state, "decoder.px_decoder", layer_norm), _linear(state, "decoder.px_scale_decoder.0")


def _hidden(state: State, prefix: str, layer_norm: bool) -> list[Layer]:
    """Read a block of fully connected layers, folding each batch normalisation into the weights before it."""
    names = (f"{prefix}.fc_layers.Layer {depth}" for depth in count())
    layers = []
    for name in takewhile(lambda name: f"{name}.0.weight" in state, names):
        layer = _linear(state, f"{name}.0")
        if f"{name}.1.running_var" in state:
            scale = state[f"{name}.1.weight"] / np.sqrt(state[f"{name}.1.running_var"] + _BATCH_NORM_EPSILON)
            bias = (layer.bias - state[f"{name}.1.running_mean"]) * scale + state[f"{name}.1.bias"]
            layer = Layer((layer.weight * scale).astype(np.float32), bias.astype(np.float32), "none")
        layers.append(replace(layer, activation="layer_norm_relu" if layer_norm else "relu"))
    return layers


def _linear(state: State, name: str) -> Layer:
    weight, bias = state[f"{name}.weight"].T, state[f"{name}.bias"]
    return Layer(np.array(weight, np.float32, order="C"), np.array(bias, np.float32), "none")
