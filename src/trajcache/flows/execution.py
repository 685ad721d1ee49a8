"""Executing one flow in a worker: its steps, then its teardown, whatever became of them."""

import threading
import time
from contextlib import suppress
from typing import Any, Literal

from attrs import evolve
from playwright.sync_api import BrowserContext, Error, Page

from trajcache.cached_agent import CachedAgent
from trajcache.core import templates
from trajcache.core.errors import BrowserError, MissingValue, first_line
from trajcache.core.events import (
    ActionPerformed,
    Event,
    ModelCalled,
    Noted,
    StepFinished,
    ToolCalled,
)
from trajcache.core.secrets import Redactor, Secret, Value, reveal
from trajcache.core.steps import StepResult
from trajcache.flows.jobs import Ending, Inheritance, Job
from trajcache.flows.lines import Line
from trajcache.flows.stage import Stage
from trajcache.flows.statements import FlowStep, is_address
from trajcache.flows.variables import Values
from trajcache.runs import Status, status_of
from trajcache.runs.errors import explain


class _Journal:
    """Passes the engine's events on, and stops a flow between two of its actions when told to."""

    def __init__(self, line: Line, interrupt: threading.Event) -> None:
        self.line = line
        self.troubles: list[StepResult] = []
        self.steps = self.steps_before = 0
        self.stoppable = True
        self._interrupt = interrupt

    def emit(self, event: Event) -> None:
        if self.steps_before and event.step:
            event = evolve(event, step=event.step + self.steps_before)
        self.line.emit(event)
        if isinstance(event, StepFinished):
            self.steps += 1
            if event.result.status not in ("passed", "skipped"):
                self.troubles.append(event.result)
        elif isinstance(event, ActionPerformed | ModelCalled | ToolCalled):
            self.heed()

    def scrub(self, redactor: Redactor) -> None:
        self.troubles = redactor.data(self.troubles)
        self.line.scrub(redactor)

    def heed(self) -> None:
        if self.stoppable and (self._interrupt.is_set() or self.line.stopping):
            self.stoppable = False
            raise KeyboardInterrupt


