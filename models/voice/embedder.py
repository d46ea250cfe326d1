"""A speaker model, which turns filter banks into a voice vector. It is CAM++ unless the user gives another."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np

from castlist.models.arrays import Floats, Ints
from castlist.models.errors import CastlistError
from castlist.models.inference.campplus import PART_FRAMES
from castlist.models.inference.network import Network
from castlist.models.voice.features.fbank import BANDS, HOP, WINDOW, fbank
from castlist.models.voice.features.mfcc import FULL_SCALE

WINDOW_MOMENTS = 10  # two seconds
WINDOW_FRAMES = WINDOW_MOMENTS * PART_FRAMES
SHORT_WINDOW_MOMENTS = 5  # for a word or two. Each further length would take half a second to load, and 90 MB
SHORTEST_MOMENTS = 2  # less speech says nothing about the voice
SPARE_WINDOW = 0.35  # speech that overhangs whole windows by less than this share of one does not get another


class VoiceEmbedder:
    """The network gives one vector for a whole window, or else one for each moment of a window of any length."""

    def __init__(self, network: Network) -> None:
        self._network = network
        # It is the slowest network to load and the last to be needed, so it loads while the first video is decoded.
        self._first_output = ThreadPoolExecutor(1).submit(network, np.zeros((1, WINDOW_FRAMES, BANDS), np.float32))

    def describe(self, samples: Ints, n_moments: int) -> Floats:
        """(n_moments, D). Windows are spread evenly over the speech, and any moment between two stays zero."""
        vectors = np.zeros((n_moments, self._first_output.result().shape[1]), np.float32)
        if n_moments < SHORTEST_MOMENTS:
            return vectors
        count = max(int(np.ceil(n_moments / WINDOW_MOMENTS - SPARE_WINDOW)), 1)
        width = min(WINDOW_MOMENTS, n_moments)
        starts = (
            np.rint((np.arange(count) + 0.5) * n_moments / count - width / 2).astype(int).clip(0, n_moments - width)
        )
        heard = np.zeros((n_moments, 1), np.float32)
        for start in starts.tolist():
            first, length = start * len(samples) // n_moments, width * PART_FRAMES * HOP + WINDOW - HOP
            sound = np.resize(samples[first : first + length], length).astype(np.float32) / FULL_SCALE
            parts = self.window(fbank(sound))
            vectors[start : start + width] += parts / max(float(np.linalg.norm(parts.mean(0))), 1e-12)
            heard[start : start + width] += 1
        return vectors / np.maximum(heard, 1)

    def window(self, bands: Floats) -> Floats:
        """(moments, D) for the frames of whole moments. They are repeated to fill the shortest window that fits."""
        n_moments = len(bands) // PART_FRAMES
        filled = (bands - bands.mean(0))[np.arange(self._fitting_window(n_moments) * PART_FRAMES) % len(bands)]
        given = self._network(filled[None])[:n_moments]
        return np.broadcast_to(given, (n_moments, given.shape[1]))

    def _fitting_window(self, n_moments: int) -> int:
        """As it is exported, CAM++ needs whole windows: given less, OpenVINO repeats its last answer."""
        is_in_parts = len(self._first_output.result()) > 1
        return SHORT_WINDOW_MOMENTS if is_in_parts and n_moments <= SHORT_WINDOW_MOMENTS else WINDOW_MOMENTS


def check_voice_model(path: str, shown: str) -> None:
    """Refuses a file that does not keep the contract of --voice-model. `shown` is its name as the user gave it."""
    batches = np.random.default_rng(0).normal(size=(2, 1, WINDOW_FRAMES, BANDS)).astype(np.float32)
    network = Network(path, "f32")
    try:
        first, second = (network(batch) for batch in batches)
    except RuntimeError as error:
        problem = f"could not be run on {WINDOW_FRAMES} frames ({str(error).strip().splitlines()[-1].strip()[:200]})"
    else:
        if first.ndim != 2 or len(first) != 1 or first.shape[1] < 2:
            problem = f"gave an array of shape {first.shape}"
        elif not np.isfinite([first, second]).all() or np.array_equal(first, second):
            problem = "gave no finite vector that depends on its input"
        else:
            return
    raise CastlistError(
        f"{shown} {problem}. A voice model is an ONNX file that takes 1 × frames × {BANDS} filter banks, "
        "and whose first output is 1 × D."
    )
