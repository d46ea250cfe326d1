"""How much of the mined clips is the named person's voice, by the truth that comes with a corpus.

python benchmarks/mined_clips.py CORPUS/truth/intervals.csv RUN_DIR [export flags]
"""

import csv
import json
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

from pyannote.core import Segment, Timeline


def main(truth: str, folder: str, flags: list[str]) -> None:
    speech: dict[str, dict[str, Timeline]] = defaultdict(lambda: defaultdict(Timeline))
    for row in csv.DictReader(Path(truth).read_text().splitlines()):
        if row["kind"] == "speaking":
            speech[row["video_id"]][row["person"]].add(Segment(float(row["start_s"]), float(row["end_s"])))
    with tempfile.TemporaryDirectory() as scratch:
        command = [sys.executable, "-m", "castlist", "export", folder, "--format=manifest", "--output", scratch, *flags]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        clips = [json.loads(line) for line in Path(scratch, "clips.jsonl").read_text().splitlines()]
    total_s = own_s = others_s = 0.0
    for clip in clips:
        span = Segment(clip["start_s"], clip["end_s"])
        heard = {person: turns.crop(span).duration() for person, turns in speech[clip["video_id"]].items()}
        total_s += span.duration
        own_s += heard.pop(clip["name"], 0)
        others_s += sum(heard.values())
    print(f"The named person's voice: {own_s / total_s:.2%} of {total_s:.0f} s. Another's: {others_s / total_s:.2%}.")


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], sys.argv[3:])
