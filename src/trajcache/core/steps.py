"""A step, how it may be run, and what came of it."""

from typing import Any, Literal

from attrs import frozen

StepKind = Literal["do", "check", "capture"]
Mode = Literal["auto", "cache-only", "refresh", "off"]
Source = Literal["replay", "repair", "agent"]
StepStatus = Literal["passed", "warning", "skipped", "failed", "broken"]


@frozen
class Step:
    """One instruction in plain language, with ``{placeholders}``.

    ``always_agent`` neither reads nor writes a playbook, and runs in ``cache-only`` too.
    An ``optional`` step is passed over if its first target is absent once the page has settled.
    ``verify_outcome=False`` is for steps that are meant to go wrong, such as a refused sign-in.
    ``detector`` is a ``CacheDetector`` that judges this step's actions in place of the agent's.
    """

    text: str
    always_agent: bool = False
    optional: bool = False
    verify_outcome: bool = True
    detector: Any = None


@frozen
class StepKey:
    """What a playbook is filed under: the step's kind and its template."""

    kind: StepKind
    text: str

    @classmethod
    def of(cls, kind: StepKind, text: str) -> StepKey:
        """The key for an instruction, whatever its line breaks and indentation."""
        return cls(kind, " ".join(text.split()))


@frozen
class Budget:
    """What one step may spend: model turns, and US dollars where the price is known."""

    turns: int = 30
    cost: float | None = 2.0


@frozen
class StepResult:
    """What came of a step.

    ``cost`` is in US dollars, and None if a model with no known price was called.
    ``saved_cost`` and ``saved_seconds`` compare a replay with its recording.
    ``checks`` counts the conditions evaluated; ``judged`` says that a model's word was taken.
    Opening an address is not ``cacheable``: it is neither a hit nor a miss.
    """

    source: Source
    model_calls: int = 0
    seconds: float = 0.0
    kind: StepKind = "do"
    text: str = ""
    instruction: str = ""
    status: StepStatus = "passed"
    reason: str = ""
    actions: int = 0
    checks: int = 0
    judged: bool = False
    value: str | None = None
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float | None = 0.0
    saved_cost: float | None = 0.0
    saved_seconds: float = 0.0
    cacheable: bool = True
