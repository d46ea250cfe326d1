"""Which of the videos that `tag --append` lists are new, and which are finished ones that it has met again."""

from collections import defaultdict
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import NamedTuple

from castlist.models.draws import place_mark


class VideoKey(NamedTuple):
    video_id: str
    uri: str
    sha256: str | None
    readable: bool

    @property
    def possible_ids(self) -> tuple[str, ...]:
        """Its own id, and then those that it takes if another file has that one."""
        suffixes = "", PurePosixPath(self.uri).suffix, place_mark(self.uri)
        return tuple(self.video_id + suffix for suffix in suffixes)


@dataclass(frozen=True)
class Settled:
    ids: dict[str, str]  # each listed video's id in the tables. One that is left out keeps its finished rows
    replaced: frozenset[str]  # the finished videos that a listed one takes the place of


def settle(listed: Sequence[VideoKey], finished: Sequence[VideoKey], gone: Container[str]) -> Settled:
    """`gone` holds the addresses of finished videos whose files are no longer there."""
    same = _same_videos(sorted(listed), finished, gone)
    ids = {one.video_id: old.video_id for one, old in same.items() if not _would_lose(one, old)}
    replaced, holders = frozenset(ids.values()), {old.video_id: old.uri for old in finished}
    for one in sorted(set(listed) - same.keys(), key=lambda one: (one.video_id in holders, one.video_id)):
        own, with_extension, with_hash = one.possible_ids
        if own in holders:
            is_telling = PurePosixPath(holders[own]).suffix != PurePosixPath(one.uri).suffix
            own = with_extension if is_telling and with_extension not in holders else with_hash
        ids[one.video_id], holders[own] = own, one.uri
    return Settled(ids, replaced)


def _same_videos(
    listed: Iterable[VideoKey], finished: Iterable[VideoKey], gone: Container[str]
) -> dict[VideoKey, VideoKey]:
    """One to one, the surest kind of match first."""
    kinds = (
        (lambda key: (key.uri, key.video_id), lambda old: True),
        (lambda key: (key.sha256, key.video_id), lambda old: old.sha256),  # moved or copied
        (lambda key: key.uri, lambda old: True),  # listed from another folder, or with new metadata
        (lambda key: key.sha256, lambda old: old.sha256 and old.uri in gone),  # moved and renamed
        (lambda key: key.video_id, lambda old: not old.readable),  # a good file for one that failed
    )
    same: dict[VideoKey, VideoKey] = {}
    for feature, is_eligible in kinds:
        free = defaultdict(list)
        for old in sorted(filter(is_eligible, set(finished) - set(same.values())), reverse=True):
            free[feature(old)].append(old)
        for one in listed:
            if one not in same and (candidates := free.get(feature(one))):
                same[one] = candidates.pop()
    return same


def _would_lose(listed: VideoKey, old: VideoKey) -> bool:
    """A file that has been replaced by a bad one is no loss, since the results were about other bytes."""
    return old.readable and not listed.readable and listed.sha256 in (None, old.sha256)
