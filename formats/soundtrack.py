"""Decoded sound, laid on the player's clock as 16 kHz, 16-bit mono."""

import av
import numpy as np

from castlist.models.arrays import Floats, Ints
from castlist.models.measurements import SAMPLE_RATE
from castlist.models.voice.mfcc import FULL_SCALE

GAP_S = 0.06  # timestamps of ordinary files wander by less than this
MIX_EVERY = 5 * SAMPLE_RATE
CANCELLED = 0.1  # the sum's share of the difference's energy, below which a channel must be inverted


class Soundtrack:
    def __init__(self) -> None:
        self._samples = bytearray()
        self._pending: list[Floats] = []
        self._pending_samples = 0
        self._resampler: av.AudioResampler | None = None
        self._shape: tuple[str, str, int] | None = None
        self._expected_s = 0.0

    def push(self, frame: av.AudioFrame, time_s: float) -> None:
        shape = frame.format.name, frame.layout.name, frame.sample_rate
        late_s = time_s - self._expected_s
        if self._resampler is None or shape != self._shape or abs(late_s) > GAP_S:
            self._drain()
            layout = "stereo" if frame.layout.nb_channels == 2 else "mono"
            self._resampler, self._shape = av.AudioResampler("fltp", layout, SAMPLE_RATE, frame_size=8000), shape
            wanted = 2 * max(round(time_s * SAMPLE_RATE), 0)
            del self._samples[wanted:]
            self._samples += bytes(wanted - len(self._samples))
            self._expected_s = time_s
        self._expected_s += frame.samples / frame.sample_rate
        frame.pts = None
        self._keep(self._resampler.resample(frame))

    def finish(self) -> Ints:
        self._drain()
        return np.frombuffer(self._samples, np.int16)

    def _keep(self, frames: list[av.AudioFrame]) -> None:
        for frame in frames:
            self._pending.append(frame.to_ndarray().astype(np.float32, copy=False))
            self._pending_samples += frame.samples
        if self._pending_samples >= MIX_EVERY:
            self._mix()

    def _drain(self) -> None:
        if self._resampler is not None:
            self._keep(self._resampler.resample(None))
            self._resampler = None
        self._mix()

    def _mix(self) -> None:
        if not self._pending:
            return
        channels = np.nan_to_num(np.concatenate(self._pending, 1), copy=False).clip(-4, 4)
        self._pending, self._pending_samples = [], 0
        mono = channels[0]
        if len(channels) == 2:
            together, apart = (channels[0] + channels[1]) / 2, (channels[0] - channels[1]) / 2
            mono = apart if together @ together < CANCELLED * (apart @ apart) else together
        self._samples += np.rint(mono * FULL_SCALE).clip(-FULL_SCALE, FULL_SCALE - 1).astype(np.int16).tobytes()
