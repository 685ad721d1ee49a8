"""Waiting for the data of a page that the host has just opened (rule 10).

Until it has come, a form may be about to be filled in, and a figure may be a placeholder.
"""

import time
from collections.abc import Sequence
from contextlib import suppress
from itertools import takewhile
from typing import Any

from trajcache.browsers.exchanges import OPEN_FOR
from trajcache.browsers.script import DocumentReplaced
from trajcache.browsers.tabs import Tabs
from trajcache.browsers.wire import PlaywrightError, result_of

_LONGEST = OPEN_FOR + 1
_FAILURE_SHOWS = 0.05
"""Seconds in which Playwright says that a request with no answer has failed."""


async def adopt_earlier_requests(tabs: Tabs) -> None:
    """Follow the unanswered requests that the document made before anyone listened."""
    page = tabs.live()
    tabs.traffic.has_heard_all = True

    def is_of_this_document(request: Any) -> bool:
        return not (request.is_navigation_request() and request.frame is page.main_frame)

    with suppress(PlaywrightError):
        latest = takewhile(is_of_this_document, reversed(await result_of(page.requests())))
        adopted = [r for r in latest if not r.existing_response and tabs.traffic.adopt(r)]
        asked = (tabs.wire.method(request, "response")() for request in adopted)
        answers = await tabs.wire.together(*asked, seconds=_FAILURE_SHOWS) if adopted else []
        for request, answer in zip(adopted, answers, strict=True):
            if not isinstance(answer, TimeoutError):
                tabs.traffic.forget(request)


class Opening:
    """One wait for that data. ``streams`` are patterns of paths that are known to stay open."""

    def __init__(self, tabs: Tabs, streams: Sequence[str] = ()) -> None:
        self._tabs = tabs
        self._streams = streams
        self._deadline = time.monotonic() + _LONGEST

    def goes_on(self) -> bool:
        return self._tabs.traffic.opening(self._streams) and time.monotonic() < self._deadline

    async def end(self) -> None:
        """Return when the data has come and has been drawn."""
        tabs = self._tabs
        while self.goes_on():
            await tabs.wire.wait(0.1)
            if not self.goes_on():
                with suppress(DocumentReplaced):
                    await tabs.script.call(tabs.live().main_frame, "state", until="frame")


async def let_it_open(tabs: Tabs) -> None:
    """An agent is shown the page that a replay will act on."""
    if not tabs.traffic.has_heard_all:
        await adopt_earlier_requests(tabs)
    await Opening(tabs).end()
