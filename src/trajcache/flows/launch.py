"""One run of a Runner: all that is checked before it starts, and what surrounds its flows."""

from __future__ import annotations

import logging
import re
import threading
from contextlib import ExitStack, closing
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

from trajcache.core.errors import TrajcacheError, UsageError
from trajcache.core.macros import MACROS
from trajcache.core.steps import Mode, Step, StepKey
from trajcache.exporters import ReportQueue, write_run_reports
from trajcache.flows.crew import Crew
from trajcache.flows.devices import make_ready, taking
from trajcache.flows.dispatch import Dispatch
from trajcache.flows.errors import FlowError, RerunRefused, RunInterrupted
from trajcache.flows.flow import Flow, as_values
from trajcache.flows.folders import Folders
from trajcache.flows.jobs import CarriedPlaybooks, Inheritance, Job
from trajcache.flows.progress import EntryEvent, EntryFinished, Progress, RunStarted
from trajcache.flows.schedule import Order, Part, Scheduler
from trajcache.flows.settings import AGENT_OPTIONS
from trajcache.flows.variables import folded, named_by
from trajcache.models import resolve_model
from trajcache.playbooks import open_store
from trajcache.runs import ReportPolicy, Run, RunWriter

if TYPE_CHECKING:
    from trajcache.flows.runner import Runner

log = logging.getLogger("trajcache.flows")


