"""The built-in macros: values that are made once per flow execution."""

import os
from collections.abc import Callable
from datetime import date, datetime


def _unique() -> str:
    """A letter, then letters and digits: fit for a user name, and never mistaken for a word."""
    return f"u{os.urandom(1)[0] % 10}{os.urandom(4).hex()}"


def _uuid() -> str:
    import uuid

    return str(uuid.uuid4())


MACROS: dict[str, Callable[[], str]] = {
    "unique": _unique,
    "uuid": _uuid,
    "email": lambda: f"{_unique()}@example.test",
    "today": lambda: date.today().isoformat(),
    "now": lambda: datetime.now().isoformat(timespec="seconds"),
}
