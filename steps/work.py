"""Get a video's work entry: find the one that exists, or make it."""

import os
import tempfile
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from castlist import storage
from castlist.formats import entries
from castlist.formats.arrays import DamagedArraysError
from castlist.formats.checksums import sha256_of
from castlist.formats.entries import Kept
from castlist.models.errors import CastlistError
from castlist.models.measurements import Outcome
from castlist.models.recording import Entry, Recording
from castlist.models.settings import Analysis, ModelFile
from castlist.models.video import Video
from castlist.steps.analyser import POOL, AnalyserError

RETRY_WAITS_S = (0.5, 2.0, 8.0)
_LASTING = (FileNotFoundError, PermissionError, IsADirectoryError, NotADirectoryError, CastlistError)


class _UnreadableError(Exception):
    """The video's own storage failed, as opposed to the work folder's."""

    def __init__(self, cause: Exception) -> None:
        super().__init__(f"It could not be read from storage: {getattr(cause, 'strerror', None) or cause}.")
        self.lasting = isinstance(cause, _LASTING)


@dataclass(frozen=True)
class Work:
    analysis: Analysis
    folder: str
    borrowed: tuple[str, ...] = ()  # other work folders, which are only read

    def analyse(self, video: Video) -> Recording:
        """Whatever is wrong with the video becomes a failed outcome. Only a work folder that fails ends the job."""
        if video.problem:
            return Recording(video, Outcome("failed", video.problem))
        waits = iter(RETRY_WAITS_S)
        while True:
            try:
                return self._analyse(video)
            except _UnreadableError as error:
                if error.lasting or (wait := next(waits, None)) is None:
                    return Recording(video, Outcome("failed", str(error)))
                time.sleep(wait)
            except AnalyserError as error:
                return Recording(video, Outcome("failed", str(error)))

    def finished(self, video: Video, sha256: str | None) -> Recording | None:
        if not sha256:
            return None
        video, (entry, kept) = replace(video, sha256=sha256), self._parts(sha256)
        if kept.sound and (kept.picture or not self.analysis.faces):
            return Recording(video, kept.sound, entry)
        _, failure = _first_whole(entries.failure_uri(folder, sha256, self.analysis) for folder in self._folders)
        return Recording(video, failure) if failure else None

    @property
    def _folders(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys((self.folder, *self.borrowed)))

    def _parts(self, sha256: str) -> tuple[Entry, Kept]:
        """Where each part is, or else where it is to be written."""
        places = [entries.entry_of(folder, sha256, self.analysis) for folder in self._folders]
        sound, heard = _first_whole(place.sound for place in places)
        picture, seen = _first_whole(place.picture for place in places if place.picture)
        return Entry(sound or places[0].sound, picture or places[0].picture), Kept(heard, seen)

    def _analyse(self, video: Video) -> Recording:
        if found := self.finished(video, video.sha256):
            return found
        uris = [video.uri, *([video.sound_uri] if video.sound_uri else [])]
        with _reading():
            files = [storage.info(uri) for uri in uris]
            if not all(storage.is_remote(uri) or storage.exists(uri) for uri in uris):  # reading a pipe could hang
                raise IsADirectoryError("it is not a regular file")
        recalled = (entries.recall_sha256(folder, files) for folder in self._folders)
        if found := self.finished(video, next(filter(None, recalled), None)):
            return found
        with ExitStack() as stack:
            with _reading():
                paths = [stack.enter_context(storage.local_copy(uri)) for uri in uris]
                sha256 = sha256_of(paths)
            found = self.finished(video, sha256)
            if not found:
                entry, kept = self._parts(sha256)
                measured = POOL.measure(_with_local_models(self.analysis), paths, kept)
        with _reading():
            if files != [storage.info(uri) for uri in uris]:
                raise OSError("it changed while it was being read")
        if not found:
            video = replace(video, sha256=sha256)
            if isinstance(measured, Outcome):
                entries.write_outcome(entries.failure_uri(self.folder, sha256, self.analysis), measured)
                found = Recording(video, measured, decoded=True)
            else:
                entries.write_entry(entry, measured)
                found = Recording(video, measured.outcome, entry, decoded=True)
        entries.remember_sha256(self.folder, files, sha256)
        return found


def _first_whole(uris: Iterable[str]) -> tuple[str, Outcome | None]:
    """A power cut can leave a file empty. It is then made again."""
    for uri in uris:
        with suppress(FileNotFoundError, DamagedArraysError):
            return uri, entries.read_outcome(uri)
    return "", None


@contextmanager
def _reading() -> Iterator[None]:
    try:
        yield
    except Exception as error:  # each storage client has errors of its own
        if getattr(error, "errno", None) in storage.DISK_FULL:  # this machine's fault, which would fail every video
            raise
        raise _UnreadableError(error) from error


@cache
def _with_local_models(analysis: Analysis) -> Analysis:
    return replace(analysis, models=tuple(map(_local_model, analysis.models)))


def _local_model(model: ModelFile) -> ModelFile:
    """Named by its checksum, so that a machine's workers and jobs share one copy."""
    if not storage.is_remote(model.uri):
        return model
    path = Path(tempfile.gettempdir(), f"castlist-{os.getuid()}-{model.sha256}.onnx")
    if not path.is_file() or sha256_of([str(path)]) != model.sha256:
        storage.write_bytes(str(path), storage.read_bytes(model.uri))
        if sha256_of([str(path)]) != model.sha256:
            raise CastlistError(f"{model.uri} has changed since the job was submitted. Run it again.")
    return replace(model, uri=str(path))
