"""Browsers that stay open from one flow to the next, each on a thread of its own.

Playwright's sync objects belong to one thread, which must have no other Playwright running, and
which Ctrl-C must not strike in the middle of a call. A thread of our own is all three.
"""

import os
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from queue import Empty, SimpleQueue
from typing import Any

from playwright.sync_api import Browser, BrowserContext, Error, Playwright, sync_playwright

from trajcache.browsers.chromium import launch_options
from trajcache.core.errors import BrowserError, first_line
from trajcache.flows.settings import Device
from trajcache.flows.strict import did_you_mean

_IDLE_SECONDS = 10
"""A worker is not told that a run is over, so its browser closes after this long unused."""

_lock = threading.Lock()
_idle: list[Stage] = []


class Stage:
    """A thread with its own Playwright."""

    def __init__(self) -> None:
        self._playwright: Playwright | None = None
        self._browser: Browser | None = None
        self._made_for: object = None
        self._work: SimpleQueue[tuple[Callable[[Stage], Any], Future[Any]] | None] = SimpleQueue()
        self._thread = threading.Thread(target=self._serve, name="trajcache-flow", daemon=True)
        self._thread.start()

    def new_context(self, device: Device, headed: bool, storage_state: Any) -> BrowserContext:
        """A fresh context. A browser that has died since its last use is started again."""
        wanted = (device.engine, device.endpoint, headed)
        if self._playwright and self._browser and self._made_for == wanted:
            with suppress(Exception):
                return self._browser.new_context(
                    **_options(self._playwright, device, storage_state)
                )
        self._shut()
        self._playwright = sync_playwright().start()
        options = _options(self._playwright, device, storage_state)
        try:
            self._browser, self._made_for = _browser(self._playwright, device, headed), wanted
        except Error as error:
            raise BrowserError(_no_browser(device, headed, error)) from error
        return self._browser.new_context(**options)

    def _serve(self) -> None:
        while job := self._next():
            self._do(*job)
        self._shut()

    def _do[T](self, function: Callable[[Stage], T], future: Future[T]) -> None:
        try:
            answer = partial(future.set_result, function(self))
        except BaseException as error:
            answer = partial(future.set_exception, error)
        # Idle first, so that the caller's next flow finds this stage.
        with _lock:
            _idle.append(self)
        answer()

    def _next(self) -> tuple[Callable[[Stage], Any], Future[Any]] | None:
        while True:
            with suppress(Empty):
                return self._work.get(timeout=_IDLE_SECONDS)
            with _lock:
                if self in _idle:
                    _idle.remove(self)
                    return None

    def _shut(self) -> None:
        with suppress(Exception):
            if self._browser:
                self._browser.close()
        with suppress(Exception):
            if self._playwright:
                self._playwright.stop()
        self._browser = self._playwright = None


def on_stage[T](function: Callable[[Stage], T]) -> Future[T]:
    """Call ``function`` on an idle stage's thread, or on a new one's."""
    future: Future[T] = Future()
    with _lock:
        stage = _idle.pop() if _idle else Stage()
    stage._work.put((function, future))
    return future


def close_idle_stages() -> None:
    with _lock:
        stages, _idle[:] = _idle[:], []
    for stage in stages:
        stage._work.put(None)
    for stage in stages:
        stage._thread.join(30)


def _browser(playwright: Playwright, device: Device, headed: bool) -> Browser:
    engine = playwright[device.engine]
    if not device.endpoint:
        options = launch_options(headed=headed) if device.engine == "chromium" else {}
        # Ctrl-C must leave the browser open for the teardown.
        return engine.launch(headless=not headed, handle_sigint=False, **options)
    if device.endpoint.startswith("http") or "/devtools/" in device.endpoint:
        return engine.connect_over_cdp(device.endpoint, timeout=30_000)
    return engine.connect(device.endpoint, timeout=30_000)


def _no_browser(device: Device, headed: bool, error: Error) -> str:
    cause = first_line(error.message)
    if device.endpoint:
        return f"The device's browser cannot be reached. Check its endpoint. {cause}"
    if headed and "XServer" in error.message:
        return "There is no display to show the browser on. Run it without headed, or in xvfb-run."
    return f"The browser did not start. Try `playwright install {device.engine}`. {cause}"


def _options(playwright: Playwright, device: Device, storage_state: Any) -> dict[str, Any]:
    options: dict[str, Any] = {}
    if device.emulate:
        if device.emulate not in playwright.devices:
            advice = did_you_mean(device.emulate, playwright.devices)
            raise BrowserError(f'Playwright cannot emulate "{device.emulate}". {advice}')
        options |= playwright.devices[device.emulate]
    if device.viewport:
        options["viewport"] = {"width": device.viewport.width, "height": device.viewport.height}
    options |= {name.replace("-", "_"): value for name, value in device.context.items()}
    return options | ({"storage_state": storage_state} if storage_state else {})


def _start_afresh() -> None:
    global _lock  # noqa: PLW0603
    _lock = threading.Lock()
    _idle.clear()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_start_afresh)
