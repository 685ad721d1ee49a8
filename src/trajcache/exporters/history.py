"""The figures of many runs: what the management report and the viewer's dashboard show."""

from __future__ import annotations

import math
import weakref
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import date, datetime, timedelta
from itertools import pairwise
from typing import Literal, NamedTuple

from attrs import frozen

from trajcache.core.errors import UsageError
from trajcache.exporters.wording import say_count, say_share
from trajcache.runs import Run, RunError, RunStore
from trajcache.runs.search import Query, When

Unit = Literal["day", "week", "month"]

_LISTED = 10
_RECENT = 20
_WIDEST = timedelta(days=5 * 366)
"""The charts of a longer range begin at its first run and end at its last."""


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


@frozen
class Period:
    """A day, a week or a month, from ``start`` on."""

    start: date
    figures: Figures


@frozen
class TestHistory:
    """One test over many runs. A flip is a pass after a failure, or a failure after a pass.

    ``recent`` says whether each of its last results passed, oldest first.
    """

    __test__ = False

    name: str
    device: str | None
    runs: int
    failures: int
    flips: int
    last_reason: str
    last_failed_run: str
    recent: tuple[bool, ...]


class _Outcome(NamedTuple):
    test: tuple[str, str | None, str | None]
    passed: bool
    reason: str
    run: str


class _Digest(NamedTuple):
    started: float
    day: date
    figures: Figures
    outcomes: list[_Outcome]


@frozen
class History:
    """The runs that began from ``start`` to ``end``, both days included, and have ended."""

    start: date
    end: date
    unit: Unit
    whole: Figures
    periods: tuple[Period, ...]
    failing: tuple[TestHistory, ...]
    flipping: tuple[TestHistory, ...]

    @classmethod
    def read(
        cls, store: RunStore, *, start: When | None = None, end: When | None = None
    ) -> History:
        """A store's history. ``start`` and ``end`` are those of ``RunStore.search``."""
        query = Query.of(None, start, end, (), (), ())
        first, last = _day(query.start), _day(query.end)
        if first and not last:
            last = max(first, date.today())
        return cls.of(store.search(start=start, end=end), first, last)

    @classmethod
    def of(cls, runs: Iterable[Run], start: date | None = None, end: date | None = None) -> History:
        """The history of these runs. The range is by default from the first to the last."""
        start, end = (day.date() if isinstance(day, datetime) else day for day in (start, end))
        if start and end and start > end:
            raise UsageError(f"The range starts on {start}, after its end on {end}. Swap the two.")
        digests = [
            digest
            for digest in map(_digest, runs)
            if digest and (start or date.min) <= digest.day <= (end or date.max)
        ]
        digests.sort(key=lambda digest: digest.started)
        days = [digest.day for digest in digests] or [start or end or date.today()]
        start, end = start or min(days), end or max(days)
        shown = (start, end) if end - start <= _WIDEST else (min(days), max(days))
        unit = _unit(*shown)
        by_period = defaultdict(list)
        for digest in digests:
            by_period[_period_of(digest.day, unit)].append(digest.figures)
        periods = [Period(max(day, start), _sum(by_period[day])) for day in _periods(*shown, unit)]
        tests = list(_troubled(digests))
        failing = sorted(tests, key=lambda test: (-test.failures, test.runs, test.name))
        # One flip is a break or a fix. It takes two to be unsteady.
        flipping = sorted((test for test in failing if test.flips > 1), key=lambda t: -t.flips)
        return cls(
            start,
            end,
            unit,
            _sum([period.figures for period in periods]),
            tuple(periods),
            tuple(failing[:_LISTED]),
            tuple(flipping[:_LISTED]),
        )

    @property
    def headline(self) -> str:
        """The period in a sentence or two."""
        whole = self.whole
        if not whole.results:
            runs = f"{say_count(whole.runs, 'run')} began, but no test reached a result."
            return runs if whole.runs else "No tests ran in this period."
        said = (
            f"{say_share(whole.pass_rate)} of {say_count(whole.results, 'test result')} passed, "
            f"in {say_count(whole.runs, 'run')}."
        )
        if whole.steps:
            said += f" {say_share(whole.hit_rate)} of steps were replayed from the cache."
        return said


def _day(timestamp: float) -> date | None:
    return date.fromtimestamp(timestamp) if math.isfinite(timestamp) else None


def _sum(parts: Sequence[Figures]) -> Figures:
    return Figures(*map(sum, zip(*parts, strict=True)))


def _unit(start: date, end: date) -> Unit:
    days = (end - start).days
    return "day" if days < 62 else "week" if days < 400 else "month"


def _period_of(day: date, unit: Unit) -> date:
    return day - timedelta({"day": 0, "week": day.weekday(), "month": day.day - 1}[unit])


def _periods(start: date, end: date, unit: Unit) -> list[date]:
    days = (start + timedelta(offset) for offset in range((end - start).days + 1))
    return list(dict.fromkeys(_period_of(day, unit) for day in days))


def _troubled(digests: Iterable[_Digest]) -> Iterator[TestHistory]:
    by_test = defaultdict(list)
    for digest in digests:
        for outcome in digest.outcomes:
            by_test[outcome.test].append(outcome)
    for (name, _, device), outcomes in by_test.items():
        if failures := [outcome for outcome in outcomes if not outcome.passed]:
            passes = [outcome.passed for outcome in outcomes]
            flips = sum(before != after for before, after in pairwise(passes))
            last, recent = failures[-1], tuple(passes[-_RECENT:])
            yield TestHistory(
                name, device, len(passes), len(failures), flips, last.reason, last.run, recent
            )


_digests: dict[int, _Digest] = {}
"""By the identity of a ``Run``: a store gives the same object until the run's folder changes."""


def _digest(run: Run) -> _Digest | None:
    """None for a run that is still going, or cannot be read."""
    if id(run) not in _digests:
        try:
            if run.state == "running":
                return None
            _digests[id(run)] = _read(run)
        except RunError:
            return None
        weakref.finalize(run, _digests.pop, id(run), None).atexit = False
    return _digests[id(run)]


def _read(run: Run) -> _Digest:
    results, tally, totals = run.all_results, run.tally, run.totals
    costs = [cost for result in results for cost in (result.cost, run.report(result).cost)]
    figures = Figures(
        runs=1,
        passed_runs=run.passed,
        passed=tally.passed + tally.warnings,
        failed=tally.failed + tally.broken,
        not_executed=tally.not_executed,
        replayed=totals.replayed,
        repaired=totals.repaired,
        by_agent=totals.by_agent,
        model_calls=totals.model_calls,
        unpriced=None in costs,
        cost=sum(cost or 0 for cost in costs),
        saved_cost=sum(step.saved_cost or 0 for result in results for step in result.steps),
        # Tests' own time, as the time saved is: tests side by side would shorten only one of them.
        seconds=sum(result.seconds for result in results),
        saved_seconds=totals.saved_seconds,
    )
    outcomes = [
        _Outcome((r.name, r.file, r.device or run.device), r.status.is_pass, r.reason, run.id)
        for r in run.results
        if r.status != "SKIPPED"
    ]
    return _Digest(run.started.timestamp(), run.started.date(), figures, outcomes)
