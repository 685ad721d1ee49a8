"""Telling the requests that a page makes by itself, again and again, by their timing."""

from __future__ import annotations

from collections import deque

from attrs import define, field

_SLOWEST = 5.0
_AT_ONCE = 0.02
_MOST_KINDS = 500


@define
class Rhythm:
    """When one kind of request started with no cause, and when the last of them ended."""

    ended: float | None = None
    _starts: deque[float] = field(factory=lambda: deque(maxlen=2))
    _has_paused: bool = False

    def note_start(self, now: float) -> None:
        self._starts.append(now)
        self._has_paused |= self.ended is not None and now - self.ended > 5 * _AT_ONCE

    @property
    def period(self) -> float:
        return self._starts[-1] - self._starts[0] if self._starts else 0

    def is_polled(self, now: float) -> bool:
        return bool(self._starts) and now - self._starts[-1] < 2.5 * self.period < 2.5 * _SLOWEST

    def is_on_the_beat(self, now: float) -> bool:
        if not self.is_polled(now):
            return False
        since, period = now - self._starts[-1], self.period
        return min(since % period, -since % period) < max(0.1 * period, 0.03)

    def has_just_ended(self, now: float) -> bool:
        """A long poll is opened again the moment that it is answered."""
        return self.ended is not None and now - self.ended < _AT_ONCE

    def is_a_long_poll(self, now: float, *, open_at: float) -> bool:
        """It was open at that time, has just ended, and has never been seen to pause."""
        return self.has_just_ended(now) and (self.ended or 0) > open_at and not self._has_paused


class Rhythms(dict[str, Rhythm]):
    """By an exchange's key. A page with ever new addresses cannot make it grow without end."""

    def __missing__(self, key: str) -> Rhythm:
        if len(self) > _MOST_KINDS:
            self.clear()
        return self.setdefault(key, Rhythm())
