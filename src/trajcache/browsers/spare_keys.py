"""Typing any character under X, by putting it on a key that the keyboard does not have.

pynput does this too, but puts four characters on a key, and programs read two of them wrongly.
"""

import time
from collections.abc import Callable

from trajcache.core.errors import ActionError

_UNICODE = 0x01000000
_LAST_LETTER_KEY = 100
_TIME_TO_READ = 0.3
"""X does not say when a program has read a key or a new layout, so it is given this long."""


class SpareKeys:
    """The key codes that have no symbol, or one that was lent to them earlier."""

    def __init__(self) -> None:
        from Xlib.display import Display

        self._display = Display()

    def type(self, text: str, type_ascii: Callable[[str], object]) -> None:
        """Type ``text``, in as many parts as it takes to find a key for each other character."""
        while not text.isascii():
            keys = self._lend(text)
            while text and (text[0].isascii() or text[0] in keys):
                if text[0] in keys:
                    self._tap(keys[text[0]])
                else:
                    type_ascii(text[0])
                text = text[1:]
        type_ascii(text)

    def _lend(self, text: str) -> dict[str, int]:
        """Keys for as many of the first characters in ``text`` as there are keys."""
        spare = self._spare()
        if not spare:
            raise ActionError("The keyboard layout has no spare key to type other alphabets with.")
        wanted = list(dict.fromkeys(c for c in text if not c.isascii()))[: len(spare)]
        lent = {symbol: code for code, symbol in spare.items()}
        keys = {c: lent[_symbol(c)] for c in wanted if _symbol(c) in lent}
        if missing := [c for c in wanted if c not in keys]:
            free = sorted(spare.keys() - keys.values(), key=lambda code: (spare[code], -code))
            if any(spare[code] for code in free[: len(missing)]):
                time.sleep(_TIME_TO_READ)
            for character, code in zip(missing, free, strict=False):
                self._display.change_keyboard_mapping(code, [(_symbol(character),) * 2])
                keys[character] = code
            self._display.sync()
            time.sleep(_TIME_TO_READ)
        return keys

    def _spare(self) -> dict[int, int]:
        first, last = self._display.display.info.min_keycode, self._display.display.info.max_keycode
        layout = enumerate(self._display.get_keyboard_mapping(first, last - first + 1), first)
        return {
            code: symbols[0]
            for code, symbols in layout
            if code > _LAST_LETTER_KEY
            and (not any(symbols) or (symbols[0] == symbols[1] and _is_foreign(symbols[0])))
        }

    def _tap(self, code: int) -> None:
        from Xlib import X

        self._display.xtest_fake_input(X.KeyPress, code)
        self._display.xtest_fake_input(X.KeyRelease, code)
        self._display.sync()


def _symbol(character: str) -> int:
    return ord(character) if ord(character) < 0x100 else _UNICODE + ord(character)


def _is_foreign(symbol: int) -> bool:
    return 0x80 <= symbol < 0x100 or symbol >> 24 == _UNICODE >> 24
