"""The script that runs in the page: putting it there, and calling its operations."""

import json
import re
from contextlib import suppress
from functools import cache
from importlib.resources import files
from typing import Any

from attrs import frozen

from trajcache.browsers.devtools import Call, DevTools
from trajcache.browsers.wire import PlaywrightError, Wire, result_of
from trajcache.core.errors import BrowserError, first_line

_IMPORT = re.compile(
    r"^import .* from '\./(\w+)\.js';$|^import \{[^}]*\} from '\./(\w+)\.js';$", re.M
)
_UNNEEDED = re.compile(r"^\s*/\*\*(?:(?!\*/).)*\*/$|^\s*//[^\n]*$|^export |^ +", re.M | re.S)
ENTRY = "window[Symbol.for('trajcache')]"
_REPLACED = re.compile(
    "context was destroyed|Cannot find (default )?(execution )?context|no default context|navigat"
    "|[Ff]rame (was|has been|got) detached|not attached|Unable to adopt|Promise was collected"
)
PATIENCE = 30.0
"""Seconds, beyond what an operation is told to wait, before the page counts as not answering."""


@cache
def _source() -> str:
    """The modules of ``page/`` as one script, each after those that it imports."""
    modules: dict[str, str] = {}
    begun: set[str] = set()

    def add(name: str) -> None:
        if name not in begun:
            begun.add(name)
            text = files("trajcache.browsers").joinpath("page", f"{name}.js").read_text("utf-8")
            for found in _IMPORT.finditer(text):
                add(found[1] or found[2])
            modules[name] = _UNNEEDED.sub("", _IMPORT.sub("", text))

    add("main")
    joined = re.sub(r"\n+", "\n", "\n".join(modules.values()))
    # As ASCII, it passes through Playwright's driver and the browser a third sooner.
    return re.sub(r"[\x80-\uffff]", lambda found: f"\\u{ord(found[0]):04x}", joined)


@cache
def _setup() -> str:
    return f"if (!{ENTRY}) (() => {{'use strict';\n{_source()}}})();"


@cache
def _top_setup() -> str:
    return f"if (window === top) {_setup()}"


@cache
def expression(parameters: str = "json", arguments: str = "json", *, install: bool) -> str:
    """A function that calls the script, and gives null if it is not there."""
    setup = _setup() if install else ""
    return f"({parameters}) => {{ {setup} return {ENTRY}?.({arguments}) ?? null }}"


class DocumentReplaced(Exception):
    """The document went away during a call."""


@frozen
class Answer:
    """An operation's result, and the document that gave it."""

    result: Any
    url: str
    title: str
    origin: str


