"""What each interface and feature adds: ``python -m benchmarks.interfaces [PART...]``.

interfaces  Each one replays the shop's flow several times in a new process, each in a new page,
            with a run kept. The run's own events give the times: per action (from a flow's first
            step to its last, leaving out the process's first flow), between two flows, and the
            start-up and exit around them all. A gap within the quartiles is noise.
checks      A replayed check and capture beside one Playwright ``expect``, on a loaded list.
recording   A scripted agent learning the flow, beside the same locators in plain Playwright.
view        The size of what a model is first sent on a list of 2,000 rows, at 4 characters a token.
imports     Imports and ``--help``, each in a new process, and the least of its rounds.

Contenders take turns, the app confirms each run, and figures are medians in milliseconds.
"""

import argparse
import itertools
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.request import urlopen

from playwright.async_api import async_playwright
from playwright.sync_api import expect, sync_playwright

from benchmarks import replay, shop
from trajcache import AsyncCachedAgent, CachedAgent, StepFailed
from trajcache.browsers.chromium import ensure_chromium, launch_options
from trajcache.events import StepFinished, StepStarted

ROWS = 30
FLOWS = [shop.values(number, ROWS) for number in range(1, 7)]
KEPT = {"mode": "cache-only", "runs": "runs"}
TESTS = """
import os
import pytest
from benchmarks import interfaces, shop

@pytest.fixture(scope="session")
def browser_type_launch_args():
    return interfaces.launch_options()

@pytest.mark.parametrize("v", interfaces.FLOWS)
def test_flow(page, cached_agent, v):
    page.goto(os.environ["SHOP"])
    shop.by_agent(cached_agent, v)
"""


def with_sync():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(**launch_options())
        for v in FLOWS:
            with browser.new_page() as page:
                page.goto(os.environ["SHOP"])
                replay.cached(Path(), **KEPT)(page, v)


async def with_async():
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(**launch_options())
        for v in FLOWS:
            async with await browser.new_page() as page:
                await page.goto(os.environ["SHOP"])
                async with AsyncCachedAgent(page, **KEPT) as agent:
                    for step, values in shop.steps(v):
                        await agent.do(step, **values)


def with_runner():
    from trajcache import Runner

    assert Runner(base_url=os.environ["SHOP"], workers=1, **KEPT).run("flows").passed


def commands(url):
    """Python's arguments for each interface."""
    here = "import asyncio; from benchmarks.interfaces import *;"
    return {
        "sync": ["-c", f"{here} with_sync()"],
        "async": ["-c", f"{here} asyncio.run(with_async())"],
        "Runner": ["-c", f"{here} with_runner()"],
        "CLI": [
            "-m",
            "trajcache",
            "run",
            "flows",
            "--cache-only",
            "--workers=1",
            f"--base-url={url}",
        ],
        "pytest": ["-m", "pytest", "-q", "--trajcache-mode=cache-only"],
    }


def write_project(folder):
    (folder / "pyproject.toml").touch()
    (folder / "test_shop.py").write_text(TESTS)
    (folder / "flows").mkdir()
    for number, v in enumerate(FLOWS):
        lines = [
            *(f"Let {key} = {text}\n" for key, text in v.items()),
            *(f"- {s}" for s in shop.STEPS),
        ]
        (folder / "flows" / f"flow_{number}.md").write_text("\n".join(lines))


def confirm_all(url):
    """``shop.confirm`` judges one flow, so it is shown each flow's share of the writes."""
    from tests.support.site import serve

    with urlopen(f"{url}/received") as reply:
        received = json.load(reply)
    starts = [at for at, write in enumerate(received) if "user" in write]
    shares = [received[start:end] for start, end in itertools.pairwise([0, *starts[1:], None])]
    shares.sort(key=lambda share: share[0]["user"])
    with serve() as site:
        for share, v in zip(shares, FLOWS, strict=True):
            site.pages["/received"] = 200, {}, json.dumps(share)
            shop.confirm(site.url, v)


def in_a_process(arguments, folder, url):
    """Milliseconds per action of each flow but the first, between flows, and around them."""
    from trajcache import RunStore

    environment = os.environ | {"SHOP": url, "PYTHONPATH": os.pathsep.join(sys.path)}
    earlier = set(RunStore(folder / "runs").search())
    began = time.time()
    done = subprocess.run(
        [sys.executable, *arguments],
        cwd=folder,
        env=environment,
        capture_output=True,
        text=True,
        check=False,
    )
    ended = time.time()
    assert done.returncode == 0, done.stdout + done.stderr
    confirm_all(url)

    runs = set(RunStore(folder / "runs").search()) - earlier
    times = sorted(event.time for run in runs for event in run.events(StepStarted, StepFinished))
    per_flow = 2 * len(shop.STEPS)
    assert len(times) == per_flow * len(FLOWS)
    spans = list(zip(times[::per_flow], times[per_flow - 1 :: per_flow], strict=True))
    return {
        "per action": [(end - start) * 1000 / shop.ACTIONS for start, end in spans[1:]],
        "between flows": [(b[0] - a[1]) * 1000 for a, b in itertools.pairwise(spans)],
        "start-up": [(times[0] - began) * 1000],
        "exit": [(ended - times[-1]) * 1000],
    }


@contextmanager
def setting(rows):
    with shop.shop(rows) as url, tempfile.TemporaryDirectory() as folder:
        yield url, Path(folder)


