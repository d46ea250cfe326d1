"""Processor time of analysing each video, against decoding it alone with PyAV's defaults on one thread.

OMP_NUM_THREADS=1 python benchmarks/analyse_cost.py MODELS_DIR VIDEO...

Each is the best of three, with the models already loaded.
"""

import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import av
import cv2

from castlist.formats import hub
from castlist.formats.measure import measure
from castlist.formats.media import decode
from castlist.models.inference import fastest_precision
from castlist.models.settings import Analysis


def decode_alone(path: Path) -> None:
    with av.open(path) as container:
        container.streams.video[0].codec_context.thread_count = 1
        for _ in container.decode(video=0, audio=0):
            pass


def with_file(function: Callable[..., object], argument: object, path: Path) -> None:
    with path.open("rb") as file:
        function(file, argument)


def main(models_dir: str, *videos: str) -> None:
    cv2.setNumThreads(1)
    models = tuple(hub.fetch(model, models_dir) for model in hub.MODELS)
    analysis = Analysis(precision=fastest_precision(), models=models)
    steps = {
        "decoding alone": decode_alone,
        "castlist's reader": partial(with_file, decode, lambda frame: frame.grey()),
        f"analysing in {analysis.precision}": partial(with_file, measure, analysis),
    }
    for path in map(Path, videos):
        best_s = dict.fromkeys(steps, float("inf"))
        for name, step in [*steps.items()] * 3:
            started_s = time.process_time()
            step(path)
            best_s[name] = min(best_s[name], time.process_time() - started_s)
        cells = (
            f"{name} {spent_s:.2f} s ({spent_s / best_s['decoding alone']:.2f}x)" for name, spent_s in best_s.items()
        )
        print(f"{path.name}: {', '.join(cells)}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
