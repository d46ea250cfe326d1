"""What a person at a terminal waits for, by the clock, with warm caches and on two cores."""

import sys
from argparse import Namespace
from collections.abc import Callable
from pathlib import Path

from footage import ffmpeg
from timing import Spent, castlist, command, fresh

REPEATS = 3  # of which the best counts


def run_corpus(args: Namespace, corpus: Path, cores: int = 2) -> Spent:
    """Into a folder that is named after the corpus. Only the first call decodes it."""
    flags = ["--models-dir", args.models_dir, "--work-dir", args.work_dir, "--output", args.scratch / corpus.name]
    return castlist("run", corpus / "videos", "--people", corpus / "people.csv", *flags, cores=cores)


def compare(args: Namespace) -> None:
    beam_s = _best(lambda: command(sys.executable, "-c", "import apache_beam", cores=2))
    print(f"import apache_beam: {beam_s:.2f} s; --help: {_best(lambda: castlist('--help')):.2f} s", flush=True)
    run_corpus(args, args.drama)
    rerun_s = _best(lambda: run_corpus(args, args.drama))
    print(f"run on {args.drama.name} from finished entries: {rerun_s:.1f} s, {rerun_s / beam_s:.2f}x the import")

    probe = min(args.drama.glob("probes/*.mp4"))
    clip = ffmpeg("-stream_loop", 9, "-i", probe, "-t", 5, "-c", "copy", target=args.scratch / "five-seconds.mp4")
    flags = ["--model", args.scratch / args.drama.name, "--models-dir", args.models_dir]
    tag_s = _best(lambda: fresh(args.scratch, "tag", clip, *flags, cores=2))
    print(f"tag on one 5 s clip: {tag_s:.1f} s, {tag_s / beam_s:.2f}x the import", flush=True)


def compare_cores(args: Namespace) -> None:
    run_corpus(args, args.corpus)
    pairs = [[run_corpus(args, args.corpus, cores) for cores in (2, 1)] for _ in range(REPEATS)]
    two, one = (min(runs, key=lambda run: run.wall_s) for runs in zip(*pairs, strict=True))
    print(f"run on {args.corpus.name} from finished entries: {one.wall_s:.1f} s on 1 core, {two.wall_s:.1f} s on 2")
    print(f"  {one.wall_s / two.wall_s:.2f}x as fast, for {two.cpu_s / one.cpu_s:.2f}x the processor time", flush=True)


def _best(job: Callable[[], Spent]) -> float:
    return min(job().wall_s for _ in range(REPEATS))
