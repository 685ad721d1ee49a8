"""Which runs a search finds."""

import math
import unicodedata
from collections.abc import Iterable
from datetime import date, datetime, time, timedelta
from typing import Literal, NamedTuple, get_args

from attrs import frozen

from trajcache.core.errors import UsageError
from trajcache.runs.results import RunKind
from trajcache.runs.run import Run
from trajcache.runs.verdict import RunOutcome

When = datetime | date | str
Period = Literal["today", "last 7 days", "this month"]


def period_start(period: Period, now: datetime | None = None) -> datetime:
    """The local midnight at which a period begins. Today is one of the last 7 days."""
    today = (now or datetime.now()).date()
    days = {
        "today": today,
        "last 7 days": today - timedelta(days=6),
        "this month": today.replace(day=1),
    }
    if period not in days:
        raise UsageError(f'There is no period "{period}". Choose one of: {", ".join(days)}')
    return datetime.combine(days[period], time.min)


def _fold(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


class Listing(NamedTuple):
    """All that a search needs of a run. It is a tuple so that thousands load in milliseconds."""

    started: float
    names: str
    kind: str
    trigger: str
    outcomes: list[str]
    running: bool
    problem: str

    @classmethod
    def of(cls, run: Run) -> Listing:
        names = [run.header.plan or "", *(test.name for test in run.tests)]
        names += [test.id for test in run.tests if test.file]
        if not run.name.endswith(" more"):
            names.append(run.name)
        return cls(
            run.started.timestamp(),
            "\n".join(dict.fromkeys(map(_fold, names))),
            run.kind,
            run.trigger,
            sorted(run.outcomes),
            run.state == "running",
            next(iter(run.problems), ""),
        )


def _moment(when: When) -> datetime | date:
    if not isinstance(when, str):
        return when
    text = when.strip()
    if text in get_args(Period):
        return period_start(text).date()  # type: ignore[arg-type]
    try:
        return date.fromisoformat(text) if len(text) <= 10 else datetime.fromisoformat(text)
    except ValueError:
        raise UsageError(
            f'"{when}" is not a time. Write it as 2027-01-31 or 2027-01-31 10:30.'
        ) from None


def _edge(when: When, *, last: bool) -> float:
    """The first or last instant of a day, a minute or a second: whichever ``when`` names."""
    moment = _moment(when)
    if not isinstance(moment, datetime):
        moment = datetime.combine(moment, time.max if last else time.min)
    elif last and not moment.microsecond:
        moment = moment.replace(second=moment.second or 59, microsecond=999_999)
    try:
        return moment.timestamp()
    except ValueError, OverflowError, OSError:
        return math.inf if moment.year > 1970 else -math.inf


def _choices(given: str | Iterable[str], what: str, known: tuple[str, ...] = ()) -> frozenset[str]:
    chosen = frozenset(c.casefold() for c in ([given] if isinstance(given, str) else given))
    if known and (unknown := chosen - set(known)):
        raise UsageError(f'There is no {what} "{min(unknown)}". Choose from: {", ".join(known)}')
    return chosen


@frozen
class Query:
    """Choices within a filter widen, and filters narrow each other."""

    text: str
    start: float
    end: float
    kinds: frozenset[str]
    triggers: frozenset[str]
    outcomes: frozenset[str]

    @classmethod
    def of(
        cls,
        text: str | None,
        start: When | None,
        end: When | None,
        kinds: Iterable[str],
        triggers: Iterable[str],
        outcomes: Iterable[str],
    ) -> Query:
        return cls(
            _fold(text or ""),
            _edge(start, last=False) if start else -math.inf,
            _edge(end, last=True) if end else math.inf,
            _choices(kinds, "kind", get_args(RunKind)),
            _choices(triggers, "trigger"),
            _choices(outcomes, "outcome", get_args(RunOutcome)),
        )

    def finds(self, run: Listing) -> bool:
        return (
            self.start <= run.started <= self.end
            and self.text in run.names
            and (not self.kinds or run.kind in self.kinds)
            and (not self.triggers or run.trigger.casefold() in self.triggers)
            and (not self.outcomes or not self.outcomes.isdisjoint(run.outcomes))
        )
