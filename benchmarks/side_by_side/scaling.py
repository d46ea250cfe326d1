"""Every command and the Python API, on a small input and on one ten times larger."""

import itertools
import shutil
import sys
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

from timing import Spent, castlist, command, fresh

API = """
import sys, castlist
call, preset, models_dir, work_dir, given, output, *inputs = sys.argv[1:]
options = castlist.Options(preset=preset, models_dir=models_dir, work_dir=work_dir, workers=1)
getattr(castlist, call)(inputs, *filter(None, [given]), output, options).table("speaker_turns")
"""
VIDEOS, PROBES, CLIPS, TRIALS = 14, 2, 18, 100  # in the small input
EXPORTS = ("rttm", "csv", "vtt", "srt", "eaf", "edl", "manifest", "kaldi", "voxceleb")


def compare(args: Namespace) -> None:
    """On one core. `analyse`, `tag` and `identify` decode, and the other jobs find their work entries."""
    for preset in ["neural", *["paper"] * (not args.brief)]:
        small, large = (dict(_time_all(args, preset, size)) for size in (1, 10))
        for name in small:
            times = " and ".join(f"{one[name].cpu_s:.1f} s ({one[name].peak_mb:.0f} MB)" for one in (small, large))
            print(f"{preset}, {name}: {times}", flush=True)


def _time_all(args: Namespace, preset: str, size: int) -> Iterator[tuple[str, Spent]]:
    shutil.rmtree(scratch := args.scratch / "scaling", ignore_errors=True)
    people, run, work = args.broadcast / "people.csv", scratch / "run", scratch / "work"
    videos = _by_person(sorted(args.broadcast.glob("videos/*.mp4")), people)[: VIDEOS * size]
    new = sorted(args.broadcast.glob("probes/*.mp4"))[: 10 * PROBES : 10 // size]
    clips, trials = _clips(args.speakers, scratch / "clips", CLIPS * size, TRIALS * size)
    flags = ["--preset", preset, "--models-dir", args.models_dir, "--work-dir", work, "--workers", 1]

    def api(call: str, given: object, inputs: list[Path]) -> Spent:
        shutil.rmtree(output := scratch / "fresh", ignore_errors=True)
        return command(sys.executable, "-c", API, call, preset, args.models_dir, work, given, output, *inputs)

    yield "analyse, decoding", fresh(scratch, "analyse", *videos, *flags)
    yield "analyse", fresh(scratch, "analyse", *videos, *flags)
    yield "castlist.analyse", api("analyse", "", videos)
    yield "run, training", castlist("run", *videos, "--people", people, *flags, "--output", run)
    yield "run", fresh(scratch, "run", *videos, "--people", people, *flags)
    yield "castlist.run", api("run", people, videos)
    yield "discover", fresh(scratch, "discover", *videos, *flags)
    yield "castlist.discover", api("discover", "", videos)
    yield "tag, decoding", fresh(scratch, "tag", *new, "--model", run, *flags)
    yield "tag", fresh(scratch, "tag", *new, "--model", run, *flags)
    yield "castlist.tag", api("tag", run, new)
    yield "identify, decoding", fresh(scratch, "identify", clips, *flags)
    training = ["--train", clips] if preset == "paper" else []
    yield "verify, decoding", fresh(scratch, "verify", clips, "--trials", trials, *training, *flags)
    if preset == "neural":
        yield from _time_readers(run)


def _time_readers(run: Path) -> Iterator[tuple[str, Spent]]:
    """The commands that read a finished output, which do the same under either preset."""
    first = castlist("query", run, "SELECT name FROM people ORDER BY speech_s DESC, name LIMIT 1", "--format", "csv")
    person = first.output.splitlines()[1]
    yield "query", first
    yield "query speaks", castlist("query", run, "speaks", person)
    yield "report", castlist("report", run)
    for name in EXPORTS:
        yield f"export {name}", castlist("export", run, "--format", name, *["--person", person] * (name == "edl"))
    yield "export video", castlist("export", run, "--format", "video", "--person", person)
    yield "export voxceleb --faces", castlist("export", run, "--format", "voxceleb", "--faces", "--overwrite")
    yield "forget", castlist("forget", person, run)
    yield "clean", castlist("clean", run)


def _by_person(videos: list[Path], people: Path) -> list[Path]:
    """Those that name one person come together, so that even a few of them enrol someone."""
    names = people.read_text(encoding="utf-8").splitlines()[1:]
    about = {video: video.with_suffix(".info.json").read_text(encoding="utf-8") for video in videos}
    return sorted(videos, key=lambda video: [name not in about[video] for name in names])


def _clips(speakers: Path, folder: Path, n_clips: int, n_trials: int) -> tuple[Path, Path]:
    """A copy of some clips, spread over the first few speakers' videos, and a trial list of them."""
    every = sorted(path.relative_to(speakers) for path in speakers.glob("*/*/*"))
    step = 3 if 3 * n_clips <= len(every) else 1
    chosen = every[::step][:n_clips]
    for clip in chosen:
        (folder / clip).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(speakers / clip, folder / clip)
    pairs = list(itertools.combinations(chosen, 2))
    lines = (f"{a.parts[0] == b.parts[0]:d} {a} {b}\n" for a, b in pairs[:: len(pairs) // n_trials][:n_trials])
    (trials := folder.with_suffix(".txt")).write_text("".join(lines))
    return folder, trials
