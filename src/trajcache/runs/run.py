"""A run, as its folder shows it."""

import os
from collections.abc import Iterator
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Any

from attrs import evolve, frozen

from trajcache.core.events import Event, ToolCalled
from trajcache.runs import conversation, files, verdict
from trajcache.runs.conversation import Moment, Phase
from trajcache.runs.digest import Digest
from trajcache.runs.errors import DamagedRun, RunNotFound
from trajcache.runs.layout import CONVERSATION, HEADER, RUNNING, file_of, result_file
from trajcache.runs.liveness import is_alive
from trajcache.runs.reports import Report, read_report
from trajcache.runs.results import Begun, Entry, Header, Result, RunKind, Totals, total
from trajcache.runs.verdict import RunOutcome, RunState, Tally


@frozen
class _Contents:
    results: dict[str, Result]
    begun: dict[str, Begun]
    problems: tuple[str, ...] = ()


def _place(entry: Entry) -> tuple[int, float]:
    return entry.number, entry.started.timestamp() if isinstance(entry, Result | Begun) else 0.0


def _id(test: str | Entry) -> str:
    return test if isinstance(test, str) else test.id


class Run:
    """The record of executing flows once. ``Run(folder)`` opens one wherever it lies.

    Files are read when first needed and then remembered, except for reports and the conversation:
    get the run again to see how it has gone on. Times are local, with their zone.
    """

    def __init__(self, folder: str | os.PathLike[str], *, _digest: str = "") -> None:
        self._folder = folder
        self._digest = _digest
        self._only: str | None = None

    def __repr__(self) -> str:
        return f"Run({str(self.folder)!r})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Run) and (other.folder, other._only) == (self.folder, self._only)

    def __hash__(self) -> int:
        return hash((self.folder, self._only))

    @cached_property
    def folder(self) -> Path:
        return Path(self._folder)

    @property
    def id(self) -> str:
        return self.folder.name

    @cached_property
    def _opened(self) -> tuple[Header, RunState]:
        # Life is asked first: a run that ends in between has its last header written by then.
        alive = is_alive(self.folder / RUNNING)
        header = files.load(self.folder / HEADER, Header)
        if header is None and self.folder.is_dir():
            raise DamagedRun(f"{self.folder} is damaged: it has no {HEADER}")
        if header is None:
            raise RunNotFound(f"There is no run at {self.folder}. It may have been deleted.")
        if header.finished:
            return header, "interrupted" if header.interrupted else "finished"
        return header, "running" if alive else "interrupted"

    @property
    def header(self) -> Header:
        """All of ``run.json``: also the plan, mode, base URL, variables and report policy."""
        return self._opened[0]

    @property
    def state(self) -> RunState:
        return self._opened[1]

    @property
    def name(self) -> str:
        return self.header.name

    @property
    def kind(self) -> RunKind:
        return self.header.kind

    @property
    def trigger(self) -> str:
        return self.header.trigger

    @property
    def device(self) -> str | None:
        """The device's name. None for the default one, or if its tests each name their own."""
        return self.header.device

    @property
    def metadata(self) -> dict[str, Any]:
        return self.header.metadata

    @property
    def started(self) -> datetime:
        return self.header.started

    @property
    def finished(self) -> datetime | None:
        return self.header.finished

    @property
    def seconds(self) -> float:
        """How long it took, has taken so far, or had taken when it was last heard of."""
        if self._only and self.results:
            return self.results[0].seconds
        end = self.finished or datetime.now()
        if not self.finished and self.state == "interrupted":
            journal = self.folder / CONVERSATION
            end = (
                datetime.fromtimestamp(journal.stat().st_mtime)
                if journal.exists()
                else self.started
            )
        return max(end.timestamp() - self.started.timestamp(), 0.0)

    @cached_property
    def _declared(self) -> dict[str, Entry]:
        return {entry.id: entry for entry in self.header.tests}

    @cached_property
    def _contents(self) -> _Contents:
        declared = self._declared
        try:
            names = [self._only] if self._only else os.listdir(self.folder)  # noqa: PTH208
        except OSError as error:
            raise RunNotFound(f"Cannot read the run at {self.folder}: {error.strerror}") from error
        ids = {name.removesuffix("_result.json") for name in names}
        results, begun, problems = {}, {}, []
        for id in sorted(id for id in ids if "." not in id):
            try:
                found = self._read(id, declared.get(id))
            except DamagedRun as error:
                problems.append(str(error))
                continue
            if isinstance(found, Result):
                results[id] = found
            elif found:
                begun[id] = found
        return _Contents(results, begun, tuple(problems))

    def _read(self, id: str, declared: Entry | None) -> Result | Begun | None:
        roles = [declared.role] if declared else ["test", "setup"]

        def result() -> Result | None:
            places = (result_file(self.folder, id, role) for role in roles)
            return next(filter(None, (files.load(place, Result) for place in places)), None)

        # The second look is for a test that ends between the first two.
        found = result() or files.load(file_of(self.folder, id, "started.json"), Begun) or result()
        return found if found is None or found.id == id else evolve(found, id=id)

    @cached_property
    def _by_id(self) -> dict[str, Entry]:
        return self._declared | self._contents.begun | self._contents.results

    @cached_property
    def entries(self) -> tuple[Entry, ...]:
        """Setups, tests and teardowns in order. Those that have ended are ``Result``s."""
        return tuple(sorted(self._by_id.values(), key=_place))

    @cached_property
    def _by_name(self) -> dict[str, list[Entry]]:
        named: dict[str, list[Entry]] = {}
        for entry in self.entries:
            named.setdefault(entry.name, []).append(entry)
        return named

    @cached_property
    def tests(self) -> tuple[Entry, ...]:
        """Every test that it was started for, reached or not."""
        return tuple(entry for entry in self.entries if entry.role == "test")

    @cached_property
    def results(self) -> tuple[Result, ...]:
        """The tests that have ended, in the run's order."""
        return tuple(test for test in self.tests if isinstance(test, Result))

    @property
    def not_executed(self) -> tuple[Entry, ...]:
        """The tests that have no result."""
        return tuple(test for test in self.tests if not isinstance(test, Result))

    @cached_property
    def all_results(self) -> tuple[Result, ...]:
        """``results`` with those of setups and teardowns."""
        return tuple(entry for entry in self.entries if isinstance(entry, Result))

    @property
    def problems(self) -> tuple[str, ...]:
        """A message for each result that cannot be read. A run with any has not passed."""
        return self._contents.problems

    @cached_property
    def tally(self) -> Tally:
        return Tally.of((result.status for result in self.results), len(self.not_executed))

    @property
    def passed(self) -> bool:
        """Whether it came to its end, reached every test, and has tests, which all passed."""
        ended = self.state == "finished" or self._only is not None
        return ended and self.tally.all_passed and not self.problems

    @property
    def error(self) -> str:
        """The error that stopped the run, or else the first that was logged. Often empty."""
        own = "" if self._only and self.results else self.header.error
        logged = (result.logged_error for result in self.all_results)
        return next(filter(None, (own, *self.problems, *logged)), "")

    @property
    def result_line(self) -> str:
        """Such as ``5 tests · 4 passed · 1 warning``."""
        state = "finished" if self._only and self.results else self.state
        return verdict.result_line(self.tally, state, self.error)

    @property
    def outcomes(self) -> frozenset[RunOutcome]:
        """Each search outcome that is true of it."""
        truths: dict[RunOutcome, int] = {
            "passed": self.passed,
            "failures": self.tally.failed,
            "broken": self.tally.broken,
            "warnings": self.tally.warnings,
        }
        return frozenset(outcome for outcome, true in truths.items() if true)

    @cached_property
    def totals(self) -> Totals:
        """Calls, cost, savings and cache hits, with setups and teardowns but without reports."""
        return Totals.sum(result.totals for result in self.all_results)

    @property
    def cost(self) -> float | None:
        """US dollars, without reports. None if a model with no known price was called."""
        return self.totals.cost

    @property
    def cost_with_reports(self) -> float | None:
        return total((self.cost, *(self.report(result).cost for result in self.all_results)))

    @cached_property
    def digest(self) -> Digest | None:
        """Its part in a history, or None while it runs. After a search, this reads no file."""
        if self._digest:
            return Digest.unpack(self._digest)
        return None if self.state == "running" else Digest.of(self)

    def report(self, test: str | Entry) -> Report:
        """The present state and cost of a test's report. ``test`` is its entry or id."""
        return read_report(self.folder, Entry("", id=_id(test)).id)

    def report_file(self, test: str | Entry) -> Path:
        """Where a test's report is, once written. Its pictures are beside it."""
        return file_of(self.folder, Entry("", id=_id(test)).id, "report.md")

    def only(self, test: str | Entry) -> Run:
        """This run narrowed to one test, given by its entry, its id, or a name that it alone has.

        The verdict, tally, costs, duration and conversation are then that test's.
        """
        id = _id(test) if isinstance(test, Entry) else self.find(test).id
        narrowed = Run(self.folder)
        narrowed._only = id
        narrowed._opened = self._opened
        narrowed._declared = {id: self._declared[id]} if id in self._declared else {}
        return narrowed

    @property
    def narrowed_to(self) -> str | None:
        """The id of its one test, if it came from ``only``."""
        return self._only

    def find(self, test: str) -> Entry:
        """The entry with this id, or else the only one with this name."""
        if test in self._by_id:
            return self._by_id[test]
        found = self._by_name.get(test, [])
        if len(found) == 1:
            return found[0]
        fault = f"has {len(found)} tests called" if found else "has no test called"
        ids = ", ".join(entry.id for entry in (found or self.tests)[:20])
        raise RunNotFound(f'The run {self.id} {fault} "{test}". Choose one of: {ids}')

    @cached_property
    def phases(self) -> tuple[Phase, ...]:
        """The conversation's parts: each setup, test and teardown that has begun, in order."""
        return tuple(self._phase(e) for e in self.entries if isinstance(e, Result | Begun))

    def _phase(self, entry: Result | Begun) -> Phase:
        known = (entry.id, entry.name, entry.role, entry.file)
        if isinstance(entry, Result):
            counts = (entry.tool_calls, entry.events)
            return Phase(*known, entry.status, *counts, self.folder, entry.span)
        span = (entry.offset, None)
        calls, events = (
            sum(1 for _ in conversation.phase_lines(self.folder, entry.id, span, *kinds))
            for kinds in ([ToolCalled], [])
        )
        return Phase(*known, None, calls, events, self.folder, span)

    def events(self, *kinds: type[Event]) -> Iterator[Event]:
        """The events of each phase in turn, or those of the given classes. Pictures read lazily."""
        for phase in self.phases:
            yield from phase.events(*kinds)

    def conversation(self, after: int = 0) -> Iterator[Moment]:
        """What has happened so far, in the order of time, from a ``Moment.cursor`` on."""
        start = conversation.line_start(self._only) if self._only else b""
        for line, cursor in conversation.lines(self.folder, after):
            if line.startswith(start) and (decoded := conversation.decode(self.folder, line)):
                yield Moment(*decoded, cursor)
