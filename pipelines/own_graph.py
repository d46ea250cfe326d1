"""`castlist tag` in parts, for a graph of the user's own."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import apache_beam as beam
import pyarrow as pa

from castlist.formats.tables.items import Item, Rows
from castlist.formats.tables.parquet import Row
from castlist.formats.tables.schemas import NAMED_TABLES, SCHEMAS
from castlist.models.video import Video
from castlist.pipelines import tag
from castlist.pipelines.job.job import Job
from castlist.pipelines.job.options import Options
from castlist.transforms.stage import PCollection, Stage

type Place = str | os.PathLike[str]


@dataclass(frozen=True)
class Tagging:
    """A saved model, and an output folder that is held for one graph."""

    job: Job
    tagger: tag.Tagger


@contextmanager
def open_tagging(
    model: Place, output: Place, options: Options | None = None, corrections: Sequence[Place] = ()
) -> Iterator[Tagging]:
    """`model` is the output of `run`. The graph must finish inside the block."""
    given = [os.fspath(place) for place in corrections]
    with tag.open_tagging((), os.fspath(model), os.fspath(output), options or Options(), given) as (job, tagger):
        yield Tagging(job, tagger)


@dataclass(eq=False)
class ApplyModel(Stage[Video, PCollection[Item]]):
    """`Video`s → batches of rows for the tables of `castlist tag`, with the job's notices and counts."""

    tagging: Tagging

    def expand(self, videos: PCollection[Video]) -> PCollection[Item]:
        job = self.tagging.job
        return self.tagging.tagger.name(job.analysed_without_loss(videos), job)


@dataclass(eq=False)
class RowsOf(Stage[Item, PCollection[Row]]):
    """What `ApplyModel` gives → one table's rows, each a dict with every column."""

    table: str

    def default_label(self) -> str:
        return f"RowsOf({self.table})"

    def expand(self, items: PCollection[Item]) -> PCollection[Row]:
        if self.table not in NAMED_TABLES:
            raise ValueError(f"There is no table {self.table}. There are: {', '.join(NAMED_TABLES)}.")
        return items | beam.FlatMap(_rows_of, self.table)


@dataclass(eq=False)
class WriteTables(Stage[Item, None]):
    """What `ApplyModel` gives → the tables, run.json and the report, in the output folder."""

    tagging: Tagging

    def expand(self, items: PCollection[Item]) -> None:
        columns = items | RowsOf("videos") | "Column names" >> beam.FlatMap(list)
        tag.write_tagged(items, columns, self.tagging.job, self.tagging.tagger)


def _rows_of(item: Item, table: str) -> list[Row]:
    if not isinstance(item, Rows) or item.table != table:
        return []
    nulls = dict.fromkeys(SCHEMAS[table].names)
    return [nulls | row for row in (item.rows.to_pylist() if isinstance(item.rows, pa.Table) else item.rows)]
