"""A host's ``Browser``, which has a screen and no elements, as the engine uses it."""

import math
import time
from collections.abc import Callable
from numbers import Real
from typing import Any, Literal, cast

from attrs import evolve

from trajcache.core.actions import Condition, Target, Verb
from trajcache.core.browser import Browser, Command, Found, NotFound, Observation, Search
from trajcache.core.calls import Caller
from trajcache.core.elements import Effects, Reveals, Survey, Terms
from trajcache.core.errors import ActionError
from trajcache.core.pictures import Picture, Point

_UNREAD = "a screen"
"""Stands for the screen's text, so that an action with made-up text gets its pin (rule 7)."""


def _is_a_pair_of_numbers(pointer: object) -> bool:
    is_pair = isinstance(pointer, tuple | list) and len(pointer) == 2
    return is_pair and all(isinstance(n, Real) and math.isfinite(n) for n in cast("Any", pointer))


class PixelsOnly:
    """An ``ElementBrowser`` whose every target is a point, and whose actions show no effects."""

    url = ""

    def __init__(self, browser: Browser, call: Caller) -> None:
        self.page = browser
        self._call = call

    async def observe(self, find: str | None = None, terms: tuple[str, ...] = ()) -> Observation:
        return evolve(await self._call(self.page.observe, find), picture=None)

    async def locate(self, search: Search) -> Found | NotFound:
        return await self._call(self.page.locate, search)

    async def perform(self, command: Command) -> None:
        await self._call(self.page.perform, command)

    async def effects(self, wait: float = 0.0) -> Effects:
        return Effects()

    async def survey(
        self, pointer: Any, verb: Verb, terms: Terms, condition: Condition | None, timeout: float
    ) -> Survey:
        if isinstance(pointer, Point):
            pointer = (pointer.x, pointer.y)
        if pointer is not None and not _is_a_pair_of_numbers(pointer):
            raise ActionError("A screen has no elements: give the target as a point (x, y).")
        point = Point(round(pointer[0]), round(pointer[1])) if pointer else None
        return Survey(Target("point"), point=point, page_text=_UNREAD)

    async def source_of(self, text: str, into: Survey, terms: Terms) -> Survey | None:
        return None

    async def is_labelled(self, text: str, words: tuple[str, ...], into: Survey) -> bool:
        return False

    async def picture(
        self, quality: Literal["exact", "fresh", "any"], reveals: Reveals | None
    ) -> Picture | None:
        return Picture.of(await self._call(self.page.screenshot))

    async def structure(self) -> str | None:
        return None

    async def pause(self, seconds: float) -> None:
        await self._call(time.sleep, seconds)

    def meanwhile(self, work: Callable[[], None]) -> None:
        work()

    async def rest(self) -> None:
        """There is no guard to take down."""

    async def close(self) -> None:
        """The screen is the host's."""
