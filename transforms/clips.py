"""What `identify` and `verify` share: from a list of clips to their speech, and back ends trained on it."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, replace

import apache_beam as beam
from apache_beam.pvalue import AsSingleton

from castlist.formats import storage
from castlist.formats.arrays import read_record, write_record
from castlist.formats.clips import read_clips
from castlist.formats.speech import Backends, Speech, SpeechReader
from castlist.models.settings import Learning
from castlist.models.video import Video
from castlist.models.voice.backends import GmmUbm, Neural
from castlist.models.voice.corpus_mean import corpus_mean
from castlist.models.voice.gmm import Gmm
from castlist.models.voice.ivector import IVector
from castlist.transforms.combiners import PCollection, Sample
from castlist.transforms.ivector import MOST_SESSIONS, TrainIVector
from castlist.transforms.listing import PROGRESS
from castlist.transforms.ubm import TrainUbm

MEAN_CLIPS = 2000  # for the mean neural vector


@dataclass(eq=False)
class ListClips(beam.PTransform):
    """The start of a graph → the `Video`s of a file from `write_clips`, spread over the workers."""

    uri: str

    def expand(self, start: PCollection) -> PCollection:
        return (
            start
            | beam.Create([self.uri])
            | beam.FlatMap(read_clips)
            | beam.Reshuffle()
            | beam.Map(_sized)
            | "Spread" >> beam.Reshuffle()
        )


@dataclass(eq=False)
class TrainOnClips(beam.PTransform):
    """Training `Speech` → the URI of saved `Backends`: those `wanted` that this much speech supports."""

    wanted: Collection[str]
    learning: Learning
    scratch: str
    most_sessions: int = MOST_SESSIONS

    def expand(self, speech: PCollection) -> PCollection:
        seed = self.learning.seed
        ubm = ivector = speech.pipeline | "Untrained" >> beam.Create([None], reshuffle=False)
        if {"gmm_ubm", "ivector"} & set(self.wanted):
            ubm = speech | TrainUbm(self.learning, storage.join(self.scratch, "ubm"))
        if "ivector" in self.wanted:
            ivector = speech | TrainIVector(ubm, seed, self.scratch, self.most_sessions)
        uri, is_neural = storage.join(self.scratch, "backends.npz"), "neural" in self.wanted
        return (
            speech
            | beam.CombineGlobally(Sample(MEAN_CLIPS, lambda one: one.key, seed))
            | beam.Map(_save, AsSingleton(ubm), AsSingleton(ivector), is_neural, self.learning.relevance, uri)
        )


def _sized(video: Video) -> Video:
    with suppress(OSError):  # analysis reports a file that cannot be read
        video = replace(video, size_bytes=storage.info(video.uri).size_bytes)
    PROGRESS.info("listed", extra={"size_bytes": video.size_bytes})
    return video


def _save(
    sample: list[Speech], ubm: Gmm | None, ivector: str | None, is_neural: bool, relevance: float, uri: str
) -> str:
    vectors = (SpeechReader(one.entry).utterance(one.spans).vector for one in sample)
    backends = Backends(
        GmmUbm(ubm, relevance) if ubm else None,
        read_record(ivector, IVector) if ivector else None,
        Neural(corpus_mean([vector for vector in vectors if vector.any()])) if is_neural else None,
    )
    write_record(uri, backends)
    return uri
