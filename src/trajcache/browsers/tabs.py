"""The host's page and the tabs that it opens, with their native dialogs and downloads."""

import time
from collections.abc import Callable
from contextlib import suppress
from itertools import chain
from typing import Any
from weakref import WeakSet

from trajcache.browsers.script import Script, gone
from trajcache.browsers.traffic import Traffic
from trajcache.browsers.wire import PlaywrightError, Wire
from trajcache.core.actions import NativeDialog
from trajcache.core.elements import SeenDialog
from trajcache.core.templates import fits

_LIVE: WeakSet[Tabs] = WeakSet()
"""Agents that have not finished.

Several may be on one page, and one of them must answer dialogs.
"""


class Tabs:
    """``current`` is the tab that is acted on. The lists hold what the last action brought up."""

    def __init__(self, page: Any) -> None:
        self.wire = Wire(page)
        self.script = Script(self.wire)
        self.traffic = Traffic(self.wire.wake, lambda: str(self.current.url))
        self.current = page
        self.answer: NativeDialog | None = None
        self.popups: list[Any] = []
        self.dialogs: list[SeenDialog] = []
        self.downloads: list[str] = []
        self.navigated_at = 0.0
        self.heard_input = False
        """Whether input came while we only waited, so that a person is there to answer dialogs."""
        self.waiting = False
        self._host = page
        self._pages: dict[Any, list[Callable[[], None]]] = {}
        """Each tab, with what ends the listening to it."""
        self._crashed: set[Any] = set()
        self._handlers: dict[str, Callable[[Any], Any]] = {
            **self.traffic.handlers,
            "framenavigated": self._on_navigated,
            "popup": self._on_popup,
            "dialog": self._on_dialog,
            "download": self._on_download,
            "crash": self._on_crash,
            "close": lambda _page: self.wire.wake(),
        }
        self._acted_at = time.monotonic()
        self._attach(page)
        _LIVE.add(self)

    @property
    def open(self) -> list[Any]:
        return [page for page in self._pages if not page.is_closed()]

    def begin(self, answer: NativeDialog | None) -> None:
        self.answer, self._acted_at = answer, time.monotonic()
        self.popups, self.dialogs, self.downloads = [], [], []

    def live(self) -> Any:
        """The current tab. When one that we followed has closed, the tab before it."""
        if self.current.is_closed() and self.current is not self._host and self.open:
            self.current = self.open[-1]
        if self.current.is_closed():
            raise gone()
        if self.current in self._crashed:
            raise gone(RuntimeError("crashed"))
        return self.current

    def detach(self) -> None:
        _LIVE.discard(self)
        for stop in chain.from_iterable(self._pages.values()):
            with suppress(PlaywrightError, KeyError, RuntimeError):
                stop()

    def _attach(self, page: Any) -> None:
        self._pages = {
            each: stops
            for each, stops in self._pages.items()
            if each is self._host or not each.is_closed()
        }
        events = () if page.is_closed() else self._handlers.items()
        self._pages[page] = [self.wire.listen(page, event, handler) for event, handler in events]

    def _on_navigated(self, frame: Any) -> None:
        if frame.parent_frame is None:
            self.navigated_at = time.monotonic()
        if self.traffic.note_navigation(frame):
            self.script.note_new_document(frame)
        self.wire.wake()

    def _on_popup(self, page: Any) -> None:
        self._attach(page)
        self.popups.append(page)
        self.wire.wake()

    def _on_download(self, download: Any) -> None:
        self.downloads.append(download.suggested_filename)
        self.wire.wake()

    def _on_crash(self, page: Any) -> None:
        self._crashed.add(page)
        self.wire.wake()

    def _on_dialog(self, dialog: Any) -> Any:
        """Accepts only the question that was recorded, and otherwise does as Playwright would."""
        answer, question = self.answer, " ".join(dialog.message.split())
        asks = dialog.type in ("confirm", "prompt")
        expected = answer is not None and (
            answer.question is None or fits(answer.question, question)
        )
        accept = bool(answer and answer.accept and expected) if asks else True
        page = dialog.page or self.current
        ours = [tabs for tabs in list(_LIVE) if page in tabs._pages]
        if any(tabs._acted_at > self._acted_at for tabs in ours):
            return None
        by_host = Wire.listener_count(page, "dialog") > len(ours)
        by_host |= self.waiting and self.heard_input
        self.dialogs.append(SeenDialog(dialog.type, question, accept, by_host))
        if by_host and (answer is None or expected):
            return None
        if asks:
            self.answer = None
        text = answer.text if answer and dialog.type == "prompt" else None
        try:
            reply = dialog.accept(text) if accept else dialog.dismiss()
        except PlaywrightError:
            return None
        return _quietly(reply) if self.wire.is_async else None


async def _quietly(reply: Any) -> None:
    with suppress(PlaywrightError):
        await reply
