"""The photos and sound samples of the people file. They are analysed, and cached, like any video."""

from collections.abc import Iterator

from castlist.formats.results import Notice
from castlist.formats.speech import LEAST_SPEECH_S
from castlist.formats.voices import VoiceLesson
from castlist.models.gallery.faces import FaceExample
from castlist.models.names.roster import Roster
from castlist.models.recording import Recording
from castlist.models.timeline import seconds
from castlist.models.video import Video

LEADING_SHARE = 0.7  # of a sample's speech, which its one voice must hold
BYSTANDER = 0.35  # a face under this fraction of the largest one's height is in the background


def sample_videos(roster: Roster) -> list[Video]:
    """The title says what kind of sample each is, and the source whose."""
    return [
        Video(video_id=f"{person.person}/{kind}/{index}", uri=uri, title=kind, source_id=person.person)
        for person in roster.people
        for kind, uris in (("photo", person.photos), ("voice", person.voices))
        for index, uri in enumerate(uris)
    ]


def examples(sample: Recording) -> Iterator[FaceExample | VoiceLesson | Notice]:
    """What one sample teaches, or why it cannot."""
    video, scene, person = sample.video, sample.scene, sample.video.source_id
    problem = sample.outcome.reason if not sample.readable else None
    if not problem and video.title == "photo":
        heights = [float(face.boxes[:, 3].max()) for face in scene.faces]
        faces = [face for face, height in zip(scene.faces, heights, strict=True) if height >= BYSTANDER * max(heights)]
        if len(faces) == 1:
            yield FaceExample(person, faces[0].vector, is_photo=True)
            return
        problem = f"It shows {len(faces)} faces, and must show one."
    elif not problem:
        lengths = [seconds(speaker.turns) for speaker in scene.speakers]
        if lengths and max(lengths) >= max(LEADING_SHARE * sum(lengths), 2 * LEAST_SPEECH_S):
            yield VoiceLesson.from_user(person, sample, scene.alone({lengths.index(max(lengths))}))
            return
        problem = "It must hold at least a second of speech, nearly all in one voice."
    yield Notice(f"The {video.title} sample {video.uri} was not used. {problem}", person)
