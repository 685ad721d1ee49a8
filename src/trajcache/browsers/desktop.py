"""This computer's own screen, mouse and keyboard, through mss and pynput."""

import re
import sys
import time
from typing import Any

from PIL import Image

from trajcache.browsers.spare_keys import SpareKeys
from trajcache.core.errors import ActionError, BrowserError, UsageError

_MAC = sys.platform == "darwin"
_KEYS = {
    "control": "ctrl",
    "meta": "cmd",
    "controlormeta": "cmd" if _MAC else "ctrl",
    "escape": "esc",
    "arrowup": "up",
    "arrowdown": "down",
    "arrowleft": "left",
    "arrowright": "right",
    "pageup": "page_up",
    "pagedown": "page_down",
    "capslock": "caps_lock",
    "contextmenu": "menu",
    "printscreen": "print_screen",
}
"""Playwright's key names that pynput spells otherwise."""
_PIXELS_PER_NOTCH = 100
_DRAG_STEPS = 10


class Desktop:
    """One monitor. Its screenshots are in the mouse's units, so a scaled display is scaled down."""

    select_all = "Meta+a" if _MAC else None

    def __init__(self, monitor: int) -> None:
        try:
            import mss
            from pynput import keyboard, mouse

            with mss.MSS() as grabber:
                count = len(grabber.monitors) - 1
            self._mouse, self._keyboard = mouse.Controller(), keyboard.Controller()
            self._spare_keys = SpareKeys() if sys.platform == "linux" else None
        except ModuleNotFoundError as error:
            raise UsageError(
                f"Screen.desktop() needs {error.name}. Install trajcache with the extra 'desktop'."
            ) from error
        except Exception as error:
            raise BrowserError(
                f"The desktop cannot be opened. On Linux, DISPLAY must name an X server. {error}"
            ) from error
        if not 0 <= monitor <= count:
            raise UsageError(
                f"There is no monitor {monitor}: choose from 1 to {count}, or 0 for all."
            )
        self._grabber, self._monitor = mss.MSS, monitor
        self._named, self._buttons = keyboard.Key.__members__, mouse.Button
        self.screenshot()

    def screenshot(self) -> Image.Image:
        # An async host calls from any thread, and a grabber belongs to the one that made it.
        with self._grabber() as grabber:
            area = grabber.monitors[self._monitor]
            shot = grabber.grab(area)
        self._left, self._top = area["left"], area["top"]
        image = Image.frombytes("RGB", shot.size, shot.raw, "raw", "BGRX")
        return image.resize((area["width"], area["height"]), Image.Resampling.BOX)

    def hover(self, x: int, y: int) -> None:
        self._mouse.position = (self._left + x, self._top + y)

    def click(self, x: int, y: int, *, button: str = "left", times: int = 1) -> None:
        self.hover(x, y)
        self._mouse.click(self._buttons[button], times)

    def drag(self, x: int, y: int, to_x: int, to_y: int) -> None:
        self.hover(x, y)
        self._mouse.press(self._buttons.left)
        try:
            for step in range(1, _DRAG_STEPS + 1):
                # Toolkits fold moves that come at once into one, and then see no drag.
                time.sleep(0.01)
                share = step / _DRAG_STEPS
                self.hover(round(x + (to_x - x) * share), round(y + (to_y - y) * share))
        finally:
            self._mouse.release(self._buttons.left)

    def scroll(self, x: int, y: int, across: int, down: int) -> None:
        self.hover(x, y)
        self._mouse.scroll(_notches(across), -_notches(down))

    def type(self, text: str) -> None:
        text = text.replace("\r\n", "\n")
        if self._spare_keys:
            self._spare_keys.type(text, self._keyboard.type)
        else:
            self._keyboard.type(text)

    def press(self, chord: str) -> None:
        *held, last = map(self._key, re.split(r"(?<=[^+])\+", chord))
        with self._keyboard.pressed(*held):
            self._keyboard.tap(last)

    def _key(self, name: str) -> Any:
        if len(name) == 1:
            return name
        if code := re.fullmatch(r"Key([A-Z])|Digit(\d)", name):
            return (code[1] or code[2]).lower()
        if key := self._named.get(_KEYS.get(name.lower(), name.lower())):
            return key
        raise ActionError(f"There is no key '{name}'. Use names such as Enter, Tab or Control+a.")


def _notches(pixels: int) -> int:
    return round(pixels / _PIXELS_PER_NOTCH) or (pixels > 0) - (pixels < 0)
