"""Writing a replayed action's events while the browser works, rather than between its inputs."""

from collections import deque
from collections.abc import Callable

from trajcache.core.events import ActionPerformed, Compared, Event
from trajcache.core.secrets import Redactor
from trajcache.runs.writer import PhaseWriter


def _can_wait(event: Event) -> bool:
    """Whether a call to the browser or another event comes next, and none of the host's code."""
    if isinstance(event, Compared):
        return bool(event.verdict) and event.comparison.action.verb != "tool"
    return isinstance(event, ActionPerformed) and event.source == "replay"


class Trailing:
    """A journal that keeps the order of events. ``meanwhile`` is the browser's."""

    def __init__(self, phase: PhaseWriter, meanwhile: Callable[[Callable[[], None]], None]) -> None:
        self._phase = phase
        self._meanwhile = meanwhile
        self._held: deque[Event] = deque()

    def emit(self, event: Event) -> None:
        if not _can_wait(event):
            self._write()
            self._phase.emit(event)
            return
        self._held.append(event)
        if len(self._held) == 1:
            self._meanwhile(self._write)

    def scrub(self, redactor: Redactor) -> None:
        self._write()
        self._phase.scrub(redactor)

    def _write(self) -> None:
        while self._held:
            self._phase.emit(self._held.popleft())
