"""Fit models/inference/int8.npz, the range of each convolution's input, on files with faces and speech."""

from collections import defaultdict
from typing import Any

import numpy as np
from measuring import files_and_analysis

from castlist.formats.media.decoding import decode
from castlist.models.arrays import Floats, Pixels
from castlist.models.face.neural_faces import NeuralFaces
from castlist.models.face.tracking import FaceTracker
from castlist.models.inference import int8
from castlist.models.inference.engine import openvino
from castlist.models.inference.network import Network, compiled
from castlist.models.sound import measure_sound
from castlist.models.voice.embedder import VoiceEmbedder
from castlist.models.voice.neural_voices import NeuralVoices

# The segmenter's convolutions would lose more than they save.
QUANTISED = ("face_detector", "face_embedder", "voice_embedder")


class WatchedNetwork(Network):
    def __init__(self, path: str, role: str) -> None:
        super().__init__(path, "f32", role)
        self._inputs: dict[tuple[int, ...], list[Floats]] = defaultdict(list)

    def __call__(self, batch: Floats | Pixels) -> Floats:
        self._inputs[batch.shape].append(batch.astype(np.float32, order="C"))
        return super().__call__(batch)

    def ranges(self) -> dict[str, Floats]:
        seen = defaultdict(list)
        for shape, batches in self._inputs.items():
            model = self.graph(shape)
            layers = int8.convolutions(model)
            outputs = [_summary(layer.input_value(0)) for layer in layers.values()]
            request = compiled(openvino().Model(outputs, model.get_parameters()), "f32")
            for batch in batches:
                for digest, summary in zip(layers, request.infer({0: batch}).to_tuple(), strict=True):
                    seen[digest].append(summary.reshape(3, -1))
        return {
            digest: np.array([np.min(rows, 0)[0], np.mean(rows, 0)[1], np.max(rows, 0)[2]], np.float16)
            for digest, rows in seen.items()
        }


def _summary(values: Any) -> Any:
    nodes, axes = openvino().opset13, [0, *range(2, len(values.get_shape()))]
    return nodes.concat([reduce(values, axes) for reduce in (nodes.reduce_min, nodes.reduce_mean, nodes.reduce_max)], 0)


def main() -> None:
    paths, analysis = files_and_analysis(__doc__)
    networks = {model.role: WatchedNetwork(model.uri, model.role) for model in analysis.models}
    voices = NeuralVoices(networks["speech_segmenter"], VoiceEmbedder(networks["voice_embedder"]))
    for path in paths:
        tracker = FaceTracker(NeuralFaces(networks["face_detector"], networks["face_embedder"]))
        with path.open("rb") as file:
            decoded = decode(file, tracker.push)
        tracker.finish(decoded.duration_s)
        measure_sound(decoded.samples, voices)
    np.savez_compressed(int8.RANGES, **{key: one for role in QUANTISED for key, one in networks[role].ranges().items()})


if __name__ == "__main__":
    main()
