"""Letting a person click on what a check or a capture is about."""

from contextlib import suppress
from importlib.resources import files
from typing import Self

from attrs import frozen
from playwright.sync_api import ElementHandle, Error, Frame, JSHandle, Page

_SCRIPT = files(__package__).joinpath("pointing.js").read_text(encoding="utf-8").rstrip(";\n")


@frozen
class Pick:
    """An element, its text, and the part of that which the person selected, if any."""

    element: ElementHandle
    text: str
    selection: str
    is_field: bool


class Pointing:
    """While it is entered, a click in any frame picks an element, and the app does not see it."""

    def __init__(self, page: Page) -> None:
        self._page = page
        self._pickers: dict[Frame, JSHandle] = {}

    def __enter__(self) -> Self:
        self.picked()
        return self

    def __exit__(self, *_: object) -> None:
        for picker in self._pickers.values():
            with suppress(Error):
                picker.evaluate("picker => picker.stop()")

    def picked(self) -> Pick | None:
        """What has been clicked, if anything. A document that is new since the last call joins."""
        for frame in self._page.frames:
            try:
                if frame not in self._pickers:
                    self._pickers[frame] = frame.evaluate_handle(_SCRIPT)
                elif pick := _pick_of(self._pickers[frame]):
                    return pick
            except Error:
                self._pickers.pop(frame, None)
        return None


def _pick_of(picker: JSHandle) -> Pick | None:
    element = picker.get_property("element").as_element()
    if element is None:
        return None
    is_field = element.evaluate("element => element.matches('input, textarea, select')")
    text = (
        element.input_value() if is_field else element.evaluate("e => e.innerText ?? e.textContent")
    )
    selection = picker.get_property("selection").json_value()
    return Pick(element, " ".join(text.split()), " ".join(selection.split()), is_field)
