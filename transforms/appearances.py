"""Name the faces and voices of every video. `run` and `tag` both end here."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import apache_beam as beam
from apache_beam.pvalue import AsList, AsSingleton

from castlist.formats.entries import read_part
from castlist.formats.results import Notice, Rows
from castlist.formats.rows import appearance_rows
from castlist.formats.saved_model import SavedModel
from castlist.formats.tables import Row
from castlist.formats.voices import VoiceFiles, voice_odds
from castlist.models.gallery.speaking import name_speaker
from castlist.models.measurements import Thumbnails
from castlist.models.recording import Recording
from castlist.transforms.combiners import PCollection, Sample, Tally, Total

KEY_FACES = 8


@dataclass(eq=False)
class NameAppearances(beam.PTransform):
    """`Recording`s with named faces → each one's rows of `appearances`, as one list."""

    model: PCollection
    files: PCollection

    def expand(self, recordings: PCollection) -> PCollection:
        return recordings | beam.Map(appearances, AsSingleton(self.model), AsSingleton(self.files))


@dataclass(eq=False)
class DescribePeople(beam.PTransform):
    """Lists of `appearances` rows → `Rows` of `people`. `notices` may say why someone's samples were not used."""

    model: PCollection
    notices: PCollection

    def expand(self, appearances: PCollection) -> PCollection:
        totals = appearances | beam.Map(_totals) | beam.CombineGlobally(Total())
        return totals | beam.Map(_people_rows, AsSingleton(self.model), AsList(self.notices))


class ChooseKeyFaces(beam.PTransform):
    """`Recording`s with named faces → `Rows` of `key_faces`: a fair sample, so that a wrong face would show."""

    def expand(self, recordings: PCollection) -> PCollection:
        return (
            recordings
            | beam.FlatMap(_key_faces)
            | beam.CombinePerKey(Sample(KEY_FACES, lambda face: face[0]["video_id"]))
            | beam.MapTuple(_with_thumbnails)
        )


def appearances(recording: Recording, model: SavedModel, files: VoiceFiles) -> list[Row]:
    odds = voice_odds(recording, model, files)
    names = (name_speaker(recording, index, voice) for index, voice in enumerate(odds))
    return appearance_rows(recording, {index: name for index, name in enumerate(names) if name})


def _totals(rows: list[Row]) -> Tally:
    totals = Tally({(row["person"], "videos"): 1 for row in rows})
    for row in rows:
        if row["kind"] == "speaking":
            totals[row["person"], "speech_ms"] += round(1000 * (row["end_s"] - row["start_s"]))
    return totals


def _people_rows(totals: Tally, model: SavedModel, notices: list[Notice]) -> Rows:
    faces, refused = set(model.faces.people), {notice.person: notice.text for notice in sorted(notices)}
    rows = []
    for person, name in model.names.items():
        has_face, has_voice = person in faces, person in model.voice_index
        reason = None
        if not has_face and not has_voice:
            reason = refused.get(person) or model.faces.reasons.get(person)
        elif not has_voice:
            reason = (
                refused.get(person)
                or "Their lips were not clearly seen to follow one voice, so they have no voice model."
            )
        rows.append(
            {
                "person": person,
                "name": name,
                "enrolled": has_face or has_voice,
                "reason": reason,
                "has_face": has_face,
                "has_voice": has_voice,
                "n_videos": totals[person, "videos"],
                "speech_s": totals[person, "speech_ms"] / 1000,
            }
        )
    return Rows("people", rows)


def _key_faces(recording: Recording) -> Iterator[tuple[str, tuple[Row, str, int]]]:
    for person, (index, name) in {name.person: (index, name) for index, name in recording.face_names.items()}.items():
        face = recording.scene.faces[index]
        x, y = face.boxes[0, :2].astype(float).clip(0, 1).round(3).tolist()
        row = {"video_id": recording.video.video_id, "time_s": round(float(face.spans[0].mean()), 3), "x": x, "y": y}
        yield person, (row | {"person": person, "score": round(name.score, 4)}, recording.entry, int(face.tracks[0]))


def _with_thumbnails(_: str, faces: Iterable[Any]) -> Rows:
    return Rows("key_faces", [row | {"jpeg": read_part(entry, Thumbnails).jpeg(track)} for row, entry, track in faces])