def interfaces(browser, rounds):
    samples = defaultdict(lambda: defaultdict(list))
    with setting(ROWS) as (url, folder):
        replay.learn(browser, folder, url, ROWS)
        write_project(folder)
        turns = list(commands(url).items())
        for _ in range(rounds):
            for name, arguments in turns:
                for what, times in in_a_process(arguments, folder, url).items():
                    samples[name][what] += times
            # A machine that speeds up or slows down then favours nobody.
            turns.reverse()
    print(" " * 10, *(f"{what:>14}" for what in samples["sync"]), "  per action, of sync's")
    plain = samples["sync"]["per action"]
    for name, each in samples.items():
        ratio = statistics.median(each["per action"]) / statistics.median(plain)
        low, _, high = statistics.quantiles(each["per action"])
        medians = (f"{statistics.median(times):14.1f}" for times in each.values())
        print(f"  {name:8}", *medians, f"  {ratio:5.2f}x (quartiles {low:.1f} to {high:.1f} ms)")


def in_turns(contenders, rounds):
    """Each contender's milliseconds in each round, after one to warm up."""
    times = defaultdict(list)
    for number, (name, contender) in itertools.product(range(rounds + 1), contenders.items()):
        began = time.perf_counter()
        contender(number)
        times[name].append((time.perf_counter() - began) * 1000)
    return {name: each[1:] for name, each in times.items()}


def city_cell(page, name):
    row = page.get_by_role("row").filter(has=page.get_by_role("cell", name=name, exact=True))
    return row.get_by_role("cell").nth(1)


def teach_a_look(task):
    cell = city_cell(task.page, task.values["name"])
    task.expect(cell, task.values["city"]) if task.kind == "check" else task.read(cell)


def time_looks(page, folder, rows, rounds):
    def customer(number):
        row = (number * 7 + rows // 2) % rows
        return f"Customer {row}", f"City {row % 9}"

    def by_hand(number):
        name, city = customer(number)
        expect(city_cell(page, name)).to_have_text(city)

    def check(number):
        name, city = customer(number)
        agent.check("{name} is in {city}", name=name, city=city)

    def capture(number):
        name, city = customer(number)
        assert agent.capture("The city of {name}", name=name) == city

    with CachedAgent(page, playbooks=folder, agent=teach_a_look) as agent:
        check(100)
        capture(100)
    with CachedAgent(page, playbooks=folder, mode="cache-only") as agent:
        return in_turns({"expect": by_hand, "check": check, "capture": capture}, rounds)


def checks(browser, rounds):
    for rows, turns in ((ROWS, 10 * rounds), (2000, 2 * rounds)):
        with setting(rows) as (url, folder), browser.new_page() as page:
            page.goto(f"{url}/customers")
            times = time_looks(page, folder, rows, turns)
        for name, each in times.items():
            took = statistics.median(each)
            ratio = took / statistics.median(times["expect"])
            print(f"  {rows:5,} rows  {name:8}{took:8.1f}  {ratio:5.2f}x expect's time")


def recording(browser, rounds):
    with setting(ROWS) as (url, folder):

        def record(page, v):
            replay.cached(folder / v["user"], agent=shop.teach, mode="auto")(page, v)

        contenders = {"Playwright": shop.by_hand, "recording": record}
        times = replay.race(browser, contenders, url, ROWS, rounds)
    plain, recorded = times.values()
    print(f"  Playwright {plain:.1f}, recording {recorded:.1f}: {recorded - plain:+.1f} per action")


def view(browser, _rounds):
    from trajcache.testing import ScriptedModel

    model = ScriptedModel()
    with setting(2000) as (url, folder), browser.new_page() as page:
        page.goto(f"{url}/customers")
        # Having no script, the model gives up as soon as it has been asked.
        with suppress(StepFailed), CachedAgent(page, playbooks=folder, model=model) as agent:
            agent.do("Archive {who}", who="Customer 1500")
    request = model.requests[0]
    seen = "".join(part for part in request.messages[0].parts if isinstance(part, str))
    tools = json.dumps([[tool.name, tool.description, tool.parameters] for tool in request.tools])
    for name, text in {
        "step and page": seen,
        "system prompt": request.system,
        "tools": tools,
    }.items():
        print(f"  {name:14}{len(text):8,} characters, about {len(text) // 4:,} tokens")
    print(
        "  The row that the step names is",
        "shown" if "Customer 1500" in seen.partition("<page>")[2] else "not shown",
    )


def imports(_browser, rounds):
    # As in an installed package, the modules are compiled already: the first round does it.
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": ""}

    def python(*arguments):
        return lambda _: subprocess.run(
            [sys.executable, *arguments], env=environment, capture_output=True, check=True
        )

    playwright = "import playwright.sync_api"
    contenders = {
        "Playwright": python("-c", playwright),
        "and CachedAgent": python("-c", f"{playwright}; from trajcache import CachedAgent"),
        "click": python("-c", "import click"),
        "trajcache --help": python("-m", "trajcache", "--help"),
    }
    least = [(name, min(each)) for name, each in in_turns(contenders, 5 * rounds).items()]
    for (name, took), (more, longer) in (least[:2], least[2:]):
        print(f"  {name} {took:.0f}, {more} {longer:.0f}: {longer - took:+.0f}")


def main():
    parts = {part.__name__: part for part in (interfaces, checks, recording, view, imports)}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("parts", nargs="*", choices=[[], *parts], metavar="PART")
    parser.add_argument("--rounds", type=int, default=6)
    options = parser.parse_args()
    ensure_chromium()
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(**launch_options())
        for name in options.parts or parts:
            print(f"\n{name}", flush=True)
            parts[name](browser, options.rounds)


if __name__ == "__main__":
    main()
