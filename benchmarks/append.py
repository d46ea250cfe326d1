"""The processor time of `tag --append` of 10 videos to 300 and to 30,000.

python benchmarks/append.py SCRATCH_DIR

The finished videos are copies of ten of the example's, each repeated to five minutes. The new ones are already in the
work folder, so that no decoding hides the cost of the tables.
"""

import json
import resource
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from castlist.formats.tables import parquet
from castlist.storage.published import RECORD_FILE
from castlist.storage.table_files import table_parts

CORPUS = Path(__file__).parents[1] / "examples/corpus"
REPEATS = 30  # of a ten-second video
VIDEOS_A_FILE = 1000
ONCE_A_VIDEO = ("videos", "associations", "face_thumbnails")
NOT_BY_VIDEO = {"people", "key_faces", "answers", "model_eer"}
TRIES = 3


def castlist(*arguments: object) -> float:
    """Its processor seconds, with its children's."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([sys.executable, "-m", "castlist", *map(str, arguments)], check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def grow(folder: Path, n_videos: int) -> None:
    """Adds copies of the output's ten videos, under other ids, until it holds `n_videos`."""
    record, copies = json.loads((folder / RECORD_FILE).read_text()), np.arange(1, n_videos // 10)
    for table in set(json.loads((folder / "run.json").read_text())["tables"]) - NOT_BY_VIDEO:
        rows = pa.concat_tables(map(parquet.read_part, table_parts(str(folder), table)))
        rows = pa.concat_tables([rows] * (1 if table in ONCE_A_VIDEO else REPEATS))
        for start in range(0, len(copies), VIDEOS_A_FILE // 10):
            numbers = copies[start : start + VIDEOS_A_FILE // 10]
            part, marks = pa.concat_tables([rows] * len(numbers)), pa.array(np.repeat(numbers, len(rows)).astype(str))
            for column in {"video_id", "uri", "sha256"}.intersection(part.column_names):
                marked = pc.binary_join_element_wise(part[column], marks, "-")
                part = part.set_column(part.column_names.index(column), column, marked)
            parquet.write_part(str(folder / (name := f"{table}/part-{start:032x}.parquet")), part)
            record[name] = ""
    (folder / RECORD_FILE).write_text(json.dumps(record))


def files(folder: Path) -> set[tuple[Path, int]]:
    return {(path, path.stat().st_ino) for path in folder.glob("*/*.parquet")}


def main(scratch: Path) -> None:
    model, videos = scratch / "model", sorted(CORPUS.glob("videos/[im]*.mp4"))
    flags = "--preset", "paper", "--workers", 1
    castlist("run", *videos, "--people", CORPUS / "people.csv", "--output", model, "--components", 8, *flags)
    for n_videos in (300, 30_000):
        shutil.rmtree(finished := scratch / "finished", ignore_errors=True)
        castlist("tag", *videos[0::3], "--model", model, "--output", finished, *flags)
        grow(finished, n_videos)
        times = []
        for _ in range(TRIES):
            shutil.rmtree(output := scratch / "appended", ignore_errors=True)
            before = files(shutil.copytree(finished, output))
            times.append(castlist("tag", *videos[1::3], "--model", model, "--output", output, "--append", *flags))
        rewritten = len(before - files(output))
        print(f"to {n_videos:,}: {min(times):.1f} s, and {rewritten} of {len(before)} files replaced")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
