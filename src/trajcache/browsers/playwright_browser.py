"""The browser backend over a Playwright page, sync or async."""

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any, Literal

from trajcache.browsers.acting import Acting
from trajcache.browsers.camera import Camera
from trajcache.browsers.frames import placement
from trajcache.browsers.locating import Locating, rendered, timer_rounds
from trajcache.browsers.opening import let_it_open
from trajcache.browsers.script import DocumentReplaced, gone
from trajcache.browsers.settling import Settling
from trajcache.browsers.surveying import Surveyor
from trajcache.browsers.tabs import Tabs
from trajcache.browsers.watching import Watcher
from trajcache.browsers.wire import PlaywrightError, result_of
from trajcache.core.actions import Condition, Target, Verb
from trajcache.core.browser import Command, Found, NotFound, Observation, Search
from trajcache.core.elements import Effects, Reveals, Survey, Terms, Watched
from trajcache.core.errors import ActionError, BrowserError, first_line
from trajcache.core.pictures import Picture
from trajcache.core.secrets import Value

_LOAD_PATIENCE = 30.0


class PlaywrightBrowser:
    """An ``ElementBrowser``. Over a sync page its coroutines never suspend: see ``core.calls``.

    It listens to the page from the moment that it is made, until ``close``. With ``filmed``, a
    picture will be asked for at each action, so the screencast starts before the first search.
    """

    def __init__(self, page: Any, *, filmed: bool = False) -> None:
        self._filmed = filmed
        self._tabs = Tabs(page)
        self._surveyor = Surveyor(self._tabs)
        self._camera = Camera(self._tabs)
        self._settling: Settling | None = None
        self._watcher: Watcher | None = None
        self._guarding = False
        self._timing = False

    @property
    def page(self) -> Any:
        """The tab that is acted on."""
        with suppress(BrowserError):
            self._tabs.live()
        return self._tabs.current

    @property
    def url(self) -> str:
        return str(self._tabs.live().url)

    async def observe(self, find: str | None = None, terms: tuple[str, ...] = ()) -> Observation:
        await let_it_open(self._tabs)
        page, script = self._tabs.live(), self._tabs.script
        top = await script.call_steadily(page.main_frame, "outline", terms=terms, find=find)
        self._surveyor.frames = []
        text = await self._with_frames(page.main_frame, top.result["text"], find, terms)
        tabs = [f"{tab.url}{' (current)' * (tab is page)}" for tab in self._tabs.open]
        size = top.result["width"], top.result["height"]
        return Observation(top.url, top.title, text, *size, tuple(tabs) if len(tabs) > 1 else ())

    async def _with_frames(
        self, frame: Any, text: str, find: str | None, terms: tuple[str, ...]
    ) -> str:
        """An outline with those of the frames in it put in their places."""
        script, frames = self._tabs.script, self._surveyor.frames
        for child in frame.child_frames[:12]:
            with suppress(DocumentReplaced):
                reference = (await placement(script, child)).reference
                line = re.search(rf"^( *)\[{reference}\] frame.*$", text, re.M)
                if not line or not child.url:
                    continue
                inner = (
                    await script.call(child, "outline", limit=6, terms=terms, find=find)
                ).result["text"]
                frames.append(child)
                number = len(frames)
                inner = await self._with_frames(child, inner[:8000], find, terms)
                inner = re.sub(r"^( *)\[e", rf"\1[f{number}e", inner, flags=re.M)
                indented = "".join(f"\n{line[1]}  {each}" for each in inner.splitlines())
                text = text[: line.end()] + indented + text[line.end() :]
        return text

    async def locate(self, search: Search) -> Found | NotFound:
        settling, self._settling = self._settling, None
        ahead = settling.found_ahead() if settling and not self._timing else None
        self._tabs.traffic.end()
        commands = [wanted.command for wanted in search.wanted if wanted.command]
        if self._timing:
            await self.rest()
        if self._filmed and commands and not commands[0].learn:
            await self._camera.film()
        self._guarding |= bool(commands)
        self._timing = any(command.timers for command in commands)
        return await Locating(self._tabs, search).result(ahead)

    async def count(self, target: Target, values: Mapping[str, Value]) -> int:
        """How many elements of the top document fit ``target`` now."""
        frame = self._tabs.live().main_frame
        answer = await self._tabs.script.call_steadily(
            frame, "count", target=rendered(target, values)
        )
        return int(answer.result)

    async def perform(self, command: Command) -> None:
        handle = command.found.handle if command.found else None
        self._timing |= command.timers
        if handle is None:
            await self._perform_without_an_element(command)
            return
        if command.timers and handle.frame.parent_frame:
            # An editor in a frame is often run by the page around it, on that page's timers.
            top = self._tabs.live().main_frame
            await self._tabs.script.call_steadily(
                top, "state", first=True, timers=timer_rounds(command)
            )
        if command.navigates:
            self._camera.look_away()
        self._settling = settling = Settling(self._tabs, command, handle.frame)
        acting = Acting(self._tabs, command, handle)
        self._guarding = True
        try:
            await acting.run()
            self._guarding = command.then is not None
        finally:
            settling.before, settling.after = acting.before, acting.after
            settling.ahead = acting.ahead
            settling.press_only, settling.needless = acting.press_only, acting.needless

    async def _perform_without_an_element(self, command: Command) -> None:
        tabs, text = self._tabs, command.text or ""
        page = tabs.live()
        before = {}
        if command.verb not in ("goto", "switch_tab"):
            arguments = {"watch": command.watch, "first": True, "timers": timer_rounds(command)}
            before = (await tabs.script.call_steadily(page.main_frame, "state", **arguments)).result
        if command.verb == "switch_tab":
            if not text.isdigit() or int(text) >= len(tabs.open):
                raise ActionError(f"there is no tab {text}: the tabs are 0 to {len(tabs.open) - 1}")
            page = tabs.current = tabs.open[int(text)]
        if command.verb == "close_tab" and page is tabs.open[0]:
            raise ActionError("the first tab is the host's, and stays open")
        self._settling = Settling(tabs, command)
        self._settling.before = before
        load = {"wait_until": "commit", "timeout": max(command.timeout, _LOAD_PATIENCE) * 1000}
        calls = {
            "goto": lambda: page.goto(text, **load),
            "back": lambda: page.go_back(**load),
            "reload": lambda: page.reload(**load),
            "switch_tab": page.bring_to_front,
            "close_tab": page.close,
        }
        try:
            if command.verb in calls:
                await result_of(calls[command.verb]())
            else:
                await self._perform_at_a_point(page, command)
        except PlaywrightError as error:
            tabs.live()
            if "Download is starting" not in str(error):
                raise ActionError(first_line(error)) from None

    async def _perform_at_a_point(self, page: Any, command: Command) -> None:
        mouse, keyboard, verb, text = page.mouse, page.keyboard, command.verb, command.text or ""
        point = command.found.point if command.found else None
        if point and verb in ("hover", "scroll", "drag"):
            await result_of(mouse.move(point.x, point.y))
        elif point:
            button = "right" if verb == "right_click" else "left"
            await result_of(
                mouse.click(
                    point.x, point.y, button=button, click_count=1 + (verb == "double_click")
                )
            )
        if verb == "fill":
            await result_of(keyboard.press("ControlOrMeta+a"))
        if verb in ("fill", "type"):
            await result_of(keyboard.type(text) if text else keyboard.press("Delete"))
        elif verb == "press":
            await result_of(keyboard.press(text))
        elif verb == "scroll":
            await result_of(mouse.wheel(*map(float, text.split(","))))
        elif verb == "drag" and command.to and command.to.point:
            await result_of(mouse.down())
            await result_of(mouse.move(command.to.point.x, command.to.point.y, steps=8))
            await result_of(mouse.up())

    async def effects(self, wait: float = 0.0) -> Effects:
        return await self._settling.effects(wait) if self._settling else Effects()

    async def survey(
        self, pointer: Any, verb: Verb, terms: Terms, condition: Condition | None, timeout: float
    ) -> Survey:
        await self.rest()
        await let_it_open(self._tabs)
        return await self._surveyor.survey(pointer, verb, terms, condition, timeout)

    async def source_of(self, text: str, into: Survey, terms: Terms) -> Survey | None:
        return await self._surveyor.source_of(text, into, terms)

    async def is_labelled(self, text: str, words: tuple[str, ...], into: Survey) -> bool:
        asked = {"text": text, "words": words, "handle": into.handle.reference}
        answer = await self._tabs.script.call_steadily(into.handle.frame, "isLabelled", **asked)
        return bool(answer.result)

    async def picture(
        self, quality: Literal["exact", "fresh", "any"], reveals: Reveals | None
    ) -> Picture | None:
        data = await self._camera.picture(quality, reveals)
        return Picture.of(data, self._camera.scale_of(data)) if data else None

    async def screenshot(self) -> bytes:
        if (picture := await self._camera.picture("exact", None)) is None:
            raise BrowserError("The page could not be photographed.")
        return picture

    async def structure(self) -> str | None:
        with suppress(DocumentReplaced):
            return str(
                (await self._tabs.script.call(self.page.main_frame, "structure", limit=5)).result
            )
        return None

    async def pause(self, seconds: float) -> None:
        self._tabs.waiting = self._watcher is not None
        try:
            await self._tabs.wire.sleep(seconds)
        finally:
            self._tabs.waiting = False

    async def watch(self, terms: Terms, timeout: float) -> None:
        if self._watcher is None:
            self._watcher = Watcher(self._tabs, timeout)
            try:
                await self._watcher.start(terms)
            except PlaywrightError as error:
                raise gone(error) from None
        self._watcher.paused = self._tabs.heard_input = False

    async def watched(self) -> list[Watched]:
        if self._watcher is None:
            return []
        heard = await self._watcher.take()
        self._watcher.paused = True
        return heard

    async def unwatch(self) -> None:
        watcher, self._watcher = self._watcher, None
        if watcher:
            await watcher.stop()

    def meanwhile(self, work: Callable[[], None]) -> None:
        self._tabs.wire.meanwhile(work)

    async def rest(self) -> None:
        self._tabs.traffic.end()
        self._tabs.answer = self._settling = None
        if self._guarding or self._timing:
            self._guarding = self._timing = False
            await self._tabs.script.tell_all("rest")

    async def close(self) -> None:
        self._tabs.detach()
        with suppress(PlaywrightError):
            self._camera.look_away()
            await self._tabs.script.leave()
            await self._camera.close()
