"""What the engine reports as it works: frozen records, with secrets masked.

``step`` is the step's number in its flow, from 1. ``time`` is seconds since the epoch.
"""

import time
from typing import Any, Literal

from attrs import field, frozen

from trajcache.core.actions import Verb
from trajcache.core.comparison import Comparison, Verdict
from trajcache.core.errors import Miss
from trajcache.core.model import Purpose, Usage
from trajcache.core.pictures import Picture, Point
from trajcache.core.playbook import Trajectory
from trajcache.core.steps import Mode, StepKey, StepKind, StepResult


@frozen(kw_only=True)
class Event:
    """Something that happened in a flow."""

    step: int = 0
    time: float = field(factory=time.time)


@frozen
class FlowStarted(Event):
    name: str
    mode: Mode


@frozen
class FlowFinished(Event):
    passed: bool
    reason: str = ""


@frozen
class StepStarted(Event):
    """``text`` is the template, and ``instruction`` the same with this run's values."""

    kind: StepKind
    text: str
    instruction: str


@frozen
class StepFinished(Event):
    """``trajectory`` is what was replayed or recorded, if the step got to its end."""

    result: StepResult
    trajectory: Trajectory | None = None


@frozen
class ActionPerformed(Event):
    """``picture`` is the screen just before the action, if a run is kept; ``point`` is on it."""

    number: int
    verb: Verb
    description: str
    source: Literal["replay", "agent"]
    seconds: float = 0.0
    url: str = ""
    thought: str = ""
    picture: Picture | None = None
    point: Point | None = None


@frozen
class Compared(Event):
    """A detector's last word on an action."""

    comparison: Comparison
    verdict: Verdict
    detector: str


@frozen
class Missed(Event):
    """A replay stopped. In a kept run, ``picture`` and ``structure`` (HTML) show the page."""

    miss: Miss
    url: str = ""
    recorded: Picture | None = None
    recorded_point: Point | None = None
    picture: Picture | None = None
    structure: str | None = field(default=None, repr=False)


@frozen
class CheckEvaluated(Event):
    """One condition of a check, or a model's judgement of it."""

    description: str
    held: bool
    found: str = ""
    judged: bool = False
    picture: Picture | None = None


@frozen
class ModelCalled(Event):
    purpose: Purpose
    model: str
    usage: Usage
    cost: float | None
    seconds: float


@frozen
class AgentPrompted(Event):
    """The built-in agent began a conversation."""

    system: str
    text: str


@frozen
class AgentSaid(Event):
    text: str


@frozen
class ToolCalled(Event):
    """One of the built-in agent's tool calls, and what it was told in return."""

    name: str
    arguments: dict[str, Any]
    result: str
    is_error: bool = False
    picture: Picture | None = None


@frozen
class PlaybookChanged(Event):
    key: StepKey
    change: Literal["candidate", "proven", "stale"]


@frozen
class Noted(Event):
    """Something worth knowing that did not stop the flow, such as why a step was not cached."""

    level: Literal["info", "warning", "error"]
    message: str
