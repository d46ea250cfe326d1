"""Damage 5% of a corpus's files, and compare `castlist run` on it with a run that lacks the unreadable ones.

PYTHONPATH=tests python benchmarks/damaged_corpus.py VIDEOS SCRATCH_DIR [the flags of castlist run]
"""

import random
import subprocess
import sys
from collections import Counter
from pathlib import Path

from support.jobs import differences, tables
from support.media import overwritten, truncated

SHARE = 0.05
DAMAGES = {
    "emptied": lambda whole, path: path.touch(),
    "a web page": lambda whole, path: path.write_text("<!DOCTYPE html><html>Not found</html>"),
    "random bytes": lambda whole, path: path.write_bytes(random.Random(0).randbytes(whole.stat().st_size)),
    "cut to 100 bytes": lambda whole, path: path.write_bytes(whole.read_bytes()[:100]),
    "cut in half": lambda whole, path: truncated(whole, path, 0.5),
    "a hole in the middle": lambda whole, path: overwritten(whole, path, 0.45, 0.55),
}


def run(videos: Path, output: Path, flags: list[str]) -> dict[str, list[dict[str, object]]]:
    command = [sys.executable, "-m", "castlist", "run", str(videos), "--output", str(output), *flags]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return tables(output)


def main(corpus: Path, scratch: Path, flags: list[str]) -> None:
    (videos := scratch / "videos").mkdir(parents=True)
    media = sorted(corpus.glob("*.mp4"))
    chosen = random.Random(0).sample(media, round(SHARE * len(media)))
    damage = {path.name: list(DAMAGES)[index % len(DAMAGES)] for index, path in enumerate(chosen)}
    for path in corpus.iterdir():
        if path.name in damage:
            DAMAGES[damage[path.name]](path, videos / path.name)
        else:
            (videos / path.name).symlink_to(path.resolve())
    found = run(videos, scratch / "damaged", flags)
    print(Counter((damage.get(Path(row["uri"]).name, "whole"), row["status"]) for row in found["videos"]), flush=True)
    for row in found["videos"]:
        if row["status"] == "failed":
            Path(row["uri"]).unlink()
    found["videos"] = [row for row in found["videos"] if row["status"] != "failed"]
    print({name: len(rows) for name, rows in found.items()})
    print("Tables that differ without the failed files:", differences(found, run(videos, scratch / "absent", flags)))


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3:])
