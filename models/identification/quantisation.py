"""Section 5.1: k-means reduces one speaker's frames to the few codewords that the SVMs train on."""

import numpy as np
from sklearn.cluster import KMeans

from castlist.models.arrays import Floats
from castlist.models.identification.features import Scale

CODEWORDS = 150


def codebook(frames: Floats, seed: int, size: int = CODEWORDS) -> Floats:
    """(at most `size`, D) cluster centres. Fewer distinct frames than that are their own codebook."""
    distinct, repeats = np.unique(frames.astype(np.float64), axis=0, return_counts=True)
    if len(distinct) <= size:
        return distinct
    scale = Scale.of(frames)
    clusters = KMeans(size, n_init=1, random_state=seed % 2**32).fit(scale(distinct), sample_weight=repeats)
    centres: Floats = clusters.cluster_centers_ * scale.deviation + scale.mean
    return centres
