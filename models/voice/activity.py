"""Who is active when, from pyannote's segmentation network, on three channels that are consistent only locally."""

from itertools import permutations

import numpy as np

from castlist.models.arrays import Bools, Floats, Ints
from castlist.models.inference import Network
from castlist.models.measurements import SAMPLE_RATE
from castlist.models.voice.mfcc import FULL_SCALE

WINDOW = 10 * SAMPLE_RATE  # the length that the network was trained on
SHORT_WINDOW = 5 * SAMPLE_RATE  # for clips that fit in it
STEP = 270  # samples between the network's frames
REACH = 991  # samples that one frame sees
HOP_FRAMES = 296  # between windows
# The network's classes are the sets of at most two of three speakers.
MEMBERS = np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 0], [1, 0, 1], [0, 1, 1]], np.float32)
_ORDERS = np.array(list(permutations(range(3))))


def frame_edges_s(indices: Ints) -> Floats:
    return (indices * STEP + (REACH - STEP) / 2) / SAMPLE_RATE


def speaker_activity(network: Network, samples: Ints) -> Bools:
    """(frames, 3). Overlapping windows are put in the same speaker order, and averaged."""
    window = SHORT_WINDOW if len(samples) <= SHORT_WINDOW else WINDOW
    per_window = (window - REACH) // STEP + 1
    last_start = max(-(-(len(samples) - window) // STEP), 0)
    starts = np.linspace(0, last_start, max(round(last_start / HOP_FRAMES), min(last_start, 1)) + 1).astype(int)
    totals, weights = (
        np.zeros((last_start + per_window, 3), np.float32),
        np.zeros((last_start + per_window, 1), np.float32),
    )
    taper = np.hamming(per_window)[:, None]
    for start in starts:
        chunk, frames = samples[start * STEP :][:window], slice(start, start + per_window)
        weights[frames] += taper
        if not chunk.any():
            continue
        batch = np.zeros((1, 1, window), np.float32)
        batch[0, 0, : len(chunk)] = chunk / FULL_SCALE
        speaking = np.exp(network(batch)[0][0]) @ MEMBERS
        agreement = totals[frames].T @ speaking
        totals[frames] += taper * speaking[:, _ORDERS[agreement[np.arange(3), _ORDERS].sum(1).argmax()]]
    speaking = (totals / weights)[: max(len(samples) - REACH // 2, 0) // STEP]
    ranks = (-speaking).argsort(1).argsort(1)
    active: Bools = ranks < np.rint(speaking.sum(1, keepdims=True))
    return active
