"""Stagehand 3.7's cached ``act`` beside a replay: ``python -m benchmarks.stagehand [ROWS...]``.

It needs Node.js 26, and installs Stagehand from npm into the user's cache folder. Stagehand drives
a Chromium of its own, of the same build and flags, and times itself. Its model is a scripted
loopback server, which fills its cache in the first round and must not be called in any later one.

Stagehand does not wait for what a click sets off, so it is given the least waiting with which the
flow works. Its cache holds a row by position, so here every round picks the same customer; the
other values change. The contenders take turns, and the app confirms each run. The figure is the
median after a round to learn and a round to warm up, in milliseconds per action. Unchecked input
is the limit of ``benchmarks.replay``.

Stagehand is started once and stopped at the end, outside its times. "One agent" is trajcache used
in that way. "New agent" is the figure of ``benchmarks.replay``, with making and finishing one.
"""

import argparse
import json
import os
import re
import statistics
import subprocess
import tempfile
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from playwright.sync_api import sync_playwright

from benchmarks import replay, shop
from benchmarks.remote import debuggable_chromium
from tests.support.site import serve
from trajcache import CachedAgent
from trajcache.browsers.chromium import ensure_chromium, launch_options

PACKAGE = "@browserbasehq/stagehand"
HOME = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "trajcache-bench/stagehand")
METHODS = {"fill": "fill", "select": "selectOptionFromDropdown", "check": "click", "click": "click"}
CONDITIONS = {"Save": "!box.open", "Archive": "row.cells[2].textContent == 'Archived'"}
INSTRUCTION = re.compile(r'action: (\w+) the (\w+) "(.*?)"(?: with (%\w+%)| in the row "(.*?)")?')


def install():
    """Stagehand's version, once it is there."""
    manifest = HOME / "node_modules" / PACKAGE / "package.json"
    if not manifest.exists():
        HOME.mkdir(parents=True, exist_ok=True)
        flags = "--no-package-lock --ignore-scripts --no-audit --no-fund".split()
        subprocess.run(["npm", "install", *flags, "--prefix", HOME, f"{PACKAGE}@3.7"], check=True)
    return json.loads(manifest.read_text("utf-8"))["version"]


def act(move, v):
    verb, role, name, key = move
    typed = key and verb != "click"
    detail = f" with %{key}%" if typed else f' in the row "{v[key]}"' if key else ""
    return {
        "instruction": f'{verb} the {role} "{name}"{detail}',
        "variables": {key: v[key]} if typed else {},
        "navigates": name in replay.NAVIGATES,
        # The list's buttons need the script at its end, and the last page ends everyone's time.
        "loads": name in ("Create", "Home"),
        "condition": CONDITIONS.get(name),
    }


def scripted_model(request):
    """Picks the element that the instruction names from the tree that Stagehand sends."""
    prompt = json.loads(request.body)["messages"][1]["content"]
    verb, role, name, value, row = INSTRUCTION.search(prompt).groups()
    start = prompt.index(f": {row}\n") if row else 0
    line = re.compile(rf"\[(\d+-\d+)\] (?:{role}|select): {name}\b").search(prompt, start)
    action = {
        "elementId": line[1],
        "description": name,
        "method": METHODS[verb],
        "arguments": [value] if value else [],
    }
    content = json.dumps({"action": action, "twoStep": False})
    return 200, {}, json.dumps({"choices": [{"message": {"content": content}}]})


@contextmanager
def stagehand(playwright, url, folder):
    """A function that runs the flow with some values, and gives milliseconds per action."""
    with debuggable_chromium(playwright) as endpoint, serve() as model:
        model.pages["/"] = scripted_model
        with subprocess.Popen(
            ["node", Path(__file__).with_name("driver.cjs"), endpoint, model.url, folder / "acts"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            cwd=folder,
            # With no keys or settings of the user's, it knows of no service but ours.
            env={"PATH": os.environ["PATH"], "NODE_PATH": str(HOME / "node_modules")},
        ) as driver:

            def timed(v):
                acts = [act(move, v) for moves in shop.STEPS.values() for move in moves]
                print(json.dumps({"url": url, "acts": acts}), file=driver.stdin, flush=True)
                took = driver.stdout.readline()
                assert took, "Stagehand stopped: see its error above"
                shop.confirm(url, v)
                assert len(model.posts) == shop.ACTIONS, "a cached act called the model"
                return float(took) / shop.ACTIONS

            yield timed


def race(playwright, browser, rows, rounds):
    def values(number):
        return shop.values(number, rows) | {"who": shop.values(0, rows)["who"]}

    def in_playwright(flow, page, v):
        took = replay.timed(flow, page, url, v)
        page.goto("about:blank")
        return took

    def by_the_one_agent(_page, v):
        shop.by_agent(agent, v)

    with (
        shop.shop(rows) as url,
        tempfile.TemporaryDirectory() as folder,
        stagehand(playwright, url, Path(folder)) as in_stagehand,
        browser.new_page() as plain,
        browser.new_page() as cached,
        browser.new_page() as bare,
        browser.new_page() as kept,
        CachedAgent(kept, playbooks=Path(folder, "playbooks"), mode="cache-only") as agent,
    ):
        replay.learn(browser, Path(folder), url, rows)
        in_stagehand(values(0))
        contenders = {
            "Playwright": partial(in_playwright, shop.by_hand, plain),
            "Stagehand": in_stagehand,
            "trajcache, one agent": partial(in_playwright, by_the_one_agent, kept),
            "trajcache, new agent": partial(in_playwright, replay.cached(Path(folder)), cached),
            "unchecked input": partial(in_playwright, replay.unchecked, bare),
        }
        times = [
            {name: timed(values(number + 1)) for name, timed in contenders.items()}
            for number in range(rounds + 1)
        ]
    return {name: statistics.median(each[name] for each in times[1:]) for name in contenders}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", type=int, default=[30, 2000])
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    version = install()
    ensure_chromium()
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(**launch_options())
        for rows in options.rows:
            times = race(playwright, browser, rows, options.rounds)
            print(f"\n{rows:,} rows, ms per action, Stagehand {version}")
            for name, took in times.items():
                speed, over = times["Stagehand"] / took, took / times["unchecked input"]
                ratios = f"{speed:5.2f}x Stagehand  {over:5.2f}x the limit's time"
                print(f"  {name:22}{took:8.1f}  {ratios}", flush=True)


if __name__ == "__main__":
    main()
