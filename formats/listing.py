"""Which videos an input holds, and the id of each."""

import glob
import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from castlist.formats import storage
from castlist.formats.metadata import text, with_sidecar
from castlist.formats.output import MARKER
from castlist.models.draws import stable_hash
from castlist.models.errors import CastlistError
from castlist.models.video import Video

MEDIA_SUFFIXES = frozenset(
    [
        "3g2",
        "3gp",
        "aac",
        "ac3",
        "aif",
        "aiff",
        "amr",
        "ape",
        "asf",
        "au",
        "avi",
        "caf",
        "divx",
        "dv",
        "eac3",
        "f4v",
        "flac",
        "flv",
        "m2t",
        "m2ts",
        "m2v",
        "m4a",
        "m4b",
        "m4v",
        "mka",
        "mkv",
        "mov",
        "mp2",
        "mp3",
        "mp4",
        "mpeg",
        "mpg",
        "mts",
        "mxf",
        "nut",
        "oga",
        "ogg",
        "ogv",
        "opus",
        "qt",
        "rm",
        "rmvb",
        "sph",
        "ts",
        "vob",
        "w64",
        "wav",
        "weba",
        "webm",
        "wma",
        "wmv",
        "wtv",
        "wv",
        "y4m",
    ]
)
_UNFINISHED = re.compile(r"\.(temp|f\d{2,4})\.\w+$")  # what yt-dlp writes before it merges picture and sound


@dataclass(frozen=True)
class Found:
    uri: str
    relative: str  # to the input folder


def is_media(uri: str) -> bool:
    name = storage.name(uri)
    return (
        name.rpartition(".")[2].lower() in MEDIA_SUFFIXES and not name.startswith(".") and not _UNFINISHED.search(name)
    )


def find(source: str) -> Iterator[Found]:
    """The media of one file, folder or glob. A path that exists is never read as a glob, whatever its brackets."""
    source = storage.absolute(source)
    if storage.exists(source):
        yield Found(source, storage.name(source))
        return
    root, matches = source, [source]
    if not Path(source).is_dir():
        root = storage.parent(re.split(r"[*?]", source)[0])
        while not Path(root).is_dir() and root:
            root = storage.parent(root)
        matches = sorted(glob.glob(source.removeprefix(f"{root}/"), root_dir=root or "/", recursive=True))  # noqa: PTH207
        matches = [storage.join(root, match) for match in matches]
    for match in matches:
        for uri in filter(is_media, _walk(match) if Path(match).is_dir() else [match]):
            yield Found(uri, uri.removeprefix(storage.join(root, "")))


def check_inputs(sources: Iterable[str]) -> None:
    for source in sources:
        if next(find(source), None) is None:
            cause = "holds no video or sound files" if Path(source).is_dir() else "matches no file"
            raise CastlistError(f"{source} {cause}. Check the path.")


def describe(found: Found) -> Video:
    stem = text(os.path.splitext(found.relative)[0])  # noqa: PTH122
    video = Video(video_id=stem, uri=found.uri, title=storage.name(stem), source_id=stem)
    sidecar = f"{os.path.splitext(found.uri)[0]}.info.json"  # noqa: PTH122
    try:
        video = replace(video, size_bytes=storage.info(found.uri).size_bytes)
        return with_sidecar(video, sidecar) if storage.exists(sidecar) else video
    except OSError as error:
        return replace(video, note=f"Its metadata could not be read: {error.strerror or error}.")


def with_distinct_ids(videos: Iterable[Video]) -> list[Video]:
    """Different files that share an id keep their extensions or, failing that, gain a hash of their place.

    A video that finished tables already hold keeps its id.
    """
    files = list(
        {video.uri: video for video in sorted(videos, key=lambda video: (video.sha256 is None, video.uri))}.values()
    )
    if len(files) == 1:
        return files
    suffixes = [text(Path(video.uri).suffix) for video in files]
    if len(set(suffixes)) < len(files):
        suffixes = [f"~{stable_hash(ascii(video.uri)):016x}"[:9] for video in files]
    return [
        video if video.sha256 else replace(video, video_id=video.video_id + suffix)
        for video, suffix in zip(files, suffixes, strict=True)
    ]


def _walk(folder: str) -> Iterator[str]:
    """Follows links, once each. Passes over hidden folders and castlist's own output."""
    visited = set()
    for place, folders, names in os.walk(folder, followlinks=True, onerror=_refuse):
        real = os.path.realpath(place)
        if real in visited or (MARKER in names and place != folder):
            folders.clear()
            continue
        visited.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith(".") and name != "lost+found")
        yield from (storage.join(place, name) for name in sorted(names))


def _refuse(error: OSError) -> None:
    raise CastlistError(f"{error.filename} cannot be listed: {error.strerror}. Mend its permissions, or leave it out.")
