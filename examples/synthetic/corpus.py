"""Writes scenes as a corpus: videos with yt-dlp metadata, a list of people, and the truth."""

import csv
import json
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from castlist.models.timeline import merge
from synthetic.cast import Person
from synthetic.film import film
from synthetic.scenes import Scene


def write_corpus(folder: Path, people: Sequence[Person], scenes: Sequence[Scene], probes: Sequence[Scene] = ()) -> None:
    """`scenes` go to videos/ with their titles, and `probes` to probes/ with none."""
    videos, intervals = [], []
    for part, filmed in (("videos", scenes), ("probes", probes)):
        for scene in filmed:
            (folder / part).mkdir(parents=True, exist_ok=True)
            film(scene, folder / part / f"{scene.video_id}.mp4")
            named = ""
            if part == "videos":
                named = "|".join(person.name for person in scene.named)
                record = {"id": scene.video_id, "title": scene.title, "tags": [scene.kind], "_type": "video"}
                (folder / part / f"{scene.video_id}.info.json").write_text(json.dumps(record) + "\n")
            videos.append([scene.video_id, part, scene.kind, named, f"{scene.duration_s:.2f}", ""])
            for person, kind, start_s, end_s in _intervals(scene):
                listed = int(person in people)
                intervals.append([scene.video_id, person.name, listed, kind, f"{start_s:.2f}", f"{end_s:.2f}"])
    _write_csv(folder / "people.csv", "name", [[person.name] for person in people])
    _write_csv(folder / "truth/videos.csv", "video_id,part,kind,named,duration_s,copy_of", videos)
    _write_csv(folder / "truth/intervals.csv", "video_id,person,listed,kind,start_s,end_s", intervals)


def _intervals(scene: Scene) -> Iterable[tuple[Person, str, float, float]]:
    for line in scene.lines:
        yield line.person, "speaking", line.start_s, line.end_s
    seen: dict[Person, list[tuple[float, float]]] = {}
    for shot in scene.shots:
        for figure in shot.figures:
            seen.setdefault(figure.person, []).append((shot.start_s, shot.end_s))
    for person, spans in seen.items():
        for start_s, end_s in merge(np.array(spans)):
            yield person, "on_screen", start_s, end_s


def _write_csv(path: Path, header: str, rows: Iterable[Sequence[object]]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, lineterminator="\n").writerows([header.split(","), *rows])
