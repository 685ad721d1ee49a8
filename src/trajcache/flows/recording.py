"""The Runner's side of one job: it writes what the worker sends, and applies what it learned."""

import threading
from collections.abc import Callable
from datetime import datetime

from trajcache.core.events import Event, Noted
from trajcache.core.playbook import PlaybookStore
from trajcache.core.secrets import Redactor
from trajcache.flows.jobs import Ending
from trajcache.flows.progress import EntryEvent, EntryFinished, EntryStarted, Progress
from trajcache.flows.schedule import Part
from trajcache.runs import PhaseWriter, Result, RunError, RunWriter, Status
from trajcache.runs.errors import explain

_PATIENCE = 30
"""Seconds to wait for the last events of a worker that has given its answer, or died."""


class Recording:
    """A ``Line`` for the worker, called from whichever thread hears from it."""

    def __init__(
        self, part: Part, run: RunWriter, tell: Callable[[Progress], None], stop: threading.Event
    ) -> None:
        self.part = part
        self._run = run
        self._tell = tell
        self._stop = stop
        self._lock = threading.RLock()
        self._writer: PhaseWriter | None = None
        self._unwritable: RunError | None = None
        self._closed = False
        self._quiet = threading.Event()
        self._quiet.set()

    @property
    def stopping(self) -> bool:
        return self._closed or (self._stop.is_set() and self.part.entry.role != "teardown")

    def begin(self) -> bool:
        with self._lock:
            if self.part.began or self.stopping:
                return False
            try:
                self._open()
            except RunError:
                # A test is not run without a record, but the app is tidied up in any case.
                if self.part.entry.role != "teardown":
                    return False
            self.part.began = True
            self._quiet.clear()
            return True

    def emit(self, event: Event) -> None:
        with self._lock:
            if self._writer and not self._closed:
                self._writer.emit(event)
                self._tell(EntryEvent(self.part.entry, event))

    def scrub(self, redactor: Redactor) -> None:
        with self._lock:
            if self._writer and not self._closed:
                self._writer.scrub(redactor)

    def hang_up(self) -> None:
        self._quiet.set()

    def drain(self) -> None:
        """Wait for what the worker sent before it answered or died."""
        self._quiet.wait(_PATIENCE)

    def conclude(self, ending: Ending, playbooks: PlaybookStore) -> Result:
        self.part.began = True
        self.part.inheritance = ending.inheritance
        self._open(datetime.fromtimestamp(ending.started))
        for event in ending.events:
            self.emit(event)
        if ending.redactor:
            self.scrub(ending.redactor)
        for key, change in ending.changes:
            try:
                playbooks.update(key, change)
            except Exception as error:
                self.emit(
                    Noted("error", f'The playbook of "{key.text}" was not saved: {explain(error)}')
                )
        return self.finish(ending.status, ending.reason, ending.seconds)

    def finish(self, status: Status, reason: str, seconds: float | None = None) -> Result:
        with self._lock:
            writer = self._open()
            if status.is_failure and self.part.entry.role == "teardown":
                self.emit(Noted("error", f"{self.part.entry.name} failed: {reason}"))
            self._closed = True
            result = writer.finish(status, reason, seconds=seconds)
        self._tell(EntryFinished(result))
        return result

    def drop(self) -> None:
        """Refuse a worker that turns up after all."""
        with self._lock:
            self._closed = True

    def _open(self, started: datetime | None = None) -> PhaseWriter:
        if self._unwritable:
            raise self._unwritable
        if self._writer is None:
            try:
                self._writer = self._run.test(self.part.entry, started=started)
            except RunError as error:
                self._unwritable = error
                raise
            self._tell(EntryStarted(self.part.entry))
        return self._writer
