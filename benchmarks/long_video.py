"""Memory and processor time of `castlist analyse` on one clip looped to 18 minutes and to 3 hours.

python benchmarks/long_video.py CLIP SCRATCH_DIR [castlist's flags]
"""

import resource
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil


def measure(video: Path, flags: list[str]) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    command = ["-m", "castlist", "analyse", str(video), "--output", str(video.with_suffix("")), "--workers", "1"]
    driver = psutil.Popen([sys.executable, *command, *flags], stdout=subprocess.DEVNULL)
    peaks = {"driver": 0, "worker": 0}
    while driver.poll() is None:
        with suppress(psutil.Error, OSError, IndexError):
            for process in (driver, *driver.children()):
                status = Path(f"/proc/{process.pid}/status").read_text()
                role = "driver" if process is driver else "worker"
                peaks[role] = max(peaks[role], 1024 * int(status.split("VmHWM:")[1].split()[0]))
        time.sleep(0.5)
    if driver.returncode:
        sys.exit(f"castlist failed on {video}")
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    cpu_s = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    memory = ", ".join(f"{role} {peak / 1e9:.2f} GB" for role, peak in peaks.items())
    print(f"{video.name}: {cpu_s:.1f} s of processor time; peak memory: {memory}", flush=True)
    return cpu_s


def main(clip: str, scratch: str, *flags: str) -> None:
    Path(scratch).mkdir(parents=True)
    times_s = []
    for minutes in (18, 180):
        video = Path(scratch, f"{minutes}-minutes.mp4")
        loop = ["-stream_loop", "-1", "-i", clip, "-t", str(60 * minutes), "-c", "copy", str(video)]
        subprocess.run(["ffmpeg", "-nostdin", "-v", "error", *loop], check=True)
        times_s.append(measure(video, list(flags)))
    print(f"Ten times the video takes {times_s[1] / times_s[0]:.1f} times as long.")


if __name__ == "__main__":
    main(*sys.argv[1:])