class Launch:
    """Making one raises a ``UsageError`` for whatever is wrong, and changes nothing."""

    def __init__(self, runner: Runner, order: Order) -> None:
        settings = runner.settings
        self.folder: Path | None = None
        self.built: dict[str, Flow] = {}
        self._runner = runner
        self._order = order
        self._options: dict[str, Any] = {name: self._setting(name) for name in AGENT_OPTIONS} | {
            "agent": runner.agent,
            "detector": runner.detector,
            "tools": runner.tools,
            "macros": dict(runner.macros or {}),
        }
        _one_of(self._options["mode"], Mode, "mode")
        if self._options["model"] is not None:
            resolve_model(self._options["model"])
        writer = self._setting("report_model")
        self._report_model = writer and resolve_model(writer)
        self._policy = self._report_policy()
        playbooks = runner.playbooks
        self._playbooks = open_store(
            settings.path(settings.playbooks) if playbooks is None else playbooks
        )
        self._devices = {
            name: make_ready(settings, name) for name in {b.device for b in order.bookings}
        }
        given = folded(as_values(settings.variables)) | folded(as_values(runner.variables))
        given |= dict.fromkeys(order.withheld, "withheld")
        macros = {*MACROS, *self._options["macros"]}
        scheduler = Scheduler(settings.directory, Folders(order.folders), given, macros)
        self._parts = scheduler.schedule(order.bookings)
        for part in self._parts:
            _check_addresses(part.flow, self._base_url(part))
        used = {name for part in self._parts for name in named_by(part.flow)}
        if lacking := sorted(used.intersection(order.withheld)):
            raise RerunRefused(
                f"Cannot rerun {order.rerun_of}: it did not keep the value of {{{lacking[0]}}}, "
                "which may be a secret. Give that variable again."
            )
        self._reports: ReportQueue | None = None
        self._telling = threading.RLock()

    def go(self, *, queue: bool) -> Run:
        """Workers and devices are let go of before the wait for reports."""
        runner = self._runner
        exclusive = {n: r.device for n, r in self._devices.items() if n and r.device.exclusive}
        crew = Crew(runner.executor, self._setting("workers"), self._options)
        devices = taking(exclusive, runner.settings.directory, queue=queue, tell=self._tell)
        with ExitStack() as reporting:
            with closing(crew), devices, self._start() as writer:
                reports = ReportQueue(writer.folder, policy=self._policy, model=self._report_model)
                self._reports = reporting.enter_context(reports)
                self._tell(RunStarted(writer.read()))
                dispatch = Dispatch(
                    writer, crew, self._playbooks, self._job, frozenset(exclusive), self._tell
                )
                interrupted = not dispatch.see_through(self._parts)
                run = writer.finish(interrupted=interrupted)
            try:
                write_run_reports(run)
            except TrajcacheError as error:
                log.warning("%s", error)
            if interrupted:
                raise RunInterrupted(run)
        return run

    def _start(self) -> RunWriter:
        runner, order = self._runner, self._order
        writer = runner.store.start(
            order.name,
            tests=[part.entry for part in self._parts],
            trigger=order.trigger,
            metadata=runner.metadata,
            plan=order.plan,
            rerun_of=order.rerun_of,
            device=next(iter(self._devices)) if len(self._devices) == 1 else None,
            mode=self._options["mode"],
            base_url=runner.base_url,
            directory=str(runner.settings.directory),
            reports=self._policy,
            variables=folded(as_values(runner.variables)),
        )
        self.folder = writer.folder
        for part, entry in zip(self._parts, writer.entries, strict=True):
            part.entry = entry
            if part.flow.file is None:
                self.built[entry.id] = part.flow
        return writer

    def _job(self, part: Part) -> Job:
        ready = self._devices[part.entry.device]
        left = (setup.inheritance for setup in reversed(part.setups) if setup.inheritance)
        return Job(
            name=part.entry.name,
            flow=part.flow,
            device=ready.device,
            headed=self._runner.headed,
            base_url=self._base_url(part),
            values=ready.secrets | part.values,
            inheritance=next(left, Inheritance(ready.storage_state)),
            is_setup=part.entry.role == "setup",
            playbooks=CarriedPlaybooks(self._playbooks, self._keys(part.flow)),
            options=self._options,
        )

    def _keys(self, flow: Flow) -> list[StepKey]:
        if self._options["mode"] == "off":
            return []
        steps = [step for step in (*flow.steps, *flow.teardown) if not step.step.always_agent]
        extra = (Step(i) if isinstance(i, str) else i for i in self._options["interruptions"])
        return [s.key for s in steps if not s.is_address] + [
            StepKey.of("do", i.text) for i in extra
        ]

    def _base_url(self, part: Part) -> str | None:
        device = self._devices[part.entry.device].device
        return self._runner.base_url or device.base_url or self._runner.settings.base_url

    def _setting(self, name: str) -> Any:
        own = getattr(self._runner, name)
        return getattr(self._runner.settings, name) if own is None else own

    def _report_policy(self) -> ReportPolicy:
        """A report from the template is free, so only a model's is kept for failures."""
        settings = self._runner.settings
        plan = settings.plans.get(self._order.plan or "")
        chosen = self._runner.reports or (plan.reports if plan else None) or settings.reports
        return _one_of(
            chosen or ("failed" if self._report_model else "always"), ReportPolicy, "reports"
        )

    def _tell(self, progress: Progress) -> None:
        runner = self._runner
        if isinstance(progress, EntryFinished) and self._reports:
            self._reports.add(progress.result)
        with self._telling:
            try:
                if runner.on_progress:
                    runner.on_progress(progress)
                if runner.on_event and isinstance(progress, EntryEvent):
                    runner.on_event(progress.event)
            except Exception:
                log.exception("on_event or on_progress raised an exception")


def _check_addresses(flow: Flow, base_url: str | None) -> None:
    if base_url and not re.match(r"[a-z][a-z0-9+.-]*://", base_url, re.I):
        raise UsageError(f'The base URL "{base_url}" needs its scheme, as in http://{base_url}.')
    first = (*flow.steps, *flow.teardown)[0]
    if not base_url and first.is_address and first.text.startswith(("/", ".")):
        cause = f"Open {first.text} needs a base URL. Give one, or write the whole address."
        raise FlowError.at(flow.source, first.line, cause)


def _one_of[T](value: T, choices: Any, name: str) -> T:
    if value not in get_args(choices):
        raise UsageError(f"{name} is {value!r}. Choose from: {', '.join(get_args(choices))}.")
    return value
