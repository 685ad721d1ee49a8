"""Running flows, and running a run again."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import Executor
from pathlib import Path
from typing import TYPE_CHECKING, Any

from attrs import evolve, field, frozen

from trajcache.core.errors import UsageError
from trajcache.core.events import Event
from trajcache.core.model import Model
from trajcache.core.playbook import PlaybookStore
from trajcache.core.steps import Budget, Mode, Step
from trajcache.flows.errors import DeviceNeeded
from trajcache.flows.flow import Flow, as_values
from trajcache.flows.folders import FlowLike, find_flows, listed
from trajcache.flows.progress import Progress
from trajcache.flows.reruns import plan_rerun
from trajcache.flows.schedule import Booking, Order
from trajcache.flows.settings import Settings
from trajcache.flows.variables import folded
from trajcache.runs import Entry, ReportPolicy, Run, RunStore

if TYPE_CHECKING:
    from trajcache.flows.launch import Launch


@frozen(kw_only=True, eq=False)
class Runner:
    """Runs flows in parallel, and keeps each execution as one run.

    What is left as None comes from ``settings``, which is ``[tool.trajcache]`` by default. Flows
    run in up to ``workers`` processes, in this process if that is 0, or on ``executor``. The model,
    agent, detector, tools and macros reach other processes by cloudpickle.

    ``variables`` are data, and go before a flow's own ``Let``. ``on_event`` gets the engine's
    events, and ``on_progress`` the same with their tests. Both are called one at a time, from any
    thread, and an exception in them is logged.
    """

    playbooks: PlaybookStore | str | os.PathLike[str] | None = None
    runs: RunStore | str | os.PathLike[str] | None = None
    model: Model | str | None = None
    agent: Callable[..., Any] | None = None
    mode: Mode | None = None
    base_url: str | None = None
    executor: Executor | None = None
    workers: int | None = None
    headed: bool = False
    variables: Mapping[str, object] = field(factory=dict, repr=False)
    detector: Any = None
    timeout: float | None = None
    tools: Sequence[Callable[..., Any]] = ()
    macros: Mapping[str, Callable[[], Any]] | None = None
    interruptions: Sequence[str | Step] | None = None
    allowed_origins: Sequence[str] | None = None
    budget: Budget | None = None
    pictures: bool | None = None
    reports: ReportPolicy | None = None
    report_model: Model | str | None = None
    metadata: Mapping[str, Any] | None = None
    on_event: Callable[[Event], object] | None = None
    on_progress: Callable[[Progress], object] | None = None
    settings: Settings = field(factory=Settings.load)
    _built: dict[Path, dict[str, Flow]] = field(factory=dict, repr=False, init=False)
    """For reruns: the flows without a file, by run and test."""

    @property
    def store(self) -> RunStore:
        """Where its runs are kept."""
        if isinstance(self.runs, RunStore):
            return self.runs
        return RunStore(self.runs or self.settings.path(self.settings.runs))

    def replace(self, **changes: Any) -> Runner:
        """A Runner like this one, such as on a fork of the playbooks or in another mode."""
        other = evolve(self, **changes)
        object.__setattr__(other, "_built", self._built)
        return other

    def run(
        self,
        flows: FlowLike | Iterable[FlowLike] | None = None,
        *,
        plan: str | None = None,
        device: str | None = None,
        name: str | None = None,
        trigger: str | None = None,
        repeat: int = 1,
        queue: bool = False,
    ) -> Run:
        """Run files, folders and ``Flow`` objects, or a plan, and give the run when it has ended.

        A test that fails raises nothing. A wrong flow, variable or setting raises a ``UsageError``
        before any browser starts, and so does a busy device unless ``queue`` is set. After Ctrl-C
        the teardowns run, and then ``RunInterrupted`` is raised.
        """
        settings = self.settings
        if plan is not None and flows is not None and (flows := listed(flows)):
            raise UsageError(
                f'The plan "{plan}" names its own flows. Give a plan or flows, not both.'
            )
        if repeat < 1:
            raise UsageError(f"repeat is {repeat}. Give 1 or more.")
        planned = settings.plan_named(plan) if plan is not None else None
        if planned or flows is None:
            flows = settings.paths((planned or settings).flows)
        sources = listed(flows)
        found = find_flows(sources)
        devices = [device] if device else [*dict.fromkeys(planned.devices if planned else ())]
        targets: Sequence[str | None] = devices or (settings.device,)
        bookings = [
            Booking(
                flow,
                flow.name + f" [{on}]" * (len(devices) > 1) + f" #{turn}" * (turn > 1),
                on,
                f"{flow.file.stem if flow.file else flow.name} {on if devices[1:] else ''}",
            )
            for turn in range(1, repeat + 1)
            for on in targets
            for flow in found
        ]
        folders = [source for source in sources if isinstance(source, Path)]
        return self._see_through(self._launch(Order(bookings, folders, name, plan, trigger)), queue)

    def rerun(
        self,
        run: Run | str,
        *,
        only_failed: bool = False,
        test: str | Entry | None = None,
        device: str | None = None,
        queue: bool = False,
    ) -> Run:
        """Repeat a run: its tests, order and device, or its FAILED and BROKEN tests, or one test.

        The run's mode, base URL and variables hold unless this Runner has its own. Raises
        ``RerunRefused``, or ``DeviceNeeded`` if the run's device is unknown and none is named.
        """
        return self._see_through(self._relaunch(run, only_failed, test, device), queue)

    def rerun_refusal(
        self,
        run: Run | str,
        *,
        only_failed: bool = False,
        test: str | Entry | None = None,
        device: str | None = None,
    ) -> str | None:
        """Why ``rerun`` would refuse, or None. It starts nothing, and takes no device."""
        try:
            self._relaunch(run, only_failed, test, device)
        except UsageError as refusal:
            return str(refusal)
        return None

    def needs_device(
        self, run: Run | str, *, only_failed: bool = False, test: str | Entry | None = None
    ) -> bool:
        """Whether ``rerun`` must be given one of ``settings.devices``."""
        try:
            self._relaunch(run, only_failed, test, None)
        except UsageError as refusal:
            return isinstance(refusal, DeviceNeeded)
        return False

    def _relaunch(
        self, run: Run | str, only_failed: bool, test: str | Entry | None, device: str | None
    ) -> Launch:
        if isinstance(run, str):
            run = self.store.get(run)
        elif run.narrowed_to or run.state == "running":
            run, test = Run(run.folder), test or run.narrowed_to
        built = self._built.get(run.folder, {})
        order = plan_rerun(
            run, self.settings, built, only_failed=only_failed, test=test, device=device
        )
        then, own = run.header, folded(as_values(self.variables))
        kept = {name: value for name, value in then.variables.items() if value is not None}
        withheld = [name for name in then.variables if name not in kept and name not in own]
        return self.replace(
            mode=self.mode or then.mode,
            base_url=self.base_url or then.base_url,
            reports=self.reports or then.reports,
            variables=kept | own,
        )._launch(evolve(order, withheld=withheld))

    def _launch(self, order: Order) -> Launch:
        # Reading flows and settings does not need Playwright, the engine or the reports.
        from trajcache.flows.launch import Launch

        return Launch(self, order)

    def _see_through(self, launch: Launch, queue: bool) -> Run:
        try:
            return launch.go(queue=queue)
        finally:
            if launch.folder and launch.built:
                self._built[launch.folder] = launch.built
