"""What all neural voice vectors share, which hides the differences between voices."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np

from castlist.models.arrays import Floats

SHIPPED_WEIGHT = 100  # speakers; the mean of a thin corpus is mostly its few people's own voices


@cache
def shipped_mean() -> Floats:
    with np.load(Path(__file__).with_name("mean_voice.npz")) as arrays:
        return np.asarray(arrays["mean"], np.float32)


def corpus_mean(vectors: Sequence[Floats]) -> Floats:
    mean: Floats = (SHIPPED_WEIGHT * shipped_mean() + np.sum(vectors, 0, dtype=np.float64)) / (
        SHIPPED_WEIGHT + len(vectors)
    )
    return mean.astype(np.float32)
