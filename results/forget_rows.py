"""The tables without one person. Only the files that hold them are written again."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from castlist import storage
from castlist.formats.tables import parquet
from castlist.formats.tables.error_rates import system_rows
from castlist.formats.tables.schemas import SCHEMAS
from castlist.models.evaluation.detection import NO_SCORES, ScoreCounts
from castlist.models.names.roster import Person, Roster
from castlist.storage.output import Staging
from castlist.storage.table_files import table_parts

_POOLED = ("eer_summary", "det")  # over everyone's trials
_SOURCE_COLUMNS = ("video_id", "source_id")
WITHHELD_REASON = "The reason concerned someone who has been forgotten. Run the job again."


@dataclass(frozen=True)
class Traces:
    videos: dict[str, str]  # the checksum of each that shows them, has their voice or names them in its title
    faces: frozenset[str]  # each as its video's id and its label, joined by a slash


def is_named(person: Person, text: str | None) -> bool:
    """By their name, an alias or their id."""
    return bool(text and _roster_of(person).named_in(text))


@lru_cache(1)
def _roster_of(person: Person) -> Roster:
    is_telling = not person.person.isdecimal()  # a bare number in a text is seldom an id
    return Roster((replace(person, aliases=(*person.aliases, *[person.person] * is_telling)),))


def find_traces(folder: str, person: Person) -> Traces:
    appear, faces = set(), set()
    for uri in table_parts(folder, "appearances"):
        rows = parquet.read_part(uri, ["video_id", "person", "label"]).filter(pc.field("person") == person.person)
        appear.update(rows["video_id"].unique().to_pylist())
        faces.update(_joined(rows, "label").unique().to_pylist())
    names = Roster((person,))
    for row in parquet.read_rows(folder, "answers"):
        if row["answer"] == "yes" and row["label"] and names.identify(row["person"]):
            appear.add(row["video_id"])
            faces.add(f"{row['video_id']}/{row['label']}")
    videos = {
        row["video_id"]: row["sha256"] or ""
        for row in parquet.read_rows(folder, "videos", ["video_id", "title", "sha256"])
        if row["video_id"] in appear or names.named_in(row["title"])
    }
    return Traces(videos, frozenset(faces - {None}))


def stage_tables(staging: Staging, tables: Collection[str], person: Person, traces: Traces) -> list[str]:
    """Each file is staged under its own name. Returns the tables that are replaced whole."""

    def stage(table: str, uri: str) -> bool:
        keys = [name for name in ("person", "video_id", "face") if name in parquet.read_schema(uri).names]
        theirs = _theirs(table, parquet.read_part(uri, keys), person, traces)
        if table != "people" and not pc.any(theirs).as_py():
            return False
        rows = parquet.read_part(uri).filter(pc.invert(theirs))
        parquet.write_part(staging.result(table, storage.name(uri)), _without_reasons(rows, person))
        return True

    parts = []
    for table in tables:
        uris = table_parts(staging.output, table)
        if uris and (table == "face_boxes" or "person" in parquet.read_schema(uris[0]).names):
            parts += [(table, uri) for uri in uris]
    changed = set(storage.at_once(lambda part: part[0] if stage(*part) else None, parts))
    if not changed & {"trials", "eer"}:
        return []
    summaries = list(_pooled_again(staging.output, person))
    for table in _POOLED:
        content = [row for part in summaries if part.table == table for row in part.rows]
        parquet.write_part(staging.result(table, "part.parquet"), pa.Table.from_pylist(content, SCHEMAS[table]))
    return list(_POOLED)


def _theirs(table: str, keys: pa.Table, person: Person, traces: Traces) -> Any:
    """Which rows to delete."""
    if table == "face_thumbnails":  # a view of them that was not recognised has no name
        return parquet.is_among(keys["video_id"], traces.videos)
    if table == "face_boxes":
        return parquet.is_among(_joined(keys, "face"), traces.faces)
    if table == "answers":  # one that named nobody listed is kept as it was typed
        typed = filter(Roster((person,)).identify, keys["person"].drop_null().unique().to_pylist())
        return parquet.is_among(keys["person"], typed)
    return parquet.is_among(keys["person"], [person.person])


def _without_reasons(rows: pa.Table, person: Person) -> pa.Table:
    """Someone else's reason may name them, as when two people's photos conflict."""
    if "reason" not in rows.column_names:
        return rows
    reasons = [WITHHELD_REASON if is_named(person, why) else why for why in rows["reason"].to_pylist()]
    return rows.set_column(rows.column_names.index("reason"), "reason", pa.array(reasons, pa.string()))


def _joined(rows: pa.Table, label: str) -> Any:
    return pc.binary_join_element_wise(rows["video_id"], rows[label], "/")


def _pooled_again(folder: str, person: Person) -> Iterator[Any]:
    """From the other people's trials. `coverage` is null, since the list that was drawn is not kept."""
    eers: dict[tuple[str, str], list[float]] = {}
    for row in parquet.read_rows(folder, "eer"):
        if row["person"] != person.person:
            eers.setdefault((row["backend"], row["mapping"]), []).extend([] if row["eer"] is None else [row["eer"]])
    counts = dict.fromkeys(eers, NO_SCORES)
    source_of = {row["video_id"]: row["source_id"] for row in parquet.read_rows(folder, "videos", _SOURCE_COLUMNS)}
    sources = {system: (set[str](), set[str]()) for system in eers}  # of the impostor trials, and of the target trials
    for uri in table_parts(folder, "trials"):
        trials = parquet.read_part(uri).filter(pc.field("person") != person.person)
        for system in counts:
            rows = trials.filter((pc.field("backend") == system[0]) & (pc.field("mapping") == system[1]))
            part = ScoreCounts.of(rows["score"].to_numpy(), rows["is_target"].to_numpy())
            counts[system] = ScoreCounts.total([counts[system], part])
            for is_target, seen in enumerate(sources[system]):
                video_ids = rows.filter(pc.field("is_target") == bool(is_target))["video_id"].unique().to_pylist()
                seen.update(source_of.get(video_id, video_id) for video_id in video_ids)
    for system in counts:
        yield from system_rows(system, counts[system], eers[system], 0, min(map(len, sources[system])))
