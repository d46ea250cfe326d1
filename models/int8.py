"""Rewrites a network's convolutions to work on 8-bit integers, which x86 processors multiply twice as fast or more.

The range of each layer's input was measured once, on open data. It is filed under the layer's weights, so it serves
any export of them, and a layer with other weights stays in floating point.
"""

import hashlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from castlist.models.arrays import Floats
from castlist.models.engine import openvino

RANGES = Path(__file__).with_suffix(".npz")
LEAST_CHANNELS = 16  # of a layer's input; fewer are pixels or sound, which need their precision and gain no speed
SMOOTHING = 0.5  # how much of the channels' difference in range moves from the inputs to the weights
LARGEST_WEIGHT = 127
LARGEST_PAIR = 128  # without VNNI, the products of two neighbouring channels are summed in 16 bits, which would clip


def convolutions(model: Any) -> dict[str, Any]:
    """Those that are worth rewriting, by a digest of their weights. The model's constants must be folded."""
    found = {}
    for layer in model.get_ordered_ops():
        if layer.get_type_name() == "Convolution" and layer.input_value(1).get_node().get_type_name() == "Constant":
            shape = layer.get_input_shape(0)
            if shape[1] >= LEAST_CHANNELS and shape[-1] > 1:
                signs = np.packbits(_weights(layer) > 1e-6)  # exporters round differently, but agree on these
                found[hashlib.sha256(signs.tobytes()).hexdigest()[:16]] = layer
    return found


def quantise(model: Any, ranges: Mapping[str, Floats]) -> None:
    """Each of `ranges` is (3, channels): the lowest, mean and highest input of one convolution."""
    for digest, layer in convolutions(model).items():
        if digest in ranges:
            _quantise_layer(layer, *ranges[digest].astype(np.float32))


def _quantise_layer(layer: Any, lowest: Floats, mean: Floats, highest: Floats) -> None:
    """input ≈ low + step · byte, so the weights take the steps, and a bias takes the rest."""
    nodes, weights = openvino().opset13, _weights(layer)
    along_channels, within_filter = (1, -1, *[1] * (weights.ndim - 2)), tuple(range(1, weights.ndim))
    low = np.minimum(lowest, 0)
    spans = np.maximum(highest, 0) - low
    spans = np.maximum(spans, 1e-3 * spans.max())
    widening = (spans.max() / spans) ** (1 - SMOOTHING)
    low, step, mean = (values.reshape(along_channels) for values in (low * widening, spans * widening / 255, mean))
    integers, scales = _rounded(weights * step)
    # Taken at the mean input, the bias also cancels the mean error of rounding the weights.
    bias = (weights * mean - integers * scales * (mean - low) / step).sum(within_filter).reshape(along_channels)

    as_bytes = nodes.fake_quantize(layer.input_value(0), low, low + 255 * step, np.float32(0), np.float32(255), 256)
    layer.input(0).replace_source_output(as_bytes.output(0))
    layer.input(1).replace_source_output(nodes.multiply(nodes.convert(integers, "f32"), scales).output(0))
    readers = layer.output(0).get_target_inputs()
    biased = nodes.add(layer, bias)
    for reader in readers:
        reader.replace_source_output(biased.output(0))


def _rounded(weights: Floats) -> tuple[Any, Floats]:
    """Integers, and one scale for each filter."""
    paired = weights.shape[1] // 2 * 2
    pairs, within_filter = weights[:, :paired:2] + weights[:, 1:paired:2], tuple(range(1, weights.ndim))
    scales = np.maximum(
        np.abs(weights).max(within_filter, keepdims=True, initial=1e-20) / LARGEST_WEIGHT,
        np.abs(pairs).max(within_filter, keepdims=True) / (LARGEST_PAIR - 1),  # rounding both may add one
    )
    return np.rint(weights / scales).astype(np.int8), scales


def _weights(layer: Any) -> Floats:
    weights: Floats = layer.input_value(1).get_node().get_data()
    return weights
