"""Chromium's own protocol, for what Playwright does slowly or not at all.

It puts a script into present and future documents in one message, spares each new document the
set-up that Playwright's ``evaluate`` needs, and can say who listens to an element. Other engines
do without.
"""

import asyncio
from collections.abc import Coroutine
from typing import Any

from trajcache.browsers.wire import PlaywrightError, Wire, result_of

Call = Coroutine[Any, Any, Any]


class DevTools:
    """A protocol session per tab, whose documents start with ``script`` until it is closed."""

    def __init__(self, wire: Wire, script: str) -> None:
        self._wire = wire
        self._script = script
        self._sessions: dict[Any, Any] = {}
        self._new: set[Any] = set()

    async def connect(self, frame: Any) -> None:
        page = frame.page
        if frame.parent_frame is None and page not in self._sessions:
            self._sessions = {p: each for p, each in self._sessions.items() if not p.is_closed()}
            try:
                self._sessions[page] = await result_of(page.context.new_cdp_session(page))
                self._new.add(page)
            except PlaywrightError:
                self._sessions[page] = None

    def reaches(self, frame: Any) -> bool:
        return frame.parent_frame is None and self._sessions.get(frame.page) is not None

    async def evaluate(self, frame: Any, source: str, *, console: bool = False) -> Any:
        """For ``Wire.run``. With ``console``, the source has the developer console's functions."""
        send = self._wire.method(self._sessions[frame.page], "send")
        call = {"expression": source, "awaitPromise": True, "includeCommandLineAPI": console}
        if frame.page in self._new:
            self._new.remove(frame.page)
            script = {"source": self._script, "runImmediately": True}
            *_, reply = await asyncio.gather(
                send("Page.enable"),
                send("Page.addScriptToEvaluateOnNewDocument", script),
                send("Runtime.evaluate", call),
            )
        else:
            reply = await send("Runtime.evaluate", call)
        if "exceptionDetails" in reply:
            raise PlaywrightError(reply["result"].get("description", "it threw an exception"))
        return reply["result"].get("value")

    def parting(self, last: list[Call]) -> list[Call]:
        """For ``Wire.together``: keep the script out of new documents, make ``last``, and leave."""
        method = self._wire.method
        sessions = [each for page, each in self._sessions.items() if each and not page.is_closed()]
        return [
            *(method(each, "send")("Page.disable") for each in sessions),
            *last,
            *(method(each, "detach")() for each in sessions),
        ]
