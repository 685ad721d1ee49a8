"""How long the viewer's pages take to open, with a long history and a long conversation.

    python -m benchmarks.viewer [RUNS] [EVENTS]

The history has RUNS runs (10,000) of three tests over a year. The newest has one test of EVENTS
events (5,000), with a picture for each action, and fails at its end. The viewer runs in a process
of its own, as `trajcache view` starts it. A page is timed in Chromium, from the start of the
navigation to its load event: once for the first time, and then as the median of five.
"""

import re
import statistics
import subprocess
import sys
import tempfile
from datetime import datetime, timedelta
from pathlib import Path

from playwright.sync_api import sync_playwright

from tests.support import sample_runs as samples
from trajcache.browsers.chromium import launch_options
from trajcache.runs import RunStore

LOADED = "performance.getEntriesByType('navigation')[0].loadEventStart"


def long_test(events):
    def script(steps):
        for number in range(events // 10):
            with steps.step(f"Add customer {number}", "repair"):
                steps.compare(samples.Verdict.hit())
                steps.act("click the button 'Save'", samples.screen(), samples.BUTTON)
                steps.ask_model("The form has changed, so I look for the button again.")
                steps.act("click the button 'Create'", samples.screen(), samples.BUTTON, "agent")
                steps.check("the table 'Customers' shows 'Acme'")
        samples.missed(steps)

    return script


def fill(store, runs, events):
    now = datetime.now()
    samples.sample_history(store, min(runs, 400), runs_a_day=max(runs // 400, 1), end=now, tests=3)
    run = samples.sample_run(store, {"long": long_test(events)}, started=now + timedelta(seconds=1))
    print(f"{len(store.search()):,} runs; the newest has {run.phases[0].count:,} events")
    return run


def measure(address, run):
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(**launch_options()).new_page()

        def opened(url):
            assert page.goto(url).ok, url
            return page.evaluate(LOADED)

        print(f"{'page':<22}{'first':>9}{'median':>9}")
        print(f"{'just after the start':<22}{opened(address):>6.0f} ms")
        home = page.url.rstrip("/")
        comparison = page.get_by_text("Open the comparison").evaluate("link => link.href")
        # The viewer reads the whole history once in the background. This waits for that.
        print(f"{'a year, read once':<22}{opened(f'{home}/dashboard?start=2000-01-01'):>6.0f} ms")
        pages = {
            "list": f"{home}/?q=",
            "search": f"{home}/?q=card&outcome=failures",
            "show all": f"{home}/?more=100",
            "run": f"{home}/runs/{run.id}",
            "conversation": f"{home}/runs/{run.id}/conversation",
            "its last page": f"{home}/runs/{run.id}/conversation?from={run.phases[0].count}",
            "test": f"{home}/runs/{run.id}/tests/long",
            "comparison": comparison,
            "summary": f"{home}/runs/{run.id}/summary",
            "developer report": f"{home}/runs/{run.id}/developer",
            "dashboard, 30 days": f"{home}/dashboard",
            "dashboard, a year": f"{home}/dashboard?start={datetime.now() - timedelta(400):%F}",
        }
        for name, url in pages.items():
            opened(f"{home}/?q=")
            first, *others = (opened(url) for _ in range(6))
            print(f"{name:<22}{first:>6.0f} ms{statistics.median(others):>6.0f} ms", flush=True)


def main(runs=10_000, events=5_000):
    with tempfile.TemporaryDirectory() as folder:
        run = fill(RunStore(Path(folder, "runs")), runs, events)
        command = [sys.executable, "-c", "from trajcache.viewer import serve; serve()"]
        with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as viewer:
            try:
                measure(re.search(r"http\S+", viewer.stdout.readline())[0], run)
            finally:
                viewer.terminate()


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