class Execution:
    """One job, on the thread of a stage."""

    def __init__(self, job: Job, line: Line, interrupt: threading.Event, stage: Stage) -> None:
        self._job = job
        self._stage = stage
        self._journal = _Journal(line, interrupt)
        self._values = Values(job.flow, job.values, job.inheritance.values, self._macro)
        self._signed_in: Any = job.inheritance.storage_state
        self._context: BrowserContext | None = None
        self._page: Page | None = None
        self._agent: CachedAgent | None = None
        self._browser_lost = False
        self._started = time.time()

    def run(self) -> Ending:
        flow = self._job.flow
        try:
            error = self._take_steps()
            status, reason = status_of(self._journal.troubles, True, error)
            if isinstance(error, KeyboardInterrupt):
                status, reason = Status.BROKEN, "Interrupted"
            inheritance = self._bequest() if self._job.is_setup else None
            if flow.teardown and self._agent:
                status, reason = self._tear_down(status, reason)
            if self._agent:
                self._finish(self._agent, passed=status.is_pass)
        finally:
            self._close()
        return Ending(
            status=status,
            reason=self._masked(reason),
            started=self._started,
            seconds=time.time() - self._started,
            interrupted=isinstance(error, KeyboardInterrupt),
            changes=tuple(self._job.playbooks.changes),
            inheritance=inheritance,
        )

    def _take_steps(self) -> BaseException | None:
        flow = self._job.flow
        try:
            self._open_browser()
            self._started = time.time()
            self._start_agent((*flow.steps, *flow.teardown)[0])
            for step in flow.steps:
                self._journal.heed()
                self._perform(step)
        except BaseException as error:
            return error
        return None

    def _tear_down(self, status: Status, reason: str) -> tuple[Status, str]:
        """The flow's status and reason once its teardown has run.

        After a step that was not done, the next may not be where it expects to be. So the teardown
        goes on at a step that says what it is about: one that opens a page or names a value.
        """
        self._journal.stoppable = False
        label = "Teardown: " if self._job.flow.steps else ""
        if label:
            self._note("info", "Teardown")
        adrift = False
        for step in self._job.flow.teardown:
            if adrift and step.kind != "open" and not templates.names(step.text):
                self._note("warning", f'Passed over "{step}": the step before it was not done')
                continue
            adrift = True
            try:
                self._values.of_step(step.text)
            except MissingValue as missing:
                self._note("warning", f'Passed over "{step}": {missing}')
                continue
            known = len(self._journal.troubles)
            error = self._attempt(step)
            adrift = error is not None
            new, why = status_of(self._journal.troubles[known:], True, error)
            if new.is_failure and status.is_failure:
                self._note("warning", f"{label}{why}")
            elif new.is_failure or (new, status) == (Status.WARNING, Status.PASSED):
                status, reason = new, f"{label}{why}"
        return status, reason

    def _attempt(self, step: FlowStep) -> BaseException | None:
        try:
            if self._browser_lost:
                self._revive(step)
            self._perform(step)
        except BaseException as error:
            return error
        return None

    def _perform(self, step: FlowStep) -> None:
        agent = self._agent
        assert agent is not None
        values = self._values.of_step(step.text)
        try:
            if step.kind == "capture":
                self._values.capture(step.into or "", agent.capture(step.step, **values))
            elif step.kind == "check":
                agent.check(step.step, **values)
            elif step.kind == "do":
                agent.do(step.step, **values)
            elif is_address(reveal(self._values.render(step.text))):
                agent.open(step.text, **values)
            else:
                agent.do(evolve(step.step, text=step.key.text), **values)
        except Exception as error:
            self._browser_lost |= isinstance(error, BrowserError) or not self._answers()
            raise
        if self._job.flow.teardown and any(isinstance(v, Secret) for v in values.values()):
            # This was most likely a sign-in, which the teardown needs if the browser dies.
            self._signed_in = self._storage_state() or self._signed_in

    def _open_browser(self) -> None:
        self._context = self._stage.new_context(self._job.device, self._job.headed, self._signed_in)
        self._page = self._context.new_page()

    def _start_agent(self, first: FlowStep, address: str | None = None, **changed: Any) -> None:
        job, page = self._job, self._page
        assert page is not None
        address = address or job.base_url
        if address and not first.is_address:
            try:
                page.goto(address)
            except Error as error:
                cause = first_line(error.message).removeprefix("Page.goto: ")
                raise BrowserError(f"The app cannot be opened. Is it running? {cause}") from error
        self._agent = CachedAgent(
            page,
            name=job.name,
            playbooks=job.playbooks,
            rules=job.flow.rules,
            base_url=job.base_url,
            journal=self._journal,
            **job.options | changed,
        )

    def _revive(self, step: FlowStep) -> None:
        """A new browser for the teardown, with the macros and, if it can be had, the sign-in."""
        old = self._agent
        assert old is not None
        made = {name.lstrip("@"): value for name, value in old.values.items()}
        macros = {**self._job.options.get("macros", {}), **{n: _giving(v) for n, v in made.items()}}
        # The last page may have come from a form, so it is not asked for again.
        address = self._job.base_url or _origin(self._page.url if self._page else "")
        self._finish(old, passed=False)
        self._signed_in = self._storage_state() or self._signed_in
        self._close()
        self._note("warning", "The browser was lost, so the teardown has a new one")
        self._journal.steps_before = self._journal.steps
        self._open_browser()
        self._start_agent(step, address, macros=macros)
        self._browser_lost = False

    def _finish(self, agent: CachedAgent, *, passed: bool) -> None:
        try:
            agent.finish(passed=passed)
        except Exception as error:
            self._note("error", explain(error))

    def _bequest(self) -> Inheritance:
        values = self._values.handed_on() if self._agent else self._job.inheritance.values
        return Inheritance(self._storage_state() or self._signed_in, values)

    def _storage_state(self) -> Any:
        with suppress(Exception):
            return self._context and self._context.storage_state(indexed_db=True)
        return None

    def _answers(self) -> bool:
        browser = self._context and self._context.browser
        return bool(self._context and self._context.pages and browser and browser.is_connected())

    def _close(self) -> None:
        with suppress(Exception):
            if self._context:
                self._context.close()

    def _macro(self, name: str) -> Value:
        assert self._agent is not None
        return self._agent.macro(name)

    def _note(self, level: Literal["info", "warning", "error"], message: str) -> None:
        self._journal.emit(Noted(level, self._masked(message)))

    def _masked(self, text: str) -> str:
        redactor = Redactor()
        job = self._job
        for value in (*job.values.values(), *job.flow.variables.values()):
            if isinstance(value, Secret):
                redactor.add(value)
        return redactor.text(text)


def _giving(value: Value) -> Any:
    return lambda: value


def _origin(url: str) -> str | None:
    return "/".join(url.split("/")[:3]) if url.startswith("http") else None
