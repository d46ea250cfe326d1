"""The steps of `castlist export`: choose the rows, claim a place, write."""

import sys
from argparse import Namespace

from castlist.formats import storage
from castlist.formats.exports.destination import claim_folder, file_destination
from castlist.formats.exports.rttm import write_rttm
from castlist.formats.exports.spreadsheet import write_spreadsheet
from castlist.formats.exports.webvtt import write_webvtt
from castlist.formats.output import finished_run
from castlist.formats.spans import create_spans
from castlist.formats.views import Views, open_views
from castlist.models.errors import CastlistError
from castlist.pipelines.questions import find_person

_ONE_FILE = {"rttm": ("speech.rttm", write_rttm), "csv": ("appearances.csv", write_spreadsheet)}


def export(args: Namespace) -> str:
    """Returns where the export is."""
    run = finished_run(args.folder)
    output = args.output or storage.join(args.folder, "export", args.format)
    with open_views(args.folder, ["videos", "speaker_turns", "face_tracks", "people", "appearances"]) as views:
        views.require(["speaker_turns", "face_tracks"], "An export")
        _choose_rows(views, args.person, args.kind, args.unnamed)
        if args.format in _ONE_FILE:
            file_name, write = _ONE_FILE[args.format]
            write(views, uri := file_destination(output, file_name))
            return uri
        if args.format == "vtt":
            write_webvtt(views, folder := claim_folder(output, args.overwrite))
            return folder
        return _export_clips(views, args, output, run.get("settings", {}).get("audio_track"))


def _choose_rows(views: Views, names: list[str], kind: str | None, unnamed: bool) -> None:
    """Creates the view `exported`, which the writers read."""
    views.require(["people"] if names else [], "--person")
    create_spans(views)
    choice = {"people": [find_person(views, name) for name in names], "kind": kind}
    views.connection.execute(
        "CREATE TABLE choice AS SELECT $people::VARCHAR[] AS people, $kind::VARCHAR AS kind", choice
    )
    views.connection.execute(f"""
        CREATE VIEW exported AS
        SELECT span.* FROM {"spans" if unnamed or "appearances" not in views.tables else "named_spans"} AS span, choice
        WHERE span.kind = coalesce(choice.kind, span.kind)
          AND (person IS NULL OR len(choice.people) = 0 OR list_contains(choice.people, person))
    """)


def _export_clips(views: Views, args: Namespace, output: str, audio_track: int | None) -> str:
    # These import numpy and the decoder, which the other formats never pay for.
    from tqdm import tqdm

    from castlist.formats.exports.clips import ClipRules, mine_clips
    from castlist.formats.exports.kaldi import write_kaldi
    from castlist.formats.exports.sound import read_recordings
    from castlist.formats.exports.voxceleb import write_manifest, write_voxceleb

    views.require(["appearances"], "Mining clips")
    if args.format == "kaldi" and not storage.absolute(output).isprintable():
        raise CastlistError("wav.scp cannot hold a path with a line break or a tab. Give --output another.")
    clips = mine_clips(views, ClipRules(args.min_seconds, args.max_seconds, args.min_score, args.off_screen))
    if not clips:
        raise CastlistError(
            "No speech obeys the rules for clips. Try --off-screen, or lower --min-seconds or --min-score."
        )
    folder = claim_folder(output, args.overwrite)
    if args.format == "manifest":
        write_manifest(clips, folder, args.seed)
    else:
        recordings = read_recordings(views, clips, audio_track, lambda message: tqdm.write(message, sys.stderr))
        n_videos = len({clip.video_id for clip in clips})
        with tqdm(recordings, total=n_videos, unit=" videos", disable=None, leave=False) as shown:
            clips = write_kaldi(shown, folder) if args.format == "kaldi" else write_voxceleb(shown, folder, args.seed)
        if not clips:
            raise CastlistError("None of the videos could be read. Put them back, or use --format manifest.")
    minutes, people = sum(clip.end_s - clip.start_s for clip in clips) / 60, len({clip.person for clip in clips})
    print(f"Clips: {len(clips):,}. People: {people:,}. Minutes: {minutes:,.1f}.", file=sys.stderr)
    return folder
