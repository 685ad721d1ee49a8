"""Whether a run passed, and how that is said."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Literal

from attrs import frozen

from trajcache.core.errors import first_line
from trajcache.runs.results import Status

RunState = Literal["running", "finished", "interrupted"]
RunOutcome = Literal["passed", "failures", "broken", "warnings"]


@frozen
class Tally:
    """A run's tests by status. Setups and teardowns are not in it."""

    passed: int = 0
    warnings: int = 0
    failed: int = 0
    broken: int = 0
    skipped: int = 0
    not_executed: int = 0

    @classmethod
    def of(cls, statuses: Iterable[Status], not_executed: int = 0) -> Tally:
        counts = Counter(statuses)
        passed, warnings, failed, broken, skipped = (counts[status] for status in Status)
        return cls(passed, warnings, failed, broken, skipped, not_executed)

    @property
    def tests(self) -> int:
        """The counted tests: those with a result other than SKIPPED."""
        return self.passed + self.warnings + self.failed + self.broken

    @property
    def all_passed(self) -> bool:
        """Whether there is a counted test, each one passed, and none was left unreached."""
        return self.tests > 0 and not (self.failed or self.broken or self.not_executed)


def result_line(tally: Tally, state: RunState = "finished", error: str = "") -> str:
    """Such as ``5 tests · 4 passed · 1 warning``."""
    error = first_line(error)
    running = state == "running"
    counts = (
        (tally.tests, "test" if tally.tests == 1 else "tests"),
        (tally.passed, "passed"),
        (tally.warnings, "warning" if tally.warnings == 1 else "warnings"),
        (tally.failed, "failed"),
        (tally.broken, "broken"),
        (tally.not_executed, "to go" if running else "not executed"),
    )
    if tally.tests:
        parts = [f"{count} {word}" for count, word in counts if count]
        parts += [f"error logged: {error}"] if error else []
    else:
        parts = [error or ("No results yet" if running else "No tests ran")]
    return " · ".join(parts if state == "finished" else [*parts, state])


def name_after(tests: Sequence[str]) -> str:
    """The name of a run that has no plan, such as ``login +2 more``."""
    if not tests:
        return "No tests"
    return tests[0] if len(tests) == 1 else f"{tests[0]} +{len(tests) - 1} more"
