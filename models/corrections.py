"""A user's corrections point at a time and a place, because the labels of clusters can change between runs."""

from dataclasses import dataclass

import numpy as np

from castlist.models.recording import Kind, Verdict
from castlist.models.scene import Scene
from castlist.models.timeline import Spans

SLACK_S = 0.25
REACH = 1.5  # face sizes from a track's mean position, since faces move


@dataclass(frozen=True)
class Correction:
    video_id: str
    time_s: float
    kind: Kind
    position: tuple[float, float] | None  # fractions of the picture, from its top left
    person: str
    yes: bool

    def __str__(self) -> str:
        return f"{self.person} {self.kind} at {self.time_s:g} s in {self.video_id}"

    def verdict(self, scene: Scene) -> Verdict | None:
        """None if it points at nothing, or cannot be told from pointing at something else."""
        if self.kind == "speaking":
            gaps = np.array([self._gaps(speaker.turns).min() for speaker in scene.speakers])
            found = np.flatnonzero(gaps <= min(gaps.min(initial=np.inf), SLACK_S)).tolist()
        else:
            near = [
                (gap, self._distance(box.tolist()), index)
                for index, face in enumerate(scene.faces)
                for gap, box in zip(self._gaps(face.spans).tolist(), face.boxes, strict=True)
                if gap <= SLACK_S and self._distance(box.tolist()) <= REACH
            ]
            found = [index for gap, distance, index in near if (gap, distance) == min(near)[:2]]
        return Verdict(self.kind, found[0], self.person, self.yes) if len(set(found)) == 1 else None

    def _gaps(self, spans: Spans) -> Spans:
        return np.asarray(np.maximum(np.maximum(spans[:, 0] - self.time_s, self.time_s - spans[:, 1]), 0))

    def _distance(self, box: list[float]) -> float:
        if self.position is None:
            return 0.0
        return float(np.hypot((self.position[0] - box[0]) / box[2], (self.position[1] - box[1]) / box[3]))
