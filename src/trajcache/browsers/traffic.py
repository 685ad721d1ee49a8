"""The page's requests: which ones an action caused, and which are polls and streams (rule 10)."""

import re
import time
from collections import deque
from collections.abc import Callable, Sequence
from typing import Any
from urllib.parse import urlsplit

from trajcache.browsers.exchanges import OPEN_FOR, Exchange, is_a_write, is_the_apps, key_of
from trajcache.browsers.polls import Rhythm, Rhythms
from trajcache.browsers.wire import PlaywrightError
from trajcache.core.addresses import path_fits, same_site

_STREAMING = re.compile("event-stream|ndjson|x-mixed-replace")
_OPENING = 2.0
"""Seconds for which a page that the host opened may start to read its data."""
_REDIRECTS = (301, 302, 303, 307, 308)
_MOST_DOUBTFUL = 2
_LONG_POLL = 0.9


class Traffic:
    """Follows a page's documents, fetches, XHRs and own scripts.

    A read is caused by an action if it starts while ``hot``: right after the input, a timer that
    the input set, or the end of another caused request. One that keeps starting at other times is a
    poll. A document ``autosaves`` once it has written because of typing, or with no input at all.
    """

    def __init__(self, wake: Callable[[], None], page_url: Callable[[], str]) -> None:
        self.hot = False
        self.lingering = False
        """Whether the action is waited for longer than its recording showed a need to."""
        self.typing = False
        self.autosaves = False
        self.written = 0.0
        self.caused: list[Exchange] = []
        self.has_heard_all = False
        """Whether the document has made no request that began before we listened."""
        self._wake = wake
        self._page_url = page_url
        self._acting = False
        self._began = 0.0
        self._patience = OPEN_FOR
        self._opened = -_OPENING
        self._slow_to_open: set[str] = set()
        self._streams: deque[str] = deque(maxlen=50)
        self._open: dict[Any, Exchange] = {}
        self._rhythms = Rhythms()
        self._doubtful: list[Exchange] = []
        self.handlers: dict[str, Callable[[Any], None]] = {
            "request": self._on_request,
            "response": self._on_response,
            "requestfinished": self._on_finished,
            "requestfailed": self.forget,
            "load": self._on_load,
        }

    def begin(self, streams: tuple[str, ...], patience: float) -> None:
        """An action starts. ``streams`` are patterns of paths that it is known to leave open.

        Its other reads get ``patience`` seconds, or the usual time if that is longer.
        """
        self._patience, self._opened = max(patience, OPEN_FOR), -_OPENING
        self._slow_to_open.clear()
        for exchange in self._open.values():
            exchange.background |= exchange.opening and not exchange.answered
            exchange.opening = False
        self.caused, self._doubtful, self._began = [], [], time.monotonic()
        self._streams += [path for path in streams if path not in self._streams]
        self._acting = self.hot = True
        self.lingering = False

    def end(self) -> None:
        self._acting = self.hot = False

    def awaited(self, *, any_cause: bool = False, bodies: bool = True) -> list[Exchange]:
        """The requests still worth waiting for.

        Without ``bodies``, a fetch is over once answered.
        """
        now = time.monotonic()
        if not any_cause:
            followed = (*self.caused, *self._doubtful)
            unread = (e for e in followed if bodies or not (e.fetched and e.answered))
            return [exchange for exchange in unread if exchange.is_awaited(now)]
        young = (each for each in self._open.values() if now < each.started + OPEN_FOR)
        return [each for each in young if each.is_awaited(now)]

    def opening(self, streams: Sequence[str]) -> bool:
        """Whether a page that the host opened is still reading its data.

        ``streams`` are patterns of paths that it is known to leave open.
        """
        reads = [each for each in self._open.values() if each.opening]
        for each in reads:
            each.background |= any(path_fits(path, each.url) for path in streams)
        return any(each.is_awaited(time.monotonic()) for each in reads)

    def long_polls(self) -> tuple[str, ...]:
        """The URLs of that page's requests that did not end, or were slow and made again."""
        return tuple(
            each.url
            for each in self._open.values()
            if (each.opening and not (each.background or each.answered))
            or (each.background and each.key in self._slow_to_open)
        )

    def adopt(self, request: Any) -> bool:
        """Take in a request that began before we listened. Says whether it is one to follow."""
        self._opened = time.monotonic()
        if request not in self._open and request.resource_type != "document":
            self._on_request(request)
        if exchange := self._open.get(request):
            exchange.opening, exchange.background = not exchange.navigates, False
        return exchange is not None

    def note_navigation(self, frame: Any) -> bool:
        """A frame has a new URL. Says whether it has a new document too."""
        arrived = [e for e in self._open.values() if e.navigates and e.frame is frame and e.status]
        if not arrived:
            return False
        for request, exchange in list(self._open.items()):
            if exchange.frame is frame or frame.parent_frame is None:
                exchange.abandoned = exchange.status is None
                self.forget(request)
        for exchange in self.caused:
            exchange.abandoned |= exchange.status is None and not exchange.navigates
        if frame.parent_frame is None:
            self.has_heard_all = True
            self._opened = -_OPENING if self._acting else time.monotonic()
        self._rhythms.clear()
        self.autosaves = False
        return True

    def _is_poll(self, rhythm: Rhythm, now: float, *, writes: bool) -> bool:
        if not self.hot:
            return rhythm.is_polled(now) or rhythm.has_just_ended(now)
        if writes and not rhythm.is_harmless:
            return False
        return rhythm.is_on_the_beat(now) or rhythm.is_a_long_poll(now, open_at=self._began)

    def _may_be_the_actions(self, key: str, rhythm: Rhythm, now: float) -> bool:
        """An action may ask for the very thing that is polled, and by chance on the beat.

        Waiting for such a request costs little, unless the poll is open most of the time.
        """
        earlier = (each for each in self._open.values() if each.key == key)
        return (
            self.hot
            and sum(each.key == key for each in self._doubtful) < _MOST_DOUBTFUL
            and not rhythm.is_mostly_open
            and not any(now - each.started > rhythm.period / 2 for each in earlier)
        )

    def _on_request(self, request: Any) -> None:
        kind = request.resource_type
        if kind == "document" and request.redirected_from:
            self.forget(request.redirected_from)
        if kind not in ("document", "fetch", "xhr", "script"):
            return
        now = time.monotonic()
        try:
            frame = request.frame
        except PlaywrightError:
            # A service worker's request, or a new tab's first, has no frame.
            return
        url, navigates = request.url, kind == "document"
        parts = urlsplit(url)
        ours = same_site(url, self._page_url()) or same_site(url, frame.url)
        if navigates and frame.parent_frame and not (ours or self.hot):
            return
        if not (navigates or is_the_apps(request, parts.path, ours=ours)):
            return
        writes = (ours or navigates) and is_a_write(request)
        key = key_of(request, parts)
        exchange = Exchange(request.method, url, key, writes, frame, now, navigates)
        self._follow(request, exchange, kind, ours=ours)
        self._wake()

    def _follow(self, request: Any, exchange: Exchange, kind: str, *, ours: bool) -> None:
        """Judge a request that counts by those before it, and then add it to them."""
        now, rhythm = exchange.started, self._rhythms[exchange.key]
        may_poll = kind in ("fetch", "xhr") and exchange.method not in ("PUT", "PATCH", "DELETE")
        polls = may_poll and self._is_poll(rhythm, now, writes=exchange.writes)
        is_due = rhythm.is_due(now)
        has_navigated = any(each.navigates for each in self.caused)

        is_known = self._is_a_known_stream(exchange)
        is_unrelated = polls or is_known or (may_poll and self._is_repeated(exchange))
        if polls and not is_known and self._may_be_the_actions(exchange.key, rhythm, now):
            # It is waited for, but does not count as caused.
            self._doubtful.append(exchange)
        else:
            exchange.background = is_unrelated
        # A new document may begin to read a body before our script is there to see it.
        exchange.fetched = kind == "fetch" and not has_navigated
        exchange.stray = may_poll and not (self._is_prompt(is_due=is_due) or self.autosaves)
        exchange.opening = not exchange.navigates and now < self._opened + _OPENING
        exchange.is_script = kind == "script"
        exchange.is_late_script = exchange.is_script and not has_navigated
        if self.hot and ours and may_poll and not polls:
            exchange.patience = self._patience

        self._open[request] = exchange
        if not is_unrelated:
            self._note_cause(exchange, may_poll=may_poll, has_navigated=has_navigated)
        if not self.hot or is_due:
            rhythm.note_start(now)

    def _is_a_known_stream(self, exchange: Exchange) -> bool:
        reads = not (exchange.navigates or exchange.writes)
        return reads and any(path_fits(path, exchange.url) for path in self._streams)

    def _is_repeated(self, exchange: Exchange) -> bool:
        """Whether it is a read that the action has caused twice already."""
        return not exchange.writes and sum(each.url == exchange.url for each in self.caused) >= 2

    def _is_prompt(self, *, is_due: bool) -> bool:
        """Whether a request that starts now follows the action, and no poll can explain it."""
        may_follow_a_poll = any(each.answered for each in self._doubtful)
        return self.hot and not (self.lingering or is_due or may_follow_a_poll)

    def _note_cause(self, exchange: Exchange, *, may_poll: bool, has_navigated: bool) -> None:
        """Put a request down to the action, to a document that autosaves, to both or to neither."""
        if exchange.writes and not exchange.navigates:
            unprompted = not self._acting or has_navigated
            self.autosaves |= self.typing or (unprompted and not may_poll)
        if self._acting and (self.hot or exchange.navigates or exchange.writes):
            self.caused.append(exchange)

    def _on_response(self, response: Any) -> None:
        if (exchange := self._open.get(response.request)) is None:
            return
        exchange.status = response.status
        exchange.answered = time.monotonic()
        # Playwright takes long to gather headers, and a script is neither a file nor a stream.
        headers = {} if exchange.is_script else response.headers
        exchange.attachment = headers.get("content-disposition", "").startswith("attachment")
        if _STREAMING.search(headers.get("content-type", "")) or exchange.status == 204:
            self.forget(response.request)
        elif exchange.fetched and exchange in (*self.caused, *self._doubtful):
            self.hot = self._acting
            self._wake()

    def _on_finished(self, request: Any) -> None:
        exchange = self._open.get(request)
        # A redirect is over when the request that follows it has begun.
        if not (exchange and exchange.navigates and exchange.status in _REDIRECTS):
            self.forget(request)

    def _on_load(self, page: Any) -> None:
        for each in self.caused:
            each.came_with_the_page = each.is_script and each.done and each.frame is page.main_frame

    def forget(self, request: Any) -> None:
        if (exchange := self._open.pop(request, None)) is None:
            return
        exchange.done = True
        is_slow = time.monotonic() > exchange.started + _LONG_POLL
        if exchange.opening and is_slow:
            self._slow_to_open.add(exchange.key)
        if exchange.writes and not exchange.background:
            self.written = time.monotonic()
        if exchange in self.caused:
            self.hot = self._acting
        else:
            rhythm = self._rhythms[exchange.key]
            rhythm.note_end(exchange.started, time.monotonic())
            rhythm.is_harmless |= is_slow or not exchange.writes
        self._wake()
