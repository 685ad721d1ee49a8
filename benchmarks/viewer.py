"""How long the viewer's pages take to open, with a long history and a long conversation.

    python -m benchmarks.viewer [RUNS] [EVENTS]

The history has RUNS runs (10,000) of three tests over a year. The newest has one test of EVENTS
events (5,000), with a different picture for each action, and fails at its end. A page is timed in
Chromium, from the start of the navigation to its load event. "First" is the first request of a new
viewer process, made as soon as it has printed its address. "Again" is the median of five more.
Beside each is the CPU time of the viewer and of Chromium. For the last two rows, the store has no
index.
"""

import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import chdir, contextmanager
from datetime import datetime, timedelta
from operator import sub
from pathlib import Path

import psutil
from playwright.sync_api import sync_playwright

from tests.support import sample_runs as samples
from tests.viewer.samples import sample_playbook
from trajcache.browsers.chromium import launch_options
from trajcache.core.pictures import Picture
from trajcache.runs import RunStore

LOADED = "performance.getEntriesByType('navigation')[0].loadEventStart"


def long_test(events):
    def screen():
        return Picture.of(samples.screen().read() + os.urandom(8))

    def script(steps):
        for number in range(events // 10):
            with steps.step(f"Add customer {number}", "repair"):
                steps.compare(samples.Verdict.hit())
                steps.act("click the button 'Save'", screen(), samples.BUTTON)
                steps.ask_model("The form has changed, so I look for the button again.")
                steps.act("click the button 'Create'", screen(), samples.BUTTON, "agent")
                steps.check("the table 'Customers' shows 'Acme'")
        samples.missed(steps)

    return script


def fill(store, runs, events):
    now = datetime.now()
    samples.sample_history(store, min(runs, 400), runs_a_day=max(runs // 400, 1), end=now, tests=3)
    run = samples.sample_run(store, {"long": long_test(events)}, started=now + timedelta(seconds=1))
    print(f"{len(store.search()):,} runs; the newest has {run.phases[0].count:,} events")
    return run


@contextmanager
def viewer(folder):
    """A viewer as `trajcache view` starts it: its process, its origin and its token."""
    command = [sys.executable, "-c", "from trajcache.viewer import serve; serve()"]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as process:
        try:
            found = re.search(r"(http\S+)/\?(token=\S+)", process.stdout.readline())
            yield psutil.Process(process.pid), *found.groups()
        finally:
            process.terminate()


def cpu(viewer):
    """The milliseconds that the viewer has computed so far, and those of Chromium."""
    browser = [p for p in psutil.Process().children(recursive=True) if "chrom" in p.name().lower()]
    return [1000 * sum(sum(p.cpu_times()[:4]) for p in each) for each in ([viewer], browser)]


def opened(page, folder, path, times):
    """For each time that a new viewer is asked for the page: milliseconds, and those of CPU."""
    with viewer(folder) as (process, origin, token):
        for _ in range(times):
            before = cpu(process)
            assert page.goto(f"{origin}{path}{'&' if '?' in path else '?'}{token}").ok, path
            yield page.evaluate(LOADED), *map(sub, cpu(process), before, strict=True)


def measure(folder, run):
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(**launch_options()).new_page()
        page.set_default_timeout(120_000)
        list(opened(page, folder, "/", 1))
        link = page.get_by_text("Open the comparison").get_attribute("href")
        comparison = link[link.index("/runs/") :]
        list(opened(page, folder, comparison, 1))
        editor = page.get_by_role("link", name="Improve cache detection").get_attribute("href")
        pages = {
            "home": "/",
            "search": "/?q=card&outcome=failures",
            "show all": "/?more=100",
            "run": f"/runs/{run.id}",
            "conversation": f"/runs/{run.id}/conversation",
            "its last page": f"/runs/{run.id}/conversation?from={run.phases[0].count}",
            "test": f"/runs/{run.id}/tests/long",
            "comparison": comparison,
            "prompt editor": editor[editor.index("/playbooks/") :],
            "summary": f"/runs/{run.id}/summary",
            "developer report": f"/runs/{run.id}/developer",
            "all of that report": f"/runs/{run.id}/developer/report.html",
            "dashboard, 30 days": "/dashboard",
            "dashboard, a year": f"/dashboard?start={datetime.now() - timedelta(400):%F}",
        }
        began = time.perf_counter()
        with viewer(folder):
            print(f"A viewer prints its address after {time.perf_counter() - began:.1f} s")
        print(f"{'ms':<24}" + "".join(f"{t:>9}   viewer Chromium" for t in ("first", "again")))
        for name, path in pages.items():
            first, *others = opened(page, folder, path, 6)
            report(name, *first, *map(statistics.median, zip(*others, strict=True)))
        for index in Path(folder, "runs").glob(".index*"):
            index.unlink()
        for name in ("home", "dashboard, a year"):
            (first,) = opened(page, folder, pages[name], 1)
            report(f"{name.partition(',')[0]}, no index", *first)


def report(name, *times):
    print(f"{name:<24}", *(f"{ms:>9.0f}" for ms in times), sep="", flush=True)


def main(runs=10_000, events=5_000):
    with tempfile.TemporaryDirectory() as folder:
        with chdir(folder):
            sample_playbook()
        measure(folder, fill(RunStore(Path(folder, "runs")), runs, events))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
