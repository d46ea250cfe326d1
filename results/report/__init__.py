"""report.html: one self-contained page about an output folder, whichever command wrote it."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from castlist import storage
from castlist.results.report import experiments, failures, page, people, playback, review, summary, timelines, voices
from castlist.results.report.room import Room
from castlist.results.views import open_views
from castlist.storage.published import REPORT_FILE


def write_report(folder: str, run: Mapping[str, Any]) -> None:
    """`run` is the content of run.json, which need not exist yet. The page can be moved anywhere."""
    room, to_name = Room(), run["command"] == "discover"
    with open_views(folder) as views:
        systems, everyone = voices.systems(views), people.everyone(views)
        trusted = voices.trusted_system(systems, views.rows("FROM model_eer") if "model_eer" in views.tables else ())
        cast = people.cast(views, everyone, systems, trusted, to_name, room)
        doubts = [] if to_name else review.doubts(views, room)
        identification = experiments.identification(views)
        words = summary.in_plain_words(run, everyone, trusted)
        words = replace(words, points=[*experiments.best_classifier(identification), *words.points])
        videos = timelines.videos(views, [doubt["video_id"] for doubt in doubts], room)
        playback.add_playback(views, videos, room)
        data = {
            "run": {key: value for key, value in run.items() if key != "notices"},
            "applying": words.applying,
            "command": words.command,
            "people": cast,
            "verdicts": voices.VERDICTS,
            "systems": systems,
            "trusted": trusted and {key: trusted[key] for key in ("backend", "mapping")},
            "comparison": voices.comparison(views),
            "identification": identification,
            "confusions": experiments.confusions(views, identification),
            "review": doubts,
            "answers": review.kept_answers(views, room),
            "videos": videos,
            "failures": failures.by_cause(views, room),
            "left_out": room.left_out,
        }
    html = page.render(words, run.get("notices", []), data)
    storage.write_bytes(storage.join(folder, REPORT_FILE), html.encode(errors="replace"))
