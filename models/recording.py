"""A video on its way through the graph. Each step fills in more; frames stay in the work entry."""

from dataclasses import dataclass, field
from typing import Literal

from castlist.models import timeline
from castlist.models.measurements import Outcome
from castlist.models.scene import Scene
from castlist.models.settings import Mapping
from castlist.models.timeline import Spans
from castlist.models.video import Video

Kind = Literal["on_screen", "speaking"]
Split = Literal["train", "test"]


@dataclass(frozen=True)
class Verdict:
    """A user's correction, tied to one face or speaker of this run."""

    kind: Kind
    index: int
    person: str
    yes: bool


@dataclass(frozen=True)
class Name:
    person: str
    score: float  # the probability that it is right


@dataclass(frozen=True)
class Recording:
    video: Video
    outcome: Outcome
    entry: str = ""  # the work entry's URI
    decoded: bool = False  # by this job, as opposed to an earlier one
    scene: Scene = field(default_factory=Scene)
    verdicts: tuple[Verdict, ...] = ()
    withheld: bool = False  # someone in it was forgotten, so nothing learns from it
    mentions: frozenset[str] = frozenset()
    face_names: dict[int, Name] = field(default_factory=dict)
    labels: frozenset[str] = frozenset()  # the people on whom face and metadata, or photo, agree
    split: Split | None = None
    copy_of: str | None = None

    @property
    def readable(self) -> bool:
        return self.outcome.status != "failed"

    @property
    def shown(self) -> set[str]:
        return {name.person for name in self.face_names.values()}

    def judged(self, kind: Kind, person: str, yes: bool) -> set[int]:
        """The faces or speakers that the user said are, or are not, this person."""
        return {one.index for one in self.verdicts if (one.kind, one.person, one.yes) == (kind, person, yes)}

    def ruled_out(self, kind: Kind, index: int, person: str) -> bool:
        """By a no, or by a yes to someone else."""
        return any(
            (one.kind, one.index) == (kind, index) and (one.person == person) != one.yes for one in self.verdicts
        )

    def speech_of(self, person: str, mapping: Mapping) -> Spans:
        """The speech, with no overlap, that a mapping gives to this person."""
        faces = {face for face, name in self.face_names.items() if name.person == person}
        mapped = self.scene.speakers_of(faces, mapping)
        speech = self.scene.alone({speaker for speaker in mapped if not self.ruled_out("speaking", speaker, person)})
        if mapping == "none":
            speech = timeline.intersect(speech, timeline.union(self.scene.faces[face].spans for face in faces))
        if confirmed := self.judged("speaking", person, yes=True):
            speech = timeline.union([speech, self.scene.alone(confirmed)])
        return speech
