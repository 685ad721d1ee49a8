"""One way to call Playwright, whether the host's page is sync or async.

A sync Playwright object is a shell around an async one, and runs its calls on Playwright's own
event loop. Going to that loop directly allows what the sync API does not: a time limit on any call,
and two calls in flight at once. This is the only module that touches Playwright's private names.
"""

import asyncio
import inspect
import sys
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import suppress
from functools import partial
from typing import Any, cast

from playwright import async_api
from playwright.async_api import Error as PlaywrightError
from playwright.async_api import _generated

__all__ = ["PlaywrightError", "Wire", "is_playwright", "result_of"]

_SENDING = 0.001
"""Seconds in which a call that is about to be made has left."""


def is_playwright(thing: object, kind: str) -> bool:
    """Whether ``thing`` is a Playwright "Page", "Locator" and so on, of either API."""
    return any(
        cls.__name__ == kind and cls.__module__.startswith("playwright.")
        for cls in type(thing).__mro__
    )


async def result_of[T](result: T | Awaitable[T]) -> T:
    """What a call on one of the host's Playwright objects gives."""
    return cast("T", await result if inspect.isawaitable(result) else result)


def _outcome_of(call: asyncio.Future[Any]) -> Any:
    try:
        return call.result() if call.done() else TimeoutError()
    except PlaywrightError as error:
        return error


class Wire:
    """Calls whose arguments and results are plain data, and waiting for Playwright's events."""

    def __init__(self, page: Any) -> None:
        self.is_async = isinstance(page, async_api.Page)
        self._page = page
        self._woken = asyncio.Event()

    def method(self, owner: Any, name: str) -> Callable[..., Coroutine[Any, Any, Any]]:
        """The async form of a Playwright method, for ``run`` or ``together``."""
        if not self.is_async:
            owner = getattr(_generated, type(owner).__name__)(owner._impl_obj)
        return cast("Callable[..., Coroutine[Any, Any, Any]]", getattr(owner, name))

    async def run[T](self, call: Awaitable[T], seconds: float) -> T:
        """The call's result. Raises ``TimeoutError`` after ``seconds``."""

        async def limited() -> T:
            async with asyncio.timeout(seconds):
                return await call

        return await self._on_the_loop(limited())

    async def together(self, *calls: Coroutine[Any, Any, Any], seconds: float) -> list[Any]:
        """Send the calls in order without waiting in between.

        Each gives its result or its error.
        """

        async def gathered() -> list[Any]:
            sent = [self.begin(call) for call in calls]
            try:
                await asyncio.wait(sent, timeout=seconds)
                return [_outcome_of(each) for each in sent]
            finally:
                for each in sent:
                    each.cancel()

        return await self._on_the_loop(gathered())

    async def _on_the_loop[T](self, call: Coroutine[Any, Any, T]) -> T:
        return await call if self.is_async else cast("T", self._page._sync(call))

    def begin[T](self, call: Coroutine[Any, Any, T]) -> asyncio.Future[T]:
        """Make a call while others are awaited. ``run`` waits for it."""
        return cast("asyncio.Future[T]", self._page._loop.create_task(call))

    def meanwhile(self, work: Callable[[], None]) -> None:
        """Do ``work`` once the next call is on its way. It must not call Playwright."""
        self._page._loop.call_later(_SENDING, work)

    async def undo(self, registration: Any) -> None:
        """Remove an init script or a binding.

        The browser holds this back while a navigation hangs.
        """
        with suppress(PlaywrightError, TimeoutError):
            await self.run(self.method(registration, "close")(), 1)

    def listen(self, page: Any, event: str, handler: Callable[[Any], Any]) -> Callable[[], None]:
        """``page.on``, and what undoes it.

        Playwright's own inspects the handler's signature at every event, which on a page with many
        requests costs more than all that the handlers do.
        """
        wrapped = sys.modules[type(page).__module__].mapping.from_maybe_impl

        def listener(subject: Any) -> Any:
            return handler(wrapped(subject))

        page._impl_obj.on(event, listener)
        return partial(page._impl_obj.remove_listener, event, listener)

    def wake(self) -> None:
        """Ends ``wait``. Event handlers call this."""
        self._woken.set()

    async def wait(self, seconds: float) -> None:
        """Let Playwright deliver events until one calls ``wake``, or for ``seconds``."""
        self._woken.clear()
        with suppress(TimeoutError):
            await self.run(self._woken.wait(), max(seconds, 0.001))

    async def sleep(self, seconds: float) -> None:
        await self.run(asyncio.sleep(seconds), seconds + 60)

    @staticmethod
    def listener_count(page: Any, event: str) -> int:
        """How many listen to ``event``, on the page or its context."""
        return sum(len(each._impl_obj.listeners(event)) for each in (page, page.context))
