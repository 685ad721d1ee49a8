"""Replays on MUI and Wagtail: ``python -m benchmarks.other_apps [APP...]``.

The flows are those of ``tests/other_apps``, which installs the apps from npm and PyPI. Beside each
replay, plain Playwright does the same steps with the locators that taught them. The contenders take
turns in one browser, with new values, and the app's own data confirms each run. Only the steps are
timed, not the opening of the first page. Figures are medians after a round to warm up.

TiddlyWiki is left out: with no waits added, its locators meet tiddlers that are sliding away.
Wagtail's autosave is off, since a recording takes it for the outcome of the action that it meets.
"""

import argparse
import itertools
import re
import statistics
import tempfile
import time
from collections import Counter
from contextlib import nullcontext

from playwright.sync_api import expect, sync_playwright

from tests.other_apps import mui, wagtail
from tests.other_apps.teacher import WHEEL_TURNS
from trajcache import CachedAgent
from trajcache.browsers.chromium import ensure_chromium, launch_options
from trajcache.core.secrets import reveal

APPS = {"mui": mui, "wagtail": wagtail}


class ByHand:
    """Stands in for an agent, and gives each of the teacher's moves straight to Playwright."""

    def __init__(self, page, teacher, url):
        self.page, self._teacher, self._url = page, teacher, url

    def open(self, path):
        self.page.goto(self._url + path)

    def do(self, step, **values):
        moves = self._teacher.script_of(step)(self.page, **{k: reveal(values[k]) for k in values})
        *_, last = (getattr(self, f"_{verb}")(*arguments) for verb, *arguments in moves)
        return last

    check = capture = do

    def _click(self, target):
        target.click()

    def _fill(self, target, text):
        target.fill(text)

    def _set_checked(self, target):
        target.check()

    def _read(self, target, part=None):
        return part or target.inner_text()

    def _expect(self, target, text, absent=False):
        checks = expect(target)
        contains = checks.not_to_contain_text if absent else checks.to_contain_text
        contains(re.compile(re.escape(text), re.I))

    def _scroll_to(self, target, box):
        for dy in WHEEL_TURNS:
            if target.count():
                return
            box.hover()
            self.page.mouse.wheel(0, dy)
            self.page.evaluate("new Promise(requestAnimationFrame)")


class Stopwatch:
    """Adds up the milliseconds that an agent spends in each step."""

    def __init__(self, agent):
        self.page, self.open, self.times = agent.page, agent.open, Counter()
        self.do, self.check, self.capture = map(self._timed, (agent.do, agent.check, agent.capture))

    def _timed(self, run):
        def timed(step, **values):
            began = time.perf_counter()
            result = run(step, **values)
            self.times[step] += (time.perf_counter() - began) * 1000
            return result

        return timed


def race(browser, module, rounds):
    """The times of each contender's steps, round by round."""
    numbers = itertools.count(1)
    options = {"autosaves": False} if module is wagtail else {}
    with module.running(module.NEW, **options) as app, tempfile.TemporaryDirectory() as folder:

        def cached(page, mode="cache-only"):
            options = {"agent": module.teacher, "playbooks": folder, "base_url": app.url}
            return CachedAgent(page, mode=mode, **options)

        def timed(contender):
            with browser.new_page() as page, contender(page) as agent:
                module.flow(stopwatch := Stopwatch(agent), app, next(numbers))
            return stopwatch.times

        contenders = {
            "Playwright": lambda page: nullcontext(ByHand(page, module.teacher, app.url)),
            "trajcache": cached,
        }
        timed(lambda page: cached(page, "auto"))
        return [{k: timed(each) for k, each in contenders.items()} for _ in range(rounds + 1)][1:]


def report(title, rounds, measure):
    plain, cached = (
        statistics.median(measure(each[name]) for each in rounds) for name in rounds[0]
    )
    print(f"  {plain:10.0f}{cached:11.0f}{plain / cached:7.2f}x  {title}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("apps", nargs="*", metavar="APP", default=list(APPS))
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    ensure_chromium()
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(**launch_options())
        for name in options.apps:
            rounds = race(browser, APPS[name], options.rounds)
            print(f"\n{name} {APPS[name].NEW}, ms\n  Playwright  trajcache")
            for step in rounds[0]["trajcache"]:
                report(step, rounds, lambda times, step=step: times[step])
            report("The whole flow", rounds, Counter.total)


if __name__ == "__main__":
    main()
