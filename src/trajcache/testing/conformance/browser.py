"""The ``Browser`` seam."""

import io
from contextlib import suppress
from typing import Any

from trajcache.core.actions import Action, Snapshot, Target
from trajcache.core.browser import Browser, Command, Found, NotFound, Observation, Search, Wanted
from trajcache.core.calls import call_here, drive
from trajcache.core.errors import ActionError
from trajcache.core.pictures import Point
from trajcache.testing.conformance.rules import require


def check_browser(browser: Browser) -> None:
    """Observe, take a screenshot, search, and move the pointer. Nothing is clicked or typed."""
    drive(check_async_browser(browser))


async def check_async_browser(browser: Browser) -> None:
    """``check_browser`` for a browser whose methods may be coroutine functions."""
    from PIL import Image

    seen: Observation = await call_here(browser.observe)
    require(isinstance(seen, Observation), "observe() must return an Observation.")
    require(isinstance(await call_here(browser.observe, "x"), Observation), "observe() takes find.")
    require(not (seen.pixels_only and seen.text), "A screen that is pixels_only has no outline.")

    png: bytes = await call_here(browser.screenshot)
    require(isinstance(png, bytes) and png.startswith(b"\x89PNG"), "screenshot() must give a PNG.")
    size = Image.open(io.BytesIO(png)).size
    require(
        size == (seen.width, seen.height),
        f"The screenshot is {size}, and the observation {seen.width, seen.height}. "
        "Both must be in the pixels that points are given in.",
    )

    absent = Action("click", Target("button", "No screen has a button with this name"))
    missing = await _locate(browser, absent)
    require(
        isinstance(missing, NotFound) and missing.reason,
        "locate() must answer NotFound, with a reason, for an element that is not there.",
    )

    middle = Point(seen.width // 2, seen.height // 2)
    at_a_point = Action("hover", Target("point"), pre_check_snapshot=Snapshot(coordinates=middle))
    if seen.pixels_only:
        found = await _locate(browser, absent, at_a_point)
        require(
            isinstance(found, Found) and (found.index, found.point) == (1, middle),
            "With no elements, locate() must give the first action that is at a point: its index, "
            "and its recorded coordinates.",
        )
    # A backend may lack a verb, and says so with this error and no other.
    with suppress(ActionError):
        await call_here(browser.perform, Command("hover", Found(point=middle)))


async def _locate(browser: Browser, *actions: Action) -> Any:
    return await call_here(browser.locate, Search(tuple(map(Wanted, actions)), timeout=0.2))
