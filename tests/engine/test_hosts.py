"""Living in a host: async pages, listeners, a page that goes away, and nothing left behind."""

import asyncio
import time
from io import BytesIO

import attrs
import pytest
from PIL import Image
from playwright.sync_api import sync_playwright

from tests.support.loops import in_a_thread, with_async_browser
from tests.support.markup import button, clicks, form, page_of, people
from trajcache import (
    AsyncCachedAgent,
    BrowserError,
    CachedAgent,
    CacheMiss,
    PlaybookError,
    UsageError,
)
from trajcache.browsers.chromium import launch_options
from trajcache.events import ActionPerformed
from trajcache.playbooks import FolderStore

SAVE = page_of(button("Save"))


async def deletes(task):
    row = task.page.get_by_role("row").filter(has_text=task.values["name"])
    await task.click(row.get_by_role("button"))


def returns_a_coroutine(task):
    return deletes(task)


def deletes_without_awaiting(task):
    task.click(
        task.page.get_by_role("row").filter(has_text=task.values["name"]).get_by_role("button")
    )


@pytest.mark.parametrize("agent", [deletes, deletes_without_awaiting, returns_a_coroutine])
def test_an_async_host_learns_with_either_kind_of_agent_and_a_sync_one_replays(bench, agent):
    bench.site.pages["/"] = people("Ann Lee", "Bob Stone")

    async def learn(browser):
        page = await browser.new_page()
        await page.goto(bench.site.url)
        async with AsyncCachedAgent(page, agent=agent, playbooks=bench.folder) as flow:
            await flow.do("Delete {name}", name="Ann Lee")

    with_async_browser(learn)
    assert bench.received == ["Ann Lee"]
    bench.run(None, "Delete {name}", name="Bob Stone")
    assert bench.received == ["Bob Stone"]


def test_many_async_agents_share_one_store(site, tmp_path):
    names = [f"Person {n}" for n in range(8)]
    site.pages["/"] = people(*names)

    async def one(context, name):
        page = await context.new_page()
        await page.goto(site.url)
        async with AsyncCachedAgent(
            page, agent=deletes, playbooks=tmp_path, timeout=60, pictures=False
        ) as flow:
            await flow.do("Delete {name}", name=name)

    async def all_of_them(browser):
        context = await browser.new_context()
        await asyncio.gather(*(one(context, name) for name in names))

    with_async_browser(all_of_them)
    assert sorted(body for _, body in site.posts) == names
    (playbook,) = FolderStore(tmp_path).list()
    assert len(playbook.trajectories) == 1


def test_cancelling_stops_before_the_next_action_and_frees_the_page(bench):
    bench.run(page_of(*map(button, "AB")), "Do both", clicks(*"AB"))
    bench.show(page_of(button("A"), button("B").replace("<button", "<button id=b disabled")))

    async def cancel(browser):
        page = await browser.new_page()
        await page.goto(bench.site.url)

        async def flow():
            async with AsyncCachedAgent(page, playbooks=bench.folder, timeout=60) as agent:
                await agent.do("Do both")

        running = asyncio.ensure_future(flow())
        while not bench.site.posts:
            await asyncio.sleep(0.05)
        running.cancel()
        with pytest.raises(asyncio.CancelledError):
            await running
        await page.evaluate("b.disabled = false")
        async with page.expect_response("**/api"):
            await page.get_by_role("button", name="A").click()

    with_async_browser(cancel)
    assert bench.received == ["A", "A"]


def test_nothing_is_left_on_the_hosts_page(bench):
    def traces():
        source = """[Object.getOwnPropertySymbols(window).map(String), `${setTimeout}`,
            document.body.outerHTML, Object.keys(getEventListeners(window))]"""
        call = {"expression": source, "includeCommandLineAPI": True, "returnByValue": True}
        return session.send("Runtime.evaluate", call)["result"]["value"]

    def teacher(task):
        task.fill(task.observe().text.split("]")[0][1:], task.values["name"])

    session = bench.page.context.new_cdp_session(bench.page)
    for agent in (teacher, None):
        bench.show(form("Name"))
        before = traces()
        with bench.agent(agent) as flow:
            flow.open(bench.site.url)
            flow.do("Add {name}", name="Ann")
        assert traces() == before
    assert bench.page._impl_obj.listeners("request") == []
    bench.page.reload()
    assert traces() == before


