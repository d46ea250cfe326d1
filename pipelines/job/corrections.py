"""The corrections that a job applies: those that earlier jobs kept, and the new ones."""

from collections.abc import Sequence
from dataclasses import replace

import pyarrow.compute as pc

from castlist import storage
from castlist.formats.forgotten import Forgotten
from castlist.formats.sheets import corrections as corrections_file
from castlist.formats.tables import parquet
from castlist.models.answers import Answers, Totals, with_ids, with_newcomers
from castlist.models.corrections import Correction, latest
from castlist.models.errors import CastlistError
from castlist.models.names.roster import Roster
from castlist.pipelines.job.job import Job
from castlist.storage.output import RUN_FILE, finished_run, sheets
from castlist.storage.table_files import table_parts
from castlist.transforms.answers import totals_of


def read_given(uris: str | Sequence[str] | None) -> list[Correction]:
    """The rows of every `--corrections` file, in order."""
    uris = [uris] if isinstance(uris, str) else uris or ()
    return [one for uri in uris for one in corrections_file.read_corrections(storage.absolute(uri))]


def gather_answers(
    job: Job, given: Sequence[Correction], forgotten: Forgotten, listed: Roster | None, may_add_people: bool
) -> Answers:
    """`listed` is None where the job is given no names."""
    output, roster = job.staging.output, listed or Roster(())
    kept = kept_in(output)
    if not kept and not given:
        return Answers()
    said = with_newcomers(kept, given, roster) if may_add_people else with_ids([*kept, *given], roster)
    earlier = {(one.question, one.answer) for one in said[: len(kept)]}
    corrections = latest(one for one in said if not forgotten.covers(one.person))
    if job.previous:
        corrections = _with_checksums(corrections, output)
    n_new = sum((one.question, one.answer) not in earlier for one in corrections)
    n_withdrawn = len({question for question, _ in earlier} - {one.question for one in corrections})
    is_comparable = job.previous and job.previous["command"] == job.command and (n_new or n_withdrawn)
    uri = job.staging.result(corrections_file.FILE_NAME)
    video_ids = frozenset(one.video_id for one in said)
    return Answers(corrections, uri, video_ids, n_new, n_withdrawn, _totals(output) if is_comparable else {})


def kept_in(folder: str) -> list[Correction]:
    return read_given(sheets(folder, corrections_file.FILE_NAME))


def _with_checksums(corrections: Sequence[Correction], folder: str) -> tuple[Correction, ...]:
    """An answer with no checksum is about the file that the last results describe, which may since have changed."""
    checksums: dict[str, str] = {}
    if video_ids := {one.video_id for one in corrections if not one.sha256}:
        for uri in table_parts(folder, "videos"):
            rows = parquet.read_part(uri, ["video_id", "sha256", "status"])
            wanted = rows.filter(pc.field("video_id").isin(video_ids) & (pc.field("status") != "failed"))
            checksums |= {row["video_id"]: row["sha256"] or "" for row in wanted.to_pylist()}
    return tuple(replace(one, sha256=one.sha256 or checksums.get(one.video_id, "")) for one in corrections)


def _totals(folder: str) -> dict[str, Totals]:
    return {row["person"]: totals_of(row) for row in parquet.read_rows(folder, "people")}


def people_of_last_run(folder: str, given: Sequence[Correction]) -> str | None:
    """For a `run` with no `--people`: the list that the last one in this folder had, so that nobody drops out."""
    previous = finished_run(folder) if storage.exists(storage.join(folder, RUN_FILE)) else None
    if previous and previous["command"] == "run":
        if "people" not in previous["settings"]:
            raise CastlistError(f"The results in {folder} were made with --people. Give that file again.")
        if listed := previous["settings"]["people"]:
            return str(listed)
    if not any(one.answer == "yes" for one in (*given, *kept_in(folder))):
        raise CastlistError(
            "Say whom to find: give --people, or --corrections with names. `castlist discover` shows who recurs."
        )
    return None
