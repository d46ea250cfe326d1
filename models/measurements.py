"""What one pass over one video measures. Nothing here depends on any other video, or on any name."""

from dataclasses import dataclass
from typing import Literal

from castlist.models.arrays import Floats, Ints, Pixels
from castlist.models.timeline import Spans

Preset = Literal["neural", "paper"]
Status = Literal["ok", "partial", "failed"]

METHOD_VERSION = 4  # in the key of a work entry: raise it whenever one file would be measured differently
SAMPLE_RATE = 16_000
FRAME_RATE = 100  # of MFCCs; frame t is centred on t / 100 s
LIP_RATE = 25  # of lip signals
BAND_RATE = 50  # of the loudness that lips are compared with, so that lags can be half a picture


@dataclass(frozen=True)
class Outcome:
    status: Status
    reason: str | None = None
    duration_s: float | None = None
    has_sound: bool = False
    has_picture: bool = False


@dataclass(frozen=True)
class Segments:
    """Stretches of speech that each hold one voice. Two overlap where two people talk at once."""

    spans: Spans  # (S, 2)
    vectors: Floats  # (S, D) unit voice vectors; zero where not measured, and D = 0 under the paper preset


@dataclass(frozen=True)
class Spectra:
    mfcc: Floats  # (T, 13) for the whole sound, speech or not
    long_mfcc: Floats | None = None  # the second paper's, if they were asked for


@dataclass(frozen=True)
class Fingerprint:
    hashes: Ints  # (H,)
    times_s: Floats  # (H,)


@dataclass(frozen=True)
class Tracks:
    """One face followed within one shot, and the few key faces that were described for it."""

    spans: Spans  # (N, 2)
    boxes: Floats  # (N, 4) mean centre x, centre y, width and height, as fractions of the upright picture
    key_tracks: Ints  # (K,) the track of each key face
    key_vectors: Floats  # (K, D) raw descriptors
    key_quality: Floats  # (K,) from 0 to 1

    def first(self, count: int) -> "Tracks":
        keys = self.key_tracks < count
        return Tracks(
            self.spans[:count],
            self.boxes[:count],
            self.key_tracks[keys],
            self.key_vectors[keys],
            self.key_quality[keys],
        )


@dataclass(frozen=True)
class Thumbnails:
    """One small JPEG a track."""

    data: Pixels  # all the files, end to end
    ends: Ints  # (N,)

    def jpeg(self, track: int) -> bytes:
        return self.data[self.ends[track - 1] if track else 0 : self.ends[track]].tobytes()


@dataclass(frozen=True)
class Lips:
    """Mouth movement, where step i is at i / LIP_RATE seconds, and the loudness that it may follow."""

    tracks: Ints  # (L,) the track of each row
    steps: Ints  # (L,)
    motion: Floats  # (L, F)
    bands: Floats  # (T, B) log power of the sound, at BAND_RATE


@dataclass(frozen=True)
class Measurements:
    outcome: Outcome
    segments: Segments
    spectra: Spectra
    fingerprint: Fingerprint
    tracks: Tracks
    thumbnails: Thumbnails
    lips: Lips