class Script:
    """Calls into frames, putting the script into each document that does not start with it."""

    def __init__(self, wire: Wire) -> None:
        self._wire = wire
        self._devtools = DevTools(wire, _top_setup())
        self._installed: set[Any] = set()
        self._visited: set[Any] = set()
        self._next_reference = 1

    async def leave(self) -> None:
        """Take the script out of every document, present and to come."""
        await self._send_all(self._devtools.parting(self._to_all("dispose")))
        self._devtools = DevTools(self._wire, _top_setup())
        self._installed.clear()
        self._visited.clear()

    def note_new_document(self, frame: Any) -> None:
        self._installed.discard(frame)

    def _lacks_it(self, frame: Any) -> bool:
        return frame not in self._installed and not self._devtools.reaches(frame)

    def encode(self, op: str, arguments: dict[str, Any]) -> str:
        return json.dumps({"op": op, "next": self._next_reference, **arguments})

    def start(
        self, frame: Any, op: str, *, install: bool = False, console: bool = False, **arguments: Any
    ) -> Call:
        """A call to send with ``Wire.together``. ``finish`` reads what comes back.

        With ``console``, the operation is given ``getEventListeners`` if the browser has it.
        """
        if frame not in self._visited:
            self._visited = {frame, *(each for each in self._visited if not each.is_detached())}
            self._installed &= self._visited
        message = self.encode(op, arguments)
        return self._evaluate(frame, message, install or self._lacks_it(frame), console)

    async def _evaluate(self, frame: Any, message: str, install: bool, console: bool) -> Any:
        if not self._devtools.reaches(frame):
            return await self._wire.method(frame, "evaluate")(expression(install=install), message)
        if install:
            await self._devtools.evaluate(frame, _setup())
        source = f"{ENTRY}?.({json.dumps(message)}{', getEventListeners' * console})"
        return await self._devtools.evaluate(frame, source, console=console)

    async def inspect(self, frame: Any, op: str, **arguments: Any) -> Any:
        """An operation that needs ``getEventListeners``. None where the browser lacks that."""
        if not self._devtools.reaches(frame):
            return None
        return (await self.call(frame, op, console=True, **arguments)).result

    def finish(self, frame: Any, reply: str | BaseException | None) -> Answer:
        if not isinstance(reply, str):
            self._installed.discard(frame)
            raise _explained(frame, reply)
        self._installed.add(frame)
        self._visited.add(frame)
        data = json.loads(reply)
        self._next_reference = max(self._next_reference, data["next"])
        return Answer(data.get("result"), data["url"], data["title"], data["origin"])

    async def call(
        self, frame: Any, op: str, *, limit: float | None = None, **arguments: Any
    ) -> Answer:
        """Raises ``DocumentReplaced``, or ``BrowserError`` if the page is gone or hangs."""
        seconds = limit or PATIENCE + arguments.get("wait", 0) / 1000
        reply: str | BaseException | None = None
        await self._devtools.connect(frame)
        for install in (False, True):
            try:
                reply = await self._wire.run(
                    self.start(frame, op, install=install, **arguments), seconds
                )
            except (PlaywrightError, TimeoutError) as error:
                reply = DocumentReplaced() if limit and isinstance(error, TimeoutError) else error
            if reply is not None:
                break
        return self.finish(frame, reply)

    async def call_steadily(self, frame: Any, op: str, **arguments: Any) -> Answer:
        """``call``, made again if the frame navigates meanwhile."""
        for _ in range(20):
            with suppress(DocumentReplaced):
                return await self.call(frame, op, **arguments)
            await self._wire.sleep(0.02)
        raise BrowserError("The page keeps navigating, and cannot be read.")

    async def call_on(self, element: Any, frame: Any, op: str, **arguments: Any) -> Answer:
        """Call with a Playwright element handle, which lies in ``frame``."""
        for install in (self._lacks_it(frame), True):
            function = expression("el, json", "json, el", install=install)
            try:
                reply = await result_of(element.evaluate(function, self.encode(op, arguments)))
            except PlaywrightError as error:
                reply = error
            if reply is not None:
                break
        return self.finish(frame, reply)

    async def element(self, frame: Any, reference: str) -> Any:
        """Playwright's handle for an element reference. The caller disposes of it."""
        arguments = self.encode("element", {"handle": reference})
        handle = await result_of(frame.evaluate_handle(expression(install=False), arguments))
        return handle.as_element()

    async def tell_all(self, op: str) -> None:
        """Send ``op`` to each document that has the script, if it is still there and answers."""
        await self._send_all(self._to_all(op))

    def _to_all(self, op: str) -> list[Call]:
        frames = (f for f in self._visited if not (f.is_detached() or f.page.is_closed()))
        return [self._evaluate(frame, self.encode(op, {}), False, False) for frame in frames]

    async def _send_all(self, calls: list[Call]) -> None:
        if calls:
            with suppress(PlaywrightError, TimeoutError):
                await self._wire.together(*calls, seconds=1)


def _explained(frame: Any, error: BaseException | None) -> BaseException:
    if isinstance(error, TimeoutError):
        return BrowserError(
            f"The page has not answered for {PATIENCE:.0f} seconds. A script in it may be stuck, "
            "or a native dialog may be waiting for the host's own handler."
        )
    if error is None or isinstance(error, DocumentReplaced):
        return DocumentReplaced()
    if frame.page.is_closed() or re.search("been closed|crashed", first_line(error)):
        return gone(error)
    if _REPLACED.search(first_line(error)):
        return DocumentReplaced()
    return BrowserError(f"trajcache's script failed in the page: {error}")


def gone(error: BaseException | None = None) -> BrowserError:
    what = "has crashed" if "crash" in str(error) else "is closed"
    return BrowserError(
        f"The page {what}. Keep the page and its browser open until the agent's block has ended, "
        "and give a new page to a new agent."
    )
