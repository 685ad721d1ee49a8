"""One execution of a test, as a flow."""

from collections.abc import Iterable, Mapping
from typing import Any

import pytest

from trajcache.cached_agent import CachedAgent
from trajcache.core.events import Event, FlowFinished, Noted, PlaybookChanged
from trajcache.core.playbook import Change, Playbook, PlaybookStore
from trajcache.core.secrets import Redactor
from trajcache.core.steps import StepKey
from trajcache.playbooks import stores
from trajcache.pytest_plugin.invocation import Invocation
from trajcache.runs import PhaseWriter, Status, status_of
from trajcache.runs.errors import explain


class _HeldBack:
    """A store whose changes wait: a test can still fail after its page has closed."""

    def __init__(self, store: PlaybookStore) -> None:
        self.store = store
        self.changes: list[tuple[StepKey, Change]] = []

    def get(self, key: StepKey) -> Playbook | None:
        return self.store.get(key)

    def update(self, key: StepKey, change: Change) -> None:
        self.changes.append((key, change))

    def list(self) -> Iterable[Playbook]:
        return self.store.list()

    def resembling(self, key: StepKey) -> Iterable[Playbook]:
        return stores.resembling(self.store, key)


class Attempt:
    """Is the agent's journal, hears pytest's reports, and at the end saves what was learned."""

    def __init__(self, invocation: Invocation, writer: PhaseWriter) -> None:
        self._invocation = invocation
        self._writer = writer
        self._agent: CachedAgent | None = None
        self._playbooks: _HeldBack | None = None
        self._announced: list[PlaybookChanged] = []
        self._flow: FlowFinished | None = None
        self._error: BaseException | None = None
        self._setback: tuple[Status, str] | None = None
        self._called = False

    def begin(self, page: Any, given: Mapping[str, Any]) -> CachedAgent:
        arguments = self._invocation.arguments({"name": self._writer.entry.name, **given})
        self._playbooks = _HeldBack(arguments["playbooks"])
        arguments |= {"playbooks": self._playbooks, "journal": self, "runs": None}
        self._agent = CachedAgent(page, **arguments)
        return self._agent

    def emit(self, event: Event) -> None:
        if isinstance(event, PlaybookChanged):
            self._announced.append(event)
            return
        if isinstance(event, FlowFinished):
            self._flow = event
        self._writer.emit(event)

    def scrub(self, redactor: Redactor) -> None:
        self._writer.scrub(redactor)

    def hear(self, report: pytest.TestReport, call: pytest.CallInfo[None]) -> None:
        """Note the first thing that went wrong, in the setup, the test, a subtest or a teardown."""
        self._called |= report.when == "call"
        if report.passed or (self._setback and self._setback[0].is_failure):
            return
        error = call.excinfo.value if call.excinfo else None
        if report.skipped:
            why = "Expected to fail" if hasattr(report, "wasxfail") else str(error or "Skipped")
            self._setback = Status.SKIPPED, why
            return
        lost = report.when == "call" and isinstance(
            error, AssertionError | pytest.fail.Exception | None
        )
        # Its message may hold a secret, which only an agent that is still at work can mask.
        if self._agent is None and error:
            why = explain(error)
        else:
            why = f"{type(error).__name__ if error else 'It failed'} in the test's {report.when}"
        self._setback = Status.FAILED if lost else Status.BROKEN, why
        self._error = None if self._flow else error

    def let_go_of_the_page(self) -> None:
        assert self._agent
        if self._error:
            self._agent.__exit__(type(self._error), self._error, None)
        else:
            self._agent.finish(passed=self._called and self._setback is None)

    def conclude(self) -> None:
        status, reason = self._verdict()
        if status.is_pass and self._playbooks:
            self._save(self._playbooks)
        self._writer.finish(status, reason)

    def _verdict(self) -> tuple[Status, str]:
        status, reason = status_of(self._writer.steps)
        if self._setback is None:
            if not self._called:
                return Status.SKIPPED, "The test was not called"
            if status.is_failure:
                return Status.WARNING, f"Nothing was saved, since a step failed: {reason}"
            return status, reason
        if status.is_failure and self._setback[0].is_failure:
            return status, reason
        masked = self._flow.reason if self._flow and self._error else ""
        return self._setback[0], masked or self._setback[1]

    def _save(self, held: _HeldBack) -> None:
        """A folder that cannot be written is reported, and fails no test."""
        saved = set()
        for key, change in held.changes:
            try:
                held.store.update(key, change)
            except Exception as error:
                message = f'The playbook of "{key.text}" was not saved: {explain(error)}'
                self._writer.emit(Noted("error", message))
            else:
                saved.add(key)
        for event in self._announced:
            if event.key in saved and not isinstance(held.store, stores.ReadOnlyStore):
                self._writer.emit(event)
