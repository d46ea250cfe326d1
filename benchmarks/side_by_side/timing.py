"""Processor time, of a function or of a whole command."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import psutil


@dataclass(frozen=True)
class Spent:
    cpu_s: float
    wall_s: float
    peak_mb: float  # of its largest process
    output: str


def cpu_seconds(work: Callable[[], object], repeats: int = 1) -> float:
    """The best of the repeats."""
    times = []
    for _ in range(repeats):
        started = time.process_time()
        work()
        times.append(time.process_time() - started)
    return min(times)


def command(*words: object, cores: int = 1) -> Spent:
    """With the processes that it starts, all held to this many cores."""
    allowed = psutil.Process().cpu_affinity()[-cores:]
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        started = time.monotonic()
        process = subprocess.Popen(
            list(map(str, words)), stdout=output, stderr=errors, preexec_fn=lambda: os.sched_setaffinity(0, allowed)
        )
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode, wall_s = status, time.monotonic() - started
        output.seek(0)
        errors.seek(0)
        if status:
            sys.exit(f"{words} failed:\n{errors.read()[-2000:]}")
        return Spent(usage.ru_utime + usage.ru_stime, wall_s, usage.ru_maxrss / 1024, output.read())


def castlist(*words: object, cores: int = 1) -> Spent:
    return command(sys.executable, "-m", "castlist", *words, cores=cores)


def fresh(scratch: Path, *words: object, cores: int = 1) -> Spent:
    """A castlist job into an empty output, so with no work entries."""
    shutil.rmtree(scratch / "fresh", ignore_errors=True)
    return castlist(*words, "--output", scratch / "fresh", cores=cores)
