"""Section 2.1: agglomerative clustering by ΔBIC, with one full-covariance Gaussian for each cluster.

A Gaussian is kept as its running sums, Σ [x, 1]ᵀ[x, 1]: one matrix that holds the products, the sum and the count.
Merging two clusters adds their matrices.
"""

import numpy as np

from castlist.models.arrays import Floats, Ints, group_sums
from castlist.models.measurements import FRAME_RATE, Segments

PENALTY = 1.9  # λ; above the theory's 1, because neighbouring frames are not independent
MOST_FRAMES = 1000  # that a cluster counts as, or two long clusters of one voice would never merge
QUIET_SHARE = 0.3  # of a segment's frames; they tell of the room more than of the voice
RIDGE = 5.0  # dB², added to every variance, so that a short or steady sound still has a density
BLOCK = 128  # segments clustered among themselves first, so that the cost is not the square of their number


def running_sums(frames: Floats) -> Floats:
    """(..., D + 1, D + 1) for (..., T, D) frames."""
    extended = np.concatenate([frames, np.ones((*frames.shape[:-1], 1))], -1, dtype=np.float64)
    return np.swapaxes(extended, -1, -2) @ extended


def log_determinant(sums: Floats) -> Floats:
    """log |Σ|, which is also that of the mean of [x, 1]ᵀ[x, 1]."""
    ridge = np.diag([RIDGE] * (sums.shape[-1] - 1) + [0])
    roots = np.linalg.cholesky(sums / sums[..., -1:, -1:] + ridge)
    total: Floats = 2 * np.log(np.diagonal(roots, 0, -2, -1)).sum(-1)
    return total


def delta_bic(a: Floats, b: Floats, penalty: float) -> Floats:
    """½(n log|Σ| − nₐ log|Σₐ| − n_b log|Σ_b|) − λ·½(d + d(d + 1)/2)·log n. Above 0, two voices fit better than one."""
    n_a, n_b, d = a[..., -1, -1], b[..., -1, -1], a.shape[-1] - 1
    gain = (n_a + n_b) * log_determinant(a + b) - n_a * log_determinant(a) - n_b * log_determinant(b)
    delta: Floats = gain / 2 - penalty * (d + d * (d + 1) / 2) / 2 * np.log(n_a + n_b)
    return delta


def cluster_segments(segments: Segments, mfcc: Floats) -> Ints:
    """A speaker number, from 0, for each segment."""
    if not len(segments.spans):
        return np.zeros(0, int)
    sums = np.array([running_sums(_loud_frames(span, mfcc)) for span in segments.spans])
    speakers = np.arange(len(sums))
    block = BLOCK
    while True:
        labels, last = np.zeros(len(sums), int), len(sums) <= block
        for first in range(0, len(sums), block):
            labels[first : first + block] = first + _agglomerate(sums[first : first + block])
        labels = np.unique(labels, return_inverse=True)[1]
        speakers = labels[speakers]
        if last:
            return speakers
        sums, block = group_sums(sums, labels), 2 * block


def _loud_frames(span: Floats, mfcc: Floats) -> Floats:
    first = min(round(span[0] * FRAME_RATE), len(mfcc) - 1)
    frames = mfcc[first : max(round(span[1] * FRAME_RATE), first + 1)].astype(np.float64)
    loud: Floats = frames[frames[:, 0] >= np.quantile(frames[:, 0], QUIET_SHARE)]
    return loud


def _agglomerate(sums: Floats) -> Ints:
    """Merge the closest pair while ΔBIC favours it. Gives the index of each cluster's first member."""
    sums, labels = sums.copy(), np.arange(len(sums))
    counted = _capped(sums)
    distances = np.full((len(sums), len(sums)), np.inf)
    for index in range(1, len(sums)):
        distances[index, :index] = distances[:index, index] = delta_bic(counted[index], counted[:index], PENALTY)
    while True:
        kept, gone = divmod(int(distances.argmin()), len(sums))
        if distances[kept, gone] >= 0:
            return labels
        labels[labels == gone] = kept
        sums[kept] += sums[gone]
        counted[kept] = _capped(sums[kept])
        distances[gone] = distances[:, gone] = np.inf
        others = np.flatnonzero(np.isfinite(distances[kept]))
        distances[kept, others] = distances[others, kept] = delta_bic(counted[kept], counted[others], PENALTY)


def _capped(sums: Floats) -> Floats:
    capped: Floats = sums * np.minimum(1, MOST_FRAMES / sums[..., -1:, -1:])
    return capped
