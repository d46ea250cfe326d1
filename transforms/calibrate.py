"""What is learned from a sample of the whole corpus, with no labels."""

from collections.abc import Iterator
from dataclasses import dataclass

import apache_beam as beam

from castlist.formats.entries import read_part
from castlist.models.arrays import Floats
from castlist.models.face.paper_space import fit_paper_space
from castlist.models.face.space import FaceSpace, fit_neural_space
from castlist.models.measurements import Preset, Tracks
from castlist.models.recording import Recording
from castlist.models.settings import Analysis
from castlist.models.voice.corpus_mean import corpus_mean
from castlist.transforms.combiners import PCollection, Sample

CALIBRATION_VIDEOS = 1000
CALIBRATION_TRACKS = 60  # the first of each video


@dataclass(eq=False)
class CalibrateFaces(beam.PTransform):
    """`Recording`s → one `FaceSpace`, from a sample of them and no labels."""

    analysis: Analysis

    def expand(self, recordings: PCollection) -> PCollection:
        return (
            recordings
            | beam.FlatMap(
                lambda one: [(one.video.sha256, one.entry)] if one.outcome.has_picture and not one.withheld else []
            )
            | beam.CombineGlobally(Sample(CALIBRATION_VIDEOS, lambda pair: pair[0]))
            | beam.Map(_face_space, self.analysis.faces)
        )


class CalibrateVoices(beam.PTransform):
    """`Recording`s with speakers → the mean neural voice vector; empty if there are none."""

    def expand(self, recordings: PCollection) -> PCollection:
        return (
            recordings
            | beam.FlatMap(_voice_vectors)
            | beam.CombineGlobally(Sample(4 * CALIBRATION_VIDEOS, lambda pair: pair[0]))
            | beam.Map(lambda sample: corpus_mean([vector for _, vector in sample]))
        )


def _face_space(sample: list[tuple[str, str]], faces: Preset) -> FaceSpace:
    tracks = [read_part(entry, Tracks).first(CALIBRATION_TRACKS) for entry in dict(sample).values()]
    tracks = [one for one in tracks if len(one.spans)]
    return fit_neural_space(tracks) if faces == "neural" else fit_paper_space(tracks)


def _voice_vectors(recording: Recording) -> Iterator[tuple[str, Floats]]:
    for index, speaker in enumerate(recording.scene.speakers[:8]):
        if speaker.vector.any():
            yield f"{recording.video.video_id}/{index}", speaker.vector