def test_after_a_miss_the_hosts_own_input_gets_through(bench):
    bench.run(SAVE, "Save it", clicks("Save"))
    bench.show(page_of(button("Other")))
    agent = bench.agent(timeout=0.2)
    with pytest.raises(CacheMiss):
        agent.do("Save it")
    bench.page.get_by_role("button").click()
    agent.finish()
    assert bench.received == ["Other"]


def test_a_closed_page_is_an_error_that_says_what_to_do_and_loses_nothing(bench):
    bench.run(SAVE, "Save it", clicks("Save"))
    before = bench.files
    bench.page.close()
    with pytest.raises(BrowserError, match="page is closed"), bench.agent(clicks("Save")) as agent:
        agent.do("Save it")
    assert bench.files == before


@pytest.mark.filterwarnings("ignore:coroutine .* was never awaited")
def test_an_agent_can_be_finished_after_playwright_has_stopped(bench):
    bench.run(SAVE, "Save it", clicks("Save"))
    bench.show()

    def flow():
        with sync_playwright() as playwright:
            page = playwright.chromium.launch(**launch_options()).new_page()
            page.goto(bench.site.url)
            agent = CachedAgent(page, playbooks=bench.folder)
            agent.do("Save it")
        agent.finish()

    in_a_thread(flow)
    assert bench.received == ["Save"]


def test_a_page_that_closes_in_the_middle_of_a_step_is_no_miss(bench):
    bench.run(page_of(*map(button, "AB")), "Do both", clicks(*"AB"))
    bench.show()

    def close_after_the_first(event):
        if getattr(event, "verb", None):
            bench.page.close()

    with (
        pytest.raises(BrowserError),
        bench.agent(clicks("B"), on_event=close_after_the_first) as agent,
    ):
        agent.do("Do both")
    assert [body for _, body in bench.site.posts] == ["A"]


def test_a_damaged_playbook_is_named_and_never_overwritten(bench):
    bench.run(SAVE, "Save it", clicks("Save"))
    (path,) = bench.folder.glob("*.json")
    path.write_text('{"format": 1, "oops')
    with pytest.raises(PlaybookError, match=path.name):
        bench.run(SAVE, "Save it", clicks("Save"))
    assert (path.read_text(), bench.received) == ('{"format": 1, "oops', [])


def test_events_are_frozen_records_in_order_and_a_failing_listener_stops_nothing(bench):
    bench.run(SAVE, "Save it", clicks("Save"))
    events = []
    bench.run(SAVE, "Save it", options={"on_event": lambda event: (events.append(event), 1 / 0)})
    assert [type(event).__name__ for event in events] == [
        *("FlowStarted", "StepStarted", "Compared", "ActionPerformed", "StepFinished"),
        *("PlaybookChanged", "FlowFinished"),
    ]
    with pytest.raises(attrs.exceptions.FrozenInstanceError):
        events[0].step = 9


@pytest.mark.parametrize(
    "option",
    [
        {"mode": "cache_only"},
        {"timeout": 30_000},
        {"detector": object()},
        {"allowed_origins": "example.test"},
    ],
)
def test_a_wrong_option_is_refused_at_once(page, option):
    with pytest.raises(UsageError):
        CachedAgent(page, **option)


@pytest.mark.parametrize("move", ["location = '{to}'", "goOn()"], ids=["documents", "views"])
def test_an_actions_picture_is_of_its_own_page_and_not_of_the_one_before(bench, tmp_path, move):
    colours = {"/": "red", "/two": "lime", "/three": "blue"}
    for (path, colour), to in zip(colours.items(), ["/two", "/three", "/"], strict=True):
        html = f"""<body bgcolor={colour}>{button("Next", move.format(to=to))}<script>
        const views = [['/two', 'lime'], ['/three', 'blue'], ['/', 'red']];
        function goOn() {{
          const [path, colour] = views.shift();
          history.pushState(null, '', path); document.body.bgColor = colour;
        }}</script>"""
        bench.site.pages[path] = lambda request, html=html: time.sleep(0.2) or html
    bench.run(None, "Go round", clicks("Next", "Next", "Next"))
    bench.events.clear()
    bench.run(None, "Go round", options={"runs": tmp_path / "runs", "pictures": True})
    pictures = [
        event.picture.read() for event in bench.events if isinstance(event, ActionPerformed)
    ]
    seen = [Image.open(BytesIO(picture)).getpixel((200, 200)) for picture in pictures]
    assert [pixel.index(max(pixel)) for pixel in seen] == [0, 1, 2]
