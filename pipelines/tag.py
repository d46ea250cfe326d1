"""Name faces and voices in new videos, with a saved model and no metadata."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.metadata import version
from typing import Any

import apache_beam as beam
import pyarrow as pa

from castlist import storage
from castlist.formats.aliases import read_aliases, write_aliases
from castlist.formats.forgotten import Forgotten, read_forgotten
from castlist.formats.saved_model import FOLDER, SavedModel, read_model
from castlist.formats.tables.items import Item
from castlist.formats.tables.people import Details, details_of_run, with_people_columns
from castlist.formats.tables.review import MODEL_EER
from castlist.formats.tables.schemas import NAMED_TABLES, SCHEMAS
from castlist.models.answers import Answers
from castlist.models.draws import stable_hash
from castlist.models.names.roster import Person, Roster
from castlist.models.recording import Recording
from castlist.pipelines.job.corrections import gather_answers, read_given
from castlist.pipelines.job.earlier_run import EarlierRun
from castlist.pipelines.job.job import Job, open_job
from castlist.pipelines.job.options import Options
from castlist.steps.appending import Carrier
from castlist.steps.voice_enrolment import VoiceFiles
from castlist.transforms.answers import ApplyAnswers, DescribeChanges
from castlist.transforms.append import JoinFinished, KeepFinished
from castlist.transforms.faces import RecogniseFaces
from castlist.transforms.model_rates import CopyModelRates
from castlist.transforms.naming import NameEveryone
from castlist.transforms.results import WriteResults, own_columns
from castlist.transforms.scenes import DescribeScenes
from castlist.transforms.stage import PCollection


@dataclass(frozen=True)
class Tagger:
    """All that decides a video's names."""

    earlier: EarlierRun
    saved: SavedModel
    listed: Roster
    answers: Answers
    forgotten: Forgotten
    details: Details

    def name(self, analysed: PCollection[Recording], job: Job) -> PCollection[Item]:
        pipeline, saved = analysed.pipeline, self.saved
        voice_files = VoiceFiles(storage.join(self.earlier.folder, FOLDER), "", job.staging.job_id)
        model = pipeline | "Model" >> beam.Create([saved], reshuffle=False)
        files = pipeline | "Voice files" >> beam.Create([voice_files], reshuffle=False)
        roster = pipeline | "Roster" >> beam.Create([self.listed], reshuffle=False)
        notices = pipeline | "Notices" >> beam.Create([])

        videos: PCollection[Recording] = analysed | beam.Map(self.forgotten.withhold)
        described = videos | DescribeScenes(job.work.analysis.voices, saved.faces.space, saved.theta_p, saved.hearing)
        corrected = described | ApplyAnswers(self.answers, roster)
        recognised = corrected.videos | RecogniseFaces(model | beam.Map(lambda model: model.faces))
        named = recognised | NameEveryone(model, files, (notices,), details=self.details)
        return (named, corrected.items) | "Named" >> beam.Flatten()

    def settings(self, job: Job) -> dict[str, str]:
        """For run.json. Two jobs with the same `tagger` give a video the same rows, unless an answer is about it."""
        read = [job.choice[key] for key in ("audio_track", "subtitle_language")]
        columns = [str(SCHEMAS[table]) for table in NAMED_TABLES]
        facts = [version("castlist"), columns, self.earlier.run["job_id"], sorted(self.saved.names), read]
        return {"model": self.earlier.folder, "tagger": f"{stable_hash(json.dumps(facts)):016x}"}


def tag_graph(pipeline: Any, job: Job, tagger: Tagger) -> None:
    analysed = job.analysed(pipeline)
    write_tagged(tagger.name(analysed, job), analysed | beam.FlatMap(own_columns), job, tagger)


def append_graph(pipeline: Any, job: Job, tagger: Tagger) -> None:
    """The finished videos are named again only if the model or the settings have changed, or an answer is theirs."""
    folder, answers = job.staging.output, tagger.answers
    is_current = (job.previous or {})["settings"].get("tagger") == tagger.settings(job)["tagger"]
    answered = answers.video_ids.union(one.sha256 for one in answers.corrections) if is_current else None

    listed = job.listed(pipeline) | job.analyse_video()
    joined = listed | JoinFinished(folder, job.analyse_video(), answered)
    carrier = Carrier(frozenset(tagger.saved.names), is_current)
    items = tagger.name(joined.to_name, job) | KeepFinished(folder, NAMED_TABLES, joined, carrier)
    write_tagged(items, joined.own_columns, job, tagger, appends=True)


def write_tagged(
    items: PCollection[Item], columns: PCollection[str], job: Job, tagger: Tagger, appends: bool = False
) -> None:
    schemas = with_people_columns({table: SCHEMAS[table] for table in NAMED_TABLES}, tagger.details)
    schemas["model_eer"] = pa.schema(MODEL_EER)
    rates = items.pipeline | CopyModelRates(tagger.earlier.folder, frozenset(tagger.saved.names))
    publisher = job.results(schemas, tagger.settings(job), appends)
    (items, rates, items | DescribeChanges(tagger.answers)) | WriteResults(publisher, columns)


@contextmanager
def open_tagging(
    inputs: Sequence[str], model: str, output: str, options: Options, corrections: Sequence[str] | None = None
) -> Iterator[tuple[Job, Tagger]]:
    earlier = EarlierRun.open(model, output, options)
    folder, given = storage.join(earlier.folder, FOLDER), read_given(corrections)
    saved, aliases = read_model(folder), read_aliases(folder)
    with open_job("tag", inputs, output, options, follows=earlier.choice) as opened:
        job = earlier.lend_work(opened)
        forgotten = read_forgotten(earlier.folder) | read_forgotten(job.staging.output)
        people = [Person(person, name, aliases.get(person, ())) for person, name in saved.names.items()]
        for one in filter(forgotten.includes, people):
            saved = saved.without(one.person)
        listed = Roster(tuple(one for one in people if one.person in saved.names))
        if any(one.aliases for one in listed.people):
            write_aliases(listed, job.staging.result())
        answers = gather_answers(job, given, forgotten, listed, may_add_people=False)
        yield job, Tagger(earlier, saved, listed, answers, forgotten, details_of_run(earlier.folder, saved.names))


def tag(
    inputs: Sequence[str],
    model: str,
    output: str,
    options: Options,
    corrections: Sequence[str] | None = None,
    append: bool = False,
) -> dict[str, Any]:
    with open_tagging(inputs, model, output, options, corrections) as (job, tagger):
        graph = append_graph if append and job.previous else tag_graph
        return job.run(lambda pipeline: graph(pipeline, job, tagger))
