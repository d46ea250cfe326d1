"""From the user's inputs to videos with distinct ids."""

import logging
from dataclasses import dataclass

import apache_beam as beam

from castlist.formats import listing, tables
from castlist.formats.rows import video_of
from castlist.models.errors import CastlistError
from castlist.models.video import Video
from castlist.transforms.combiners import PCollection, Sample

PROGRESS = logging.getLogger("castlist.progress")


@dataclass(eq=False)
class ListVideos(beam.PTransform):
    """The start of a graph → `Video`s, spread over the workers."""

    inputs: tuple[str, ...]
    limit: int | None = None
    seed: int = 0
    appended_to: str | None = None  # a folder of finished tables, whose videos join the list

    def expand(self, start: PCollection) -> PCollection:
        videos = (
            start
            | beam.Create(self.inputs, reshuffle=False)
            | beam.FlatMap(listing.unpack)
            | "Spread files" >> beam.Reshuffle()
            | beam.FlatMap(listing.unpack_shard)
            | "Spread members" >> beam.Reshuffle()
            | beam.Map(listing.describe)
        )
        if self.appended_to:
            videos = (videos, start | FinishedVideos(self.appended_to)) | beam.Flatten()
        for attempt in ("first", "second"):  # a new id may itself be taken
            videos = (
                videos
                | f"Key {attempt}" >> beam.Map(lambda video: (video.video_id, video))
                | f"Group {attempt}" >> beam.GroupByKey()
                | f"Rename {attempt}" >> beam.FlatMapTuple(lambda _, same_id: listing.with_distinct_ids(same_id))
            )
        if self.limit:
            sample = Sample(self.limit, lambda video: video.video_id, self.seed)
            videos = videos | beam.CombineGlobally(sample) | "Unpack" >> beam.FlatMap()
        return videos | beam.Map(_announce) | "Spread" >> beam.Reshuffle()


@dataclass(eq=False)
class ReadTable(beam.PTransform):
    """The start of a graph → the rows of one finished table."""

    folder: str
    table: str

    def expand(self, start: PCollection) -> PCollection:
        return (
            start
            | beam.Create([self.folder])
            | beam.FlatMap(tables.parts, self.table)
            | beam.Reshuffle()
            | beam.FlatMap(lambda uri: tables.read_part(uri).to_pylist())
        )


@dataclass(eq=False)
class FinishedVideos(beam.PTransform):
    """The start of a graph → the `Video`s of finished tables."""

    folder: str

    def expand(self, start: PCollection) -> PCollection:
        return start | ReadTable(self.folder, "videos") | beam.Map(video_of, set(tables.SCHEMAS["videos"].names))


@dataclass(eq=False)
class RefuseToDrop(beam.PTransform):
    """`Video`s → the same, once it is known that they include every readable video of the finished tables."""

    folder: str

    def expand(self, videos: PCollection) -> PCollection:
        finished = (
            videos.pipeline
            | ReadTable(self.folder, "videos")
            | beam.FlatMap(lambda row: [] if row["status"] == "failed" else [(row["video_id"], None)])
        )
        checked = (
            (finished, videos | beam.Map(lambda video: (video.video_id, None)))
            | beam.CoGroupByKey()
            | beam.FlatMapTuple(lambda video_id, sides: [] if list(sides[1]) else [video_id])
            | beam.CombineGlobally(Sample(3, str))
            | beam.Map(_refuse, self.folder)
        )
        return videos | "Wait" >> beam.Map(lambda video, _: video, beam.pvalue.AsSingleton(checked))


def _announce(video: Video) -> Video:
    PROGRESS.info("listed", extra={"size_bytes": video.size_bytes})
    return video


def _refuse(dropped: list[str], folder: str) -> None:
    if dropped:
        raise CastlistError(
            f"{folder} holds results for videos that this job does not list, such as {', '.join(dropped)}. "
            "List them too, choose another --output, or pass --overwrite."
        )
