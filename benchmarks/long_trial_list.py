"""Time each part of `castlist verify` on a list as long as VoxCeleb1-E's, once every clip has its vector.

OPENBLAS_NUM_THREADS=1 python benchmarks/long_trial_list.py
"""

import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from castlist.formats.arrays import write_record
from castlist.formats.tables import parquet
from castlist.formats.voxceleb.clip_lists import ClipIndex
from castlist.formats.voxceleb.trial_lists import read_trials
from castlist.models.arrays import unit
from castlist.models.identification.protocol import Clip
from castlist.steps.trial_scores import TrialList, Vectors
from castlist.transforms.verify import BATCH_CLIPS

TRIALS, CLIPS = 600_000, 150_000
DIMENSIONS = 192  # as CAM++ has


@contextmanager
def timed(seconds: dict[str, float], part: str) -> Iterator[None]:
    start = time.process_time()
    yield
    seconds[part] = time.process_time() - start


def main(folder: Path) -> None:
    rng, seconds = np.random.default_rng(0), dict[str, float]()
    names = [f"id{clip // 120:05}/{clip // 7:011}/{clip % 7:05}.wav" for clip in range(CLIPS)]
    drawn = rng.integers([2, CLIPS, CLIPS], size=(TRIALS, 3)).tolist()
    (folder / "trials.txt").write_text("".join(f"{label} {names[a]} {names[b]}\n" for label, a, b in drawn))
    files = []
    for clips in np.array_split(rng.permutation(CLIPS), CLIPS // BATCH_CLIPS):
        vectors = unit(rng.standard_normal((len(clips), DIMENSIONS), np.float32))
        files.append(str(folder / f"{clips[0]}.npz"))
        write_record(files[-1], Vectors(clips, vectors, vectors))

    with timed(seconds, "reading the list"):
        pairs = read_trials(str(folder / "trials.txt"), ClipIndex(str(folder), names))
    trials = TrialList(str(folder))
    trials.write([Clip.at(name) for name in names], pairs)
    with timed(seconds, "loading vectors, scoring and EER"):
        scored = trials.score_vectors("neural", files)
        curve = trials.summary(scored).counts.curve()
        assert curve is not None
        eer, _ = curve.equal_error()
    with timed(seconds, "writing the table"):
        parquet.write_part(str(folder / "trials.parquet"), trials.table(scored))

    print(f"{len(scored.rows):,} trials of {CLIPS:,} clips with random vectors: EER {eer:.1%}")
    print("\n".join(f"{part}: {taken:.2f} s of CPU" for part, taken in seconds.items()))
    reading, scoring, writing = seconds.values()
    print(f"Scoring takes {scoring / (reading + writing):.2f} times as long as reading and writing.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
