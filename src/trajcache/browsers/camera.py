"""Pictures of the page, none of which shows a secret."""

from __future__ import annotations

import time
from contextlib import suppress
from typing import Any, Literal

from trajcache.browsers.script import DocumentReplaced
from trajcache.browsers.tabs import Tabs
from trajcache.browsers.wire import PlaywrightError, result_of
from trajcache.core.elements import Reveals

FRAME_SCALE = 0.5
"""The size of screencast frames. Encoding them at full size would double a replay's time."""
_PAINT = 0.1
"""Seconds that a screencast frame may lag behind the page."""
_ON_ITS_WAY = 0.02
"""Seconds after a navigation in which a frame that arrives is still of the page before."""


class Camera:
    """Takes screenshots, or hands out the screencast's last frame, which costs a replay no wait."""

    def __init__(self, tabs: Tabs) -> None:
        self._tabs = tabs
        self._filming: Any = None
        self._refused: Any = None
        self._frame: bytes | None = None
        self._began = self._arrived = 0.0
        self._revealing = False
        self._clean_since = 0.0

    async def picture(
        self, quality: Literal["exact", "fresh", "any"], reveals: Reveals | None
    ) -> bytes | None:
        page = self._tabs.live()
        if reveals and await self._shows_a_secret(page, reveals):
            self._revealing = True
            return None
        if self._revealing:
            self._revealing, self._clean_since = False, time.monotonic()
        if quality == "any":
            await self.film()
            since = max(self._clean_since + _PAINT, self._tabs.navigated_at + _ON_ITS_WAY)
            if self._filming and since < time.monotonic() + _ON_ITS_WAY:
                await self._wait_for_a_frame(since)
            if self._frame and self._arrived > since:
                return self._frame
        options = {"type": "png"} if quality == "exact" else {"type": "jpeg", "quality": 60}
        try:
            shot = await result_of(
                page.screenshot(scale="css", caret="initial", timeout=5000, **options)
            )
        except PlaywrightError:
            self._tabs.live()
            return None
        if reveals and await self._shows_a_secret(page, reveals):
            return None
        return bytes(shot)

    def scale_of(self, picture: bytes) -> float:
        return FRAME_SCALE if picture is self._frame else 1.0

    async def close(self) -> None:
        page, self._filming, self._frame = self._filming, None, None
        self._arrived = 0.0
        if page and not page.is_closed():
            with suppress(PlaywrightError):
                await result_of(page.screencast.stop())

    async def _shows_a_secret(self, page: Any, reveals: Reveals) -> bool:
        """The text comes here to be searched, because the secret must not go to every page."""
        for frame in page.frames:
            try:
                if frame.url and reveals(
                    (await self._tabs.script.call(frame, "legible", limit=2)).result
                ):
                    return True
            except DocumentReplaced:
                return True
        return False

    async def film(self) -> None:
        """Start the screencast of the current tab, if it can be had."""
        page = self._tabs.live()
        if page is self._filming or page is self._refused:
            return
        await self.close()
        if page.viewport_size is None:
            self._refused = page
            return
        size = {side: round(length * FRAME_SCALE) for side, length in page.viewport_size.items()}
        try:
            await result_of(page.screencast.start(on_frame=self._on_frame, quality=50, size=size))
        except PlaywrightError:
            # The host has a screencast of its own.
            self._refused = page
        else:
            self._filming, self._began = page, time.monotonic()

    async def _wait_for_a_frame(self, since: float) -> None:
        """One that is on its way comes sooner than a screenshot would."""
        deadline = max(since, self._began) + 2 * _PAINT
        while self._arrived <= since and time.monotonic() < deadline:
            await self._tabs.wire.wait(deadline - time.monotonic())

    def _on_frame(self, frame: dict[str, Any]) -> None:
        self._tabs.wire.wake()
        self._frame, self._arrived = frame["data"], time.monotonic()
