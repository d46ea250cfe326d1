"""The networks, against ONNX Runtime and OpenCV, and the diarization against pyannote.metrics."""

import csv

import cv2
import numpy as np
import onnxruntime
import pytest
from pyannote.core import Annotation, Segment, Timeline
from pyannote.metrics.diarization import DiarizationErrorRate

from castlist.formats.media.decoding import decode
from castlist.models import timeline
from castlist.models.arrays import unit
from castlist.models.face.neural_faces import NeuralFaces
from castlist.models.inference.network import Network
from castlist.models.inference.precision import fastest_precision
from castlist.models.sound import measure_sound
from castlist.models.voice.diarization.activity import WINDOWS
from castlist.models.voice.diarization.clustering import cluster_moments
from castlist.models.voice.diarization.pieces import by_sound_alone
from castlist.models.voice.diarization.speakers import turns_of
from castlist.models.voice.embedder import SHORT_WINDOW_MOMENTS, WINDOW_FRAMES, WINDOW_MOMENTS, VoiceEmbedder
from castlist.models.voice.features.fbank import fbank
from castlist.models.voice.neural_voices import NeuralVoices
from castlist.models.voice.space import campplus_space
from support.media import CORPUS
from support.neural import model_path, network, shared_data


@pytest.mark.parametrize(
    ("role", "shape"),
    [
        ("voice_embedder", (1, WINDOW_FRAMES, 80)),
        *(("speech_segmenter", (1, 1, length)) for length in WINDOWS),
    ],
)
def test_openvino_agrees_with_onnx_runtime_at_every_shape_that_is_used(role, shape):
    ours, oracle = Network(model_path(role), "f32"), onnxruntime.InferenceSession(model_path(role))
    for seed in range(2):  # twice, because a faulty engine repeats its last answer
        batch = np.random.default_rng(seed).normal(size=shape).astype(np.float32)
        assert ours(batch) == pytest.approx(oracle.run(None, {oracle.get_inputs()[0].name: batch})[0], abs=0.02)


def test_detections_are_opencvs():
    faces, frames = NeuralFaces(network("face_detector"), None), []
    with (CORPUS / "videos/debate-a.mp4").open("rb") as file:
        decode(file, frames.append)
    frame = frames[30]
    size = round(180 * frame.size[0] / frame.size[1]), 180
    _, expected = cv2.FaceDetectorYN.create(model_path("face_detector"), "", size, 0.7).detect(frame.colour(size))
    found = sorted(faces.detect(frame), key=lambda face: face.box[0])
    assert len(found) == len(expected) == 2
    for face, row in zip(found, expected[expected[:, 0].argsort()], strict=True):
        assert face.landmarks.ravel() * 180 / frame.size[1] == pytest.approx(row[4:14], abs=1)


@pytest.mark.parametrize("n_moments", [SHORT_WINDOW_MOMENTS, WINDOW_MOMENTS])
def test_the_parts_of_a_window_average_to_the_vector_of_the_unchanged_network(n_moments):
    path = model_path("voice_embedder")
    oracle, embedder = onnxruntime.InferenceSession(path), VoiceEmbedder(network("voice_embedder"))
    for clip in sorted(shared_data("sounds").glob("speech/*"))[:4]:
        with clip.open("rb") as file:
            bands = fbank(decode(file).samples[16_000 : 16_240 + 3200 * n_moments] / np.float32(32768))
        whole, parts = oracle.run(None, {"x": (bands - bands.mean(0))[None]})[0][0], embedder.window(bands)
        assert whole.min() < 0
        assert len(parts) == n_moments
        assert unit(parts.mean(0)) @ unit(whole) > 0.97
        assert unit(parts[0]) @ unit(parts[-1]) < 0.9


def neural_voices(precision="f32"):
    embedder = VoiceEmbedder(network("voice_embedder", precision))
    return NeuralVoices(network("speech_segmenter", precision), embedder)


def diarized(samples, voices):
    moments = measure_sound(samples, voices).moments
    return turns_of(moments.spans, cluster_moments(moments, by_sound_alone(moments), campplus_space()))


def test_a_speaker_who_is_25_db_quieter_is_heard_and_told_apart():
    turns = []
    for name in ("1272/128104/0002", "2035/152373/0001", "1272/128104/0003", "2035/152373/0002"):
        with (shared_data("speakers") / f"{name}.opus").open("rb") as file:
            turns.append(np.resize(decode(file).samples[8_000:], 64_000) // (18 if len(turns) % 2 else 1))
    loud, quiet = diarized(np.concatenate(turns), neural_voices())
    assert timeline.seconds(timeline.intersect(loud, np.array([[0, 4], [8, 12]]))) > 7
    assert timeline.seconds(timeline.intersect(quiet, np.array([[4, 8], [12, 16]]))) > 7


def test_a_song_is_not_speech():
    with (shared_data("sounds") / "music/Karissa_Hobbs_-_Lets_Go_Fishin.opus").open("rb") as file:
        samples = decode(file).samples[20 * 16_000 : 40 * 16_000]
    assert not len(measure_sound(samples, neural_voices()).segments.spans)


@pytest.mark.parametrize("precision", sorted({"f32", fastest_precision()}))
def test_meetings_are_diarized_within_the_documented_error(precision):
    corpus, metric, voices = shared_data("meetings"), DiarizationErrorRate(collar=0.5), neural_voices(precision)
    truth = list(csv.DictReader((corpus / "truth/intervals.csv").read_text().splitlines()))
    for path in sorted((corpus / "videos").iterdir()):
        reference, said = Annotation(), Annotation()
        for row in (row for row in truth if row["video_id"] == path.stem):
            reference[Segment(float(row["start_s"]), float(row["end_s"])), row["person"]] = row["person"]
        with path.open("rb") as file:
            samples = decode(file).samples
        for index, turns in enumerate(diarized(samples, voices)):
            for turn in turns:
                said[Segment(*turn), index] = index
        metric(reference, said, uem=Timeline([Segment(0, 30)]))
    assert abs(metric) < 0.24
