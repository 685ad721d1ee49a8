"""A flow's values: what each step is given, what macros make, and what earlier steps left."""

import difflib
import os
import re
from collections.abc import Callable, Mapping
from datetime import date, time
from numbers import Number
from uuid import UUID

from trajcache.core import templates
from trajcache.core.calls import Caller
from trajcache.core.errors import MissingValue, UsageError
from trajcache.core.macros import MACROS
from trajcache.core.secrets import Redactor, Secret, Value, is_unicode, reveal

LONGEST = 1_000_000
"""Characters in a value."""
PASSWORD_NAME = re.compile(r"(^|_)(password|passwd|passphrase|pwd)\d?$", re.IGNORECASE)
_REMEMBERED = 100


def as_value(name: str, given: object) -> Value:
    """Text for what a host gave. A value that is called a password is a secret, wrapped or not."""
    if isinstance(given, Secret):
        return given
    if isinstance(given, date | time):
        given = given.isoformat()
    if not isinstance(given, str | Number | os.PathLike | UUID):
        raise UsageError(
            f"The value of {{{name}}} is "
            f"{'None' if given is None else f'a {type(given).__name__}'}. "
            "Give text, a number, a date, a path or a Secret; for a list, use for_each."
        )
    text = str(given)
    if len(text) > LONGEST:
        raise UsageError(f"The value of {{{name}}} is longer than {LONGEST:,} characters.")
    return Secret(text) if text and PASSWORD_NAME.search(name) else text


class FlowValues:
    """``made`` holds the macros' values, as ``@name``, and ``earlier`` the steps', as ``^name``."""

    def __init__(self, macros: Mapping[str, Callable[[], object]], redactor: Redactor) -> None:
        self.made: dict[str, Value] = {}
        self.earlier: dict[str, Value] = {}
        self._macros: dict[str, Callable[[], object]] = {**MACROS, **macros}
        self._redactor = redactor

    async def macro(self, name: str, call: Caller) -> Value:
        if f"@{name}" not in self.made:
            if name not in self._macros:
                raise MissingValue(
                    f"{{@{name}}} is not a macro. The macros are "
                    f"{', '.join(sorted(self._macros))}; "
                    "add your own with macros={'name': function}."
                )
            maker = self._macros[name]
            made = maker() if maker is MACROS.get(name) else await call(maker)
            self.made[f"@{name}"] = as_value(f"@{name}", made)
        return self.made[f"@{name}"]

    async def bind(
        self, template: str, given: Mapping[str, object], call: Caller
    ) -> dict[str, Value]:
        """A step's own values: those given, and the macros and secrets that its text names."""
        for name, value in given.items():
            if isinstance(value, Secret):
                self._redactor.add(value, name)
        values = {name: as_value(name, value) for name, value in given.items()}
        for name in templates.names(template):
            if name not in values:
                values[name] = await self.supply(name, call) or self._missing(name, template, given)
        secrets = {reveal(value) for value in values.values() if isinstance(value, Secret)}
        for name, value in values.items():
            if name.startswith("$") or reveal(value) in secrets:
                values[name] = Secret(value)
                self._redactor.add(value, name)
                if not is_unicode(reveal(value)):
                    raise UsageError(
                        f"The secret {{{name}}} is not valid Unicode, so it cannot be typed. "
                        "Check the encoding of the file or environment variable that it is from."
                    )
        templates.render(template, values)
        return values

    async def supply(self, name: str, call: Caller) -> Value | None:
        """The value of a name with a sign, or None if it has none."""
        if name.startswith("@"):
            return await self.macro(name[1:], call)
        if name.startswith("$") and (text := os.environ.get(name[1:])):
            self._redactor.add(text, name)
            return Secret(text)
        return self.earlier.get(name)

    def remember(self, values: Mapping[str, Value]) -> None:
        for name, value in values.items():
            if name[0] not in "@$^":
                self.earlier.pop(f"^{name}", None)
                self.earlier[f"^{name}"] = value
        while len(self.earlier) > _REMEMBERED:
            del self.earlier[next(iter(self.earlier))]

    def _missing(self, name: str, template: str, given: Mapping[str, object]) -> Value:
        if name in self.made:
            return self.made[name]
        if name.startswith("$"):
            advice = f"Set the environment variable {name[1:]}."
        elif close := difflib.get_close_matches(name, list(given), 1):
            advice = f"It was given {close[0]}=: is one of the two misspelled?"
        else:
            advice = (
                f"Pass it as {name.lstrip('^')}=..., or write {{{{{name}}}}} for the braces "
                "themselves."
            )
        raise MissingValue(f'The step "{template}" has no value for {{{name}}}. {advice}')
