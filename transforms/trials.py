"""Sections 2.5 and 3.2: draw the trials, enrol the models that they claim, and score them."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import apache_beam as beam
from apache_beam.pvalue import AsList, AsSingleton

from castlist.formats.tables.parquet import Row
from castlist.models.draws import stable_hash
from castlist.models.evaluation.trials import TestSet, TrialPlan, may_train
from castlist.models.learning import Learning
from castlist.models.recording import Placed
from castlist.steps import trial_models
from castlist.steps.trial_models import MappedSpeech
from castlist.steps.video_trials import VideoTrials
from castlist.steps.voice_enrolment import VoiceFiles
from castlist.transforms.combiners import Sample, Total, unpacked
from castlist.transforms.stage import PCollection, Stage

VIDEOS_A_MODEL = 200  # by then MAP has long stopped moving

Batch = tuple[int, int]  # a panel, and one share of its test videos
Scored = tuple[str, list[Row]]  # a test video's source, and its rows of `trials`


@dataclass(eq=False)
class PlanTrials(Stage[Placed, PCollection[TrialPlan]]):
    """`Placed`s → one `TrialPlan`."""

    learning: Learning

    def expand(self, recordings: PCollection[Placed]) -> PCollection[TrialPlan]:
        return (
            recordings
            | beam.FlatMap(lambda one: [TestSet.of(one)] if one.split == "test" else [])
            | beam.CombineGlobally(Total(TestSet))
            | beam.Map(TrialPlan.of, self.learning)
        )


@dataclass(eq=False)
class EnrolForTrials(Stage[Placed, PCollection[str]]):
    """`Placed`s → each person for whom models have been written, from their training videos."""

    files: PCollection[VoiceFiles]

    def expand(self, recordings: PCollection[Placed]) -> PCollection[str]:
        # What is combined is where the speech lies: its statistics would be 160 kB a video.
        return (
            recordings
            | beam.FlatMap(_training_speech)
            | beam.CombinePerKey(Sample(VIDEOS_A_MODEL, lambda speech: speech.video_id))
            | beam.Map(unpacked(_enrol), AsSingleton(self.files))
        )


@dataclass(eq=False)
class ScoreTrials(Stage[Placed, PCollection[Scored]]):
    """`Placed`s → each test video's rows. Videos are grouped by panel, so one reading of its models serves a batch."""

    plan: PCollection[TrialPlan]
    enrolled: PCollection[str]
    files: PCollection[VoiceFiles]

    def expand(self, recordings: PCollection[Placed]) -> PCollection[Scored]:
        plan = AsSingleton(self.plan)
        return (
            recordings
            | beam.FlatMap(_by_batch, plan)
            | "By panel" >> beam.GroupByKey()
            | beam.FlatMap(unpacked(_score), plan, AsList(self.enrolled), AsSingleton(self.files))
        )


def _training_speech(recording: Placed) -> Iterator[tuple[str, MappedSpeech]]:
    for person in recording.labels if may_train(recording) else ():
        if (speech := MappedSpeech.of(recording, person)).spans:
            yield person, speech


def _enrol(person: str, videos: list[MappedSpeech], files: VoiceFiles) -> str:
    return trial_models.enrol(person, videos, files.backends, files.trial)


def _by_batch(recording: Placed, plan: TrialPlan) -> Iterator[tuple[Batch, VideoTrials]]:
    by_panel = defaultdict(list)
    for claims in plan.claims(recording) if recording.split == "test" else ():
        by_panel[claims.panel].append(claims)
    for panel, together in by_panel.items():
        # A larger corpus gets both more batches, to share among workers, and larger ones, to read models less often.
        batches = math.ceil(math.sqrt(plan.panels.voices[panel]) * 2)
        yield (panel, stable_hash(recording.video.video_id) % batches), VideoTrials.of(recording, together)


def _score(
    batch: Batch, videos: Iterable[VideoTrials], plan: TrialPlan, enrolled: list[str], files: VoiceFiles
) -> Iterator[Scored]:
    people = sorted(set(plan.panels.members[batch[0]]).intersection(enrolled), key=stable_hash)
    models = trial_models.read_panel(files.trial, tuple(people))
    for video in videos:
        yield video.source_id, list(video.rows(files.backends, models))
