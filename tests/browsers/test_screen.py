import asyncio
import io

import pytest
from PIL import Image

from tests.support.loops import in_a_thread
from trajcache.browsers.screen import Screen
from trajcache.core.actions import Action, Snapshot, Target
from trajcache.core.browser import Command, Found, Search, Wanted
from trajcache.core.errors import ActionError, BrowserError, UsageError
from trajcache.core.pictures import Point

HERE = Found(point=Point(30, 40))
FILL = [("click", 30, 40), ("press", "Control+a"), ("press", "Control+Shift+End")]


def watched(*optional, **functions):
    """A screen of 200 by 100, and the list of what it has been sent."""
    sent = []
    notes = {
        name: lambda *arguments, name=name: sent.append((name, *arguments))
        for name in ("click", "type", "press", *optional)
    }
    shot = {"screenshot": lambda: Image.new("RGB", (200, 100))}
    return Screen(**shot | notes | functions), sent


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        (Command("click", HERE), [("click", 30, 40)]),
        (Command("fill", HERE, "Ann"), [*FILL, ("type", "Ann")]),
        (Command("fill", HERE, ""), [*FILL, ("press", "Backspace")]),
        (Command("type", Found(), "Ann"), [("type", "Ann")]),
        (Command("press", None, "Enter"), [("press", "Enter")]),
        (Command("press", HERE, "Enter"), [("click", 30, 40), ("press", "Enter")]),
        (Command("drag", HERE, to=Found(point=Point(5, 6))), [("drag", 30, 40, 5, 6)]),
        (Command("scroll", None, "0,300"), [("scroll", 100, 50, 0, 300)]),
    ],
)
def test_commands_reach_the_hosts_functions(command, expected):
    screen, sent = watched("drag", "scroll")
    screen.screenshot()

    screen.perform(command)

    assert sent == expected


@pytest.mark.parametrize(
    ("command", "message"),
    [
        (Command("hover", HERE), "no hover function"),
        (Command("select", HERE, "Chile"), "click the list"),
        (Command("goto", None, "/"), "cannot goto"),
        (Command("click", Found()), "as a point"),
        (Command("fill", Found(point=Point(200, 5)), "Ann"), "off the screen"),
    ],
)
def test_what_a_screen_cannot_do_is_refused_before_any_input(command, message):
    screen, sent = watched()
    screen.screenshot()

    with pytest.raises(ActionError, match=message):
        screen.perform(command)

    assert sent == []


def test_plain_and_async_functions_mix_and_keep_their_order():
    async def press(key):
        await asyncio.sleep(0)
        sent.append(("press", key))

    screen, sent = watched(press=press)

    in_a_thread(asyncio.run, screen.perform(Command("fill", HERE, "Ann")))

    assert sent == [*FILL, ("type", "Ann")]


def test_any_picture_is_observed_as_a_png_with_its_size():
    Image.new("RGB", (64, 48)).save(jpeg := io.BytesIO(), "JPEG")
    screen, _ = watched(screenshot=jpeg.getvalue)

    seen = screen.observe()

    assert (seen.width, seen.height, seen.pixels_only) == (64, 48, True)
    assert seen.picture.media_type == "image/png"


def test_a_screenshot_that_is_no_picture_is_named():
    with pytest.raises(UsageError, match="returned str"):
        watched(screenshot=lambda: "shot.png")[0].screenshot()


def test_a_failing_function_does_not_quote_a_secret():
    def fails(text):
        raise OSError(f"could not type {text}")

    with pytest.raises(BrowserError, match="OSError") as raised:
        watched(type=fails)[0].perform(Command("type", None, "hunter22", secret=True))

    assert "hunter22" not in str(raised.value)
    assert raised.value.__suppress_context__


def test_only_points_are_located():
    screen, _ = watched()
    element = Wanted(Action("click", Target("button", "Save")))
    snapshot = Snapshot(coordinates=Point(3, 4))
    point = Wanted(Action("click", Target("point"), pre_check_snapshot=snapshot))

    assert screen.locate(Search((element, point))) == Found(1, Point(3, 4))
    assert screen.locate(Search((element,))).cause == "absent"
