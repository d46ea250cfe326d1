"""Array types, and the operations on vectors that every subject shares."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]
Pixels = NDArray[Any]  # uint8; OpenCV's own annotations do not say so


def unit(vectors: Floats) -> Floats:
    """Scale the last axis to length 1. A zero vector, which stands for "not measured", stays zero."""
    scaled: Floats = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)
    return scaled


def group_sums(values: Floats, groups: Ints) -> Floats:
    """The sum of each group's rows, for groups that are numbered from 0."""
    sums = np.zeros((groups.max() + 1, *values.shape[1:]), np.result_type(values, np.float32))
    np.add.at(sums, groups, values)
    return sums
