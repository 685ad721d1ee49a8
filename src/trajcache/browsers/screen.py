"""A backend with no elements: screenshots, a mouse and keys."""

import inspect
import io
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

from trajcache.core.browser import Command, Found, NotFound, Observation, Search
from trajcache.core.errors import ActionError, BrowserError, TrajcacheError, UsageError
from trajcache.core.pictures import Picture, Point

Call = Callable[[], Any]

SELECT_ALL = ("Control+a", "Control+Shift+End")
"""In Tk and some other X programs the first only goes to the start. Elsewhere it is enough."""

_INSTEAD = {
    "select": "click the list, then the option",
    "set_checked": "click the box if it is not as wanted",
    "upload": "click the button, then type the path into the file dialog",
}


class Screen:
    """Anything that shows a picture and takes a mouse and keys: a desktop, a VM, a VNC session.

    Targets are points ``(x, y)`` in the screenshot's pixels. The host supplies plain functions, or
    under ``AsyncCachedAgent`` either kind:

    - ``screenshot()`` returns a PNG's bytes or a Pillow image.
    - ``click(x, y)``, ``type(text)`` and ``press(key)``, with Playwright's key names: "Enter",
      "Control+a".
    - Optionally ``double_click(x, y)``, ``right_click(x, y)``, ``hover(x, y)``,
      ``drag(x, y, to_x, to_y)`` and ``scroll(x, y, dx, dy)``. An agent that wants a missing one is
      told to find another way.

    A fill is a click, the keys ``select_all``, and the text.
    """

    def __init__(
        self,
        *,
        screenshot: Callable[[], Any],
        click: Callable[[int, int], object],
        type: Callable[[str], object],
        press: Callable[[str], object],
        double_click: Callable[[int, int], object] | None = None,
        right_click: Callable[[int, int], object] | None = None,
        hover: Callable[[int, int], object] | None = None,
        drag: Callable[[int, int, int, int], object] | None = None,
        scroll: Callable[[int, int, int, int], object] | None = None,
        select_all: str | Sequence[str] = SELECT_ALL,
    ) -> None:
        needed = {"screenshot": screenshot, "click": click, "type": type, "press": press}
        optional = {"double_click": double_click, "right_click": right_click, "hover": hover}
        given = {**optional, "drag": drag, "scroll": scroll}
        self._functions: dict[str, Any] = needed | {k: f for k, f in given.items() if f is not None}
        for name, function in self._functions.items():
            if not callable(function):
                raise UsageError(f"Screen({name}=...) takes a function, not {function!r:.60}.")
        self._select_all = (select_all,) if isinstance(select_all, str) else tuple(select_all)
        self._size: tuple[int, int] | None = None

    @classmethod
    def desktop(cls, monitor: int = 1) -> Screen:
        """This computer's own screen, mouse and keyboard. It needs the extra ``desktop``.

        Monitors count from 1; 0 is all of them as one.
        """
        from trajcache.browsers.desktop import Desktop

        desktop = Desktop(monitor)
        return cls(
            screenshot=desktop.screenshot,
            click=desktop.click,
            type=desktop.type,
            press=desktop.press,
            double_click=partial(desktop.click, times=2),
            right_click=partial(desktop.click, button="right"),
            hover=desktop.hover,
            drag=desktop.drag,
            scroll=desktop.scroll,
            select_all=desktop.select_all or SELECT_ALL,
        )

    def screenshot(self) -> bytes | Awaitable[bytes]:
        """The screen as a PNG."""
        return _in_turn([self._call("screenshot")], self._as_png)

    def observe(self, find: str | None = None) -> Observation | Awaitable[Observation]:
        """The screen's picture and size. There is no outline."""
        return _in_turn([self._call("screenshot")], self._as_observation)

    def locate(self, search: Search) -> Found | NotFound:
        """The first recorded point. It is for a detector to say whether and where it is now."""
        for index, wanted in enumerate(search.wanted):
            target, snapshot = wanted.action.target, wanted.action.pre_check_snapshot
            if target is None or target.kind == "point":
                return Found(index, snapshot.coordinates if snapshot else None)
        return NotFound("absent", "the step was recorded on a page, and a screen has no elements")

    def perform(self, command: Command) -> Awaitable[None] | None:
        """Send the input. A key or text with a target is sent after a click on that target."""
        return _in_turn(self._calls(command), lambda _: None, secret=command.secret)

    def _calls(self, command: Command) -> list[Call]:
        verb, text = command.verb, command.text or ""
        at = command.found.point if command.found else None
        match verb:
            case "click" | "double_click" | "right_click" | "hover":
                return [self._call(verb, *self._place(at))]
            case "drag":
                to = command.to.point if command.to else None
                return [self._call(verb, *self._place(at), *self._place(to))]
            case "scroll":
                width, height = self._size or (1, 1)
                across, down = (round(float(part)) for part in text.split(","))
                place = self._place(at or Point(width // 2, height // 2))
                return [self._call(verb, *place, across, down)]
            case "type" | "press":
                focus = [self._call("click", *self._place(at))] if at else []
                return [*focus, self._call(verb, text)]
            case "fill":
                return [
                    self._call("click", *self._place(at)),
                    *(self._call("press", key) for key in self._select_all),
                    self._call("type", text) if text else self._call("press", "Backspace"),
                ]
        raise ActionError(
            f"A screen cannot {verb.replace('_', ' ')}: "
            f"{_INSTEAD.get(verb, 'use the mouse and keys, as a person would')}."
        )

    def _call(self, name: str, *arguments: object) -> Call:
        if name not in self._functions:
            raise ActionError(f"This Screen was given no {name} function. Find another way.")
        return partial(self._functions[name], *arguments)

    def _place(self, point: Point | None) -> tuple[int, int]:
        if point is None:
            raise ActionError("A screen has no elements: give the target as a point (x, y).")
        width, height = self._size or (point.x + 1, point.y + 1)
        if not (0 <= point.x < width and 0 <= point.y < height):
            raise ActionError(f"The point ({point.x}, {point.y}) is off the screen.")
        return point.x, point.y

    def _as_png(self, shot: object) -> bytes:
        from PIL import Image

        if not isinstance(shot, bytes | Image.Image):
            raise UsageError(
                f"Screen's screenshot function returned {type(shot).__name__}. "
                "It must return a PNG's bytes or a Pillow image."
            )
        image = Image.open(io.BytesIO(shot)) if isinstance(shot, bytes) else shot
        self._size = image.size
        if isinstance(shot, bytes) and image.format == "PNG":
            return shot
        image.convert("RGB").save(png := io.BytesIO(), "PNG", compress_level=2)
        return png.getvalue()

    def _as_observation(self, shot: object) -> Observation:
        picture = Picture.of(self._as_png(shot))
        width, height = self._size or (0, 0)
        return Observation(width=width, height=height, pixels_only=True, picture=picture)


@contextmanager
def _reported(secret: bool) -> Iterator[None]:
    """A host's function that fails may have sent half its input, so nothing may try again."""
    try:
        yield
    except TrajcacheError:
        raise
    except Exception as error:
        # The error of a command line or an HTTP client often quotes what was being typed.
        detail = "" if secret else f": {error}"
        failure = BrowserError(f"The screen failed with {type(error).__name__}{detail}")
        raise failure from (None if secret else error)


def _in_turn[T](
    calls: list[Call], finish: Callable[[Any], T], *, secret: bool = False
) -> T | Awaitable[T]:
    """Make the calls in order. From the first that is async, the rest become a coroutine."""

    async def rest(pending: Awaitable[Any], remaining: list[Call]) -> T:
        import asyncio

        with _reported(secret):
            result = await pending
            for call in remaining:
                result = await asyncio.to_thread(call)
                result = await result if inspect.isawaitable(result) else result
            return finish(result)

    with _reported(secret):
        for index, call in enumerate(calls):
            if inspect.isawaitable(result := call()):
                return rest(result, calls[index + 1 :])
        return finish(result)
