"""Fit models/voice/mean_voice.npz on recordings of many speakers, one in each file.

usage: python scripts/fit_mean_voice.py [--models-dir DIR] FILE...
"""

import argparse
from pathlib import Path

import numpy as np

from castlist.formats import hub
from castlist.formats.measure import measure
from castlist.models.arrays import unit
from castlist.models.settings import Analysis


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recordings", nargs="+", type=Path)
    parser.add_argument("--models-dir")
    args = parser.parse_args()
    analysis = Analysis(models=tuple(hub.fetch(model, args.models_dir) for model in hub.MODELS))
    voices = []
    for recording in args.recordings:
        with recording.open("rb") as file:
            voices.append(unit(measure(file, analysis).segments.vectors.astype(np.float32).sum(0)))
    np.savez(Path(__file__).parents[1] / "models/voice/mean_voice.npz", mean=np.mean(voices, 0))


if __name__ == "__main__":
    main()
