"""Turns a scene into an MP4 file."""

from collections.abc import Iterator
from pathlib import Path

import av
import cv2
import numpy as np
from scipy.signal import lfilter, oaconvolve

from castlist.models.arrays import Floats, Pixels
from castlist.models.draws import stable_hash
from castlist.models.measurements import SAMPLE_RATE
from synthetic.cast import Person
from synthetic.faces import paste, portrait
from synthetic.scenes import Scene, Shot
from synthetic.voices import STEP, STEP_RATE, speak

WIDTH, HEIGHT, FPS = 320, 180, 25
PENTATONIC = (0, 2, 4, 7, 9, 12, 14, 16)  # semitones


def film(scene: Scene, path: Path) -> None:
    rng = np.random.default_rng(stable_hash(scene.video_id))
    samples, openings = soundtrack(scene, rng)
    with av.open(path, "w", options={"fflags": "+bitexact"}) as container:
        quality = {"crf": "29", "preset": "fast", "threads": "1"}
        picture = container.add_stream("libx264", FPS, quality, width=WIDTH, height=HEIGHT, pix_fmt="yuv420p")
        sound = container.add_stream("aac", SAMPLE_RATE, layout="mono", bit_rate=24_000)
        whole = av.AudioFrame.from_ndarray(samples[None].astype(np.float32), "fltp", "mono")
        whole.sample_rate, whole.pts = SAMPLE_RATE, 0
        container.mux([*sound.encode(whole), *sound.encode()])
        for shot in scene.shots:
            for pixels in _pictures(shot, openings, rng):
                container.mux(picture.encode(av.VideoFrame.from_ndarray(pixels, "bgr24")))
        container.mux(picture.encode())


def soundtrack(scene: Scene, rng: np.random.Generator) -> tuple[Floats, dict[Person, Floats]]:
    """The sound in a room of its own, and how far each speaker's mouth is open, STEP_RATE times a second."""
    steps = round(scene.duration_s * STEP_RATE)
    samples = music(steps * STEP, rng) if scene.has_music else np.zeros(steps * STEP)
    openings: dict[Person, Floats] = {line.person: np.zeros(steps) for line in scene.lines}
    for line in scene.lines:
        utterance, first = speak(line.person.voice, line.end_s - line.start_s, rng), round(line.start_s * STEP_RATE)
        samples[first * STEP :][: len(utterance.samples)] += utterance.samples
        openings[line.person][first:][: len(utterance.opening)] = utterance.opening
    echoes = rng.normal(0, 0.015, 3000) * np.exp(-np.arange(3000) / rng.uniform(200, 500))
    echoes[0] = 1
    hum = lfilter([1], [1, -rng.uniform(0.5, 0.95)], rng.normal(0, rng.uniform(2e-4, 7e-4), len(samples)))
    return (rng.uniform(0.5, 1) * oaconvolve(samples, echoes)[: len(samples)] + hum).clip(-1, 1), openings


def music(length: int, rng: np.random.Generator) -> Floats:
    """`length` samples of plucked notes."""
    samples, beat, key_hz = np.zeros(length), int(rng.integers(4000, 6000)), rng.uniform(180, 260)
    times = np.arange(SAMPLE_RATE) / SAMPLE_RATE
    for start in range(0, length, beat):
        for octave in (-1, 0, 1):
            hz = key_hz * 2 ** (octave + rng.choice(PENTATONIC) / 12)
            note = np.sum([np.sin(2 * np.pi * hz * k * times) * np.exp(-3 * k * times) / k for k in range(1, 6)], 0)
            samples[start : start + SAMPLE_RATE] += 0.05 * (note * (1 - times))[: length - start]
    return samples


def _pictures(shot: Shot, openings: dict[Person, Floats], rng: np.random.Generator) -> Iterator[Pixels]:
    wall = cv2.resize(rng.uniform(50, 200, 3) + rng.normal(0, 25, (2, 3, 3)), (WIDTH, HEIGHT)).astype(np.float32)
    light = np.linspace(rng.uniform(0.85, 1.05), rng.uniform(0.85, 1.05), WIDTH, dtype=np.float32)[:, None].repeat(3, 1)
    heights = [rng.uniform(0.9, 1.1) * figure.size * HEIGHT for figure in shot.figures]
    for figure, size in zip(shot.figures, heights, strict=True):
        if figure.is_photo:
            left, right = round(figure.x * WIDTH - size), round(figure.x * WIDTH + size)
            wall[:, max(left, 0) : right] = rng.uniform(170, 230)
    phases = rng.uniform(0, 2 * np.pi, (len(shot.figures), 3))
    for frame in range(round(shot.start_s * FPS), round(shot.end_s * FPS)):
        picture = wall.copy()
        for figure, size, phase in zip(shot.figures, heights, phases, strict=True):
            x, y, tilt = np.sin(phase + (0 if figure.is_photo else frame / FPS * np.array([0.7, 1.1, 0.5])))
            speaks = figure.person in openings and not figure.is_photo
            opening = openings[figure.person][frame * STEP_RATE // FPS] if speaks else 0.0
            centre = figure.x * WIDTH + 3 * x, 0.44 * HEIGHT + 2 * y if not figure.is_photo else 0.5 * HEIGHT
            paste(picture, portrait(figure.person.look, opening), centre, size, 2.5 * tilt)
        yield cv2.convertScaleAbs(picture * light)
