"""Many replays in one process and one browser: ``python -m benchmarks.soak [REPLAYS]``.

One page, which is never reloaded, lists people whose names hold one another. Each replay clicks one
person's button. The app answers after a random delay, and after another the page builds its rows
anew in another order, often while the next replay is under way. Every ten replays have a new agent.
The app says who was clicked. Memory is read after garbage collection, at each fifth of the way.
Playwright keeps each request that anyone listened to, up to 10,000 or until the page closes, and
Python's blocks include those.

Then 32 async agents learn and replay, at once and on one store, a step that they share and a step
each of their own. The exit status is 1 after any wrong effect, miss, loss or leftover.
"""

import argparse
import asyncio
import gc
import json
import random
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from playwright.async_api import async_playwright
from playwright.sync_api import Request, sync_playwright

from tests.support.site import serve
from trajcache import AsyncCachedAgent, CachedAgent, TrajcacheError
from trajcache.browsers.chromium import ensure_chromium, launch_options
from trajcache.playbooks import FolderStore, problems

NAMES = ["Ann", "Ann Lee", "Mary Ann", "Mary Ann Lee", "Anna", "Lee", "Ann Leeson", "Bob Stone"]
STEP = "Call {name}"
PER_FLOW = 10
EVENTS = "request requestfinished requestfailed response framenavigated dialog popup close".split()
PAGE = """<h1>People</h1><table><thead><tr><th>Name<th></thead><tbody id=rows></table><script>
const names = NAMES;
function draw() {
  names.sort(() => Math.random() - 0.5);
  rows.innerHTML = names.map(name => `<tr><td>${name}<td><button>Call</button>`).join('');
}
rows.onclick = async ({target}) => {
  if (target.tagName != 'BUTTON') return;
  await fetch('/call', {method: 'POST', body: target.closest('tr').cells[0].textContent});
  setTimeout(draw, Math.random() * 12);
};
draw();
</script>""".replace("NAMES", json.dumps(NAMES))
TRACES = """[Reflect.ownKeys(window).map(String), `${setTimeout}${fetch}`,
  document.querySelectorAll('*').length, document.adoptedStyleSheets.length]"""


def slowly(_request):
    time.sleep(random.uniform(0, 0.1 if random.random() < 0.01 else 0.004))
    return "ok"


def teach(task):
    cell = task.page.get_by_role("cell", name=task.values["name"], exact=True)
    task.click(task.page.get_by_role("row").filter(has=cell).get_by_role("button"))


def called(site):
    """Who was called since the last time of asking."""
    names = [body for _path, body in site.posts]
    site.posts.clear()
    return names


class Gauge:
    """What the process and the page hold, with the garbage gone."""

    def __init__(self, page):
        self._page = page
        self._session = page.context.new_cdp_session(page)
        self._session.send("Performance.enable")

    def read(self):
        # Listeners that were removed are counted until the script's last timer has let go of them.
        self._page.wait_for_timeout(1200)
        gc.collect()
        self._session.send("HeapProfiler.collectGarbage")
        listed = self._session.send("Performance.getMetrics")["metrics"]
        metrics = {each["name"]: int(each["value"]) for each in listed}
        emitters = self._page._impl_obj, self._page.context._impl_obj
        kinds = [type(each) for each in gc.get_objects()]
        return {
            "Python blocks": sys.getallocatedblocks(),
            "our objects": sum(str(kind.__module__).startswith("trajcache") for kind in kinds),
            "kept requests": kinds.count(Request),
            "page heap, kB": metrics["JSHeapUsedSize"] // 1000,
            "page nodes": metrics["Nodes"],
            "page listeners": metrics["JSEventListeners"],
            "host listeners": sum(len(e.listeners(name)) for e in emitters for name in EVENTS),
        }


def one_flow(page, site, folder, replays, faults):
    with CachedAgent(page, playbooks=folder, mode="cache-only") as agent:
        for name in random.choices(NAMES, k=replays):
            try:
                agent.do(STEP, name=name)
            except TrajcacheError as error:
                faults[f"false {type(error).__name__}"] += 1
                print(error, file=sys.stderr)
                faults["wrong effects"] += called(site) not in ([], [name])
                return
            faults["wrong effects"] += called(site) != [name]


def soak(browser, site, folder, replays, faults):
    with browser.new_page() as page:
        page.goto(site.url)
        with CachedAgent(page, playbooks=folder, agent=teach) as agent:
            agent.do(STEP, name="Bob Stone")
        assert called(site) == ["Bob Stone"]

    page = browser.new_page()
    page.goto(site.url)
    gauge, traces = Gauge(page), page.evaluate(TRACES)
    readings = [gauge.read()]
    print(f"{'replays':>8}", *(f"{name:>14}" for name in readings[0]))
    share = replays // 5
    for fifth in range(6):
        if fifth:
            for done in range(0, share, PER_FLOW):
                one_flow(page, site, folder, min(PER_FLOW, share - done), faults)
            readings.append(gauge.read())
        print(f"{fifth * share:8,}", *(f"{n:14,}" for n in readings[-1].values()), flush=True)
    for name in ("page listeners", "host listeners"):
        faults[f"{name} left"] = readings[-1][name] - readings[0][name]
    faults["script left"] = int(page.evaluate(TRACES) != traces)


async def crowd(site, folder, agents, faults):
    names = [NAMES[number % len(NAMES)] for number in range(agents)]
    own_steps = [f"Ring {{name}} from desk {number}" for number in range(agents)]

    async def flow(page, name, own_step, **options):
        async with AsyncCachedAgent(page, playbooks=folder, timeout=60, **options) as agent:
            for step in (STEP, own_step):
                await agent.do(step, name=name)

    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(**launch_options())
        context = await browser.new_context()
        pages = [await context.new_page() for _ in names]
        await asyncio.gather(*(page.goto(site.url) for page in pages))
        for options in ({"agent": teach}, {"mode": "cache-only"}):
            flows = (flow(*each, **options) for each in zip(pages, names, own_steps, strict=True))
            for error in filter(None, await asyncio.gather(*flows, return_exceptions=True)):
                faults["failed async flows"] += 1
                print(repr(error), file=sys.stderr)
            faults["wrong effects"] += Counter(called(site)) != Counter(names * 2)
    store = FolderStore(folder)
    proven = {
        playbook.step
        for playbook in store.list()
        if any(trajectory.status == "proven" for trajectory in playbook.trajectories)
    }
    faults["lost playbooks"] = len({STEP, *own_steps} - proven)
    faults["damaged playbooks"] = len(problems(store))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("replays", nargs="?", type=int, default=2000)
    parser.add_argument("--agents", type=int, default=32)
    options = parser.parse_args()
    ensure_chromium()
    faults = Counter(dict.fromkeys(("wrong effects", "false CacheMiss", "failed async flows"), 0))
    with serve() as site, tempfile.TemporaryDirectory() as folder:
        site.pages |= {"/": PAGE, "/call": slowly}
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(**launch_options())
            soak(browser, site, Path(folder, "one"), options.replays, faults)
        asyncio.run(crowd(site, Path(folder, "many"), options.agents, faults))
    print(f"\nAfter those, and {options.agents} async agents on one store")
    for name, count in faults.items():
        print(f"  {name:24}{count:6}")
    sys.exit(any(faults.values()))


if __name__ == "__main__":
    main()
