"""Hearing of input that reaches the page without going through a task."""

import json
import os
from contextlib import suppress
from typing import Any

import attrs
from attrs import define, evolve

from trajcache.browsers.script import DocumentReplaced, expression
from trajcache.browsers.settling import Settling
from trajcache.browsers.surveying import survey_from
from trajcache.browsers.tabs import Tabs
from trajcache.browsers.wire import result_of
from trajcache.core.browser import Command
from trajcache.core.elements import Terms, Watched


@define
class _Heard:
    watched: Watched
    settling: Settling


class Watcher:
    """Listens in each of the page's documents until ``stop``, except while ``paused``."""

    def __init__(self, tabs: Tabs, timeout: float) -> None:
        self.paused = False
        self._tabs = tabs
        self._timeout = timeout
        self._page = tabs.live()
        self._heard: list[_Heard] = []
        self._announced: set[str] = set()
        self._undo: list[Any] = []

    async def start(self, terms: Terms) -> None:
        page, script = self._page, self._tabs.script
        about = {"binding": f"__trajcache_{os.urandom(4).hex()}", "terms": attrs.asdict(terms)}
        message = json.dumps(script.encode("watch", about))
        page.on("request", self._on_request)
        self._undo.append(await result_of(page.expose_binding(about["binding"], self._on_message)))
        self._undo.append(
            await result_of(page.add_init_script(f"({expression(install=True)})({message})"))
        )
        await self._tell_every_frame("watch", **about)

    async def stop(self) -> None:
        self.paused = True
        self._page.remove_listener("request", self._on_request)
        if self._page.is_closed():
            return
        for each in self._undo:
            await self._tabs.wire.undo(each)
        await self._tell_every_frame("unwatch")

    async def take(self) -> list[Watched]:
        """What has been heard since the last call, once its effects are over."""
        with suppress(DocumentReplaced):
            await self._tabs.script.call(self._tabs.live().main_frame, "state")
        if not self._heard:
            return []
        last = await self._heard[-1].settling.effects()
        heard, self._heard = self._heard, []
        self._announced.clear()
        effects = [*(each.settling.so_far() for each in heard[:-1]), last]
        return [
            evolve(each.watched, effects=seen) for each, seen in zip(heard, effects, strict=True)
        ]

    async def _tell_every_frame(self, op: str, **arguments: Any) -> None:
        for frame in self._page.frames:
            if frame.url:
                with suppress(DocumentReplaced):
                    await self._tabs.script.call(frame, op, limit=2, **arguments)

    def _hear(self, watched: Watched, before: dict[str, Any], frame: Any) -> None:
        if self._heard:
            self._heard[-1].settling.after = before
        command = Command(watched.verb, timeout=self._timeout, learn=True, follow_tab=True)
        settling = Settling(self._tabs, command, frame)
        settling.before = before
        self._heard.append(_Heard(watched, settling))
        self._tabs.heard_input = True

    def _on_message(self, source: dict[str, Any], text: str) -> None:
        message, frame = json.loads(text), source["frame"]
        if self.paused:
            return
        if "leaving" in message:
            self._announced.add(message["leaving"].partition("#")[0])
            self._heard = [
                h
                for h in self._heard
                if not (h.watched.verb == "goto" and h.watched.text in self._announced)
            ]
            return
        found = message.get("survey") or {}
        survey = survey_from(found, frame, self._page.url) if "reference" in found else None
        if "becomes" not in message:
            watched = Watched(message["verb"], survey, message.get("text"))
            last = self._heard[-1].watched if self._heard else None
            # The click that put the caret in a field is part of filling it.
            if (
                watched.verb == "fill"
                and last
                and last.verb == "click"
                and last.survey
                and survey
                and last.survey.target == survey.target
            ):
                self._heard.pop()
            self._hear(watched, message["before"], frame)
        elif self._heard:
            if message["becomes"] == "double_click" and len(self._heard) > 1:
                del self._heard[-2]
            last_heard = self._heard[-1]
            last_heard.watched = evolve(
                last_heard.watched, verb=message["becomes"], text=message.get("text"), to=survey
            )

    def _on_request(self, request: Any) -> None:
        """A navigation that the page did not announce came from outside it: a ``goto``."""
        if self.paused or not request.is_navigation_request() or request.redirected_from:
            return
        if (
            request.frame.parent_frame is None
            and request.method == "GET"
            and request.url not in self._announced
        ):
            self._hear(Watched("goto", None, request.url), {"url": self._page.url}, None)
