"""One video's speakers and faces, and which belong together. Their numbers are local to the video."""

from dataclasses import dataclass, field

import numpy as np

from castlist.models import timeline
from castlist.models.arrays import Floats, Ints
from castlist.models.face.geometry import overlap
from castlist.models.settings import Mapping
from castlist.models.timeline import Spans

PAUSE_S = 0.5  # a pause this long ends a turn
BROKEN_TRACK_S, SAME_PLACE = 0.2, 0.2  # the longest gap, and the least overlap of the boxes


@dataclass(frozen=True)
class Speaker:
    turns: Spans
    vector: Floats  # unit mean neural vector; empty under the paper preset


@dataclass(frozen=True)
class Face:
    tracks: Ints  # (N,) in the work entry, the best first
    spans: Spans  # (N, 2) of each track
    boxes: Floats  # (N, 4)
    vector: Floats  # unit, in the face space

    @property
    def seen(self) -> Spans:
        return timeline.merge(self.spans)

    def stretches(self) -> tuple[Spans, Floats]:
        """Its spans and centres in order, with a track that broke and went on in the same place made whole."""
        spans: list[list[float]] = []
        boxes: list[Floats] = []
        for track in np.argsort(self.spans[:, 0], kind="stable"):
            (start_s, end_s), box = self.spans[track].tolist(), self.boxes[track].astype(float)
            if spans and start_s - spans[-1][1] < BROKEN_TRACK_S and overlap(boxes[-1], box) > SAME_PLACE:
                spans[-1][1] = max(spans[-1][1], end_s)
            else:
                spans.append([start_s, end_s])
                boxes.append(box)
        return np.array(spans), np.array(boxes)[:, :2].clip(0, 1)


@dataclass(frozen=True)
class Association:
    mapping: Mapping
    speaker: int
    face: int
    probability: float  # P(s, f)


@dataclass(frozen=True)
class LipEvidence:
    """How one face's lips followed one speaker's voice."""

    score: float  # correlation · √seconds, less a little for an unusual lag
    peak: float  # the same at the best lag, however unusual
    seconds: float


@dataclass(frozen=True)
class Scene:
    speakers: tuple[Speaker, ...] = ()
    faces: tuple[Face, ...] = ()
    associations: tuple[Association, ...] = ()
    lips: dict[tuple[int, int], LipEvidence] = field(
        default_factory=dict
    )  # by speaker and face, where it can be judged

    def speakers_of(self, faces: set[int], mapping: Mapping) -> set[int]:
        return {pair.speaker for pair in self.associations if pair.mapping == mapping and pair.face in faces}

    def alone(self, speakers: set[int]) -> Spans:
        """When one of these speakers is the only one talking."""
        turns = np.concatenate([timeline.NO_SPANS, *(speaker.turns for speaker in self.speakers)])
        both = [
            (max(turns[a, 0], turns[b, 0]), min(turns[a, 1], turns[b, 1]))
            for a, b, _ in timeline.overlapping_pairs(turns)
        ]
        theirs = timeline.union(self.speakers[speaker].turns for speaker in speakers)
        return timeline.subtract(theirs, timeline.merge(np.array(both).reshape(-1, 2)))


def speaker_label(speaker: int) -> str:
    return f"speaker_{speaker + 1}"


def face_label(face: int) -> str:
    return f"face_{face + 1}"
