"""What a history needs of one run. The store's index keeps it, so no result is read twice."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from trajcache.runs.run import Run


class Figures(NamedTuple):
    """Sums over some runs. It is a tuple so that ten thousand add up in milliseconds.

    ``passed`` and ``failed`` count tests' results: WARNING is a pass, and BROKEN a failure.
    ``cost`` includes reports. It and ``saved_cost`` leave out models with no known price:
    ``unpriced`` counts the runs that called one.
    """

    runs: int = 0
    passed_runs: int = 0
    passed: int = 0
    failed: int = 0
    not_executed: int = 0
    replayed: int = 0
    repaired: int = 0
    by_agent: int = 0
    model_calls: int = 0
    unpriced: int = 0
    cost: float = 0.0
    saved_cost: float = 0.0
    seconds: float = 0.0
    saved_seconds: float = 0.0

    @property
    def results(self) -> int:
        return self.passed + self.failed

    @property
    def steps(self) -> int:
        return self.replayed + self.repaired + self.by_agent

    @property
    def pass_rate(self) -> float | None:
        return self.passed / self.results if self.results else None

    @property
    def hit_rate(self) -> float | None:
        return self.replayed / self.steps if self.steps else None

    @property
    def known_cost(self) -> float | None:
        """``cost``, or None where a zero would only mean that no price is known."""
        return None if self.unpriced and not self.cost else self.cost


class Outcome(NamedTuple):
    """A counted test's result. ``failure`` is its reason, or None if it passed."""

    name: str
    file: str | None
    device: str | None
    failure: str | None


class Digest(NamedTuple):
    """A run's figures and outcomes. ``started`` is in seconds since the epoch."""

    id: str
    started: float
    figures: Figures
    outcomes: list[Outcome]

    @classmethod
    def of(cls, run: Run) -> Digest:
        results, tally, totals = run.all_results, run.tally, run.totals
        costs = [cost for result in results for cost in (result.cost, run.report(result).cost)]
        figures = Figures(
            runs=1,
            passed_runs=int(run.passed),
            passed=tally.passed + tally.warnings,
            failed=tally.failed + tally.broken,
            not_executed=tally.not_executed,
            replayed=totals.replayed,
            repaired=totals.repaired,
            by_agent=totals.by_agent,
            model_calls=totals.model_calls,
            unpriced=int(None in costs),
            cost=sum(cost or 0 for cost in costs),
            saved_cost=sum(step.saved_cost or 0 for result in results for step in result.steps),
            # Tests' own time, as the time saved is: tests side by side would shorten only one.
            seconds=sum(result.seconds for result in results),
            saved_seconds=totals.saved_seconds,
        )
        outcomes = [
            Outcome(r.name, r.file, r.device or run.device, None if r.status.is_pass else r.reason)
            for r in run.results
            if r.status != "SKIPPED"
        ]
        return cls(run.id, run.started.timestamp(), figures, outcomes)

    def packed(self) -> str:
        """As one text, which a search carries along without parsing it."""
        return json.dumps(self, separators=(",", ":"))

    @classmethod
    def unpack(cls, text: str) -> Digest:
        id, started, figures, outcomes = json.loads(text)
        return cls(id, started, Figures._make(figures), list(map(Outcome._make, outcomes)))
