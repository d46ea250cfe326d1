"""Rewrites a network to multiply 8-bit integers, which x86 processors do at least twice as fast as floats.

The range of each convolution's input was measured once, on open data. It is filed under the layer's weights, so it
serves any export of them, and a convolution with other weights stays in floating point.
"""

import hashlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from castlist.models.arrays import Floats, Ints
from castlist.models.inference.engine import openvino

RANGES = Path(__file__).with_suffix(".npz")
LEAST_CHANNELS = 16  # of a layer's input; fewer are pixels or sound, which need their precision and gain no speed
SMOOTHING = 0.5  # how much of the channels' difference in range moves from the inputs to the weights
MOST_CACHED_WEIGHTS = 10**6  # a larger dense layer waits on memory, so smaller weights alone make it faster
LSTM_WEIGHT_PORTS = (4, 5)  # of the input, and of the state
LARGEST_WEIGHT = 127
LARGEST_PAIR = 128  # without VNNI, the products of two neighbouring channels are summed in 16 bits, which would clip


def convolutions(model: Any) -> dict[str, Any]:
    """Those that are worth rewriting, by a digest of their weights. The model's constants must be folded."""
    found = {}
    for layer in model.get_ordered_ops():
        if _has_weights(layer, "Convolution"):
            shape = layer.get_input_shape(0)
            if shape[1] >= LEAST_CHANNELS and shape[-1] > 1:
                signs = np.packbits(_weights(layer) > 1e-6)  # exporters round differently, but agree on these
                found[hashlib.sha256(signs.tobytes()).hexdigest()[:16]] = layer
    return found


def quantise(model: Any, ranges: Mapping[str, Floats]) -> None:
    """Each of `ranges` is (3, channels): the lowest, mean and highest input of one convolution."""
    for digest, layer in convolutions(model).items():
        if digest in ranges:
            _quantise_convolution(layer, *ranges[digest].astype(np.float32))
    for layer in model.get_ops():
        if _has_weights(layer, "MatMul") and layer.get_transpose_b() and _weights(layer).size > MOST_CACHED_WEIGHTS:
            layer.input(1).replace_source_output(_as_node(*_rounded(_weights(layer))))
    _quantise_lstms([layer for layer in model.get_ordered_ops() if layer.get_type_name() == "LSTMSequence"][1:])


def _quantise_convolution(layer: Any, lowest: Floats, mean: Floats, highest: Floats) -> None:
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

    _pool_means(layer.input_value(0))
    as_bytes = nodes.fake_quantize(layer.input_value(0), low, low + 255 * step, np.float32(0), np.float32(255), 256)
    layer.input(0).replace_source_output(as_bytes.output(0))
    layer.input(1).replace_source_output(_as_node(integers, scales))
    readers = layer.output(0).get_target_inputs()
    biased = nodes.add(layer, bias)
    for reader in readers:
        reader.replace_source_output(biased.output(0))


def _pool_means(frames: Any) -> None:
    """int8 layers keep their channels last. OpenVINO can pool in that order, but reorders them to take a mean."""
    _, channels, *lengths = frames.get_shape()
    for mean in [reader.get_node() for reader in frames.get_target_inputs()]:
        if mean.get_type_name() == "ReduceMean" and list(mean.get_output_shape(0)) == [1, channels, 1]:
            mean.output(0).replace(openvino().opset13.avg_pool(frames, [1], [0], [0], lengths, True).output(0))


def _quantise_lstms(layers: list[Any]) -> None:
    """Each reads the one before, whose output lies within ±1."""
    inputs = [layer.input(port) for layer in layers for port in LSTM_WEIGHT_PORTS]
    matrices = [one.get_source_output().get_node().get_data() for one in inputs]
    # One scale for all: OpenVINO shares a kernel between layers of one shape, and the first layer's scales with it.
    scale = np.array(max((np.abs(matrix).max() for matrix in matrices), default=0) / LARGEST_WEIGHT, np.float32)
    for one, matrix in zip(inputs, matrices, strict=True):
        one.replace_source_output(_as_node(np.rint(matrix / scale).astype(np.int8), scale))
    for layer in layers:
        limits = np.array([-1, 127 / 128], np.float32)
        as_bytes = openvino().opset13.fake_quantize(layer.input_value(0), *limits, *limits, 256)
        layer.input(0).replace_source_output(as_bytes.output(0))


def _rounded(weights: Floats) -> tuple[Ints, Floats]:
    """Integers, and one scale for each filter."""
    paired = weights.shape[1] // 2 * 2
    pairs, within_filter = weights[:, :paired:2] + weights[:, 1:paired:2], tuple(range(1, weights.ndim))
    scales = np.maximum(
        np.abs(weights).max(within_filter, keepdims=True, initial=1e-20) / LARGEST_WEIGHT,
        np.abs(pairs).max(within_filter, keepdims=True) / (LARGEST_PAIR - 1),  # rounding both may add one
    )
    return np.rint(weights / scales).astype(np.int8), scales


def _as_node(integers: Ints, scales: Floats) -> Any:
    nodes = openvino().opset13
    return nodes.multiply(nodes.convert(integers, "f32"), scales).output(0)


def _has_weights(layer: Any, kind: str) -> bool:
    return bool(layer.get_type_name() == kind and layer.input_value(1).get_node().get_type_name() == "Constant")


def _weights(layer: Any) -> Floats:
    weights: Floats = layer.input_value(1).get_node().get_data()
    return weights
