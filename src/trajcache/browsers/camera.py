"""Pictures of the page, none of which shows a secret."""

import time
from typing import Any, Literal

from trajcache.browsers.film import FRAME_SCALE, Film
from trajcache.browsers.script import DocumentReplaced
from trajcache.browsers.tabs import Tabs
from trajcache.browsers.wire import PlaywrightError, result_of
from trajcache.core.elements import Reveals

_PAINT = 0.1
"""Seconds that a screencast frame may lag behind the page."""
_ON_ITS_WAY = 0.02
"""Seconds after a navigation in which a frame that arrives is still of the page before."""


class Camera:
    """Takes screenshots, or hands out the screencast's last frame, which costs a replay no wait."""

    def __init__(self, tabs: Tabs) -> None:
        self._tabs = tabs
        self._film: Film | None = None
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
        if quality == "any" and (frame := await self._frame()):
            return frame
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
        return FRAME_SCALE if self._film and picture is self._film.frame else 1.0

    async def film(self) -> Film:
        """Start the screencast of the current tab, if it can be had."""
        page = self._tabs.live()
        if self._film is None or self._film.page is not page:
            await self.close()
            self._film = Film(self._tabs.wire, page)
            page.on("domcontentloaded", self._film.roll)
        self._film.roll()
        return self._film

    def look_away(self) -> None:
        """Until the next page is there. Each frame costs the browser as much as an action."""
        if self._film:
            self._film.cut()

    async def close(self) -> None:
        film, self._film = self._film, None
        if film:
            film.page.remove_listener("domcontentloaded", film.roll)
            await film.close()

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

    async def _frame(self) -> bytes | None:
        """The last frame, if it is of this page. One on its way comes sooner than a screenshot."""
        film = await self.film()
        navigated = self._tabs.navigated_at
        # A film that began on this page has no frame of the one before on its way.
        began = film.began if film.began > navigated else navigated + _ON_ITS_WAY
        since = max(self._clean_since + _PAINT, began)
        if since > time.monotonic() + _ON_ITS_WAY:
            return None
        if film.began < film.arrived <= since and not await self._comes(film, since, _ON_ITS_WAY):
            # The screen has not changed since a frame that may be of either page.
            film.cut()
            film.roll()
        return film.frame if await self._comes(film, since, 2 * _PAINT) else None

    async def _comes(self, film: Film, since: float, within: float) -> bool:
        deadline = max(since, film.began) + within
        while film.arrived <= since and not film.refused and time.monotonic() < deadline:
            await self._tabs.wire.wait(deadline - time.monotonic())
        return film.arrived > since
