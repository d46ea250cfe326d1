"""Array types, and the one vector operation that every subject shares."""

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
