"""Sections 2.1 to 2.3: from each work entry to the video's speakers, its faces, and the pairs that they make."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import apache_beam as beam
import numpy as np

from castlist.formats.entries import read_part
from castlist.models.arrays import Floats
from castlist.models.face.clustering import cluster_faces
from castlist.models.face.paper_space import fit_paper_space
from castlist.models.face.space import FaceSpace, fit_neural_space
from castlist.models.mapping.associate import associate
from castlist.models.measurements import Lips, Preset, Segments, Spectra, Tracks
from castlist.models.recording import Recording
from castlist.models.settings import Analysis
from castlist.models.voice.bic import cluster_segments
from castlist.models.voice.clustering import cluster_by_vector
from castlist.models.voice.corpus_mean import corpus_mean
from castlist.models.voice.speakers import speakers_from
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


class SegmentSpeakers(beam.DoFn):
    def __init__(self, voices: Preset) -> None:
        self._voices = voices

    def process(self, recording: Recording) -> Iterator[Recording]:
        if recording.outcome.has_sound:
            segments = read_part(recording.entry, Segments)
            if self._voices == "neural":
                clusters = cluster_by_vector(segments)
            else:
                clusters = cluster_segments(segments, read_part(recording.entry, Spectra).mfcc.astype(np.float32))
            recording = replace(recording, scene=replace(recording.scene, speakers=speakers_from(segments, clusters)))
        yield recording


class ClusterFaces(beam.DoFn):
    def process(self, recording: Recording, space: FaceSpace) -> Iterator[Recording]:
        if recording.outcome.has_picture:
            faces = cluster_faces(read_part(recording.entry, Tracks), space)
            recording = replace(recording, scene=replace(recording.scene, faces=faces))
        yield recording


class MapVoicesToFaces(beam.DoFn):
    def __init__(self, theta_p: float) -> None:
        self._theta_p = theta_p

    def process(self, recording: Recording) -> Iterator[Recording]:
        if recording.scene.speakers and recording.scene.faces:
            lips = read_part(recording.entry, Lips)
            recording = replace(recording, scene=associate(recording.scene, lips, self._theta_p))
        yield recording


@dataclass(eq=False)
class DescribeScenes(beam.PTransform):
    """`Recording`s → the same with their `Scene`s. `space` is a `FaceSpace`, or a side input of one."""

    voices: Preset
    space: object
    theta_p: float

    def expand(self, recordings: PCollection) -> PCollection:
        return (
            recordings
            | beam.ParDo(SegmentSpeakers(self.voices))
            | beam.ParDo(ClusterFaces(), self.space)
            | beam.ParDo(MapVoicesToFaces(self.theta_p))
        )


def _face_space(sample: list[tuple[str, str]], faces: Preset) -> FaceSpace:
    tracks = [read_part(entry, Tracks).first(CALIBRATION_TRACKS) for entry in dict(sample).values()]
    tracks = [one for one in tracks if len(one.spans)]
    return fit_neural_space(tracks) if faces == "neural" else fit_paper_space(tracks)


def _voice_vectors(recording: Recording) -> Iterator[tuple[str, Floats]]:
    for index, speaker in enumerate(recording.scene.speakers[:8]):
        if speaker.vector.any():
            yield f"{recording.video.video_id}/{index}", speaker.vector
