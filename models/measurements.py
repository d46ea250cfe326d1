"""What is measured in one video's sound, and how reading the file went.

Nothing here depends on any other video, or on any name.
"""

from dataclasses import dataclass
from typing import Literal

from castlist.models.arrays import Floats, Ints
from castlist.models.timeline import Spans
from castlist.models.transcript.subtitles import NO_SUBTITLES, Subtitles

Preset = Literal["neural", "paper"]
Status = Literal["ok", "partial", "failed"]

SOUND_VERSION = 9  # in the key of a work entry: raise it whenever one file's sound would be measured differently
SAMPLE_RATE = 16_000
FRAME_RATE = 100  # of MFCCs; frame t is centred on t / 100 s
MOMENT_RATE = 5  # of voice vectors
LIP_RATE = 25  # of lip signals
BAND_RATE = 50  # of the loudness that lips are compared with, so that lags can be half a picture


@dataclass(frozen=True)
class Outcome:
    status: Status
    reason: str | None = None
    duration_s: float | None = None
    has_sound: bool = False
    has_picture: bool = False
    has_subtitles: bool = False  # as text streams, which the sound's part of the entry keeps
    language: str = ""  # the tag of its sound


@dataclass(frozen=True)
class Segments:
    """Pieces of speech in which no change of voice was heard. Two overlap where two people talk at once."""

    spans: Spans  # (S, 2)


@dataclass(frozen=True)
class Moments:
    """The segments, cut into fifths of a second. They are in order of segment, and then of time."""

    segments: Ints  # (M,) the segment of each
    spans: Spans  # (M, 2)
    # (M, D) voice vectors, whose mean over any stretch stands for that stretch and has a length of about 1.
    # They are zero where the voice was not measured, and D is 0 under the paper preset.
    vectors: Floats


@dataclass(frozen=True)
class Spectra:
    mfcc: Floats  # (T, 13) for the whole sound, speech or not
    long_mfcc: Floats | None = None  # the second paper's, if they were asked for


@dataclass(frozen=True)
class Fingerprint:
    hashes: Ints  # (H,)
    times_s: Floats  # (H,)


@dataclass(frozen=True)
class Loudness:
    """What lips may follow."""

    bands: Floats  # (T, B) log power of the sound, at BAND_RATE


@dataclass(frozen=True)
class SoundMeasurements:
    segments: Segments
    moments: Moments
    spectra: Spectra
    fingerprint: Fingerprint
    loudness: Loudness
    subtitles: Subtitles = NO_SUBTITLES
