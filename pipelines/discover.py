"""With no list: the people who recur, as `Person 1`, `Person 2` and so on, for the user to name."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import apache_beam as beam
from apache_beam.pvalue import AsList, AsSingleton

from castlist import storage
from castlist.formats.forgotten import Forgotten, read_forgotten
from castlist.formats.saved_model import BACKENDS_FILE, FOLDER, SavedModel, read_model
from castlist.formats.sheets.people import read_people
from castlist.formats.tables.schemas import NAMED_TABLES, SCHEMAS
from castlist.models.answers import Answers
from castlist.models.gallery.faces import FaceExample
from castlist.models.gallery.voices import VoiceGallery
from castlist.models.learning import Learning
from castlist.models.names.roster import Person, Roster
from castlist.models.recording import Labelled, Placed, Recording
from castlist.models.voice.backends.interface import Neural
from castlist.models.voice.space import VoiceSpace
from castlist.pipelines.job.corrections import gather_answers, kept_in, read_given
from castlist.pipelines.job.earlier_run import EarlierRun
from castlist.pipelines.job.job import Job, open_job
from castlist.pipelines.job.options import Options
from castlist.steps.speech import write_backends
from castlist.steps.voice_enrolment import EnrolledVoice, VoiceFiles
from castlist.storage.output import Staging
from castlist.transforms.answers import ApplyAnswers
from castlist.transforms.backends import TrainBackends
from castlist.transforms.calibrate import CalibrateFaces
from castlist.transforms.calibrate_hearing import CalibrateHearing
from castlist.transforms.calibrate_voices import CalibrateVoices, SampleSpeakers
from castlist.transforms.faces import LabelVideos, LearnFaces
from castlist.transforms.model import SaveModel
from castlist.transforms.names import FindMentions
from castlist.transforms.naming import NameEveryone
from castlist.transforms.numbering import LAST_NUMBER, NumberPeople
from castlist.transforms.pictures import PictureFaces
from castlist.transforms.results import WriteResults, own_columns, scene_results
from castlist.transforms.samples import ReadSamples, Samples
from castlist.transforms.scenes import DescribeScenes
from castlist.transforms.stage import PCollection
from castlist.transforms.strangers import RecurringFaces, RecurringVoices
from castlist.transforms.voices import EnrolVoices


@dataclass(frozen=True)
class Known:
    """Everyone who needs no card."""

    listed: Roster  # by --people and --model
    saved: SavedModel | None
    answers: Answers
    forgotten: Forgotten


class _Unpublished(Staging):
    """Sends a stage's results to scratch, which is deleted with the job, so that no stranger's vector is saved."""

    def result(self, *names: str) -> str:
        return self.scratch("unpublished", *names)


def discover_graph(analysed: PCollection[Recording], job: Job, known: Known, settings: dict[str, Any]) -> None:
    """Everything after `AnalyseVideo`. It is the main job's graph, with the recurring strangers as its examples."""
    pipeline, analysis, saved = analysed.pipeline, job.work.analysis, known.saved
    learning, scratch = Learning(seed=job.options.seed), _Unpublished(job.staging.output, job.staging.job_id)

    videos: PCollection[Recording] = analysed | beam.Map(known.forgotten.withhold)
    space = pipeline | "Space" >> beam.Create([saved.faces.space]) if saved else videos | CalibrateFaces(analysis)
    hearing = (
        pipeline | "Hearing" >> beam.Create([saved.hearing]) if saved else videos | CalibrateHearing(analysis, space)
    )
    described = videos | DescribeScenes(analysis.voices, AsSingleton(space), learning.theta_p, AsSingleton(hearing))
    corrected = described | ApplyAnswers(known.answers, pipeline | "Roster" >> beam.Create([known.listed]))
    # Someone in a withheld video asked to be forgotten. Any face there may be theirs, so none is linked.
    linked, withheld = corrected.videos | beam.Partition(lambda one, _: int(one.withheld), 2)
    mentioned = linked | FindMentions(corrected.roster)
    samples: Samples = pipeline | ReadSamples(known.listed, job.analyse_video(), space, scratch, hearing)
    examples = (samples.faces, pipeline | "Saved" >> beam.Create(_saved_faces(saved))) | "Known" >> beam.Flatten()

    known_faces = mentioned | "Known faces" >> LearnFaces(corrected.roster, space, examples)
    faces = linked | RecurringFaces(known_faces)
    roster = corrected.roster | "Seen" >> beam.Map(_with_strangers, AsList(faces))
    gallery = mentioned | LearnFaces(roster, space, (examples, faces) | "All faces" >> beam.Flatten())
    placed = mentioned | LabelVideos(gallery) | beam.Map(_unsplit)

    voice_space = placed | CalibrateVoices(hearing)
    if analysis.voices == "neural":
        files = voice_space | beam.Map(_neural_backend, VoiceFiles(scratch.result(FOLDER), "", scratch.job_id))
    else:  # nearly every speaker has a card, so the background is everyone
        everyone = placed | beam.Map(replace, face_names={})
        files = (everyone | TrainBackends(learning, analysis.voices, scratch, job.work.folder, hearing)).files
    speakers = placed | SampleSpeakers()
    seen = placed | EnrolVoices(files, samples.voices, speakers)
    speech = placed | RecurringVoices(voice_space, seen, saved.voices if saved else VoiceGallery())
    unseen = pipeline | "No videos" >> beam.Create([]) | "Unseen" >> EnrolVoices(files, speech, speakers)
    voices = (seen, unseen) | "All voices" >> beam.Flatten()
    roster = roster | "Heard" >> beam.Map(_with_strangers, AsList(voices))

    scores = pipeline | "No scores" >> beam.Create([])
    model = (gallery | SaveModel(roster, voices, scores, files, learning, analysis.faces, "", hearing, speakers)).model
    named = placed | NameEveryone(model, files, (samples.notices,)) | _number_people(job, known)
    unlinked = withheld | beam.FlatMap(scene_results), withheld | PictureFaces()
    publisher = job.results({table: SCHEMAS[table] for table in NAMED_TABLES}, settings)
    (named, corrected.items, *unlinked) | WriteResults(publisher, analysed | beam.FlatMap(own_columns))


