"""Waiting for the data of a page that the host has just opened (rule 10).

Until it has come, a form may be about to be filled in, and a figure may be a placeholder.
"""

from __future__ import annotations

from contextlib import suppress
from itertools import takewhile
from typing import Any

from trajcache.browsers.script import DocumentReplaced
from trajcache.browsers.tabs import Tabs
from trajcache.browsers.wire import PlaywrightError, result_of

_FAILURE_SHOWS = 0.05
"""Seconds in which Playwright says that a request with no answer has failed."""


async def adopt_earlier_requests(tabs: Tabs) -> None:
    """Follow the unanswered requests that the document made before anyone listened."""
    page = tabs.live()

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


async def wait_for_its_data(tabs: Tabs, streams: list[str]) -> None:
    """``streams`` are patterns of paths that are known to stay open."""
    while tabs.traffic.opening(streams):
        await tabs.wire.wait(0.1)
        if not tabs.traffic.opening(streams):
            with suppress(DocumentReplaced):
                await tabs.script.call(tabs.live().main_frame, "state", until="frame")
