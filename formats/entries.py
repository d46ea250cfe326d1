"""Work entries: one video's measurements, in one file for its sound and one for its picture.

Each file is keyed by the video's bytes and by the settings that shaped that part alone.
"""

import hashlib
import json
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, astuple, dataclass
from typing import Any

from castlist import storage
from castlist.formats.arrays import flatten, open_arrays, unflatten, write_arrays
from castlist.formats.recent_entries import RECENT_ENTRIES
from castlist.models.face.measurements import PICTURE_VERSION, PictureMeasurements
from castlist.models.measurements import SOUND_VERSION, Outcome, SoundMeasurements
from castlist.models.recording import Entry
from castlist.models.settings import Analysis

FORMAT_VERSION = 3  # of the files' layout. It is part of their keys, so no release opens another's

_OURS = re.compile(r"/[0-9a-f]{2}/([0-9a-f]{64}(\.[0-9a-f]{16}\.npz|\.seen)|\.[0-9a-f]{32}\.draft)$")


@dataclass(frozen=True)
class Measurements:
    """A part is None if it was not asked for, or was already kept."""

    outcome: Outcome
    sound: SoundMeasurements | None
    picture: PictureMeasurements | None


@dataclass(frozen=True)
class Kept:
    """The outcome that was stored with each part, for the parts that need not be measured again."""

    sound: Outcome | None = None
    picture: Outcome | None = None


def entry_of(work_dir: str, sha256: str, analysis: Analysis) -> Entry:
    """The outcome in both parts depends on the audio track, and on whether the picture was decoded."""
    sound = SOUND_VERSION, analysis.voices, analysis.own_voice_model, analysis.excerpt_s, analysis.long_frames
    picture = PICTURE_VERSION, analysis.faces
    return Entry(
        _uri(work_dir, sha256, ["sound", *sound, analysis.faces is None, *_shared_settings(analysis, "voices")]),
        _uri(work_dir, sha256, ["picture", *picture, *_shared_settings(analysis, "faces")]) if analysis.faces else "",
    )


def failure_uri(work_dir: str, sha256: str, analysis: Analysis) -> str:
    """Where it is recorded that a file cannot be analysed. Either part's settings may be the cause."""
    return _uri(work_dir, sha256, astuple(entry_of("", sha256, analysis)))


def write_entry(entry: Entry, measured: Measurements) -> None:
    for uri, part in ((entry.picture, measured.picture), (entry.sound, measured.sound)):
        if part:
            write_outcome(uri, measured.outcome, flatten(part))


def write_outcome(uri: str, outcome: Outcome, arrays: Mapping[str, Any] | None = None) -> None:
    write_arrays(uri, {"outcome": json.dumps(asdict(outcome)), **(arrays or {})})
    RECENT_ENTRIES.drop(uri)


class OpenPart:
    def __init__(self, arrays: Mapping[str, Any]) -> None:
        self._arrays = arrays

    def read[Part](self, kind: type[Part]) -> Part:
        """One field of the part's measurements, by its type."""
        return unflatten(kind, self._arrays, f"{kind.__name__.lower()}.")

    def outcome(self) -> Outcome:
        return Outcome(**json.loads(self._arrays["outcome"].item()))


@contextmanager
def open_part(uri: str) -> Iterator[OpenPart]:
    """The sound's file or the picture's. In a large corpus each opening is a request, so take all at once."""
    with open_arrays(uri, RECENT_ENTRIES.read(uri) if storage.is_remote(uri) else None) as arrays:
        yield OpenPart(arrays)


def read_part[Part](uri: str, kind: type[Part]) -> Part:
    with open_part(uri) as part:
        return part.read(kind)


def read_outcome(uri: str) -> Outcome:
    RECENT_ENTRIES.drop(uri)  # by this a job learns that the entry exists, so only the store may answer
    with open_part(uri) as part:
        return part.outcome()


def recall_sha256(work_dir: str, files: list[storage.FileInfo]) -> str | None:
    """The checksum that these files had when they last looked like this, which saves reading them again."""
    uri = _seen_uri(work_dir, files)
    remembered = storage.read_bytes(uri).decode("ascii", "replace") if storage.exists(uri) else ""
    return remembered if re.fullmatch("[0-9a-f]{64}", remembered) else None


def remember_sha256(work_dir: str, files: list[storage.FileInfo], sha256: str) -> None:
    storage.write_bytes(_seen_uri(work_dir, files), sha256.encode())


def work_files(work_dir: str) -> Iterator[str]:
    """What castlist wrote in a work folder, and nothing else."""
    for folder in ("entries", "seen"):
        yield from filter(_OURS.search, storage.walk(storage.join(work_dir, folder)))


def _shared_settings(analysis: Analysis, serves: str) -> list[object]:
    """A model counts by its checksum, wherever it is kept."""
    models = {model.role: model.sha256 for model in analysis.models if model.serves == serves}
    return [analysis.audio_track, models, analysis.precision if models else None]


def _uri(work_dir: str, sha256: str, settings: object) -> str:
    return storage.join(work_dir, "entries", sha256[:2], f"{sha256}.{_digest([FORMAT_VERSION, settings])[:16]}.npz")


def _seen_uri(work_dir: str, files: list[storage.FileInfo]) -> str:
    key = _digest([(file.uri, file.size_bytes, file.version) for file in files])
    return storage.join(work_dir, "seen", key[:2], f"{key}.seen")


def _digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()
