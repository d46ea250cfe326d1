"""Whole commands, as a user types them."""

import subprocess
import sys
from argparse import Namespace

from timing import castlist, command, fresh
from voices import run_corpus

LOAD_MODELS = """
import sys, apache_beam, numpy
from castlist.formats import hub
from castlist.models.inference import Network, fastest_precision
shapes = (1, 3, 192, 320), (1, 3, 112, 112), (1, 1, 160000), (1, 200, 80)
for model, shape in zip(hub.MODELS, shapes):
    Network(hub.fetch(model, sys.argv[1]).uri, fastest_precision())(numpy.zeros(shape, "f"))
"""


def compare(args: Namespace) -> None:
    if not (args.scratch / "run/run.json").exists():
        run_corpus(args)
    print(f"--help: {min(castlist('--help').wall_s for _ in range(5)):.2f} s")
    clips, models = sorted(args.footage[0].glob("*.mp4")), ["--models-dir", args.models_dir]
    clip = args.scratch / "ten-seconds.mp4"
    subprocess.run(
        ["ffmpeg", "-v", "error", "-y", "-stream_loop", "9", "-i", clips[0], "-t", "10", "-c", "copy", clip], check=True
    )
    floor = min(command(sys.executable, "-c", LOAD_MODELS, args.models_dir).cpu_s for _ in range(2))
    tag = min(fresh(args.scratch, "tag", clip, "--model", args.scratch / "run", *models).cpu_s for _ in range(2))
    print(
        f"tag on a 10 s clip: {tag:.1f} s, {tag / floor:.2f}x importing Beam and loading the models ({floor:.1f} s)",
        flush=True,
    )
    mixed = [*args.footage, *sorted(args.corpus.glob("probes/*.mp4"))[:40]]
    one, two = (fresh(args.scratch, "analyse", *mixed, *models, "--workers", n, cores=n).wall_s for n in (1, 2))
    print(
        f"2 workers against 1, by the clock with start-up: {one / two:.2f}x ({one:.0f} s and {two:.0f} s)", flush=True
    )
