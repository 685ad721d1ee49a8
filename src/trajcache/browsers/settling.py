"""Waiting for what an action set off: navigations, requests, timers and tabs (rule 10)."""

import time
from typing import Any, Literal

from attrs import evolve

from trajcache.browsers.exchanges import Exchange, left_open, writes_in
from trajcache.browsers.locating import Ahead, timer_rounds
from trajcache.browsers.script import Answer, DocumentReplaced
from trajcache.browsers.tabs import Tabs
from trajcache.core.addresses import origin_of
from trajcache.core.browser import Command
from trajcache.core.elements import Effects, PageState
from trajcache.core.errors import BrowserError

_GRACE = 1.0
"""Seconds to wait for a navigation, tab or download that the page has only announced."""
_TIMERS = (2.3, 3.0, 6.0)
"""Seconds that an action may wait for timers, by the rounds of them that it follows."""
_LATE_SAVE = 2.2
"""Seconds after a change in which a page that saves by itself may yet do so."""
_LEGIBLE = 0.4
"""Seconds for which an error must show to count once it has gone. A shorter one is a flicker."""


def _state(state: dict[str, Any], url: str) -> PageState:
    return PageState(
        url, state.get("dialog"), tuple(state.get("errors", ())), tuple(state.get("shown", ()))
    )


