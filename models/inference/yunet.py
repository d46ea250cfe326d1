"""Rewrites YuNet to give one array. Fetching its twelve costs a fifth as much as a small picture's whole pass."""

from itertools import batched
from typing import Any

from castlist.models.inference.engine import openvino

STRIDES = (8, 16, 32)


def in_one_table(model: Any) -> None:
    """(1, cells, 16): class, objectness, box and landmarks, for the cells of each stride in turn."""
    nodes, results = openvino().opset13, model.get_results()
    kinds = batched((result.input_value(0) for result in results), len(STRIDES), strict=True)
    model.add_results([nodes.result(nodes.concat([nodes.concat(list(maps), 1) for maps in kinds], 2))])
    for result in results:
        model.remove_result(result)