def _neural_backend(space: VoiceSpace, files: VoiceFiles) -> VoiceFiles:
    """The neural preset names nobody by the papers' back ends, so they are not trained."""
    write_backends(storage.join(files.model, BACKENDS_FILE), None, 0.0, None, Neural(space))
    return files


def _saved_faces(saved: SavedModel | None) -> list[FaceExample]:
    pairs = zip(saved.faces.people, saved.faces.vectors, strict=True) if saved else ()
    return [FaceExample(person, vector, is_photo=True) for person, vector in pairs]


def _with_strangers(roster: Roster, enrolled: Iterable[FaceExample | EnrolledVoice]) -> Roster:
    strangers = sorted({one.person for one in enrolled} - {one.person for one in roster.people})
    return replace(roster, people=(*roster.people, *(Person(one, one) for one in strangers)))


def _unsplit(recording: Labelled) -> Placed:
    """Nothing is tested, so every video may be learned from."""
    return Placed(**vars(recording), split=None, copy_of=None)


def _number_people(job: Job, known: Known) -> NumberPeople:
    previous = job.previous if job.previous and job.previous["command"] == "discover" else None
    taken = Roster((*known.listed.people, *known.forgotten.roster.people))
    return NumberPeople(
        job.staging.output if previous else None, previous["counts"][LAST_NUMBER] if previous else 0, taken
    )


def discover(
    inputs: Sequence[str],
    output: str,
    options: Options,
    people: str | None = None,
    model: str | None = None,
    corrections: str | Sequence[str] | None = None,
) -> dict[str, Any]:
    earlier = EarlierRun.open(model, output, options) if model else None
    saved = read_model(storage.join(earlier.folder, FOLDER)) if earlier else None
    people = storage.absolute(people) if people else None
    by_id = {person: Person(person, name) for person, name in saved.names.items()} if saved else {}
    by_id |= {one.person: one for one in read_people(people).people} if people else {}
    ignored = [one for one in kept_in(earlier.folder) if one.answer == "ignore"] if earlier else []
    given = [*ignored, *read_given(corrections)]
    with open_job("discover", inputs, output, options, follows=earlier.choice if earlier else None) as opened:
        job = earlier.lend_work(opened) if earlier else opened
        forgotten = read_forgotten(job.staging.output) | (read_forgotten(earlier.folder) if earlier else Forgotten())
        listed = Roster(tuple(one for one in by_id.values() if not forgotten.includes(one)))
        answers = replace(gather_answers(job, given, forgotten, listed, may_add_people=True), enrols_ignored=True)
        known = Known(listed, saved, answers, forgotten)
        settings = {"people": people, "model": earlier.folder if earlier else None}
        settings["models_dir"] = options.models_dir and storage.absolute(options.models_dir)  # for the next command
        return job.run(lambda p: discover_graph(job.analysed(p), job, known, settings))
