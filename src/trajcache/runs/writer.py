"""Writing a run as it happens."""

import errno
import logging
import os
import threading
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from datetime import datetime
from itertools import islice
from pathlib import Path
from typing import Any, Self

import attrs
from attrs import evolve

from trajcache.core.errors import UsageError, first_line
from trajcache.core.events import Compared, Event, ModelCalled, Noted, StepFinished, ToolCalled
from trajcache.core.pictures import Picture
from trajcache.core.secrets import Redactor, Value
from trajcache.core.steps import StepResult
from trajcache.runs import conversation, files
from trajcache.runs.conversation import PhaseFinished, PhaseStarted
from trajcache.runs.errors import RunError, explain
from trajcache.runs.journal import Journal, PictureWriter
from trajcache.runs.layout import HEADER, RUNNING, file_of, numbered, result_file, slug
from trajcache.runs.liveness import SignOfLife
from trajcache.runs.results import Begun, Entry, Header, Result, Status, Totals
from trajcache.runs.run import Run

log = logging.getLogger("trajcache.runs")

_HELD_STEPS = 100
"""Earlier steps' results are left to the journal, so that a long flow holds no more than these."""


def enrolled(known: tuple[Entry, ...], new: Iterable[str | Entry]) -> tuple[Entry, ...]:
    """``known`` followed by ``new``, each with its number and an id of its own."""
    entries = list(known)
    taken = {entry.id for entry in known}
    spellings: dict[str, Iterator[str]] = {}
    for given in new:
        entry = Entry(given) if isinstance(given, str) else given
        wish = slug(entry.id or entry.name)
        id = next(id for id in spellings.setdefault(wish, numbered(wish)) if id not in taken)
        taken.add(id)
        entries.append(evolve(entry, id=id, number=len(entries) + 1))
    return tuple(entries)


