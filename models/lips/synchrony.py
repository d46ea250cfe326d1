"""How well each face's lips follow each speaker's voice."""

from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import numpy as np
from scipy.ndimage import gaussian_filter1d

from castlist.models import timeline
from castlist.models.arrays import Floats, Ints
from castlist.models.measurements import FRAME_RATE, LIP_RATE, Lips
from castlist.models.scene import LipEvidence, Scene
from castlist.models.voice.mfcc import Cepstrum

BANDS = Cepstrum(bands=8, low_hz=100, high_hz=7000)
SLOW_STEPS = 4  # σ of 160 ms; anything slower is the head moving, not syllables
LAGS = np.arange(-4, 7)  # steps by which the sound may trail the picture: −160 to +240 ms
SHORTEST_S = 0.8  # anything briefer cannot be judged
TURN_MARGIN_S = 0.12  # the mouth opens before the sound starts
STILL = 0.02  # motion below this is codec noise, which must not be scaled up to look like speech


@dataclass(frozen=True)
class Projection:
    """Directions, found by CCA, in which mouth and sound move together."""

    mouth: Floats  # (F, K)
    sound: Floats  # (B, K)


@cache
def shipped_projection() -> Projection:
    with files("castlist.models.lips").joinpath("projection.npz").open("rb") as file, np.load(file) as arrays:
        return Projection(arrays["mouth"], arrays["sound"])


def band_levels(band_power: Floats) -> Floats:
    """(steps, B) log power on the lips' clock, from (frames, B) power on the MFCCs'."""
    width = FRAME_RATE // LIP_RATE
    padded = np.pad(band_power, ((width // 2, -(len(band_power) + width // 2) % width), (0, 0)))
    levels: Floats = np.log(padded.reshape(-1, width, band_power.shape[1]).mean(1) + 1e-7)
    return levels


def sound_signal(levels: Floats) -> Floats:
    """Changes of loudness, floored at 1% of each band's loud moments so that changes in the hiss do not count."""
    levels = levels.astype(np.float32)
    floored = np.logaddexp(levels, np.quantile(levels, 0.9, axis=0) + np.log(0.01))
    return _conditioned(np.diff(floored, axis=0, prepend=floored[:1]), 0.1)


def mouth_signal(motion: Floats) -> Floats:
    return _conditioned(motion.astype(np.float32), STILL)


def _conditioned(signal: Floats, least_spread: float) -> Floats:
    quick = signal - gaussian_filter1d(signal, SLOW_STEPS, axis=0)
    squashed: Floats = np.tanh(quick / (1.5 * np.maximum(quick.std(0), least_spread)))
    return squashed


def lip_evidence(scene: Scene, lips: Lips, projection: Projection | None = None) -> dict[tuple[int, int], LipEvidence]:
    """By speaker and face, for each pair that was seen together long enough."""
    if not len(lips.steps) or not scene.speakers:
        return {}
    projection = projection or shipped_projection()
    sound = sound_signal(lips.bands) @ projection.sound
    margin = np.array([-TURN_MARGIN_S, TURN_MARGIN_S])
    talking = [timeline.merge(speaker.turns + margin) for speaker in scene.speakers]
    evidence = {}
    for face_index, face in enumerate(scene.faces):
        rows = [slice(*np.searchsorted(lips.tracks, [track, track + 1])) for track in face.tracks]
        rows = [track for track in rows if track.stop - track.start > SLOW_STEPS]
        if not rows:
            continue
        steps = np.concatenate([lips.steps[track] for track in rows])
        mouth = np.concatenate([mouth_signal(lips.motion[track]) for track in rows]) @ projection.mouth
        for speaker_index, turns in enumerate(talking):
            heard = timeline.contains(turns, steps / LIP_RATE)
            if heard.sum() >= SHORTEST_S * LIP_RATE:
                correlation = _correlations(mouth[heard], sound, steps[heard]).max()
                evidence[speaker_index, face_index] = LipEvidence(float(correlation), int(heard.sum()) / LIP_RATE)
    return evidence


def _correlations(mouth: Floats, sound: Floats, steps: Ints) -> Floats:
    """At each lag."""
    shifted = sound[np.clip(steps + LAGS[:, None], 0, len(sound) - 1)].reshape(len(LAGS), -1)
    correlations: Floats = shifted @ mouth.ravel() / (np.linalg.norm(shifted, axis=1) * np.linalg.norm(mouth) + 1e-6)
    return correlations
