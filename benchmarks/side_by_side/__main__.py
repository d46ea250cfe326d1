"""castlist and its peers, on the same inputs in one run. `make bench` calls this."""

import argparse
from pathlib import Path

import analysing
import commands
import scaling
import voices

PARTS = {
    "analyse": analysing.compare,
    "voices": voices.compare,
    "commands": commands.compare,
    "scaling": scaling.compare,
}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; default: all")
parser.add_argument("--footage", nargs="+", type=Path, required=True, help="folders of real video with speech")
for flag in ("scratch", "corpus", "speakers", "models-dir", "peers", "kaldi"):
    parser.add_argument(f"--{flag}", type=Path, required=True)
args = parser.parse_args()
args.scratch.mkdir(parents=True, exist_ok=True)
for part in args.parts or PARTS:
    print(f"\n== {part}", flush=True)
    PARTS[part](args)
