"""What is measured in one video's picture. Nothing here depends on any other video, or on any name."""

from dataclasses import dataclass

import numpy as np

from castlist.models.arrays import Floats, Ints, Pixels
from castlist.models.timeline import Spans

PICTURE_VERSION = 7  # in the key of a work entry: raise it whenever one file's picture would be measured differently


@dataclass(frozen=True)
class Tracks:
    """One face followed within one shot, and the few key faces that were described for it."""

    spans: Spans  # (N, 2)
    boxes: Floats  # (N, 4) mean centre x, centre y, width and height, as fractions of the upright picture
    key_tracks: Ints  # (K,) the track of each key face
    key_vectors: Floats  # (K, D) raw descriptors
    key_quality: Floats  # (K,) from 0 to 1

    @property
    def quality(self) -> Floats:
        """(N,) that of each track's best key face."""
        best = np.zeros(len(self.spans))
        np.maximum.at(best, self.key_tracks, self.key_quality)
        return best

    def first(self, count: int) -> Tracks:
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
class Boxes:
    """Where each track's face was at each look, in order of track and then of time."""

    tracks: Ints  # (B,)
    times_s: Floats  # (B,)
    boxes: Floats  # (B, 4) centre x, centre y, width and height, as fractions of the upright picture


@dataclass(frozen=True)
class Lips:
    """Mouth movement, in order of track and then of step. Step i is at i / LIP_RATE seconds."""

    tracks: Ints  # (L,) the track of each row
    steps: Ints  # (L,)
    motion: Floats  # (L, F)


@dataclass(frozen=True)
class PictureMeasurements:
    tracks: Tracks
    thumbnails: Thumbnails
    boxes: Boxes
    lips: Lips
