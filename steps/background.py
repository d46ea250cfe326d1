"""Reading the speech that the UBM and the i-vector extractor train on, and finding them already trained."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from castlist import storage
from castlist.formats.arrays import write_record
from castlist.formats.trained import read_trained, trained_uri
from castlist.models.arrays import Floats
from castlist.models.learning import Learning
from castlist.models.voice.backends.gmm import Gmm
from castlist.models.voice.backends.ivector import Extractor, IVector, Session, train_extractor
from castlist.steps.speech import Speech, SpeechReader

TRAINING_VERSION = 2  # raise it whenever the same speech and settings would give another UBM or extractor


def by_entry(sample: Sequence[Speech]) -> list[list[Speech]]:
    """Each video's speakers together, so that its work entry is opened once."""
    groups = defaultdict(list)
    for speech in sample:
        groups[speech.entry].append(speech)
    return list(groups.values())


def read_frames(sample: Sequence[Speech]) -> Floats:
    return np.concatenate([reader.features(speech.spans) for reader, speech in _with_readers(sample, None)])


def ubm_uri(work_dir: str, sample: Sequence[Speech], learning: Learning) -> str:
    return _uri(work_dir, sample, "ubm", learning.components, learning.em_passes, learning.seed)


def train_ivector(sample: Sequence[Speech], ubm: Gmm, work_dir: str | None) -> IVector | None:
    """None if there are too few sessions. Only the last, quick part depends on who is speaking."""
    uri = work_dir and _uri(work_dir, sample, "extractor", ubm.means.tobytes(), ubm.variances.tobytes())
    extractor = read_trained(uri, Extractor) if uri else None
    if extractor is None:
        extractor = train_extractor(ubm, list(_sessions(sample, ubm)))
        if extractor and uri:
            write_record(uri, extractor)
    speakers = [speech.person for group in by_entry(sample) for speech in group]
    return IVector.of(ubm, extractor, speakers) if extractor else None


def _sessions(sample: Sequence[Speech], ubm: Gmm) -> Iterator[Session]:
    for reader, speech in _with_readers(sample, ubm):
        aligned = reader.utterance(speech.spans).aligned
        yield Session(aligned.counts, aligned.sums.astype(np.float32))


def _with_readers(sample: Sequence[Speech], ubm: Gmm | None) -> Iterator[tuple[SpeechReader, Speech]]:
    for group in by_entry(sample):
        reader = SpeechReader(group[0].entry, ubm)
        yield from ((reader, speech) for speech in group)


def _uri(work_dir: str, sample: Sequence[Speech], *settings: object) -> str:
    """An entry's name holds the checksums of its video and of the settings that it was measured with."""
    speech = [(storage.name(one.entry), one.spans.tobytes()) for one in sample]
    return trained_uri(work_dir, (TRAINING_VERSION, settings, speech))
