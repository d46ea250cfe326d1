"""Small media files for tests, made with the ffmpeg program."""

import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
CORPUS = ROOT / "examples/corpus"
SHARED = ROOT.parent / "shared"
CLIP = CORPUS / "videos/interview-a1.mp4"  # two shots and four turns

needs_ffmpeg = pytest.mark.skipif(not shutil.which("ffmpeg"), reason="needs the ffmpeg program")
needs_shared = pytest.mark.skipif(not (SHARED / "data").is_dir(), reason="needs the test data in ../shared")


def ffmpeg(*arguments):
    """Text is split at spaces, and paths are not. Returns the last argument, which is the output."""
    words = [word for one in arguments for word in (one.split() if isinstance(one, str) else [str(one)])]
    subprocess.run(["ffmpeg", "-nostdin", "-y", "-v", "error", *words[:-1], "-threads", "1", words[-1]], check=True)
    return arguments[-1]


def overwritten(path, target, start, end, filler=b"\xa5"):
    """A copy whose bytes between two fractions of its length are lost."""
    data = bytearray(path.read_bytes())
    first, last = round(start * len(data)), round(end * len(data))
    data[first:last] = filler * (last - first)
    target.write_bytes(data)
    return target


def truncated(path, target, share):
    data = path.read_bytes()
    target.write_bytes(data[: round(share * len(data))])
    return target
