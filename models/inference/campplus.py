"""Rewrites CAM++ to give a vector for each part of its input, at less than the cost of one for the whole."""

from collections.abc import Iterator
from typing import Any

from castlist.models.inference.engine import openvino

PART_FRAMES = 20  # of the input
STRIDE = 2  # input frames to one of the network's own


def in_parts(model: Any) -> None:
    """For inputs of at most 200 frames. An export that pools in some other way is left to give its one vector."""
    _share_whole_clip_means(model)
    if any(layer.get_type_name() == "AvgPool" for layer in model.get_ops()):
        return
    for layer in model.get_ops():
        if layer.get_type_name() == "Concat" and _input_kinds(layer) == ["ReduceMean", "Sqrt"]:
            statistics = _statistics_of_parts(layer.input_value(0).get_node().input_value(0))
            layer.output(0).replace(statistics.output(0))


def _statistics_of_parts(frames: Any) -> Any:
    """(parts, 2C) for (1, C, T) frames: each part's mean, and the deviation over it and its two neighbours.

    The layers after this are linear, so the mean of several parts' vectors is close to the vector of their whole.
    """
    nodes, width = openvino().opset13, PART_FRAMES // STRIDE

    def mean(values: Any, reach: int) -> Any:
        return nodes.avg_pool(values, [width], [reach * width], [reach * width], [(2 * reach + 1) * width], True)

    around = mean(frames, 1)
    variance = nodes.relu(nodes.subtract(mean(nodes.multiply(frames, frames), 1), nodes.multiply(around, around)))
    return nodes.transpose(nodes.squeeze(nodes.concat([mean(frames, 0), nodes.sqrt(variance)], 1), [0]), [1, 0])


def _share_whole_clip_means(model: Any) -> None:
    """CAM++ masks each frame by the clip's mean plus its segment's. With one segment, one mask serves every frame.

    This also removes the pooling into segments, which OpenVINO gets wrong when there is less than one.
    """
    for mean in model.get_ops():
        if mean.get_type_name() == "ReduceMean":
            for total in _readers(mean, "Add"):
                if any(_readers(total, "Convolution")):
                    total.set_arguments([mean.output(0), mean.output(0)])


def _input_kinds(layer: Any) -> list[str]:
    return [given.get_node().get_type_name() for given in layer.input_values()]


def _readers(layer: Any, kind: str) -> Iterator[Any]:
    return (node for one in layer.output(0).get_target_inputs() if (node := one.get_node()).get_type_name() == kind)
