"""The neural preset's speech: pyannote's segmentation finds runs between pauses, and CAM++ describes each."""

import numpy as np

from castlist.models import timeline
from castlist.models.arrays import Bools, Floats, Ints, unit
from castlist.models.inference import Network
from castlist.models.measurements import FRAME_RATE, SAMPLE_RATE, Segments
from castlist.models.timeline import Spans
from castlist.models.voice.activity import frame_edges_s, speaker_activity
from castlist.models.voice.fbank import HOP, WINDOW, fbank
from castlist.models.voice.mfcc import FULL_SCALE
from castlist.models.voice.speech_decoder import STATES, SpeechDecoder
from castlist.models.voice.speech_features import STEP_FRAMES

DIMENSIONS = 192
EMBEDDED_FRAMES = 200  # always exactly this: OpenVINO's CAM++ repeats its last answer when given fewer
EMBEDDED_SAMPLES = (EMBEDDED_FRAMES - 1) * HOP + WINDOW
BREATH_S = 0.25  # a shorter gap does not end a run
SHORTEST_RUN_S = 0.15
SHORTEST_EMBEDDED_S = 0.5  # a shorter run says little about the voice, and takes its neighbour's speaker
SURE_NATS = 8.0  # the most that one moment counts for speech or for music
LONGEST_SEGMENT_S = 4.0  # a longer run is cut, in case it hides a change of speaker


class NeuralVoices:
    def __init__(self, segmentation: Network, campplus: Network) -> None:
        self._segmentation, self._campplus = segmentation, campplus
        self._decoder = SpeechDecoder.shipped()

    def find_segments(self, samples: Ints, mfcc: Floats) -> Segments:
        active = speaker_activity(self._segmentation, samples)
        overlapped = frame_edges_s(timeline.true_runs(active.sum(1) > 1))
        runs = np.concatenate([timeline.merge(frame_edges_s(timeline.true_runs(one)), BREATH_S) for one in active.T])
        runs = runs[runs[:, 1] - runs[:, 0] >= SHORTEST_RUN_S]
        spans = np.concatenate([timeline.NO_SPANS, *map(_pieces, runs)])
        spans = spans[np.argsort(spans[:, 0], kind="stable")]
        spans = spans[self._spoken(spans, samples, mfcc)] if len(spans) else spans
        vectors = np.zeros((len(spans), DIMENSIONS), np.float32)
        for index, span in enumerate(spans):
            alone = timeline.subtract(span[None], overlapped)
            heard = alone if timeline.seconds(alone) >= SHORTEST_EMBEDDED_S else span[None]
            if timeline.seconds(heard) >= SHORTEST_EMBEDDED_S:
                vectors[index] = self.embed(samples[timeline.frame_indices(heard, SAMPLE_RATE, len(samples))])
        return Segments(spans, vectors)

    def _spoken(self, spans: Spans, samples: Ints, mfcc: Floats) -> Bools:
        """The segmentation network takes singing for speech. The paper's decoder can tell them apart."""
        states = self._decoder.log_likelihoods(samples, mfcc)
        lead = (states[:, STATES.index("speech")] - states[:, STATES.index("music")]).clip(-SURE_NATS, SURE_NATS)
        steps = (spans * FRAME_RATE / STEP_FRAMES).astype(int)
        return np.array([lead[start : end + 1].sum() >= 0 for start, end in steps])

    def embed(self, samples: Ints) -> Floats:
        """The unit vector of the middle two seconds. Shorter speech is repeated to fill them."""
        start = max(len(samples) - EMBEDDED_SAMPLES, 0) // 2
        bands = fbank(samples[start : start + EMBEDDED_SAMPLES].astype(np.float32) / FULL_SCALE)
        filled = (bands - bands.mean(0))[np.arange(EMBEDDED_FRAMES) % len(bands)]
        # Some exports of these weights end in a ReLU and some do not. The thresholds are for those that do.
        return unit(np.maximum(self._campplus(filled[None])[0][0], 0))


def _pieces(run: Floats) -> Spans:
    edges = np.linspace(run[0], run[1], int(np.ceil((run[1] - run[0]) / LONGEST_SEGMENT_S)) + 1)
    return np.column_stack([edges[:-1], edges[1:]])