class Settling:
    """The aftermath of one command. It begins before the input is sent."""

    def __init__(self, tabs: Tabs, command: Command, frame: Any = None) -> None:
        self.before: dict[str, Any] = {}
        self.after: dict[str, Any] | None = None
        self.ahead: dict[str, Any] | None = None
        self.press_only = False
        self.needless = False
        self._tabs = tabs
        self._command = command
        self._page = tabs.live()
        self._frame = frame or self._page.main_frame
        self._url = self._page.url
        self._tab: Literal["opened", "closed"] | None = None
        self._deferred = False
        self._timed = 0.0
        self._scripts = 0
        self._began = time.monotonic()
        self._last_look = not command.timers
        tabs.begin(command.native_dialog)
        tabs.traffic.begin(command.streams, 0 if command.learn else command.timeout)
        tabs.traffic.typing = command.verb in ("fill", "type")
        # The next command starts new lists, so these stay this one's.
        self._caused, self._dialogs, self._downloads = (
            tabs.traffic.caused,
            tabs.dialogs,
            tabs.downloads,
        )
        self._confirmed: bool | None = None
        self._known_causes: set[Exchange] = set()
        self._errors_since: dict[str, float] = {}
        self._errors_shown: dict[str, None] = {}

    @property
    def _elapsed(self) -> float:
        return time.monotonic() - self._began

    async def effects(self, wait: float = 0.0) -> Effects:
        """Wait for every cause. With ``wait``, first up to that long for the page to change."""
        traffic = self._tabs.traffic
        self._began = time.monotonic() if self._command.learn else self._began
        self._confirmed = (self.after or {}).get("confirmed", self._confirmed)
        if wait:
            traffic.hot = False
            await self._look(until="change", wait=wait * 1000)
        while await self._wait_for_the_next_cause():
            pass
        traffic.hot = False
        for exchange in traffic.awaited():
            exchange.unread = exchange.background = exchange.fetched and exchange.status is not None
        return self.so_far()

    def so_far(self) -> Effects:
        after, page = self.after or {}, self._tabs.live()
        in_top_frame = self._frame is page.main_frame
        writes = writes_in(self._caused)
        confirmed = after.get("confirmed", self._confirmed)
        accepted = bool(writes) or self._url != page.url if confirmed is None else confirmed
        # With no request to wait for, a replay would have gone on before such a timer was set.
        is_unprompted = after.get("sequel", False) and not self._caused
        state = _state(after, after.get("url", page.url) if in_top_frame else page.url)
        return Effects(
            before=_state(self.before, self._url),
            after=evolve(state, errors=(*state.errors, *self._errors_shown)),
            writes=writes,
            streams=left_open(self._caused),
            native_dialogs=tuple(
                evolve(d, accepted=accepted)
                if d.by_host or (d.type == "confirm" and confirmed is not None)
                else d
                for d in self._dialogs
            ),
            tab=self._tab,
            downloads=tuple(self._downloads),
            deferred=self._deferred or after.get("deferred", False) or is_unprompted,
            press_only=self.press_only,
            needless=self.needless,
        )

    def found_ahead(self) -> Ahead | None:
        """The next target, if the last look at the page found it and nothing has happened since."""
        after = self.after or {}
        # That look waited for the document, and so for the scripts that came before its load.
        is_known = all(e in self._known_causes or e.came_with_the_page for e in self._caused)
        is_stale = not is_known or self._dialogs or self._tab
        if not self.ahead or is_stale or "handle" not in after.get("ahead", {}):
            return None
        answer = Answer(after["ahead"], after["url"], after["title"], after["origin"])
        return Ahead(self.ahead["want"], answer)

    async def _wait_for_the_next_cause(self) -> bool:
        """Whether there was one."""
        tabs, traffic = self._tabs, self._tabs.traffic
        self._follow_tabs()
        left = self._command.timeout - self._elapsed
        # A body is waited for only if the page is reading one.
        if awaited := traffic.awaited(bodies=bool(self.after and self.after["reading"])):
            if left <= 0:
                return False
            traffic.hot = any(each.navigates and each.status for each in awaited)
            await tabs.wire.wait(min(left, 0.1))
            self.after = None
            return True
        if self.after is None or self.after.get("loading"):
            stays = self._tab is None and origin_of(self._page.url) == origin_of(self._url)
            await self._look(wait=250, ahead=self.ahead if stays else None)
            return left > 0
        if self.after["leaving"]:
            navigated = any(each.navigates for each in traffic.caused)
            if navigated or self._elapsed > _GRACE:
                await self._look(until="stay")
            else:
                count = len(traffic.caused)
                await tabs.wire.wait(0.03)
                if len(traffic.caused) == count:
                    await self._look()
            return left > 0
        if self._is_more_coming(self.after["coming"]) and self._elapsed < 2 * _GRACE:
            await tabs.wire.wait(0.05)
            return True
        if self.after["timers"] and self._timed < _TIMERS[timer_rounds(self._command)]:
            count, url, began = len(traffic.caused), self.after["url"], self._elapsed
            traffic.lingering = not self._command.timers
            self._note_errors(self.after["errors"])
            await self._look(until="timers", wait=250)
            self._timed += self._elapsed - began
            moved = self.after is None or self.after["leaving"] or self.after["url"] != url
            self._deferred |= len(traffic.caused) > count or moved
            return True
        # A script is run some time after it has come.
        scripts = sum(each.is_late_script for each in traffic.caused)
        if not self._last_look or scripts > self._scripts:
            self._last_look, self._scripts = True, scripts
            count = len(traffic.caused)
            await self._look(until="frame")
            self._deferred |= len(traffic.caused) > count
            return True
        if self._may_save_late():
            traffic.hot = False
            await tabs.wire.wait(0.1)
            return True
        return False

    def _note_errors(self, texts: list[str]) -> None:
        """The timer that is about to be waited for may be the one that takes a message away."""
        now = time.monotonic()
        self._errors_since = {text: self._errors_since.get(text, now) for text in texts}
        for text, since in self._errors_since.items():
            if now - since >= _LEGIBLE:
                self._errors_shown[text] = None

    def _may_save_late(self) -> bool:
        """A recording must not take this action's save for the next one's outcome.

        Its timer cannot be followed if the page kept its own reference to ``setTimeout``.
        """
        traffic = self._tabs.traffic
        quiet = time.monotonic() - max(self._began, traffic.written)
        is_awaited = self._command.learn and traffic.autosaves
        return is_awaited and quiet < _LATE_SAVE and self._elapsed < self._command.timeout

    def _is_more_coming(self, coming: str) -> bool:
        tabs = self._tabs
        if coming == "close":
            return True
        downloading = coming == "download" or any(
            e.attachment and e.navigates for e in tabs.traffic.caused
        )
        return (downloading and not tabs.downloads) or (
            coming == "tab" and not (tabs.popups or tabs.downloads)
        )

    def _follow_tabs(self) -> None:
        tabs = self._tabs
        popups = [page for page in tabs.popups if not page.is_closed()]
        if popups and self._command.follow_tab and self._tab is None:
            self._tab = "opened"
            tabs.current = popups[-1]
        elif self._page.is_closed():
            self._tab = "closed" if self._tab is None else None
        page = tabs.live()
        if page is not self._page or self._frame.is_detached():
            self._page, self._frame, self.after = page, page.main_frame, None

    async def _look(self, **arguments: Any) -> None:
        limit = max(self._command.timeout - self._elapsed, 0) + 2
        self._known_causes = {each for each in self._caused if each.done or each.status}
        self._tabs.traffic.hot |= arguments.get("until") != "change"
        arguments["timers"] = timer_rounds(self._command)
        try:
            answer = await self._tabs.script.call(
                self._frame, "state", limit=limit, watch=self._command.watch, **arguments
            )
            if self._command.timers and self._frame.parent_frame:
                top = await self._tabs.script.call(
                    self._page.main_frame, "state", limit=limit, **arguments
                )
                answer.result["timers"] += top.result["timers"]
                answer.result["deferred"] |= top.result["deferred"]
                answer.result["sequel"] |= top.result["sequel"]
        except DocumentReplaced:
            self.after = None
        except BrowserError:
            if not (self._page.is_closed() and self._tabs.open):
                raise
            self.after = None
        else:
            self.after = answer.result
