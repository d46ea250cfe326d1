"""Which videos an input holds, and the id of each."""

import glob
import os
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from pathlib import Path

from castlist.formats import storage
from castlist.formats.file_kinds import is_manifest, is_media, is_shard
from castlist.formats.manifests import ManifestRow, read_manifest
from castlist.formats.metadata import text, with_sidecar
from castlist.formats.output import MARKER
from castlist.formats.shards import ShardSample, read_shard
from castlist.models.draws import stable_hash
from castlist.models.errors import CastlistError
from castlist.models.video import Video

__all__ = [
    "Found",
    "Listed",
    "check_inputs",
    "describe",
    "find",
    "is_media",
    "unpack",
    "unpack_shard",
    "with_distinct_ids",
]


@dataclass(frozen=True)
class Found:
    uri: str
    relative: str  # to the input folder


Listed = Found | ManifestRow | ShardSample | Video  # one video whose metadata is yet to be read, or else one shard


def find(source: str, wanted: Callable[[str], bool] = is_media) -> Iterator[Found]:
    """The media of one file, folder or glob. A path that exists is never read as a glob, whatever its brackets."""
    source = storage.absolute(source)
    if storage.exists(source):
        yield Found(source, storage.name(source))
        return
    root, uris = _in_bucket(source) if storage.is_remote(source) else _on_disk(source)
    yield from (Found(uri, uri.removeprefix(storage.join(root, ""))) for uri in uris if wanted(uri))


def unpack(source: str) -> Iterator[Listed]:
    """The files, shards and manifest rows of one input. A manifest counts only if the input itself names its kind."""
    for found in find(source, lambda uri: is_media(uri) or is_shard(uri) or (is_manifest(uri) and is_manifest(source))):
        if not is_manifest(found.uri):
            yield found
            continue
        for row in read_manifest(found.uri):
            yield Found(row.uri, row.relative) if isinstance(row, ManifestRow) and is_shard(row.uri) else row


def unpack_shard(listed: Listed) -> Iterable[Listed]:
    return read_shard(listed.uri) if isinstance(listed, Found) and is_shard(listed.uri) else [listed]


def check_inputs(sources: Iterable[str]) -> None:
    for source in sources:
        if next(unpack(source), None) is None:
            cause = "holds no video or sound files" if Path(source).is_dir() else "matches no file"
            raise CastlistError(f"{source} {'lists no videos' if storage.exists(source) else cause}. Check the path.")


def describe(listed: Listed) -> Video:
    if isinstance(listed, Video):
        return listed
    if isinstance(listed, ShardSample):
        return listed.describe()
    video = _describe_file(listed.uri, listed.relative)
    return listed.applied_to(video) if isinstance(listed, ManifestRow) else video


def _describe_file(uri: str, relative: str) -> Video:
    stem = text(os.path.splitext(relative)[0])  # noqa: PTH122
    video = Video(video_id=stem, uri=uri, title=storage.name(stem), source_id=stem)
    sidecar = f"{os.path.splitext(uri)[0]}.info.json"  # noqa: PTH122
    try:
        video = replace(video, size_bytes=storage.info(uri).size_bytes)
        return with_sidecar(video, sidecar) if storage.exists(sidecar) else video
    except FileNotFoundError:  # which analysing it will report
        return video
    except OSError as error:
        return replace(video, note=f"Its metadata could not be read: {error.strerror or error}.")
    except (CastlistError, ValueError) as error:
        return replace(video, problem=str(error))


def with_distinct_ids(videos: Iterable[Video]) -> list[Video]:
    """Different files that share an id keep their extensions or, failing that, gain a hash of their place.

    A video that finished tables already hold keeps its id.
    """
    ordered = sorted(videos, key=lambda video: (video.sha256 is None, video.uri, repr(video)))
    files = list({video.uri: video for video in ordered}.values())
    if len(files) == 1:
        return files
    suffixes = [text(Path(video.uri).suffix) for video in files]
    if len(set(suffixes)) < len(files):
        suffixes = [f"~{stable_hash(ascii(video.uri)):016x}"[:9] for video in files]
    return [
        video if video.sha256 else replace(video, video_id=video.video_id + suffix)
        for video, suffix in zip(files, suffixes, strict=True)
    ]


def _on_disk(source: str) -> tuple[str, Iterator[str]]:
    """The folder that ids start from, and the files of a folder or glob."""
    root, matches = source, iter([source])
    if not Path(source).is_dir():
        root = storage.parent(re.split(r"[*?]", source)[0])
        while not Path(root).is_dir() and root:
            root = storage.parent(root)
        below = glob.iglob(source.removeprefix(f"{root}/"), root_dir=root or "/", recursive=True)  # noqa: PTH207
        matches = (storage.join(root, match) for match in below)
    return root, (uri for match in matches for uri in (_walk(match) if Path(match).is_dir() else [match]))


def _in_bucket(source: str) -> tuple[str, Iterator[str]]:
    fixed = re.split(r"[*?[]", source)[0]
    if fixed == source or next(storage.walk(source), None):
        return source, _walk_bucket(source)
    root = storage.parent(fixed)
    pattern = source.removeprefix(f"{root}/").split("/")
    return root, (uri for uri in _walk_bucket(root) if _matches(uri.removeprefix(f"{root}/").split("/"), pattern))


def _matches(steps: list[str], pattern: list[str]) -> bool:
    """As on a disk, * stays within one folder, ** crosses any number, and a folder that matches brings its files."""
    if not pattern or not steps:
        return not pattern
    if pattern[0] == "**":
        return _matches(steps, pattern[1:]) or _matches(steps[1:], pattern)
    return fnmatchcase(steps[0], pattern[0]) and _matches(steps[1:], pattern[1:])


def _walk_bucket(folder: str) -> Iterator[str]:
    """Passes over hidden folders and castlist's own output, whose marker is listed before the rest of it."""
    outputs: tuple[str, ...] = ()
    for uri in storage.walk(folder):
        if storage.name(uri) == MARKER and storage.parent(uri) != folder:
            outputs += (uri.removesuffix(MARKER),)
        elif "/." not in uri.removeprefix(folder) and not uri.startswith(outputs):
            yield uri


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