class RunWriter:
    """A run that is being written. ``RunStore.start`` and ``RunStore.join`` give one.

    Its tests may be written from several threads at once. As a context manager it finishes the
    run, as interrupted if an exception ends the block.
    """

    def __init__(
        self,
        folder: Path,
        header: Header,
        sign: SignOfLife | None,
        variables: Mapping[str, Value] | None = None,
    ) -> None:
        self.folder = folder
        self._header = header
        self._sign = sign
        self._journal = Journal(folder)
        self._lock = threading.RLock()
        self._open: set[PhaseWriter] = set()
        self._withheld = dict(variables or {})
        self._lost = ""
        self._ended = False
        self._by_name: dict[str, list[Entry]] = defaultdict(list)
        self._file_by_name(header.tests)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _kind: object, error: BaseException | None, _trace: object) -> None:
        self.finish(error=explain(error) if error else "", interrupted=error is not None)

    @property
    def id(self) -> str:
        return self.folder.name

    @property
    def entries(self) -> tuple[Entry, ...]:
        """What the run was started for, with the ids that the store gave."""
        return self._header.tests

    def read(self) -> Run:
        """The run as it stands now."""
        return Run(self.folder)

    def expect(self, tests: Iterable[str | Entry], *, name: str | None = None) -> None:
        """Add to what the run must reach, and rename it, if that was not known at its start."""
        if self._sign is None:
            raise UsageError("Only the writer that started a run can add to its tests.")
        with self._lock:
            before = self.entries
            tests = enrolled(before, tests)
            self._header = evolve(self._header, tests=tests, name=name or self._header.name)
            self._file_by_name(tests[len(before) :])
            self._save(self.folder / HEADER, self._header)

    def test(self, test: str | Entry, *, started: datetime | None = None) -> PhaseWriter:
        """Begin one of ``entries``, or the next one with this name. Any other is added to the run.

        Raises ``RunError`` if it cannot be recorded, so that it is not run without a trace.
        """
        try:
            entry = self._claim(Entry(test) if isinstance(test, str) else test)
        except OSError as error:
            raise RunError(self._lose(error)) from error
        begun = Begun(
            **_identity(entry),
            started=(started or datetime.now()).astimezone(),
            offset=self._journal.size,
        )
        self._save(file_of(self.folder, entry.id, "started.json"), begun)
        phase = PhaseWriter(self, begun)
        self._open.add(phase)
        return phase

    def finish(
        self, *, error: str = "", interrupted: bool = False, finished: datetime | None = None
    ) -> Run:
        """End the run and give it back. A test that is still open ends as BROKEN.

        ``error`` is shown in the result line and does not fail the run; ``interrupted`` does, and
        so does anything that could not be written. A writer that joined only lets go of the run.
        """
        with self._lock:
            if self._ended:
                return self.read()
            self._ended = True
        try:
            for phase in list(self._open):
                phase.finish(Status.BROKEN, error or "The run ended before this test did")
            if self._sign:
                self._header = evolve(
                    self._header,
                    finished=(finished or datetime.now()).astimezone(),
                    error=first_line(self._lost or error),
                    interrupted=interrupted or bool(self._lost),
                )
                self._save(self.folder / HEADER, self._header)
        finally:
            self._journal.close()
            if self._sign:
                self._sign.close()
        return self.read()

    def _file_by_name(self, entries: Iterable[Entry]) -> None:
        for entry in entries:
            self._by_name[entry.name].append(entry)

    def _claim(self, wanted: Entry) -> Entry:
        """Making its folder claims an entry, among threads and processes alike."""

        def claims(entry: Entry) -> bool:
            try:
                (self.folder / entry.id).mkdir()
            except FileExistsError:
                return False
            return True

        named = self._by_name.get(wanted.name, ())
        declared = (
            e for e in named if e == wanted or (not wanted.number and e.role == wanted.role)
        )
        if found := next(filter(claims, declared), None):
            return found
        taken = {entry.id for entry in self.entries}
        ids = (id for id in numbered(slug(wanted.id or wanted.name)) if id not in taken)
        return next(filter(claims, (evolve(wanted, id=id, number=len(taken) + 1) for id in ids)))

    def _disclose(self, result: Result) -> None:
        """Keep a variable's value once a step shows it: any other may be a password."""
        if not self._withheld:
            return
        shown = "\n".join(step.instruction for step in result.steps).casefold()
        with self._lock:
            for name, value in list(self._withheld.items()):
                if isinstance(value, str) and value.casefold() in shown:
                    del self._withheld[name]
                    variables = {**self._header.variables, name: value}
                    self._header = evolve(self._header, variables=variables)

    def _lose(self, error: OSError) -> str:
        """Note that the record is incomplete, and free the room that was kept for its results."""
        with self._lock:
            if not self._lost:
                self._lost = f"The run could not be written to {self.folder}: {error.strerror}"
                log.error("%s", self._lost)
                with suppress(OSError):
                    os.truncate(self.folder / RUNNING, 0)
            return self._lost

    def _save(self, path: Path, record: object) -> None:
        try:
            files.save(path, record)
        except OSError as error:
            raise RunError(self._lose(error)) from error


def _identity(entry: Entry) -> dict[str, Any]:
    return {field.name: getattr(entry, field.name) for field in attrs.fields(Entry)}


