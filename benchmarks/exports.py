"""How exports grow: ``python -m benchmarks.exports [SIZE]``.

Each is timed at a tenth of SIZE and at SIZE, from folders that this process has not read: the
time includes reading them. The best of three is shown. Linear growth is a ratio of 10 or less.
"""

import sys
import tempfile
import time
from pathlib import Path

from tests.support.sample_runs import BUTTON, sample_history, sample_run, screen
from trajcache.exporters import (
    History,
    JsonExporter,
    JUnitExporter,
    ManagementReport,
    write_run_reports,
)
from trajcache.runs import Run, RunStore


def best(work, times=3):
    def once():
        start = time.perf_counter()
        work()
        return time.perf_counter() - start

    return min(once() for _ in range(times))


def five_steps(steps):
    for number in range(5):
        with steps.step(f"Add a customer called Acme {number}"):
            steps.act("click the button 'Save'", None, None)


def twenty_pictured_actions(steps):
    for number in range(5):
        with steps.step(f"Add a customer called Acme {number}"):
            for _ in range(4):
                steps.act("click the button 'Save'", screen(), BUTTON)


def measure(size, folder):
    tests = {f"Journey {number}": five_steps for number in range(size)}
    run = sample_run(RunStore(folder / "one"), tests).folder
    history = folder / "history"
    sample_history(RunStore(history), 250, runs_a_day=max(size // 250, 1))

    def management():
        for index in history.glob(".index*"):
            index.unlink()
        ManagementReport().export(History.read(RunStore(history)), folder / "report.pdf")

    return {
        "JUnit, tests of 5 steps": best(lambda: JUnitExporter().export(Run(run), folder / "j.xml")),
        "JSON, tests of 5 steps": best(lambda: JsonExporter().export(Run(run), folder / "j.json")),
        "Management PDF, runs of 5 tests": best(management),
    }


def main(size=10_000):
    with tempfile.TemporaryDirectory() as scratch:
        small, large = (measure(n, Path(scratch, str(n))) for n in (size // 10, size))
        run = sample_run(RunStore(Path(scratch, "replay")), {"Journey": twenty_pictured_actions})
        warm = best(lambda: write_run_reports(Run(run.folder)), 20)
    print(f"{'':34}{size // 10:>9,}{size:>9,}{'ratio':>8}")
    for name, seconds in large.items():
        print(f"{name:34}{small[name]:>7.2f} s{seconds:>7.2f} s{seconds / small[name]:>8.1f}")
    print(f"Summary and report.html of 20 pictured actions, warm: {warm * 1000:.1f} ms")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
