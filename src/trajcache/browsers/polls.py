"""Telling the requests that a page makes by itself, again and again, by their timing."""

from collections import deque

from attrs import define, field

_SLOWEST = 5.0
_AT_ONCE = 0.02
_MOST_KINDS = 500


@define
class Rhythm:
    """When one kind of request started with no cause, and how the last of them went.

    ``is_harmless`` once one was a read, or was held as long as a long poll is.
    """

    is_harmless: bool = False
    _starts: deque[float] = field(factory=lambda: deque(maxlen=2))
    _ended: float = 0.0
    _lasted: float = 0.0
    _pause: float = 0.0

    def note_start(self, now: float) -> None:
        self._starts.append(now)
        self._pause = now - self._ended if self._ended else 0

    def note_end(self, started: float, now: float) -> None:
        self._ended, self._lasted = now, now - started

    @property
    def is_mostly_open(self) -> bool:
        return self._lasted > self._pause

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

    def is_due(self, now: float) -> bool:
        """On a beat that has had no request yet."""
        return self.is_on_the_beat(now) and now - self._starts[-1] > self.period / 2

    def has_just_ended(self, now: float) -> bool:
        """A long poll is opened again the moment that it is answered."""
        return self.is_harmless and now - self._ended < _AT_ONCE

    def is_a_long_poll(self, now: float, *, open_at: float) -> bool:
        """It was open at that time, has just ended, and does not pause for long."""
        return self.has_just_ended(now) and self._ended > open_at and self.is_mostly_open


class Rhythms(dict[str, Rhythm]):
    """By an exchange's key. A page with ever new addresses cannot make it grow without end."""

    def __missing__(self, key: str) -> Rhythm:
        if len(self) > _MOST_KINDS:
            self.clear()
        return self.setdefault(key, Rhythm())
