"""Whether memory grows with a flow's length, and what the Runner adds to each action.

    python -m benchmarks.flow_memory [STEPS]

A flow of one-click steps is replayed cache-only and kept as a run, with a picture per action.
Memory is the Python heap (tracemalloc) of the process that both executes the flow and writes the
run, sampled as it goes. The flow's own text is in it from the start. The test's result lists every
step, so writing that at the end takes memory in proportion, which is shown as the peak. Time is
from one action to the next, so starting a browser is not in it; the Runner, on its default
processes, and a CachedAgent that keeps a run take turns.
"""

import gc
import statistics
import sys
import tempfile
import tracemalloc
from itertools import pairwise
from pathlib import Path

from playwright.sync_api import sync_playwright

from tests.support.site import serve
from trajcache import CachedAgent, Flow, Runner, RunStore
from trajcache.browsers.chromium import launch_options
from trajcache.core.events import ActionPerformed, StepFinished

PAGE = (
    '<h1>Counter</h1><button onclick="count.value++">Count</button> <output id="count">0</output>'
)
STEP = "Press Count"


def press(task):
    task.click(task.page.get_by_role("button", name="Count"))


def memory(runner, steps):
    samples = {}

    def sample(event):
        if isinstance(event, StepFinished) and event.step % (steps // 5) == 0:
            gc.collect()
            samples[event.step] = tracemalloc.get_traced_memory()[0]

    tracemalloc.start()
    run = runner.replace(workers=0, on_event=sample).run(Flow("long", [STEP] * steps))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert run.passed, run.results
    for step, size in samples.items():
        print(f"after {step:6,} steps  {size / 1e6:6.2f} MB")
    print(f"peak, at the end    {peak / 1e6:6.2f} MB")
    (first, before), *_, (last, after) = samples.items()
    written = sum(path.stat().st_size for path in run.folder.rglob("*") if path.is_file())
    held = (after - before) / (last - first)
    print(f"per step: {held:,.0f} bytes held, {written / steps:,.0f} bytes written")


def per_action(run):
    assert run.passed, run.results
    times = [event.time for event in run.events(ActionPerformed)]
    return statistics.median(b - a for a, b in pairwise(times)) * 1000


def overhead(runner, url, steps=100, rounds=5):
    alone, managed = [], []
    with sync_playwright() as playwright, playwright.chromium.launch(**launch_options()) as browser:
        for _ in range(rounds):
            with browser.new_page() as page:
                page.goto(url)
                options = {"playbooks": runner.playbooks, "runs": runner.store, "mode": runner.mode}
                with CachedAgent(page, name="alone", **options) as agent:
                    for _ in range(steps):
                        agent.do(STEP)
            alone.append(per_action(runner.store.search(limit=1)[0]))
            managed.append(per_action(runner.run(Flow("managed", [STEP] * steps))))
    ours, theirs = statistics.median(managed), statistics.median(alone)
    print(f"per action: Runner {ours:.1f} ms, CachedAgent {theirs:.1f} ms, {ours / theirs:.2f}x")


def main(steps):
    with tempfile.TemporaryDirectory() as folder, serve() as site:
        site.pages["/"] = PAGE
        runner = Runner(
            playbooks=Path(folder, "playbooks"),
            runs=RunStore(Path(folder, "runs")),
            base_url=site.url,
            mode="cache-only",
            reports="never",
        )
        runner.replace(agent=press, mode="auto").run(Flow("learn", [STEP]))
        memory(runner, steps)
        overhead(runner, site.url)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 2000)
