"""The figures of many runs: what the management report and the viewer's dashboard show."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import date, datetime, timedelta
from itertools import pairwise
from typing import Literal

from attrs import frozen

from trajcache.core.errors import UsageError
from trajcache.exporters.wording import say_count, say_share
from trajcache.runs import Run, RunError, RunStore
from trajcache.runs.digest import Digest, Figures
from trajcache.runs.search import Query, When

Unit = Literal["day", "week", "month"]

_LISTED = 10
_RECENT = 20
_WIDEST = timedelta(days=5 * 366)
"""The charts of a longer range begin at its first run and end at its last."""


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
            if digest and (start or date.min) <= _begun(digest) <= (end or date.max)
        ]
        digests.sort(key=lambda digest: digest.started)
        by_day = defaultdict(list)
        for digest in digests:
            by_day[_begun(digest)].append(digest.figures)
        days = list(by_day) or [start or end or date.today()]
        start, end = start or min(days), end or max(days)
        shown = (start, end) if end - start <= _WIDEST else (min(days), max(days))
        unit = _unit(*shown)
        by_period = defaultdict(list)
        for day, figures in by_day.items():
            by_period[_period_of(day, unit)].extend(figures)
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


def _troubled(digests: Iterable[Digest]) -> Iterator[TestHistory]:
    passes_of = defaultdict(list)
    last_failure = {}
    for digest in digests:
        for outcome in digest.outcomes:
            test = outcome[:3]
            passes_of[test].append(outcome.failure is None)
            if outcome.failure is not None:
                last_failure[test] = outcome.failure, digest.id
    for test, (reason, run) in last_failure.items():
        (name, _, device), passes = test, passes_of[test]
        flips = sum(before != after for before, after in pairwise(passes))
        failures, recent = passes.count(False), tuple(passes[-_RECENT:])
        yield TestHistory(name, device, len(passes), failures, flips, reason, run, recent)


def _begun(digest: Digest) -> date:
    return date.fromtimestamp(digest.started)


def _digest(run: Run) -> Digest | None:
    """None for a run that is still going, or cannot be read."""
    try:
        return run.digest
    except RunError:
        return None
