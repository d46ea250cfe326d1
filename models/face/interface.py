"""What a preset provides for faces, and what it is given."""

from dataclasses import dataclass
from typing import Protocol

from castlist.models.arrays import Floats, Pixels


class Frame(Protocol):
    """One picture as a player shows it: upright, with square pixels. Nothing is converted until it is asked for."""

    @property
    def time_s(self) -> float: ...

    @property
    def size(self) -> tuple[int, int]:
        """Width and height."""

    def grey(self) -> Pixels:
        """(height, width), usually without a copy."""

    def colour(self, size: tuple[int, int]) -> Pixels:
        """BGR, scaled to this width and height."""


@dataclass(frozen=True)
class Detection:
    box: Floats  # (4,) centre x, centre y, width and height, in the frame's pixels
    landmarks: Floats  # (5, 2) eyes, nose and mouth corners, each pair from the picture's left; may be estimated
    confidence: float  # from 0 to 1


class FaceModels(Protocol):
    def detect(self, frame: Frame) -> list[Detection]: ...

    def describe(self, frame: Frame, face: Detection) -> Floats:
        """A raw descriptor. `FaceSpace` makes it comparable with others."""
