"""How exports grow: ``python -m benchmarks.exports [SIZE [TRIES]]``.

Each is timed at a tenth of SIZE and at SIZE, with nothing read beforehand. The best
try is shown, by the clock and in this process's CPU time, which leaves out Chromium's printing
and suffers less from a busy machine. Linear growth is a ratio of about 10.
"""

import os
import shutil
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


def best(work, tries):
    """Seconds by the clock, and of CPU."""

    def once():
        clock, cpu = time.perf_counter(), time.process_time()
        work()
        return time.perf_counter() - clock, time.process_time() - cpu

    return [min(times) for times in zip(*(once() for _ in range(tries)), strict=True)]


def five_steps(steps):
    for number in range(5):
        with steps.step(f"Add a customer called Acme {number}"):
            steps.act("click the button 'Save'", None, None)


def twenty_pictured_actions(steps):
    for number in range(5):
        with steps.step(f"Add a customer called Acme {number}"):
            for _ in range(4):
                steps.act("click the button 'Save'", screen(), BUTTON)


def measure(size, tries, folder):
    tests = {f"Journey {number}": five_steps for number in range(size)}
    run = sample_run(RunStore(folder / "one"), tests).folder
    history = folder / "history"
    for day in sample_history(RunStore(history), min(size, 250)):
        for copy in range(1, size // 250):
            shutil.copytree(day.folder, f"{day.folder}_{copy}", copy_function=os.link)

    def management(indexed=True):
        for index in () if indexed else history.glob(".index*"):
            index.unlink()
        ManagementReport().export(History.read(RunStore(history)), folder / "report.pdf")

    jobs = {
        "JUnit, tests of 5 steps": lambda: JUnitExporter().export(Run(run), folder / "run.xml"),
        "JSON, tests of 5 steps": lambda: JsonExporter().export(Run(run), folder / "run.json"),
        "Management PDF, runs of 5 tests": lambda: management(indexed=False),
        "The same, with the store's index": management,
    }
    return {name: best(job, tries) for name, job in jobs.items()}


def main(size=10_000, tries=3):
    with tempfile.TemporaryDirectory() as scratch:
        run = sample_run(RunStore(Path(scratch, "replay")), {"Journey": twenty_pictured_actions})
        warm, _ = best(lambda: write_run_reports(Run(run.folder)), 20)
        small, large = (measure(n, tries, Path(scratch, str(n))) for n in (size // 10, size))
    print(f"{'':40}{size // 10:>9,}{size:>9,}{'ratio':>8}")
    for name in large:
        for how, few, many in zip(("clock", "CPU"), small[name], large[name], strict=True):
            print(f"{name:34}{how:6}{few:>7.2f} s{many:>7.2f} s{many / few:>8.1f}")
    print(f"Summary and report.html of 20 pictured actions, warm: {warm * 1000:.1f} ms")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
