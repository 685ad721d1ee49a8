"""Every error that trajcache raises.

TrajcacheError
├── UsageError            the call or the settings are wrong
│   ├── MissingValue      a placeholder has no value
│   └── TemplateError     a placeholder's format cannot be applied
├── CacheMiss             a step could not be replayed, and no agent may run
├── CheckFailed           a check was made and lost (also an AssertionError)
├── StepFailed            the agent gave up
│   └── BudgetExceeded    it ran out of turns or money
├── ActionError           an agent's action could not be done; the agent may try another
│   ├── TargetMissing     what it pointed at is not on the page
│   └── NotDelivered      the guard cancelled the input before the page saw it
├── OutcomeUnknown        a write request left, and its fate is unknown
├── BrowserError          the page is closed, crashed or does not answer
├── ModelError            the model could not be asked
└── PlaybookError         a playbook is damaged, too new, or cannot be written
"""

from typing import Any

from attrs import frozen

from trajcache.core.steps import StepKind


class TrajcacheError(Exception):
    """The root of every error that trajcache raises."""


class UsageError(TrajcacheError, ValueError):
    """The call or the settings are wrong."""


class MissingValue(UsageError):
    """A placeholder has no value."""


class TemplateError(UsageError):
    """A placeholder's format cannot be applied to its value."""


@frozen
class Miss:
    """Why a replay stopped. ``action`` counts from 1, and is None if there was nothing to try."""

    kind: StepKind
    step: str
    expected: str
    found: str
    action: int | None = None
    trajectory: str | None = None
    nearest: str | None = None
    advice: str = ""

    def __str__(self) -> str:
        where = f" at action {self.action}" if self.action else ""
        lines = [
            f'Cannot replay "{self.step}"{where}: {self.found}',
            f"  expected: {self.expected}",
        ]
        if self.nearest:
            lines.append(f'  nearest playbook: "{self.nearest}"')
        if self.advice:
            lines.append(f"  next: {self.advice}")
        return "\n".join(lines)


class CacheMiss(TrajcacheError):
    """A step could not be replayed, and no agent may run."""

    def __init__(self, miss: Miss) -> None:
        super().__init__(str(miss))
        self.miss = miss
        self.step = miss.step
        self.action = miss.action
        self.expected = miss.expected
        self.found = miss.found
        self.nearest = miss.nearest
        self.advice = miss.advice

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.miss,)


class CheckFailed(TrajcacheError, AssertionError):
    """A check was made and lost."""


class StepFailed(TrajcacheError):
    """The agent gave up on a step."""


class BudgetExceeded(StepFailed):
    """A step ran out of turns or money."""


class ActionError(TrajcacheError):
    """An agent's action could not be done. The agent may look again and try another."""


class TargetMissing(ActionError):
    """What the agent pointed at is not on the page."""


class NotDelivered(ActionError):
    """The page changed under the pointer and the input was cancelled, so it is safe to repeat."""


class OutcomeUnknown(TrajcacheError):
    """A write request left and its fate is unknown, so nothing acts again."""


class BrowserError(TrajcacheError):
    """The page is closed, has crashed or does not answer."""


class ModelError(TrajcacheError):
    """The model could not be asked."""


class PlaybookError(TrajcacheError):
    """A playbook is damaged, too new, or cannot be written."""


def first_line(told: str | BaseException) -> str:
    """The first line that says something, cut to a length that fits a table."""
    line = next((line.strip() for line in str(told).splitlines() if line.strip()), "")
    return line if len(line) <= 500 else f"{line[:499]}…"