class PhaseWriter:
    """One test, setup or teardown that is being written. Use it from one thread at a time."""

    def __init__(self, run: RunWriter, begun: Begun) -> None:
        self.entry: Entry = begun
        self.folder = run.folder / begun.id
        self._run = run
        self._begun = begun
        self._pictures = PictureWriter(self.folder, self._lose)
        self._held: list[StepResult] = []
        self._left_to_journal = 0
        self._asked = Totals()
        self._events = self._tool_calls = self._screenshots = 0
        self._compared: Picture | None = None
        self._logged_error = self._lost = ""
        self._redactor = Redactor()
        self._result: Result | None = None
        self._write(PhaseStarted(begun.name, begun.role, begun.file))

    @property
    def steps(self) -> tuple[StepResult, ...]:
        """The results of the ``StepFinished`` events so far."""
        if self._result is not None:
            return self._result.steps
        earlier: list[StepResult] = []
        if self._left_to_journal:
            written = conversation.step_results(self._run.folder, self.entry.id, self._begun.offset)
            with suppress(OSError):
                earlier.extend(islice(written, self._left_to_journal))
            if len(earlier) < self._left_to_journal:
                self._lose(OSError(errno.EIO, "part of its conversation is gone"))
        return (*earlier, *self._held)

    def emit(self, event: Event) -> None:
        """Append an event. A disk that fails raises nothing here: the test ends as BROKEN."""
        if self._result is not None:
            return
        self._events += 1
        match event:
            case StepFinished():
                if len(self._held) >= _HELD_STEPS and not self._lost:
                    self._left_to_journal += len(self._held)
                    self._held.clear()
                self._held.append(event.result)
            case ToolCalled():
                self._tool_calls += 1
            case ModelCalled(usage=usage):
                call = Totals(
                    model_calls=1,
                    input_tokens=usage.input_tokens,
                    output_tokens=usage.output_tokens,
                    cost=event.cost,
                )
                self._asked = Totals.sum((self._asked, call))
            case Noted(level="error") if not self._logged_error:
                self._logged_error = event.message
        self._write(event)

    def scrub(self, redactor: Redactor) -> None:
        """Mask secrets in what this test has written so far, and in its result."""
        self._redactor = redactor
        try:
            self._run._journal.scrub(self.entry.id, self._begun.offset, redactor)
        except OSError as error:
            self._lose(error)

    def finish(
        self, status: Status | str, reason: str = "", *, seconds: float | None = None
    ) -> Result:
        """Fix the result, once. A pass whose record could not be written is BROKEN instead."""
        if self._result is None:
            self._pictures.close()
            status, reason = Status(status.upper()), first_line(self._redactor.text(reason))
            self._write(PhaseFinished(status, reason))
            self._result = self._conclude(status, reason, seconds)
            self._run._open.discard(self)
            self._run._disclose(self._result)
            self._store(self._result)
        return self._result

    def _store(self, result: Result) -> None:
        # A failure frees the room that was set aside, so a second try may fit.
        for _ in range(2):
            try:
                files.save(result_file(self._run.folder, result.id, result.role), result)
                file_of(self._run.folder, result.id, "started.json").unlink(missing_ok=True)
                return
            except OSError as error:
                self._run._lose(error)

    def _conclude(self, status: Status, reason: str, seconds: float | None) -> Result:
        steps = self.steps
        if self._lost and not status.is_failure:
            status, reason = Status.BROKEN, self._lost
        totals = Totals.sum(map(Totals.of_step, steps))
        if self._asked.model_calls > totals.model_calls:
            # A step that never finished has spent money too.
            spent = ("model_calls", "input_tokens", "output_tokens", "cost")
            totals = evolve(totals, **{name: getattr(self._asked, name) for name in spent})
        if seconds is None:
            seconds = (datetime.now().astimezone() - self._begun.started).total_seconds()
        return Result(
            **_identity(self.entry),
            status=status,
            reason=reason,
            started=self._begun.started,
            seconds=seconds,
            totals=totals,
            tool_calls=self._tool_calls,
            events=self._events,
            logged_error=first_line(self._redactor.text(self._logged_error)),
            span=(self._begun.offset, self._run._journal.size),
            steps=self._redactor.data(steps),
        )

    def _write(self, event: Event) -> None:
        if self._lost:
            return
        own = conversation.picture_of(event)
        screenshot = self._screenshot(own, event) if own else None
        others: set[Picture] = set()
        try:
            line = conversation.encode(self.entry.id, event, screenshot, others.add)
            self._run._journal.append(line)
        except OSError as error:
            self._lose(error)
        for picture in others - {own}:
            self._pictures.add(picture, conversation.file_for(picture.name))

    def _screenshot(self, picture: Picture, event: Event) -> str:
        """The file of an event's own picture. A comparison shares it with what it leads to."""
        is_new = picture != self._compared
        self._screenshots += is_new
        file = f"screenshot_{self._screenshots}.{picture.name.rpartition('.')[2]}"
        if is_new:
            self._pictures.add(picture, file)
        self._compared = picture if isinstance(event, Compared) else None
        return file

    def _lose(self, error: OSError) -> None:
        self._lost = self._run._lose(error)
