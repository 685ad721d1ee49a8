"""Chromium's own protocol, for two things that Playwright does slowly or not at all.

Evaluating through it spares each new document the set-up that Playwright's ``evaluate`` needs,
and it can say who listens to an element. Other engines do without.
"""

from __future__ import annotations

from contextlib import suppress
from typing import Any

from trajcache.browsers.wire import PlaywrightError, Wire, result_of


class DevTools:
    """A protocol session per tab. No domain is enabled, so the page sends it no events."""

    def __init__(self, wire: Wire) -> None:
        self._wire = wire
        self._sessions: dict[Any, Any] = {}

    async def connect(self, frame: Any) -> None:
        page = frame.page
        if frame.parent_frame is None and page not in self._sessions:
            try:
                self._sessions[page] = await result_of(page.context.new_cdp_session(page))
            except PlaywrightError:
                self._sessions[page] = None

    def reaches(self, frame: Any) -> bool:
        return frame.parent_frame is None and self._sessions.get(frame.page) is not None

    async def evaluate(self, frame: Any, source: str, *, console: bool = False) -> Any:
        """For ``Wire.run``.

        With ``console``, the source may use the developer console's functions.
        """
        send = self._wire.method(self._sessions[frame.page], "send")
        call = {"expression": source, "awaitPromise": True, "includeCommandLineAPI": console}
        reply = await send("Runtime.evaluate", call)
        if "exceptionDetails" in reply:
            raise PlaywrightError(reply["result"].get("description", "it threw an exception"))
        return reply["result"].get("value")

    async def close(self) -> None:
        for page, session in self._sessions.items():
            if session and not page.is_closed():
                with suppress(PlaywrightError, TimeoutError):
                    await self._wire.run(self._wire.method(session, "detach")(), 1)
        self._sessions.clear()
