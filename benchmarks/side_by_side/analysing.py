"""Analysing real footage: against decoding alone, and against Senko with OpenCV's face models."""

import csv
import json
import subprocess
import sys
from argparse import Namespace
from collections import defaultdict
from pathlib import Path
from typing import Any

import av
from pyannote.core import Annotation, Segment, Timeline
from pyannote.metrics.diarization import DiarizationErrorRate
from timing import command

from castlist.models.inference import fastest_precision

SHORT_CLIPS, SOUND_FILES = 12, 25


def compare(args: Namespace) -> None:
    groups, ours = _groups(args), [f"castlist {precision}" for precision in dict.fromkeys([fastest_precision(), "f32"])]
    warm_up = next(iter(groups.values()))[0]
    small = {name: paths for name, paths in groups.items() if name.startswith("360p")}
    results = {
        name: _contest(args, name, warm_up, small if "Senko" in name else groups)
        for name in ("decoding", *ours, "castlist paper", "Senko and OpenCV")
    }
    for group, paths in groups.items():
        seconds = sum(map(_seconds, paths))
        spent = {
            name: sum(result["cpu_s"][str(path)] for path in paths)
            for name, result in results.items()
            if str(paths[0]) in result["cpu_s"]
        }
        print(f"{group}: {len(paths)} files, {seconds:.0f} s")
        for name, cpu_s in spent.items():
            lead = (
                f", {spent['Senko and OpenCV'] / cpu_s:.1f}x as fast as the peers"
                if name in ours and group in small
                else ""
            )
            print(
                f"  {name:<18}{seconds / cpu_s:6.1f}x real time, {cpu_s / spent['decoding']:5.2f}x decoding{lead}",
                flush=True,
            )
    _compare_sound(args, ours)


def _compare_sound(args: Namespace, ours: list[str]) -> None:
    paths = sorted(args.corpus.glob("probes/*.mp4"))[:SOUND_FILES]
    truth = list(csv.DictReader((args.corpus / "truth/intervals.csv").read_text(encoding="utf-8").splitlines()))
    seconds, peer_s = sum(map(_seconds, paths)), 0.0
    print(f"Sound only: {len(paths)} probes, {seconds:.0f} s")
    for name in ("Senko", *ours):
        result = _contest(args, f"{name}, sound", paths[0], {"": paths})
        cpu_s, metric = sum(result["cpu_s"].values()), DiarizationErrorRate(collar=0.5)
        for path in paths:
            rows = (row for row in truth if (row["video_id"], row["kind"]) == (path.stem, "speaking"))
            reference = _annotation([(row["person"], float(row["start_s"]), float(row["end_s"])) for row in rows])
            metric(reference, _annotation(result["turns"][str(path)]), uem=Timeline([Segment(0, _seconds(path))]))
        peer_s = peer_s or cpu_s
        print(
            f"  {name:<18}{seconds / cpu_s:6.1f}x real time, {peer_s / cpu_s:.2f}x Senko, DER {abs(metric):.1%}",
            flush=True,
        )


def _contest(args: Namespace, name: str, warm_up: Path, groups: dict[str, list[Path]]) -> dict[str, Any]:
    python = args.peers / "bin/python" if "Senko" in name else sys.executable
    paths = [path for group in groups.values() for path in group]
    spent = command(python, Path(__file__).with_name("contestant.py"), name, args.models_dir, warm_up, *paths)
    result: dict[str, Any] = json.loads(spent.output.splitlines()[-1])
    print(f"  ({name}: start-up {result['start_up_s']:.1f} s, peak memory {spent.peak_mb:.0f} MB)", flush=True)
    return result


def _groups(args: Namespace) -> dict[str, list[Path]]:
    """The files by height, and the first folder's joined into one long one."""
    by_height = defaultdict(list)
    for path in (path for folder in args.footage for path in sorted(folder.glob("*.mp4"))):
        with av.open(path) as container:
            by_height[container.streams.video[0].codec_context.height].append(path)
    joined, listing = args.scratch / "joined.mp4", args.scratch / "joined.txt"
    listing.write_text("".join(f"file '{path.resolve()}'\n" for path in sorted(args.footage[0].glob("*.mp4"))))
    subprocess.run(
        ["ffmpeg", "-v", "error", "-y", "-f", "concat", "-safe", "0", "-i", listing, "-c", "copy", joined], check=True
    )
    groups = {f"{height}p clips": paths[-SHORT_CLIPS:] for height, paths in sorted(by_height.items())}
    return groups | {"360p joined": [joined]}


def _seconds(path: Path) -> float:
    with av.open(path) as container:
        return container.duration / av.time_base


def _annotation(turns: list[Any]) -> Annotation:
    annotation = Annotation()
    for speaker, start_s, end_s in turns:
        annotation[Segment(start_s, end_s), speaker] = speaker
    return annotation
