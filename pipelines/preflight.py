"""What can be known of a job before it costs anything: why it would be in vain, and how much work it is."""

import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean

from castlist.formats import listing, storage
from castlist.formats.survey import Glance, Survey
from castlist.models.names.roster import Roster
from castlist.models.settings import Analysis
from castlist.models.video import Video

LISTED_AN_INPUT = 20_000  # a check samples from these, which take 20 to 40 pages of a bucket's listing
SMALL_JOB = 1000  # videos; below this, a local job shows its faults about as soon as a check would

# Core-seconds for a second of 360p H.264 with its sound, in float32: see docs/scale.md.
SOUND_COST = {"neural": 0.036, "paper": 0.006}
PICTURE_COST = {"neural": 0.050, "paper": 0.041, None: 0.0}
VIDEO_COST_S = 0.05  # for every step after AnalyseVideo


@dataclass(frozen=True)
class Estimate:
    videos: int
    is_exact: bool  # whether `videos` was counted, and not inferred from some of the shards
    sampled: int
    hours: float
    core_hours: float


def is_small(inputs: Sequence[str]) -> bool:
    videos = (video for source in inputs for listed in listing.unpack(source) for video in listing.unpack_shard(listed))
    return next(itertools.islice(videos, SMALL_JOB, None), None) is None


def estimate(found: Survey, analysis: Analysis, limit: int | None) -> Estimate:
    """As if nothing were cached. A video that cannot be read takes no time; one of unknown length is average."""
    videos = min(found.n_videos, limit or found.n_videos)
    lengths = [0.0 if one.problem else one.duration_s for one in found.sample]
    stated = [length for length in lengths if length is not None]
    hours = videos * fmean(stated or [0.0]) / 3600
    core_hours = hours * (SOUND_COST[analysis.voices] + PICTURE_COST[analysis.faces]) + videos * VIDEO_COST_S / 3600
    return Estimate(videos, found.is_exact or videos < found.n_videos, len(found.sample), hours, core_hours)


def objections(sample: Sequence[Glance], people: Roster | None) -> Iterator[str]:
    """`people` are those whom the job must learn; None if it needs no names."""
    readable = [one for one in sample if not one.problem]
    if _is_most(unreadable := [one for one in sample if one.problem], sample):
        uri, cause = unreadable[0].video.uri, str(unreadable[0].problem).rstrip(".")
        yield f"{_count(unreadable, sample)} cannot be read, such as {uri}: {cause}."
        return
    if _is_most(silent := [one for one in readable if not one.has_sound], readable):
        yield f"{_count(silent, readable)} have no sound, such as {silent[0].video.uri}."
    if people is None or not readable or any(person.photos or person.voices for person in people.people):
        return
    if _is_most(untitled := [one for one in readable if not _says_anything(one.video, people)], readable):
        yield (
            f"{_count(untitled, readable)} have no title, tags, cast or description to learn names from, such as "
            f"{untitled[0].video.uri}. Add metadata, or photos to the people file."
        )
    elif not people.proposed and not any(_names_someone(one.video, people) for one in readable):
        yield f"None of {len(readable)} sampled videos names anyone in the people file. Check it, or add photos to it."


def out_of_reach(uris: Iterable[str]) -> Iterator[str]:
    """For workers that share no disk with this machine."""
    if local := next((uri for uri in uris if not storage.is_remote(uri)), None):
        yield f"Dataflow's workers cannot reach {local}. Put it in a bucket, and give its gs:// address."


def _is_most(some: Sequence[Glance], of: Sequence[Glance]) -> bool:
    return 2 * len(some) > len(of)


def _count(some: Sequence[Glance], of: Sequence[Glance]) -> str:
    return f"{len(some)} of {len(of)} sampled videos"


def _names_someone(video: Video, people: Roster) -> bool:
    return bool(people.mentions(video) or any(people.described(video)))


def _says_anything(video: Video, people: Roster) -> bool:
    """A file's own name counts if it has two words, as a person's has, or names someone."""
    has_title = not storage.name(video.uri).startswith(video.title)
    has_words = len(re.findall(r"(?<![^\W_])[^\W\d_]{2,}(?![^\W_])", video.title)) > 1
    return bool(
        has_title or has_words or video.tags or video.cast or video.description or _names_someone(video, people)
    )
