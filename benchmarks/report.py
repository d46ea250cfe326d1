"""The report's size and speed at 100,000 simulated videos, 2,600 people and ten million appearances.

PYTHONPATH=tests python benchmarks/report.py SCRATCH_DIR
"""

import resource
import subprocess
import sys
import time
from pathlib import Path

from support.chromium import chromium
from support.simulated_output import simulate, write_output

DRAWN = "new Promise(done => requestAnimationFrame(() => setTimeout(done)))"
ACTIONS = {
    "open a person": "document.querySelector('.card').click()",
    "change the back end": "document.querySelectorAll('#voices .choice button')[1].click()",
    "search the videos": "const box = document.querySelector('#videos input'); box.value = 'person 01';"
    "box.dispatchEvent(new Event('input'))",
}


def main(folder: str) -> None:
    if not Path(folder, "run.json").exists():
        write_output(folder, **simulate(100_000, 2600, turns=50))
    started = time.perf_counter()
    subprocess.run([sys.executable, "-m", "castlist", "report", folder], check=True)
    used, path = resource.getrusage(resource.RUSAGE_CHILDREN), Path(folder, "report.html").absolute()
    print(f"write: {time.perf_counter() - started:.1f} s, {used.ru_utime + used.ru_stime:.1f} s of CPU")
    print(f"peak memory: {used.ru_maxrss / 1e3:.0f} MB\nsize: {path.stat().st_size / 1e6:.1f} MB")
    time_the_page(path)


def time_the_page(path: Path) -> None:
    with chromium() as browser:
        page = browser.new_page()
        devtools = page.context.new_cdp_session(page)
        devtools.send("Performance.enable", {"timeDomain": "threadTicks"})

        def cpu_s() -> float:
            metrics = devtools.send("Performance.getMetrics")["metrics"]
            return next(metric["value"] for metric in metrics if metric["name"] == "TaskDuration")

        page.evaluate(DRAWN)
        for name, action in {"load": None, **ACTIONS}.items():
            started, used_s = time.perf_counter(), cpu_s()
            if action:
                page.evaluate(f"() => {{ {action} }}")
            else:
                page.goto(path.as_uri())
            page.evaluate(DRAWN)
            print(f"{name}: {time.perf_counter() - started:.2f} s, {cpu_s() - used_s:.2f} s of its main thread's CPU")
        print(*page.locator("main .left-out").all_text_contents(), sep="\n")


if __name__ == "__main__":
    main(sys.argv[1])
