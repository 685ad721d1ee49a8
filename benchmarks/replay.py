"""A warm replay beside hand-written Playwright: ``python -m benchmarks.replay [ROWS...]``.

The contenders take turns in one browser, each round with new values, and the app confirms what
it received. A time runs from the loaded sign-in page to the loaded last page, and includes making
the agent and finishing its flow. The figure is the median, in milliseconds per action.
"""

import argparse
import statistics
import tempfile
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

from benchmarks import shop
from trajcache import CachedAgent
from trajcache.browsers.chromium import ensure_chromium, launch_options

FIND = """([name, row]) => {
  const scope = row ? document.evaluate(`//tr[td[1]="${row}"]`, document, null, 9).singleNodeValue : document;
  const el = [...scope.querySelectorAll(row ? 'button' : 'nav a, main > a, label, form button, dialog button')]
    .find(each => each.firstChild.nextSibling?.data?.trim() == name || each.firstChild.data?.trim() == name);
  const control = el.control ?? el;
  control.scrollIntoView({block: 'nearest'});
  if (control.type == 'text') control.focus();
  const box = control.getBoundingClientRect();
  return [box.x + box.width / 2, box.y + box.height / 2];
}"""
PATIENCE = 300
"""Seconds for a locator. Playwright's may take over ten on 20,000 rows."""
LEARNED_ON = 2000
"""The most rows that the flow is learned on, since its agent points with those locators."""
NAVIGATES = ("Sign in", "Customers", "Add customer", "Create", "Home")


def unchecked(page, v):
    """The limit: real input at coordinates, with waits written by hand and no check at all."""
    for verb, _, name, key in (move for moves in shop.STEPS.values() for move in moves):
        if verb == "select":
            page.evaluate("plan => document.querySelector('select').value = plan", v[key])
            continue
        x, y = page.evaluate(FIND, [name, v[key] if verb == "click" and key else None])
        if verb == "fill":
            page.keyboard.insert_text(v[key])
        elif name in NAVIGATES:
            with page.expect_event("load"):
                page.mouse.click(x, y)
        elif name in ("Save", "Archive"):
            with page.expect_response("**/*"):
                page.mouse.click(x, y)
        else:
            page.mouse.click(x, y)


def cached(folder, **options):
    def replay(page, v):
        with CachedAgent(
            page, playbooks=folder / "playbooks", **{"mode": "cache-only"} | options
        ) as agent:
            shop.by_agent(agent, v)

    return replay


def traced(folder):
    def run(page, v):
        page.context.tracing.start(screenshots=True, snapshots=True)
        shop.by_hand(page, v)
        page.context.tracing.stop(path=folder / "trace.zip")

    return run


def timed(flow, page, url, v):
    page.set_default_timeout(PATIENCE * 1000)
    page.goto(url)
    began = time.perf_counter()
    flow(page, v)
    page.wait_for_load_state()
    took = time.perf_counter() - began
    shop.confirm(url, v)
    return took * 1000 / shop.ACTIONS


def race(browser, contenders, url, rows, rounds):
    """The median of each contender's rounds, after one round to warm up."""
    pages = {name: browser.new_page() for name in contenders}
    times = {name: [] for name in contenders}
    for number in range(rounds + 1):
        for name, flow in contenders.items():
            if "new page" in name:
                pages[name].close()
                pages[name] = browser.new_page()
            times[name].append(timed(flow, pages[name], url, shop.values(number + 1, rows)))
            pages[name].goto("about:blank")
    for page in pages.values():
        page.close()
    return {name: statistics.median(each[1:]) for name, each in times.items()}


def learn(browser, folder, url, rows):
    with browser.new_page() as page:
        timed(
            cached(folder, agent=shop.teach, mode="auto", timeout=PATIENCE),
            page,
            url,
            shop.values(100, rows),
        )
        timed(cached(folder), page, url, shop.values(101, rows))


BESIDE = {
    "trajcache": "Playwright",
    "unchecked input": "Playwright",
    "trajcache, new page": "Playwright, new page",
    "trajcache, run kept": "Playwright, tracing",
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", type=int, default=[30, 2000])
    parser.add_argument("--rounds", type=int, default=9)
    parser.add_argument("--only", nargs="*", default=list(BESIDE), choices=list(BESIDE))
    options = parser.parse_args()
    ensure_chromium()
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(**launch_options())
        for rows in options.rows:
            with shop.shop(rows) as url, tempfile.TemporaryDirectory() as name:
                folder = Path(name)
                with shop.shop(taught := min(rows, LEARNED_ON)) as small:
                    learn(browser, folder, small, taught)
                everyone = {
                    "Playwright": shop.by_hand,
                    "trajcache": cached(folder),
                    "unchecked input": unchecked,
                    "Playwright, new page": shop.by_hand,
                    "trajcache, new page": cached(folder),
                    "Playwright, tracing": traced(folder),
                    "trajcache, run kept": cached(folder, runs=folder / "runs"),
                }
                wanted = {*options.only, *(BESIDE[name] for name in options.only)}
                times = race(
                    browser,
                    {k: v for k, v in everyone.items() if k in wanted},
                    url,
                    rows,
                    options.rounds,
                )
            print(f"\n{rows:,} rows, ms per action")
            for name, took in times.items():
                ratio = (
                    f"{times[BESIDE[name]] / took:5.2f}x {BESIDE[name]}" if name in BESIDE else ""
                )
                print(f"  {name:24}{took:8.1f}  {ratio}", flush=True)


if __name__ == "__main__":
    main()
