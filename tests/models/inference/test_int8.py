"""The int8 networks against floating point, on inputs that their ranges were not measured on."""

import os
import subprocess
import sys

import cv2
import numpy as np
import onnxruntime
import pytest
from scipy.signal import correlate

from castlist.formats.media.decoding import decode
from castlist.models.arrays import unit
from castlist.models.face.geometry import overlap
from castlist.models.face.neural_faces import NeuralFaces
from castlist.models.inference import int8, precision
from castlist.models.inference.engine import openvino
from castlist.models.inference.network import Network, compiled
from castlist.models.voice.diarization.activity import WINDOWS
from castlist.models.voice.embedder import VoiceEmbedder
from support.neural import model_path, network, shared_data

CHANNELS = 32

pytestmark = pytest.mark.skipif(not cv2.checkHardwareSupport(precision.AVX2), reason="needs a processor with AVX2")


def convolution(weights, length):
    nodes = openvino().opset13
    given = nodes.parameter([1, CHANNELS, length], np.float32)
    return openvino().Model([nodes.convolution(given, nodes.constant(weights), [1], [0], [0], [1])], [given])


def quantised(weights, batch):
    model = convolution(weights, batch.shape[2])
    (digest,) = int8.convolutions(model)
    int8.quantise(model, {digest: np.array([batch.min((0, 2)), batch.mean((0, 2)), batch.max((0, 2))])})
    return compiled(model, "f32").infer({0: batch})[0][0]


@pytest.mark.parametrize("seed", range(5))
def test_a_convolution_keeps_its_answer_though_channels_differ_in_range_and_sign(seed):
    rng = np.random.default_rng(seed)
    sizes = np.exp(rng.normal(size=(1, CHANNELS, 1)))
    batch = (sizes * (rng.normal(size=(1, CHANNELS, 200)) + rng.normal(size=(1, CHANNELS, 1)))).astype(np.float32)
    weights = (rng.normal(size=(16, CHANNELS, 3)) / sizes).astype(np.float32)
    expected = np.array([correlate(batch[0], one, "valid")[0] for one in weights])
    assert 1e-4 < (quantised(weights, batch) - expected).std() / expected.std() < 0.04


def test_the_largest_weights_on_the_largest_inputs_do_not_clip():
    batch = np.tile(np.array([0, 1], np.float32), (1, CHANNELS, 8))
    answer = quantised(np.ones((16, CHANNELS, 1), np.float32), batch)
    assert answer == pytest.approx(CHANNELS * batch[0, :16], abs=0.3)


def test_weights_are_known_through_another_exports_rounding_and_others_stay_exact():
    rng = np.random.default_rng(0)
    weights, batch = rng.normal(size=(16, CHANNELS, 1)).astype(np.float32), rng.random((1, CHANNELS, 9), np.float32)
    model = convolution(weights, 9)
    assert int8.convolutions(model).keys() == int8.convolutions(convolution(weights * 1.0001, 9)).keys()
    int8.quantise(model, np.load(int8.RANGES))
    assert compiled(model, "f32").infer({0: batch})[0][0] == pytest.approx(weights[..., 0] @ batch[0], abs=1e-4)


@pytest.mark.parametrize(
    ("role", "shape"),
    [("face_detector", (1, 3, 192, 320)), ("face_embedder", (1, 3, 112, 112)), ("voice_embedder", (1, 200, 80))],
)
def test_every_convolution_of_the_models_has_its_ranges(role, shape):
    layers = int8.convolutions(network(role).graph(shape))
    assert set() < set(layers) <= set(np.load(int8.RANGES))


def test_real_faces_are_found_and_described_as_in_floating_point():
    exact, quick = (
        NeuralFaces(network("face_detector", one), network("face_embedder", one)) for one in ("f32", "int8")
    )
    for path in sorted(shared_data("lips").glob("in_sync/vox2_*"))[:6]:
        frames = []
        with path.open("rb") as file:
            decode(file, frames.append)
        face, found = (max(models.detect(frames[0]), key=lambda one: one.confidence) for models in (exact, quick))
        assert overlap(found.box, face.box) > 0.85  # a neighbouring cell may win
        assert found.confidence == pytest.approx(face.confidence, abs=0.02)
        assert 0.99 < exact.describe(frames[0], face) @ quick.describe(frames[0], face) < 0.99999


@pytest.fixture(scope="module")
def meeting():
    with min(shared_data("meetings").glob("videos/*")).open("rb") as file:
        return decode(file).samples


def test_real_voices_are_described_as_in_floating_point(meeting):
    exact, quick = (VoiceEmbedder(network("voice_embedder", one)) for one in ("f32", "int8"))
    for speech in np.split(meeting[: 8 * 32_000], 8):
        assert 0.975 < unit(exact.describe(speech, 10).mean(0)) @ unit(quick.describe(speech, 10).mean(0)) < 0.99999


def test_speech_is_segmented_as_by_onnx_runtime_at_every_length(meeting):
    path, agreed = model_path("speech_segmenter"), []
    ours, oracle = Network(path, "int8"), onnxruntime.InferenceSession(path)
    for length in WINDOWS:
        batch = (meeting[None, None, -length:] / 32768).astype(np.float32)
        expected = oracle.run(None, {oracle.get_inputs()[0].name: batch})[0]
        agreed.append(np.mean(ours(batch).argmax(2) == expected.argmax(2)))
    assert min(agreed) > 0.95
    assert np.mean(agreed) > 0.98


@pytest.mark.parametrize(("instructions", "expected"), [("ALL", "int8"), ("SSE41", "f32")])
def test_int8_is_chosen_only_where_its_kernels_exist(instructions, expected):
    code = "from castlist.models.inference.precision import fastest_precision; print(fastest_precision())"
    environment = os.environ | {"ONEDNN_MAX_CPU_ISA": instructions}
    assert subprocess.check_output([sys.executable, "-c", code], env=environment, text=True).strip() == expected


def test_the_trial_catches_a_kernel_that_answers_wrongly(monkeypatch):
    monkeypatch.setattr(int8, "LARGEST_WEIGHT", 200)  # which wraps round
    assert not precision.int8_works()
