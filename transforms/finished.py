"""What a job reads from the tables that an earlier one finished."""

from dataclasses import dataclass
from typing import Any

import apache_beam as beam

from castlist import storage
from castlist.formats.tables import parquet
from castlist.formats.tables.parquet import Row
from castlist.models.errors import CastlistError
from castlist.models.recording import Recording
from castlist.models.video import Video
from castlist.storage.table_files import table_parts
from castlist.transforms.combiners import Sample
from castlist.transforms.stage import PCollection, Stage


@dataclass(eq=False)
class TableParts(Stage[None, PCollection[str]]):
    """The start of a graph → the addresses of finished tables' files, spread over the workers."""

    folder: str
    tables: tuple[str, ...]

    def expand(self, start: Any) -> PCollection[str]:
        return (
            start
            | beam.Create(self.tables, reshuffle=False)
            | beam.FlatMap(lambda table, folder: table_parts(folder, table), self.folder)
            | beam.Reshuffle()
        )


@dataclass(eq=False)
class ReadTable(Stage[None, PCollection[Row]]):
    """The start of a graph → the rows of one finished table."""

    folder: str
    table: str
    columns: tuple[str, ...] | None = None

    def expand(self, start: Any) -> PCollection[Row]:
        return (
            start
            | TableParts(self.folder, (self.table,))
            | beam.FlatMap(lambda uri, columns: parquet.read_part(uri, columns).to_pylist(), self.columns)
        )


@dataclass(eq=False)
class RefuseToDrop(Stage[Video, PCollection[Video]]):
    """`Video`s → the same, once it is known that they include every readable video of the finished tables."""

    folder: str

    def expand(self, videos: PCollection[Video]) -> PCollection[Video]:
        finished = (
            videos.pipeline
            | ReadTable(self.folder, "videos", ("video_id", "status"))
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


def _refuse(dropped: list[str], folder: str) -> None:
    if dropped:
        raise CastlistError(
            f"{folder} holds results for videos that this job does not list, such as {', '.join(dropped)}. "
            "Check that their drive is there and list them too, choose another --output, or pass --overwrite."
        )


@dataclass(eq=False)
class RefuseToLose(Stage[Recording, PCollection[Recording]]):
    """`Recording`s → the same, once it is known that no video with finished results has become unreadable.

    A file that has been replaced by a bad one is no such loss, since the results were about other bytes.
    """

    folder: str

    def expand(self, recordings: PCollection[Recording]) -> PCollection[Recording]:
        finished = (
            recordings.pipeline
            | ReadTable(self.folder, "videos", ("video_id", "status", "sha256"))
            | beam.FlatMap(lambda row: [] if row["status"] == "failed" else [(row["video_id"], row["sha256"])])
        )
        checked = (
            (finished, recordings | beam.FlatMap(lambda one: [] if one.readable else [(one.video.video_id, one)]))
            | beam.CoGroupByKey()
            | beam.FlatMapTuple(lambda _, sides: _lost(*map(list, sides)))
            | beam.CombineGlobally(Sample(1, str))
            | beam.Map(_refuse_to_lose, self.folder)
        )
        return recordings | "Wait" >> beam.Map(lambda recording, _: recording, beam.pvalue.AsSingleton(checked))


def _lost(checksums: list[str], failed: list[Recording]) -> list[str]:
    lost = (one for one in failed if checksums and one.video.sha256 in (None, *checksums))
    return [f"{storage.public(one.video.uri)}: {one.outcome.reason}" for one in lost]


def _refuse_to_lose(lost: list[str], folder: str) -> None:
    if lost:
        raise CastlistError(
            f"{folder} holds results for videos that cannot be read now, such as {lost[0]} "
            "Those results are unchanged. Mend that and run the job again, or pass --overwrite to drop them."
        )
