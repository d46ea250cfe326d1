"""What the user may choose."""

from dataclasses import dataclass
from typing import Literal

from castlist.models.measurements import Preset

Precision = Literal["f32", "bf16"]
Mapping = Literal["none", "overlap", "lip_sync"]
MAPPINGS: tuple[Mapping, ...] = ("none", "overlap", "lip_sync")


@dataclass(frozen=True)
class ModelFile:
    role: str
    uri: str
    sha256: str


@dataclass(frozen=True)
class Analysis:
    """Everything that shapes a work entry."""

    faces: Preset | None = "neural"  # None leaves the picture undecoded
    voices: Preset = "neural"
    precision: Precision = "f32"
    audio_track: int | None = None  # from 1; None is the file's default
    models: tuple[ModelFile, ...] = ()
    excerpt_s: tuple[float, float] | None = None  # the only section of the sound that is measured
    long_frames: bool = False  # whether to add the second paper's MFCCs


@dataclass(frozen=True)
class Learning:
    seed: int = 0
    theta_p: float = 0.1  # Algorithm 1's threshold on P(s, f); the paper gives no value
    relevance: float = 16.0  # frames at which a MAP mean is halfway from the UBM's to the data's
    components: int = 1024
    ubm_hours: float = 5.0  # about 1,750 frames a component
    em_passes: int = 10
    impostor_ratio: float = 10.0
