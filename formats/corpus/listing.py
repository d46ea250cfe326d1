"""Which videos an input holds, and the id of each."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from castlist import storage
from castlist.formats.corpus.file_kinds import is_manifest, is_media, is_shard
from castlist.formats.corpus.files import describe_file
from castlist.formats.corpus.manifests import ManifestRow, read_manifest
from castlist.formats.corpus.metadata import text
from castlist.formats.corpus.samples import Sample
from castlist.formats.corpus.shards import read_shard
from castlist.models.draws import place_mark
from castlist.models.errors import CastlistError
from castlist.models.video import Video
from castlist.storage.finding import Found, find

type Listed = Found | ManifestRow | Sample | Video  # one video whose metadata is yet to be read, or else one shard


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
            cause = "lists no videos" if storage.exists(source) else cause
            raise CastlistError(f"{storage.public(source)} {cause}. Check the path.")


def describe(listed: Listed) -> Video:
    if isinstance(listed, Video):
        return listed
    if isinstance(listed, Sample):
        return listed.describe()
    video = describe_file(listed.uri, listed.relative)
    return listed.applied_to(video) if isinstance(listed, ManifestRow) else video


def with_distinct_ids(videos: Iterable[Video]) -> list[Video]:
    """Different files that share an id keep their extensions or, failing that, gain a hash of their place."""
    ordered = sorted(videos, key=lambda video: (video.uri, repr(video)))
    files = list({video.uri: video for video in ordered}.values())
    if len(files) == 1:
        return files
    suffixes = [text(Path(storage.name(video.uri)).suffix) for video in files]
    if len(set(suffixes)) < len(files):
        suffixes = [_mark(video.uri) for video in files]
    return [replace(video, video_id=video.video_id + suffix) for video, suffix in zip(files, suffixes, strict=True)]


def with_distinct_sources(videos: Iterable[Video]) -> Iterator[Video]:
    """Of videos that share a source id, those from different folders, shards or sites are different recordings.

    `videos` is read twice. A source id that the user gave stays as it is.
    """
    is_shared = len({video.source_scope for video in videos} - {""}) > 1
    for video in videos:
        is_renamed = is_shared and video.source_scope
        yield replace(video, source_id=video.source_id + _mark(video.source_scope)) if is_renamed else video


def _mark(place: str) -> str:
    return place_mark(storage.public(place))
