"""Faults beneath a flow end in a clear error, with no write made twice and no file damaged."""

import asyncio
import threading
from contextlib import suppress

import pytest
from playwright.sync_api import Error as PlaywrightError

from tests.support.loops import with_async_browser
from tests.support.markup import button, clicks, page_of
from trajcache import (
    AsyncCachedAgent,
    BrowserError,
    CachedAgent,
    ModelError,
    OutcomeUnknown,
    RunStore,
)
from trajcache.events import ActionPerformed
from trajcache.playbooks import FolderStore
from trajcache.testing import ScriptedModel, serve_model
from trajcache.testing.script import click

STEP = "Do both"
BUTTONS = page_of(button("A"), button("B"))


@pytest.fixture
def folders(tmp_path):
    return {"playbooks": tmp_path / "playbooks", "runs": tmp_path / "runs"}


@pytest.fixture
def test_is_over():
    over = threading.Event()
    yield over
    over.set()


def learn(page, site, folders, html, *names):
    """The playbooks once the step has been learned, with the page as it was at first."""
    site.pages["/"] = html
    page.goto(site.url)
    with CachedAgent(page, agent=clicks(*names), playbooks=folders["playbooks"]) as agent:
        agent.do(STEP)
    page.goto(site.url)
    site.posts.clear()
    return list(FolderStore(folders["playbooks"]).list())


def assert_kept(folders, playbooks):
    """The playbooks are as they were, and the run opens and tells of the fault."""
    assert list(FolderStore(folders["playbooks"]).list()) == playbooks
    (run,) = RunStore(folders["runs"]).search()
    assert [result.status for result in run.results] == ["BROKEN"]
    assert not run.problems
    assert [event.source for event in run.events(ActionPerformed)] in ([], ["replay"], ["agent"])
    assert run.results[0].reason


def stalling_model(stall):
    """Clicks A, and calls ``stall`` before its next answer."""

    class Stalling(ScriptedModel):
        def complete(self, request):
            if self.requests:
                stall()
            return super().complete(request)

    return Stalling({STEP: [click("A"), click("B")]})


def test_a_renderer_that_crashes_in_the_middle_of_a_replay_is_named(page, site, folders):
    playbooks = learn(page, site, folders, BUTTONS, "A", "B")

    def crash(event):
        if isinstance(event, ActionPerformed):
            while not site.posts:
                page.wait_for_timeout(10)
            with page.expect_event("crash"), suppress(PlaywrightError):
                page.goto("chrome://crash")

    with (
        pytest.raises(BrowserError, match="crashed"),
        CachedAgent(page, agent=clicks("A", "B"), on_event=crash, **folders) as agent,
    ):
        agent.do(STEP)
    assert site.posts == [("/api", "A")]
    assert_kept(folders, playbooks)


def test_a_form_that_is_never_answered_is_not_sent_again(page, site, folders, test_is_over):
    site.pages["/order"] = "<h1>Thank you</h1>"
    form = "<form method=post action=/order><button name=item value=tea>Order</button></form>"
    playbooks = learn(page, site, folders, form, "Order")
    site.pages["/order"] = lambda request: test_is_over.wait() and None

    with (
        pytest.raises(OutcomeUnknown, match="POST /order"),
        CachedAgent(page, agent=clicks("Order"), timeout=1.5, **folders) as agent,
    ):
        agent.do(STEP)
    assert site.posts == [("/order", "item=tea")]
    assert_kept(folders, playbooks)


def test_a_model_that_hangs_is_given_up_on_and_nothing_is_learned(page, site, folders):
    site.pages["/"] = BUTTONS
    page.goto(site.url)
    given_up = threading.Event()

    with serve_model(stalling_model(given_up.wait)) as server:
        model = server.model("openai-compatible", timeout=1.5, retries=0)
        try:
            with (
                pytest.raises(ModelError, match="did not answer"),
                CachedAgent(page, model=model, **folders) as agent,
            ):
                agent.do(STEP)
        finally:
            given_up.set()
    assert site.posts == [("/api", "A")]
    assert_kept(folders, [])


def test_a_step_cancelled_while_its_model_hangs_ignores_the_late_answer(site, folders):
    site.pages["/"] = BUTTONS
    stalled, cancelled = threading.Event(), threading.Event()
    model = stalling_model(lambda: stalled.set() or cancelled.wait(60))

    async def cancel(browser):
        page = await browser.new_page()
        await page.goto(site.url)

        async def flow():
            async with AsyncCachedAgent(page, model=model, **folders) as agent:
                await agent.do(STEP)

        running = asyncio.ensure_future(flow())
        assert await asyncio.to_thread(stalled.wait, 60)
        running.cancel()
        with pytest.raises(asyncio.CancelledError):
            await running
        assert len(model.requests) == 1
        cancelled.set()
        await asyncio.get_running_loop().shutdown_default_executor()
        async with page.expect_response("**/api"):
            await page.get_by_role("button", name="A").click()

    with_async_browser(cancel)
    assert site.posts == [("/api", "A"), ("/api", "A")]
    assert_kept(folders, [])
