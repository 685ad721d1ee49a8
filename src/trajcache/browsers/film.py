"""A tab's screencast. Starting and stopping it never hold the flow up."""

import asyncio
import time
from contextlib import suppress
from typing import Any

from trajcache.browsers.wire import PlaywrightError, Wire

FRAME_SCALE = 0.5
"""The size of frames. Encoding them at full size would double a replay's time."""


class Film:
    """``frame`` is the last one, and came at ``arrived``. A start brings one of the present screen.

    It is ``refused`` if the tab has no fixed size, or the host has a screencast of its own.
    """

    def __init__(self, wire: Wire, page: Any) -> None:
        self.page = page
        self.frame: bytes | None = None
        self.arrived = self.began = 0.0
        self.refused = page.viewport_size is None
        self._wire = wire
        self._rolling = False
        self._switching: asyncio.Future[None] | None = None

    def roll(self, _event: object = None) -> None:
        if not (self._rolling or self.refused):
            self.began = time.monotonic()
            self._switch(on=True)

    def cut(self) -> None:
        if self._rolling:
            self._switch(on=False)

    async def close(self) -> None:
        if self._switching and not self.page.is_closed():
            self.cut()
            with suppress(PlaywrightError, TimeoutError):
                await self._wire.run(self._switching, 2)

    def _switch(self, *, on: bool) -> None:
        self._rolling = on
        self._switching = self._wire.begin(self._switched(on, after=self._switching))

    async def _switched(self, on: bool, after: asyncio.Future[None] | None) -> None:
        if after:
            await after
        if self.refused:
            return
        method, screencast = self._wire.method, self.page.screencast
        size = {side: round(n * FRAME_SCALE) for side, n in self.page.viewport_size.items()}
        try:
            if on:
                await method(screencast, "start")(on_frame=self._on_frame, quality=50, size=size)
            else:
                await method(screencast, "stop")()
        except PlaywrightError:
            self.refused = True
            self._wire.wake()

    def _on_frame(self, frame: dict[str, Any]) -> None:
        self.frame, self.arrived = frame["data"], time.monotonic()
        self._wire.wake()
