"""How many planted re-uploads are found among one person's five-minute videos.

PYTHONPATH=tests python benchmarks/reuploads.py SCRATCH --videos 40000

It calls the functions of `SuspectOriginals` in order. The keys wait in files, as the local runner would hold them all
in memory: SCRATCH needs 70 kB for each video.
"""

import argparse
import pickle
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import batched
from pathlib import Path

import numpy as np

from castlist.models.evaluation import copies
from castlist.models.evaluation.trials import side
from castlist.models.measurements import Fingerprint
from castlist.transforms import split
from support import simulated_fingerprints as simulated

SECONDS = 300
CHANNELS = 50
PLANTED = 100  # of each length
LENGTHS_S = (280, 60, 20)  # of the part that is uploaded again
BATCH = 500


def planted(number: int, videos: int) -> tuple[int, int] | None:
    """The original and the length of a re-upload. They are numbered after the other videos."""
    return None if number < videos else (number * 7919 % videos, LENGTHS_S[number % len(LENGTHS_S)])


def fingerprint(number: int, videos: int) -> Fingerprint:
    random = np.random.default_rng(number)
    if not (copy := planted(number, videos)):
        return simulated.with_jingle(simulated.speech(random, SECONDS), number % CHANNELS)
    start_s = random.uniform(0, SECONDS - copy[1])
    return simulated.encoded_again(random, fingerprint(copy[0], videos), start_s, start_s + copy[1])


def stored(path: Path) -> Iterator[split.Columns]:
    with path.open("rb") as file:
        while file.peek(1):
            yield pickle.load(file)


def suspects(scratch: Path, videos: int) -> list[tuple[int, int]]:
    lengths = [(planted(n, videos) or (n, SECONDS))[1] for n in range(videos + PLANTED * len(LENGTHS_S))]
    numbers = {copies.video_code(str(n), side(0, str(n)), seconds): n for n, seconds in enumerate(lengths)}
    buckets, votes = split.count_buckets(sum(map(copies.expected_keys, lengths))), defaultdict(list)
    for batch in batched(numbers.items(), BATCH, strict=False):
        keys = [(code, copies.sampled_keys(fingerprint(number, videos))) for code, number in batch]
        for bucket, columns in split.keys_by_bucket(keys, buckets):
            with (scratch / str(bucket)).open("ab") as file:
                pickle.dump(columns, file)
    for path in scratch.iterdir():
        for bucket, columns in split.votes_by_bucket(0, stored(path), buckets):
            votes[bucket].append(columns)
    return [(numbers[a], numbers[b]) for parts in votes.values() for a, b in split.suspects_of_bucket(0, parts)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scratch", type=Path)
    parser.add_argument("--videos", type=int, default=40_000)
    args = parser.parse_args()
    args.scratch.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=args.scratch) as scratch:
        pairs = suspects(Path(scratch), args.videos)
    found: Counter[int | None] = Counter()
    for first, second in map(sorted, pairs):
        if copies.are_copies(fingerprint(first, args.videos), fingerprint(second, args.videos)):
            original, seconds = planted(second, args.videos) or (None, None)
            found[seconds if original == first else None] += 1
    print(f"{args.videos:,} videos: {len(pairs):,} pairs were compared in full, and {found[None]} matched wrongly.")
    for seconds in LENGTHS_S:
        print(f"Re-uploads of {seconds} s: {found[seconds]} of {PLANTED} found.")
    print(f"{time.process_time():.0f} processor seconds, simulation included.")


if __name__ == "__main__":
    main()
