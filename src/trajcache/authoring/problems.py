"""What can be wrong with a snippet."""

from collections.abc import Iterable
from typing import Literal

from attrs import frozen

from trajcache.core.errors import UsageError


@frozen(order=True)
class Problem:
    """A cause and its line, from 1. Only an error stops a snippet from being saved."""

    line: int
    message: str
    level: Literal["error", "warning"] = "error"

    def __str__(self) -> str:
        return f"line {self.line}: {'warning: ' * (self.level == 'warning')}{self.message}"


class SnippetError(UsageError):
    """A snippet was refused, and nothing was saved. ``problems`` holds each line and cause."""

    def __init__(self, problems: Iterable[Problem]) -> None:
        self.problems = tuple(problems)
        super().__init__(self.problems)

    def __str__(self) -> str:
        return "\n".join(map(str, self.problems))
