"""What a run was started for, and what came of each part of it."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from enum import StrEnum
from typing import Any, Literal

from attrs import field, frozen

from trajcache.core.errors import first_line
from trajcache.core.steps import StepResult
from trajcache.runs.errors import explain
from trajcache.runs.layout import plain_name

Role = Literal["setup", "test", "teardown"]
RunKind = Literal["plan", "test"]
ReportPolicy = Literal["always", "failed", "never"]


class Status(StrEnum):
    """How a test ended. Each member equals its own name: ``Status.PASSED == "PASSED"``."""

    PASSED = "PASSED"
    WARNING = "WARNING"
    FAILED = "FAILED"
    BROKEN = "BROKEN"
    SKIPPED = "SKIPPED"

    @property
    def is_pass(self) -> bool:
        return self in (Status.PASSED, Status.WARNING)

    @property
    def is_failure(self) -> bool:
        return self in (Status.FAILED, Status.BROKEN)


@frozen
class Entry:
    """A test, setup or teardown of a run.

    ``id`` is unique in the run and names its folder. The store makes it, from the ``id`` that it
    is given or else from the name. ``file`` is the flow's source, relative to the run's
    ``directory`` if it lies there. ``number`` is its place in the run's order, from 1.
    """

    name: str
    role: Role = "test"
    file: str | None = None
    device: str | None = None
    id: str = field(default="", validator=plain_name)
    number: int = 0


@frozen(kw_only=True)
class Totals:
    """What some steps took and saved. Money is in US dollars, and None if a price is unknown."""

    model_calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float | None = 0.0
    saved_cost: float | None = 0.0
    saved_seconds: float = 0.0
    actions: int = 0
    checks: int = 0
    replayed: int = 0
    repaired: int = 0
    by_agent: int = 0

    @classmethod
    def of_step(cls, step: StepResult) -> Totals:
        """An Open, or a step that broke or was skipped, is neither replayed, repaired nor done."""
        done = step.cacheable and step.status not in ("broken", "skipped")
        return cls(
            model_calls=step.model_calls,
            input_tokens=step.input_tokens,
            output_tokens=step.output_tokens,
            cost=step.cost,
            saved_cost=step.saved_cost,
            saved_seconds=step.saved_seconds,
            actions=step.actions,
            checks=step.checks,
            replayed=int(done and step.source == "replay"),
            repaired=int(done and step.source == "repair"),
            by_agent=int(done and step.source == "agent"),
        )

    @classmethod
    def sum(cls, parts: Iterable[Totals]) -> Totals:
        listed = list(parts)
        sums: dict[str, Any] = {
            name: total(getattr(part, name) for part in listed) for name in cls.__annotations__
        }
        return cls(**sums)

    @property
    def hit_rate(self) -> float | None:
        """The share of steps that were replayed, or None if there were none."""
        steps = self.replayed + self.repaired + self.by_agent
        return self.replayed / steps if steps else None


def total(amounts: Iterable[float | None]) -> float | None:
    """The sum, or None if any amount is unknown."""
    listed = list(amounts)
    return None if None in listed else sum(amount or 0 for amount in listed)


@frozen(kw_only=True)
class Result(Entry):
    """How a test, setup or teardown ended. It is written once, and nothing changes it.

    ``logged_error`` is the first error that was recovered from. ``span`` is where its events lie
    in the conversation, in bytes.
    """

    status: Status
    reason: str = ""
    started: datetime
    seconds: float = 0.0
    totals: Totals = Totals()
    tool_calls: int = 0
    events: int = 0
    logged_error: str = ""
    span: tuple[int, int] = field(default=(0, 0), repr=False)
    steps: tuple[StepResult, ...] = field(default=(), repr=False)

    @property
    def cost(self) -> float | None:
        """US dollars, without the report's. None if a model with no known price was called."""
        return self.totals.cost

    @property
    def model_calls(self) -> int:
        return self.totals.model_calls


@frozen(kw_only=True)
class Begun(Entry):
    """An entry that has started and has no result yet."""

    started: datetime
    offset: int = 0


@frozen(kw_only=True)
class Header:
    """The content of ``run.json``. A variable that may be a secret has the value None."""

    name: str
    kind: RunKind
    trigger: str
    started: datetime
    finished: datetime | None = None
    interrupted: bool = False
    error: str = ""
    plan: str | None = None
    device: str | None = None
    mode: str | None = None
    base_url: str | None = None
    directory: str | None = None
    rerun_of: str | None = None
    reports: ReportPolicy | None = None
    variables: dict[str, str | None] = field(factory=dict)
    metadata: dict[str, Any] = field(factory=dict)
    tests: tuple[Entry, ...] = ()


def status_of(
    steps: Sequence[StepResult], passed: bool = True, error: BaseException | None = None
) -> tuple[Status, str]:
    """A flow's status and one-line reason.

    The first step that went wrong decides, even if the host caught its error. After that comes
    ``error``, which ended the flow: an ``AssertionError`` is a lost check, and any other breaks it.
    """
    for step in steps:
        if step.status in ("failed", "broken"):
            reason = first_line(step.reason) or f'"{first_line(step.text)}" did not pass'
            return Status(step.status.upper()), reason
    if error is not None:
        return Status.FAILED if isinstance(error, AssertionError) else Status.BROKEN, explain(error)
    if not passed:
        return Status.FAILED, "The flow was finished as not passed"
    if warned := next((step for step in steps if step.status == "warning"), None):
        return Status.WARNING, first_line(warned.reason)
    return Status.PASSED, "Every step and check held"
