"""The tracker with the real networks, on drawn people whose times on screen are known."""

from functools import cache

import cv2
import numpy as np
import pytest

from castlist.models.face.clustering import cluster_faces
from castlist.models.face.neural_faces import NeuralFaces
from castlist.models.face.space import SFACE_SPACE
from castlist.models.face.tracking import FaceTracker
from support.neural import needs_models, network
from support.pictures import RATE, Picture, dissolve, drawn, held
from synthetic.cast import STARS

pytestmark = needs_models

SD, HD = (640, 360), (1280, 720)


@cache
def models():
    return NeuralFaces(network("face_detector"), network("face_embedder"))


def tracked(frames):
    tracker = FaceTracker(models())
    for index, pixels in enumerate(frames):
        tracker.push(Picture(pixels, index / RATE))
    return tracker.finish(len(frames) / RATE)


def on_screen(frames):
    """Each face's spans, in order of first appearance."""
    return [face.seen.tolist() for face in cluster_faces(tracked(frames).tracks, SFACE_SPACE)]


def close_up(star):
    return drawn(SD, (STARS[star], (320, 150), 130))


def assert_close(found, expected, within_s):
    assert [len(spans) for spans in found] == [len(spans) for spans in expected]
    assert np.concatenate(found) == pytest.approx(np.concatenate(expected), abs=within_s)


@pytest.mark.parametrize("gain", [1.0, 0.15])
def test_people_who_take_turns_in_one_place_are_told_apart_at_the_cut(gain):
    frames = [frame for star in (0, 1, 0, 2) for frame in held(cv2.convertScaleAbs(close_up(star), alpha=gain), 1.6)]
    assert_close(on_screen(frames), [[[0, 1.6], [3.2, 4.8]], [[1.6, 3.2]], [[4.8, 6.4]]], 0.01)


@pytest.mark.parametrize("fade_s", [0.4, 1.0])
def test_a_dissolve_ends_a_track_and_adds_nobody(fade_s):
    a, b, c = map(close_up, range(3))
    frames = held(a, 2) + dissolve(a, b, fade_s) + held(b, 2) + dissolve(b, c, fade_s) + held(c, 2)
    first_s, second_s = 2 + fade_s / 2, 4 + 1.5 * fade_s
    expected = [[[0, first_s]], [[first_s, second_s]], [[second_s, len(frames) / RATE]]]
    assert_close(on_screen(frames), expected, fade_s / 2)


def test_a_head_that_crosses_the_picture_is_one_track_with_lips_throughout():
    still = drawn(SD, (STARS[0], (130, 150), 110))
    measured = tracked([np.roll(still, 4 * index, 1) for index in range(3 * RATE)])
    assert measured.tracks.spans.tolist() == [[0, 3]]
    assert measured.boxes.boxes[:, 0] * SD[0] == pytest.approx(130 + 4 * RATE * measured.boxes.times_s, abs=10)
    assert len(measured.lips.steps) >= 3 * RATE - 2


def test_a_cut_in_a_small_inset_is_found_though_the_new_face_is_elsewhere():
    host = STARS[0], (400, 300), 260
    before, after = drawn(HD, host, (STARS[1], (1000, 560), 34)), drawn(HD, host, (STARS[2], (1150, 560), 34))
    assert_close(on_screen(held(before, 0.6) + held(after, 2)), [[[0, 2.6]], [[0, 0.6]], [[0.6, 2.6]]], 0.05)


def test_the_lips_of_everyone_in_a_call_of_nine_are_read():
    tiles = [(STARS[n % len(STARS)], (213 + 427 * (n % 3), 90 + 240 * (n // 3)), 70) for n in range(9)]
    measured = tracked(held(drawn(HD, *tiles), 1))
    assert measured.tracks.spans.tolist() == [[0, 1]] * 9
    assert np.bincount(measured.lips.tracks).tolist() == [RATE - 1] * 9


@pytest.mark.parametrize("turn", [cv2.ROTATE_90_CLOCKWISE, cv2.ROTATE_90_COUNTERCLOCKWISE])
def test_a_face_on_its_side_is_the_same_person(turn):
    upright = drawn((360, 640), (STARS[0], (180, 280), 200))
    sideways, usual = (tracked(held(pixels, 1)).tracks for pixels in (cv2.rotate(upright, turn), upright))
    assert sideways.spans.tolist() == [[0, 1]]
    assert sideways.key_vectors[0] @ usual.key_vectors[0] > SFACE_SPACE.clear_match


def test_a_still_shot_is_described_once(monkeypatch):
    calls, describe = [], models().describe
    monkeypatch.setattr(models(), "describe", lambda *view: calls.append(view) or describe(*view))
    assert len(tracked(held(close_up(0), 10)).tracks.key_vectors) > len(calls) == 1
