"""The class that every detector descends from, and how two are combined."""

from abc import ABC, abstractmethod
from collections.abc import Awaitable, Iterator

from attrs import evolve, field, frozen

from trajcache.core.calls import Ask, Caller, call_here, drive
from trajcache.core.comparison import Comparison, Verdict
from trajcache.core.errors import BudgetExceeded


@frozen
class Means:
    """What an agent lends its detectors: a way to call them, its model, and its memory."""

    call: Caller = call_here
    ask: Ask | None = None
    memory: dict[object, Verdict] = field(factory=dict)


class CacheDetector(ABC):
    """Judges whether a recorded action may be replayed on the screen as it is now.

    Override ``detect``. Set ``needs_screenshot`` to be given ``comparison.current.screenshot``.
    ``a & b`` needs both to hit; ``a | b`` asks ``b`` only when ``a`` is unsure.
    """

    needs_screenshot: bool = False

    @abstractmethod
    def detect(self, comparison: Comparison) -> Verdict | Awaitable[Verdict]:
        """Only a hit acts. Under an async host this may be a coroutine function."""

    def __and__(self, other: CacheDetector) -> Both:
        return Both(self, other) if isinstance(other, CacheDetector) else NotImplemented

    def __or__(self, other: CacheDetector) -> Otherwise:
        return Otherwise(self, other) if isinstance(other, CacheDetector) else NotImplemented

    def __str__(self) -> str:
        return type(self).__name__

    async def _detect_with(self, comparison: Comparison, means: Means) -> Verdict:
        return await means.call(self.detect, comparison)


async def verdict_of(detector: CacheDetector, comparison: Comparison, means: Means) -> Verdict:
    """The detector's verdict. A fault is a miss, so that no other detector can overrule it."""
    try:
        verdict: object = await detector._detect_with(comparison, means)
    except BudgetExceeded:
        raise
    except Exception as error:
        return Verdict.miss(f"{detector} raised {type(error).__name__}: {error}")
    if not isinstance(verdict, Verdict):
        return Verdict.miss(
            f"{detector}.detect returned {type(verdict).__name__}; "
            "it must return Verdict.hit(), Verdict.miss(reason) or Verdict.unsure(reason)"
        )
    return verdict


def members(detector: CacheDetector) -> Iterator[CacheDetector]:
    """The detectors that a combination is made of, from left to right."""
    if isinstance(detector, _Pair):
        yield from members(detector.first)
        yield from members(detector.second)
    else:
        yield detector


def following(verdict: Verdict, comparison: Comparison) -> Comparison:
    """The comparison for the next detector, which is told where the last one found the point."""
    if verdict.point is None:
        return comparison
    return evolve(comparison, current=evolve(comparison.current, coordinates=verdict.point))


def _reasons(*verdicts: Verdict) -> str:
    return "; ".join(dict.fromkeys(verdict.reason for verdict in verdicts if verdict.reason))


class _Pair(CacheDetector):
    sign: str

    def __init__(self, first: CacheDetector, second: CacheDetector) -> None:
        self.first = first
        self.second = second
        self.needs_screenshot = first.needs_screenshot or second.needs_screenshot

    def detect(self, comparison: Comparison) -> Verdict:
        return drive(self._detect_with(comparison, Means()))

    def __str__(self) -> str:
        sides = (self.first, self.second)
        return f" {self.sign} ".join(f"({s})" if isinstance(s, _Pair) else str(s) for s in sides)


class Both(_Pair):
    """``a & b``: a miss if either misses, a hit if both hit, and otherwise unsure."""

    sign = "&"

    async def _detect_with(self, comparison: Comparison, means: Means) -> Verdict:
        first = await verdict_of(self.first, comparison, means)
        if first.answer == "miss":
            return first
        second = await verdict_of(self.second, following(first, comparison), means)
        if second.answer == "miss":
            return second
        if first.point and second.point and first.point != second.point:
            return Verdict.miss(f"{self.first} and {self.second} put the point in different places")
        point = first.point or second.point
        if doubts := [verdict for verdict in (first, second) if not verdict.is_hit]:
            return Verdict.unsure(_reasons(*doubts), point=point)
        return Verdict.hit(_reasons(first, second), point=point)


class Otherwise(_Pair):
    """``a | b``: the verdict of ``a``, unless it is unsure."""

    sign = "|"

    async def _detect_with(self, comparison: Comparison, means: Means) -> Verdict:
        first = await verdict_of(self.first, comparison, means)
        if first.answer != "unsure":
            return first
        second = await verdict_of(self.second, following(first, comparison), means)
        reason = _reasons(first, second) if second.answer == "unsure" else second.reason
        return evolve(second, reason=reason, point=second.point or first.point)
