"""The strangers who recur, as examples to enrol them by. Until they are numbered, each has an id of this job's own."""

from collections import defaultdict
from dataclasses import dataclass

import apache_beam as beam
import numpy as np
from apache_beam.pvalue import AsList, AsSingleton

from castlist.formats.entries import read_part
from castlist.models.discovery.groups import Group, Likeness, recurring
from castlist.models.discovery.strangers import unknown_faces, unknown_voices, voice_likeness
from castlist.models.face.measurements import Tracks
from castlist.models.gallery.faces import FaceExample, FaceGallery
from castlist.models.gallery.voices import VoiceGallery
from castlist.models.recording import Corrected, Recognised
from castlist.models.voice.space import VoiceSpace
from castlist.steps.voice_enrolment import EnrolledVoice, EnrolmentSpeech
from castlist.transforms.faces import RecogniseFaces
from castlist.transforms.recurring import GroupSightings
from castlist.transforms.stage import PCollection, Stage

STRANGER = "\N{OBJECT REPLACEMENT CHARACTER}stranger"  # starts each such id

type Speakers = dict[str, list[tuple[str, int]]]  # by video: a stranger, and their speaker's number there


@dataclass(eq=False)
class RecurringFaces(Stage[Corrected, PCollection[FaceExample]]):
    """`Corrected`s → a `FaceExample` for each face that recurs and is not in the gallery `known`."""

    known: PCollection[FaceGallery]

    def expand(self, recordings: PCollection[Corrected]) -> PCollection[FaceExample]:
        likeness = self.known | beam.Map(lambda gallery: Likeness(gallery.space.match, gallery.space.margin))
        return (
            recordings
            | RecogniseFaces(self.known)
            | beam.FlatMap(_unknown_faces)
            | GroupSightings(likeness)
            | beam.FlatMap(_face_examples, AsSingleton(self.known))
        )


def _unknown_faces(recording: Recognised) -> list[Group]:
    if not recording.scene.faces:
        return []
    quality = read_part(recording.entry.picture, Tracks).quality
    return unknown_faces(recording, quality[[face.tracks[0] for face in recording.scene.faces]])


def _face_examples(groups: list[Group], known: FaceGallery) -> list[FaceExample]:
    """Poor views of someone known may each go unrecognised, though their mean is recognised."""
    return [
        FaceExample(f"{STRANGER} face {rank}", group.vector, is_photo=True)
        for rank, group in enumerate(recurring(groups))
        if known.recognise(group.vector) is None
    ]


@dataclass(eq=False)
class RecurringVoices(Stage[Recognised, PCollection[EnrolmentSpeech]]):
    """`Recognised`s → speech to enrol each voice that recurs and is not among the `enrolled` or the `saved`."""

    space: PCollection[VoiceSpace]
    enrolled: PCollection[EnrolledVoice]
    saved: VoiceGallery

    def expand(self, recordings: PCollection[Recognised]) -> PCollection[EnrolmentSpeech]:
        likeness = self.space | beam.Map(voice_likeness)
        speakers = (
            recordings
            | beam.FlatMap(unknown_voices, AsSingleton(self.space), self.saved)
            | GroupSightings(likeness)
            | beam.Map(_new_speakers, AsList(self.enrolled), AsSingleton(likeness))
        )
        # Without the shuffle, Beam's local runner holds a later Flatten until every reader of `recordings` has run,
        # and one of those needs that Flatten's result.
        return recordings | beam.FlatMap(_speech, AsSingleton(speakers)) | beam.Reshuffle()


def _new_speakers(groups: list[Group], enrolled: list[EnrolledVoice], likeness: Likeness) -> Speakers:
    known, speakers = np.array([voice.vector for voice in enrolled]), defaultdict(list)
    for rank, group in enumerate(recurring(groups)):
        if not enrolled or (known @ group.vector).max() < likeness.match:
            for sighting in group.sightings:
                speakers[sighting.video_id].append((f"{STRANGER} voice {rank}", sighting.number))
    return dict(speakers)


def _speech(recording: Recognised, speakers: Speakers) -> list[EnrolmentSpeech]:
    heard = speakers.get(recording.video.video_id, ())
    return [EnrolmentSpeech.from_user(person, recording, speaker) for person, speaker in heard]
