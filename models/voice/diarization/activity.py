"""Who is active when, from pyannote's segmentation network, on three channels that are consistent only locally."""

from collections.abc import Iterator
from itertools import permutations

import numpy as np

from castlist.models.arrays import Bools, Floats, Ints
from castlist.models.inference.network import Network
from castlist.models.measurements import SAMPLE_RATE
from castlist.models.voice.features.mfcc import FULL_SCALE

# Samples. The network was trained on the longest; a clip takes the shortest that needs no more windows than that.
WINDOWS = tuple(round(seconds * SAMPLE_RATE) for seconds in (3.75, 5, 6.25, 7.5, 8.75, 10))
STEP = 270  # samples between the network's frames
REACH = 991  # samples that one frame sees
SHARED_FRAMES = 30  # the least by which windows overlap: half a second
CROSSTALK = 0.02  # share of frames with two voices, above which a stretch is heard once more
# The network's classes are the sets of at most two of three speakers.
MEMBERS = np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 0], [1, 0, 1], [0, 1, 1]], np.float32)
_ORDERS = np.array(list(permutations(range(3))))


def frame_edges_s(indices: Ints) -> Floats:
    return (indices * STEP + (REACH - STEP) / 2) / SAMPLE_RATE


def speaker_activity(network: Network, samples: Ints) -> Bools:
    """(frames, 3). Overlapping windows are put in the same speaker order, and averaged."""
    n_frames = max(len(samples) - REACH // 2, 0) // STEP
    totals, weights = (np.zeros((n_frames + WINDOWS[-1] // STEP, columns), np.float32) for columns in (3, 1))
    for start, speaking in _windows(network, samples):
        frames, taper = slice(start, start + len(speaking)), np.hamming(len(speaking))[:, None]
        agreement = totals[frames].T @ speaking
        totals[frames] += taper * speaking[:, _ORDERS[agreement[np.arange(3), _ORDERS].sum(1).argmax()]]
        weights[frames] += taper
    speaking = totals[:n_frames] / np.maximum(weights[:n_frames], 1e-6)
    ranks = (-speaking).argsort(1).argsort(1)
    active: Bools = ranks < np.rint(speaking.sum(1, keepdims=True))
    return active


def _windows(network: Network, samples: Ints) -> Iterator[tuple[int, Floats]]:
    """Each window's first frame and (frames, 3) probabilities. One pass serves, but for people who talk at once."""
    length = min(WINDOWS, key=lambda length: len(_starts(len(samples), length)))
    earlier: tuple[int, bool] | None = None
    for start in _starts(len(samples), length):
        speaking = _speaking(network, samples[start * STEP :], length)
        is_crowded = bool((speaking.sum(1) > 1.5).mean() > CROSSTALK)
        if earlier and (is_crowded or earlier[1]) and start - earlier[0] > length / STEP / 2:
            between = (earlier[0] + start) // 2
            yield between, _speaking(network, samples[between * STEP :], length)
        yield start, speaking
        earlier = start, is_crowded


def _starts(n_samples: int, length: int) -> list[int]:
    last = max(-(-(n_samples - length) // STEP), 0)
    starts: list[int] = np.linspace(0, last, -(-last // (length // STEP - SHARED_FRAMES)) + 1).astype(int).tolist()
    return starts


def _speaking(network: Network, samples: Ints, length: int) -> Floats:
    batch = np.zeros((1, 1, length), np.float32)
    batch[0, 0, : len(samples)] = samples[:length] / FULL_SCALE
    if not batch.any():
        return np.zeros(((length - REACH) // STEP + 1, 3), np.float32)
    return np.asarray(np.exp(network(batch)[0]) @ MEMBERS)
