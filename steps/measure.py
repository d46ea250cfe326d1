"""From a media file to its measurements, in one pass."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import IO

import numpy as np

from castlist.formats.entries import Kept, Measurements
from castlist.formats.media.decoding import Decoded, OnFrame, decode
from castlist.formats.subtitles.streams import read_text_streams
from castlist.models.face.interface import FaceModels
from castlist.models.face.neural_faces import NeuralFaces
from castlist.models.face.tracking import FaceTracker
from castlist.models.identification.features import excerpt
from castlist.models.inference.network import Network
from castlist.models.measurements import SAMPLE_RATE, Outcome
from castlist.models.settings import Analysis
from castlist.models.sound import measure_sound
from castlist.models.voice.embedder import VoiceEmbedder
from castlist.models.voice.interface import VoiceModels
from castlist.models.voice.neural_voices import NeuralVoices


@cache
def load_models(analysis: Analysis) -> tuple[FaceModels, VoiceModels]:
    """Once a process. The model files must be local, and each is read when it is first needed."""
    networks = {model.role: Network(model.uri, analysis.precision, model.role) for model in analysis.models}
    faces: FaceModels
    if analysis.faces == "neural":
        faces = NeuralFaces(networks["face_detector"], networks["face_embedder"])
    else:
        from castlist.models.face.paper_faces import PaperFaces

        faces = PaperFaces()
    if analysis.voices == "neural":
        (file,) = (model.uri for model in analysis.models if model.role == "voice_embedder")
        speaker_model = Network(file, "f32") if analysis.own_voice_model else networks["voice_embedder"]
        return faces, NeuralVoices(networks["speech_segmenter"], VoiceEmbedder(speaker_model))
    from castlist.models.voice.paper_voices import PaperVoices

    return faces, PaperVoices()


def measure(
    file: IO[bytes],
    analysis: Analysis,
    sound_file: IO[bytes] | None = None,
    on_progress: Callable[[float], None] = lambda seconds: None,
    kept: Kept = Kept(),
) -> Measurements:
    """`on_progress` is a sign of life, with the seconds of sound that will be measured before the next one."""
    faces, voices = load_models(analysis)
    tracker = FaceTracker(faces) if analysis.faces and not kept.picture else None

    def read(file: IO[bytes], on_frame: OnFrame | None = None) -> Decoded:
        return decode(file, on_frame, analysis.audio_track, lambda: on_progress(0))

    if kept.picture:
        outcome = kept.picture
        samples = read(sound_file or file).samples if outcome.has_sound else np.zeros(0, np.int16)
        picture = None
    else:
        decoded = read(file, tracker.push if tracker else None)
        heard = read(sound_file) if sound_file else decoded
        samples, damage = heard.samples, decoded.damage or heard.damage
        picture = tracker.finish(decoded.picture_end_s or 0.0) if tracker else None
        outcome = Outcome(
            status="partial" if damage else "ok",
            reason=damage,
            duration_s=max(decoded.duration_s, heard.duration_s),
            has_sound=len(samples) > 0,
            has_picture=decoded.picture_end_s is not None,
            has_subtitles=decoded.has_subtitles,
            language=heard.language,
        )
    if kept.sound:
        return Measurements(outcome, None, picture)
    on_progress(len(samples) / SAMPLE_RATE)
    sound = measure_sound(excerpt(samples, analysis.excerpt_s), voices, analysis.long_frames)
    if outcome.has_subtitles:
        sound = replace(sound, subtitles=read_text_streams(file, lambda: on_progress(0)))
    return Measurements(outcome, sound, picture)
