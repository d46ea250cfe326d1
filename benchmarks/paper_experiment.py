"""The first paper's experiment: the median per-person EER of GMM-UBM without and with the mapping, over five seeds.

usage: python benchmarks/paper_experiment.py CORPUS OUTPUT [flags of `castlist run`]

CORPUS is laid out like examples/corpus. The share of frames on which speech is told from non-speech is printed too.
"""

import argparse
import csv
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq

from castlist.models import timeline

SEEDS = range(5)
MEASURES = ("median_eer", "pooled_eer", "coverage")


def speech_accuracy(corpus: Path, output: Path) -> float:
    """With no collar."""
    spoken, found = defaultdict(list), defaultdict(list)
    with (corpus / "truth/intervals.csv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file):
            if row["kind"] == "speaking":
                spoken[row["video_id"]].append((float(row["start_s"]), float(row["end_s"])))
    for row in pq.read_table(output / "speaker_turns").to_pylist():
        found[row["video_id"]].append((row["start_s"], row["end_s"]))
    right = []
    for video in pq.read_table(output / "videos").to_pylist():
        times = np.arange(0.005, video["duration_s"], 0.01)
        truth, guess = (timeline.merge(np.reshape(side[video["video_id"]], (-1, 2))) for side in (spoken, found))
        right.append(timeline.contains(truth, times) == timeline.contains(guess, times))
    return float(np.concatenate(right).mean())


def summary(output: Path) -> list[list[float]]:
    """Each measure, without the mapping and with it. The medians mean little without the coverage."""
    rows = {
        row["mapping"]: row for row in pq.read_table(output / "eer_summary").to_pylist() if row["backend"] == "gmm_ubm"
    }
    return [[rows[mapping][measure] for mapping in ("none", "overlap")] for measure in MEASURES]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("output", type=Path)
    args, flags = parser.parse_known_args()
    job = [sys.executable, "-m", "castlist", "run", args.corpus / "videos", "--people", args.corpus / "people.csv"]
    eers = []
    for seed in SEEDS:
        output = args.output / f"seed-{seed}"
        places = ["--output", output, "--work-dir", args.output / "work"]
        subprocess.run([*job, *places, "--seed", str(seed), *flags], check=True, stdout=subprocess.DEVNULL)
        eers.append(summary(output))
        print(f"Seed {seed}: {eers[-1][0][0]:.1%} without the mapping, {eers[-1][0][1]:.1%} with it", flush=True)
    for measure, (without, mapped) in zip(MEASURES, np.mean(eers, 0), strict=True):
        change = f"{100 * (mapped - without):+.1f} points, or {mapped / without - 1:+.0%}"
        print(f"Mean {measure}: {without:.1%} without the mapping, {mapped:.1%} with it: {change}")
    print(f"Speech against non-speech: {speech_accuracy(args.corpus, output):.1%} of frames right")


if __name__ == "__main__":
    main()
