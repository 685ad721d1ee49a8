"""What the built-in agent needs of a task. The engine's ``Task`` is the public face of this."""

from collections.abc import Mapping, Sequence
from typing import Any, Protocol

from attrs import field, frozen

from trajcache.core.actions import NativeDialog, State, Verb
from trajcache.core.browser import Observation
from trajcache.core.errors import Miss
from trajcache.core.model import Tool
from trajcache.core.secrets import Value
from trajcache.core.steps import StepKind


@frozen
class Expectation:
    """What an agent expects of a target. With nothing set: that it is visible."""

    text: Value | None = None
    absent: bool = False
    count: int | None = None
    value: Value | None = None
    state: State | None = None
    url: str | None = None


@frozen
class Move:
    """An action as an agent asks for it.

    A target is a Playwright locator, an element reference or a point ``(x, y)``. ``text`` is the
    argument that ``Action`` lists for the verb, as it is to be typed: not a template. For ``read``
    it is the part of the target's text that is wanted, if not all. For ``judge`` it is a capture's
    answer, or the reason that a check holds.
    """

    verb: Verb
    target: Any = None
    text: Value | None = None
    to: Any = None
    expectation: Expectation | None = None
    arguments: dict[str, Any] = field(factory=dict)
    native_dialog: NativeDialog | None = None
    thought: str = ""


@frozen
class MoveResult:
    """``value`` is what was read or what a tool returned. ``notes`` say what followed."""

    value: Any = None
    notes: tuple[str, ...] = ()


class AgentTask(Protocol):
    """One step, for an agent to do.

    ``instruction`` has this run's values, except that secrets stay as ``{placeholders}``; ``fill``
    and ``type`` put a secret in the place of its placeholder. ``replayed`` and ``remaining`` are
    sentences. ``act`` raises ``ActionError`` for what the agent may try again in another way; every
    other error ends the step.
    """

    @property
    def instruction(self) -> str: ...
    @property
    def kind(self) -> StepKind: ...
    @property
    def values(self) -> Mapping[str, Value]: ...
    @property
    def optional(self) -> bool: ...
    @property
    def verify_outcome(self) -> bool: ...
    @property
    def rules(self) -> str: ...
    @property
    def earlier_steps(self) -> Sequence[str]: ...
    @property
    def replayed(self) -> Sequence[str]: ...
    @property
    def remaining(self) -> Sequence[str]: ...
    @property
    def miss(self) -> Miss | None: ...
    @property
    def tools(self) -> Sequence[Tool]: ...

    async def observe(self, *, picture: bool = False, find: str | None = None) -> Observation:
        """The page with secrets masked. There is no picture while a secret is legible."""

    async def act(self, move: Move) -> MoveResult:
        """Do and record one action, and wait for what it set off."""

    async def wait(self, seconds: float) -> None:
        """Let the page work. This is not recorded: a replay waits for its next target."""

    async def fail(self, reason: str) -> None:
        """End the step: raises ``CheckFailed`` in a check, and ``StepFailed`` otherwise."""
