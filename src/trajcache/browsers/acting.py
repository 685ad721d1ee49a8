"""Sending real input to an element, under the guard, and reading back the result (rule 5)."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from trajcache.browsers.devtools import Call
from trajcache.browsers.locating import Handle, preparation, want_of
from trajcache.browsers.script import DocumentReplaced
from trajcache.browsers.tabs import Tabs
from trajcache.browsers.wire import PlaywrightError, result_of
from trajcache.core.actions import SETTING
from trajcache.core.browser import Command
from trajcache.core.errors import ActionError, BrowserError, NotDelivered, first_line

_CONFIRM_MS = 200
_SLOWEST_INPUT = 5.0
"""Seconds for input to arrive, however short the timeout. Once sent it cannot be taken back."""
_READ_BACK = 0.5
"""Seconds that a control may take to show what was put in it, when nothing is on its way."""

Input = Callable[[], Call]


class Acting:
    """One command on one element. ``before`` and ``after`` are the page's states around it.

    ``ahead`` asks the page for the next target, once this command has plainly done its work.
    """

    def __init__(self, tabs: Tabs, command: Command, handle: Handle) -> None:
        self.before: dict[str, Any] = {}
        self.after: dict[str, Any] | None = None
        self.ahead: dict[str, Any] | None = None
        self.press_only = False
        self.needless = False
        self._reached = False
        self._tabs = tabs
        self._page = tabs.live()
        self._command = command
        self._handle = handle
        self._patience = max(command.timeout, _SLOWEST_INPUT)
        self._text = command.text or ""
        self._about: dict[str, Any] = {
            "handle": handle.reference,
            "target": handle.target,
            "verb": command.verb,
            "watch": command.watch,
        }
        if command.verb in SETTING:
            self._about["text"] = self._text

    async def run(self) -> None:
        verb = self._command.verb
        prepared = self._handle.prepared or await self._prepare()
        self.before = prepared.get("before", {})
        readiness = prepared["readiness"]
        if self._command.then and self._handle.frame.parent_frame is None:
            want = want_of(self._command.then.wanted[0], self._command.then.values)
            state = {key: self.before.get(key) for key in ("url", "errors")}
            self.ahead = {"want": want, "navigates": self._command.navigates, **state}
            self._about["ahead"] = self.ahead
        if readiness == "unfocused" and verb != "press":
            await self._send(
                self._clicker(),
                self._about | {"verb": "click", "text": None, "ahead": None},
                arm=True,
            )
            readiness = (await self._prepare())["readiness"]
        if readiness == "gone":
            raise NotDelivered("the element changed before it could be used")
        if readiness == "unfocused":
            raise NotDelivered("the element does not take the keyboard's focus")
        if readiness == "done" or (readiness == "empty" and not self._text):
            self.needless = True
            await self._confirm()
        elif readiness == "assign":
            await self._judge(await self._call("assign", **self._about))
        elif verb == "fill":
            await self._fill()
        elif verb == "upload":
            await self._upload()
        else:
            await self._judge(await self._send(self._input(), self._about))

    async def _prepare(self, **changes: Any) -> dict[str, Any]:
        arguments = self._about | preparation(self._command) | changes
        prepared = await self._call("prepare", **arguments)
        return prepared or {"readiness": "gone"}

    async def _call(self, op: str, **arguments: Any) -> dict[str, Any] | None:
        """An operation's result, or None if the page has moved on."""
        try:
            limit = self._patience + 1
            answer = await self._tabs.script.call(self._handle.frame, op, limit=limit, **arguments)
        except DocumentReplaced:
            return None
        except BrowserError:
            if self._page.is_closed() and self._tabs.open:
                return None
            raise
        return dict(answer.result or {})

    async def _confirm(self) -> None:
        self.after = (await self._call("confirm", **self._about) or {}).get("after")

    def _clicker(self, **options: Any) -> Input:
        click = self._tabs.wire.method(self._page.mouse, "click")
        return lambda: click(*self._handle.at, **options)

    def _input(self) -> Input:
        method, at = self._tabs.wire.method, self._handle.at
        mouse, keyboard = self._page.mouse, self._page.keyboard

        async def hover() -> None:
            await method(mouse, "move")(at[0] - 1, at[1])
            await method(mouse, "move")(*at)

        async def scroll() -> None:
            dx, dy = map(float, (self._text or "0,600").split(","))
            await method(mouse, "move")(*at)
            await method(mouse, "wheel")(dx, dy)

        async def drag() -> None:
            assert self._command.to
            await method(mouse, "move")(*at)
            await method(mouse, "down")()
            await method(mouse, "move")(*self._command.to.handle.at, steps=8)
            await method(mouse, "up")()

        inputs: dict[str, Input] = {
            "double_click": self._clicker(click_count=2),
            "right_click": self._clicker(button="right"),
            "hover": hover,
            "scroll": scroll,
            "drag": drag,
            "type": lambda: method(keyboard, "type")(self._text),
            "press": lambda: method(keyboard, "press")(self._text),
        }
        return inputs.get(self._command.verb) or self._clicker()

    async def _send(
        self, send: Input, about: dict[str, Any], *, arm: bool = False, whole: bool = False
    ) -> dict[str, Any] | None:
        """Send input, and learn what became of it.

        For a single event, the question travels ahead of the input and waits for it in the page:
        that saves a round trip, and it is answered before any navigation can swallow it.
        """
        script, frame = self._tabs.script, self._handle.frame
        if arm and (await self._prepare(verb=about["verb"]))["readiness"] in ("gone", "unfocused"):
            if self._reached:
                raise ActionError("the control does not keep the text")
            raise NotDelivered("the element changed before it could be used")
        ahead = not whole and about["verb"] in ("click", "set_checked", "fill", "press")
        waiting = {"wait": _CONFIRM_MS, "console": about["verb"] == "set_checked", **about}
        question = [script.start(frame, "confirm", **waiting)] if ahead else []
        patience = self._patience + len(self._text) / 20
        *replies, sent = await self._tabs.wire.together(*question, send(), seconds=patience)
        if isinstance(sent, PlaywrightError) and not self._page.is_closed():
            if "crash" not in str(sent):
                raise ActionError(first_line(sent).partition(": ")[2] or first_line(sent))
            self._tabs.live()
        if replies and (isinstance(replies[0], str) or not self._page.is_closed()):
            try:
                result = script.finish(
                    frame, replies[0] if isinstance(replies[0], str) else None
                ).result
            except DocumentReplaced:
                return None
            if result["delivery"] != "pending":
                return dict(result)
        if any(each.navigates for each in self._tabs.traffic.awaited()):
            return None
        return await self._call("confirm", **about)

    async def _judge(self, result: dict[str, Any] | None, patience: float = _READ_BACK) -> None:
        """Raise unless the input arrived and the control reads as wanted."""
        if result is None:
            return
        delivery = result["delivery"]
        if delivery == "cancelled":
            raise NotDelivered("another element came under the pointer, so the input was cancelled")
        if delivery == "armed":
            raise ActionError("the input did not reach the element")
        if delivery == "swapped" and not self._command.press_only:
            raise ActionError("the page swapped the element during the click, so nothing happened")
        self.press_only = delivery in ("pressed", "swapped") and self._command.verb == "click"
        began = time.monotonic()
        while result and not result["held"]:
            busy = self._tabs.traffic.awaited()
            if time.monotonic() - began > (self._command.timeout if busy else patience):
                what = (
                    "stays as it was" if self._command.verb != "fill" else "does not keep the text"
                )
                raise ActionError(f"the control {what}")
            result = await self._call("readBack", **self._about)
        self.after = result and result["after"]

    async def _fill(self) -> None:
        text, command = self._text, self._command
        insert, press, type_ = (
            self._tabs.wire.method(self._page.keyboard, name)
            for name in ("insert_text", "press", "type")
        )
        typeable = bool(text) and "\n" not in text and "\t" not in text

        async def by_keys() -> None:
            await press("Delete")
            await type_(text)

        async def with_last_key() -> None:
            await insert(text[:-1])
            await type_(text[-1])

        if typeable and command.keys:
            result = await self._send(lambda: type_(text), self._about, whole=True)
        elif typeable and command.last_key:
            send = with_last_key if len(text) > 1 else lambda: type_(text)
            result = await self._send(send, self._about, whole=True)
        else:
            result = await self._send(
                lambda: insert(text) if text else press("Delete"), self._about
            )
        if result and typeable and self._may_try_again(result):
            # A mask may refuse pasted text, and a picker may rewrite its field at each key.
            self._reached = result["delivery"] != "armed"
            otherwise = (lambda: insert(text)) if command.keys else by_keys
            result = await self._send(otherwise, self._about, arm=True, whole=True)
        if result and result["held"] and result["delivery"] != "cancelled":
            result["delivery"] = "delivered"
        await self._judge(result)

    def _may_try_again(self, result: dict[str, Any]) -> bool:
        """Not if the app may have taken the text: it wrote, or emptied the field after the keys."""
        if result["delivery"] == "cancelled" or result["held"]:
            return False
        is_taken = self._command.keys and result["blank"] and result["delivery"] != "armed"
        return not (is_taken or any(each.writes for each in self._tabs.traffic.caused))

    async def _upload(self) -> None:
        paths = self._text.split("\n")
        if missing := [path for path in paths if not Path(path).is_file()]:
            raise ActionError(f"there is no file {missing[0]}")
        timeout = self._command.timeout * 1000
        element = await self._tabs.script.element(self._handle.frame, self._handle.reference)
        choosers: list[Any] = []

        def on_chooser(chooser: Any) -> None:
            choosers.append(chooser)
            self._tabs.wire.wake()

        self._page.on("filechooser", on_chooser)
        try:
            if await result_of(element.get_attribute("type")) == "file":
                await result_of(element.set_input_files(paths, timeout=timeout))
            else:
                await self._judge(
                    await self._send(self._clicker(), self._about | {"verb": "click"}, arm=True)
                )
                began = time.monotonic()
                while not choosers and time.monotonic() - began < self._command.timeout:
                    await self._tabs.wire.wait(0.1)
                if not choosers:
                    raise ActionError("clicking it asks for no file")
                await result_of(choosers[0].set_files(paths, timeout=timeout))
            await result_of(element.dispose())
        except PlaywrightError as error:
            raise ActionError(first_line(error)) from None
        finally:
            self._page.remove_listener("filechooser", on_chooser)
        await self._confirm()
