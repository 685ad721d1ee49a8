import itertools

import pytest
from attrs import evolve

from tests.support.loops import with_async_browser
from trajcache.browsers import Found, PlaywrightBrowser, Screen
from trajcache.testing import (
    check_agent,
    check_async_agent,
    check_async_browser,
    check_async_tool,
    check_browser,
    check_tool,
)


def moves(task):
    """A host's own agent for the demo app, as (verb, arguments), for either kind of page."""
    page, values = task.page, task.values
    if task.instruction.startswith("Sign in"):
        yield task.fill, page.get_by_label("Username"), values["user"]
        yield task.fill, page.get_by_label("Password"), values["password"]
        yield task.click, page.get_by_role("button", name="Sign in")
    elif task.kind == "do":
        yield task.click, page.get_by_role("link", name="Add customer")
        yield task.fill, page.get_by_label("Name"), values["name"]
        yield task.click, page.get_by_role("button", name="Save")
    elif task.kind == "capture":
        yield task.read, page.get_by_role("row", name=values["name"]).get_by_role("cell").first
    else:
        yield task.expect, page.get_by_role("table"), values["name"]


def agent(task):
    for verb, *arguments in moves(task):
        verb(*arguments)


def screen_of(page, **functions):
    return Screen(
        screenshot=page.screenshot,
        click=page.mouse.click,
        type=page.keyboard.type,
        press=page.keyboard.press,
        **functions,
    )


def test_an_agent_that_acts_through_its_task_conforms(page):
    check_agent(agent, page)


def test_an_agent_whose_check_ignores_the_step_is_caught(page):
    def careless(task):
        if task.kind == "check":
            task.expect(task.page.get_by_role("table"), "Globex")
        else:
            agent(task)

    with pytest.raises(AssertionError, match="must replay with other values"):
        check_agent(careless, page)


def test_a_tool_conforms_only_if_it_can_be_called_again(page):
    calls = itertools.count()

    def top_up(account: str, amount: int):
        """Add credit."""
        return {"account": account, "balance": amount}

    def once():
        """Works once."""
        if next(calls):
            raise RuntimeError("already used")

    check_tool(top_up, page, account="{ann}", amount=5)
    with pytest.raises(AssertionError, match=r"(?s)each time.*already used"):
        check_tool(once, page)


def test_the_backends_conform(page):
    page.set_content("<button>Save</button>")
    hovers = []
    check_browser(screen_of(page))
    check_browser(screen_of(page, hover=lambda *point: hovers.append(point)))
    check_browser(PlaywrightBrowser(page))
    assert hovers == [(640, 360)]


@pytest.mark.parametrize(
    ("method", "fault", "rule"),
    [
        ("screenshot", lambda png: png[1:], "must give a PNG"),
        ("observe", lambda seen: evolve(seen, width=seen.width // 2), "in the pixels that points"),
        ("locate", lambda _: Found(), "must answer NotFound"),
    ],
)
def test_a_faulty_backend_is_caught(page, method, fault, rule):
    screen = screen_of(page)
    sound = getattr(screen, method)
    setattr(screen, method, lambda *arguments: fault(sound(*arguments)))
    with pytest.raises(AssertionError, match=rule):
        check_browser(screen)


def test_an_async_agent_tool_and_backend_conform():
    called = []

    async def async_agent(task):
        for verb, *arguments in moves(task):
            await verb(*arguments)

    async def notify(who: str):
        """Send a note."""
        called.append(who)

    async def check(browser):
        page = await browser.new_page()
        await check_async_agent(async_agent, page)
        await check_async_tool(notify, page, who="ann")
        await check_async_browser(screen_of(page))

    with_async_browser(check)
    assert called == ["ann", "ann"]
