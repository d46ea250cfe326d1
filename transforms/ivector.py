"""The total variability model, trained in one step on a capped sample."""

from dataclasses import dataclass

import apache_beam as beam
from apache_beam.pvalue import AsSingleton

from castlist.formats import storage
from castlist.formats.arrays import write_record
from castlist.formats.speech import Speech, SpeechReader
from castlist.models.voice.gmm import Gmm
from castlist.models.voice.ivector import Session, train_ivector
from castlist.transforms.combiners import PCollection, Sample

MOST_SESSIONS = 2000


@dataclass(eq=False)
class TrainIVector(beam.PTransform):
    """`Speech` → the URI of a saved `IVector`, or None if there is too little speech."""

    ubm: PCollection
    seed: int
    scratch: str

    def expand(self, speech: PCollection) -> PCollection:
        return (
            speech
            | beam.CombineGlobally(Sample(MOST_SESSIONS, lambda one: one.key, self.seed))
            | beam.Map(_train, AsSingleton(self.ubm), self.seed, storage.join(self.scratch, "ivector.npz"))
        )


def _train(sample: list[Speech], ubm: Gmm | None, seed: int, uri: str) -> str | None:
    if ubm is None:
        return None
    sessions = []
    for speech in sample:
        aligned = SpeechReader(speech.entry, ubm).utterance(speech.spans).aligned
        sessions.append(Session(speech.person, aligned.counts, aligned.sums))
    if (trained := train_ivector(ubm, sessions, seed)) is None:
        return None
    write_record(uri, trained)
    return uri
