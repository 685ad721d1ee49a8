"""The front door: an agent with a cache, over a sync or an async page."""

from __future__ import annotations

import asyncio
import inspect
import logging
import os
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import Future
from functools import partial
from typing import TYPE_CHECKING, Any, Protocol, Self

from trajcache.core.calls import Caller, call_here, drive
from trajcache.core.elements import ElementBrowser
from trajcache.core.errors import TrajcacheError, UsageError
from trajcache.core.events import Event, Noted
from trajcache.core.model import Model
from trajcache.core.secrets import Redactor, Value
from trajcache.core.steps import Budget, Mode, Step, StepResult
from trajcache.detectors import CacheDetector
from trajcache.engine.context import FlowContext
from trajcache.engine.flow import FlowExecution, as_step
from trajcache.engine.pixels_only import PixelsOnly
from trajcache.engine.settings import Settings, check_options, several, tools_by_name
from trajcache.engine.threads import call_beside_the_loop, run_on
from trajcache.models import resolve_model
from trajcache.playbooks import StoreLike, open_store

if TYPE_CHECKING:
    from trajcache.engine.task import AsyncTask, Task
    from trajcache.runs import Run, RunStore
    from trajcache.runs.writer import PhaseWriter, RunWriter

log = logging.getLogger("trajcache")


class Journal(Protocol):
    """Keeps a flow's events as evidence, for a harness that writes its runs itself."""

    def emit(self, event: Event) -> None: ...

    def scrub(self, redactor: Redactor) -> None:
        """Mask, in what has been kept so far, a secret that was only found to be one later."""


class _Agent:
    """What the sync and async agents share: everything but the waiting."""

    _is_async = False

    def __init__(
        self,
        page: Any,
        *,
        model: str | Model | None = None,
        agent: Callable[[Any], object] | None = None,
        playbooks: StoreLike = "playbooks",
        mode: Mode = "auto",
        detector: CacheDetector | None = None,
        timeout: float = 10.0,
        runs: RunStore | str | os.PathLike[str] | None = None,
        name: str | None = None,
        tools: Iterable[Callable[..., Any]] | Mapping[str, Callable[..., Any]] = (),
        macros: Mapping[str, Callable[[], object]] | None = None,
        on_event: Callable[[Event], object] | None = None,
        interruptions: Iterable[str | Step] = (),
        allowed_origins: Iterable[str] = (),
        base_url: str | None = None,
        budget: Budget = Budget(),  # noqa: B008
        pictures: bool = True,
        rules: str = "",
        metadata: Mapping[str, Any] | None = None,
        journal: Journal | None = None,
    ) -> None:
        """Wrap the host's Playwright page, or any ``Browser``, for one flow.

        ``model`` is ``"provider:name"`` or a ``Model``; ``agent`` is a function of a ``Task`` that
        takes the built-in agent's place. ``timeout`` is seconds of patience per action. With
        ``runs``, the flow is kept as a run of one test called ``name``.
        """
        check_options(mode, timeout, agent, detector, self._is_async)
        settings = Settings(
            store=open_store(playbooks),
            name=name or "flow",
            mode=mode,
            model=None if model is None else resolve_model(model),
            agent=agent,
            detector=detector,
            timeout=timeout,
            tools=tools_by_name(tools),
            macros={key.lstrip("@"): macro for key, macro in (macros or {}).items()},
            interruptions=tuple(map(as_step, several(interruptions))),
            allowed_origins=tuple(several(allowed_origins)),
            base_url=base_url,
            budget=budget,
            pictures=pictures,
            evidence=runs is not None or journal is not None,
            rules=rules,
        )
        self.run: Run | None = None
        """The run that was kept, once the flow has finished."""
        self._on_event = on_event
        self._journal = journal
        self._writers: tuple[RunWriter, PhaseWriter] | None = None
        self._handlers: set[asyncio.Future[Any]] = set()
        self._passed = False
        call: Caller = call_beside_the_loop if self._is_async else call_here
        is_heard = settings.evidence or on_event is not None
        self._context = FlowContext(
            self._browser(page, call, settings), settings, call, self._tell if is_heard else None
        )
        if runs is not None:
            self._start_run(runs, settings, metadata or {})
        self._flow = FlowExecution(self._context, self._make_task)

    @property
    def page(self) -> Any:
        """The tab that the flow is on: the host's page, or one that a step opened."""
        return self._context.browser.page

    @property
    def values(self) -> Mapping[str, Value]:
        """What the macros have made so far, such as ``{"@unique": "u3f09a1c2e"}``."""
        return dict(self._context.values.made)

    def _browser(self, page: Any, call: Caller, settings: Settings) -> ElementBrowser:
        if type(page).__module__.startswith("playwright.") and type(page).__name__ == "Page":
            if ("async_api" in type(page).__module__) != self._is_async:
                other = "CachedAgent" if self._is_async else "AsyncCachedAgent"
                raise UsageError(f"That is the other kind of Playwright page. Use {other} for it.")
            from trajcache.browsers import PlaywrightBrowser

            return PlaywrightBrowser(page, filmed=settings.evidence and settings.pictures)
        if not all(
            callable(getattr(page, m, None)) for m in ("observe", "locate", "perform", "screenshot")
        ):
            raise UsageError(
                f"The first argument is a {type(page).__name__}. Give a Playwright page, "
                "or a Browser with observe, locate, perform and screenshot."
            )
        return PixelsOnly(page, call)

    def _make_task(self, context: Any, recorder: Any, **told: Any) -> Task | AsyncTask:
        from trajcache.engine.task import Task

        return Task(context, recorder, drive, **told)

    def _start_run(
        self,
        runs: RunStore | str | os.PathLike[str],
        settings: Settings,
        metadata: Mapping[str, Any],
    ) -> None:
        from trajcache.runs import RunStore
        from trajcache.runs.trailing import Trailing

        store = runs if isinstance(runs, RunStore) else RunStore(runs)
        writer = store.start(settings.name, tests=[settings.name], metadata=dict(metadata))
        phase = writer.test(settings.name)
        self._writers = writer, phase
        meanwhile = self._context.browser.meanwhile
        # A listener may read the run, and must find there what it is told of.
        self._journal = phase if self._on_event else Trailing(phase, meanwhile)

    def _tell(self, event: Event) -> None:
        if self._journal:
            self._journal.emit(event)
        if self._on_event is None:
            return
        try:
            result = self._on_event(event)
        except Exception:
            # Stopping between two actions for a listener's sake would leave the app half done.
            log.exception("on_event failed for %s", type(event).__name__)
        else:
            if self._is_async and inspect.isawaitable(result):
                self._handlers.add(handler := asyncio.ensure_future(result))
                handler.add_done_callback(self._handlers.discard)

    async def _capture(self, step: str | Step, values: Mapping[str, object]) -> str:
        return (await self._flow.step("capture", step, values)).value or ""

    async def _for_each(
        self, step: str | Step, items: Iterable[Mapping[str, object]]
    ) -> list[StepResult]:
        results = []
        for item in items:
            if not isinstance(item, Mapping):
                raise UsageError(
                    f"for_each takes mappings of values, such as {{'name': ...}}, not "
                    f"{type(item).__name__}."
                )
            results.append(await self._flow.step("do", step, item))
        return results

    async def _finish(self, passed: bool, error: BaseException | None = None) -> bool:
        if self._flow.finished:
            return self._passed
        context = self._context
        try:
            reason = context.redactor.text(str(error) or type(error).__name__) if error else ""
            self._passed = await self._flow.finish(passed, reason)
        except Exception as unsaved:
            context.emit(Noted("error", str(unsaved)))
            error = error or unsaved
            raise
        finally:
            if self._journal and context.found_a_secret_late:
                await context.call(self._journal.scrub, context.redactor)
            if self._writers:
                await context.call(self._finish_run, error or self._flow.failure)
        return self._passed

    def _finish_run(self, error: BaseException | None) -> None:
        from trajcache.exporters import write_run_reports
        from trajcache.runs import status_of

        assert self._writers
        writer, test = self._writers
        status, reason = status_of(test.steps, self._passed, error)
        test.finish(status, self._context.redactor.text(reason))
        self.run = writer.finish()
        try:
            write_run_reports(self.run)
        except TrajcacheError:
            # A report never changes a result.
            log.exception("The reports of run %s could not be written", self.run.id)


class CachedAgent(_Agent):
    """Does steps on a sync page: from their playbooks where it can, else with an agent.

    As a context manager it is one flow, which passes if the block ends without an exception and no
    step failed. Only a flow that passes changes playbooks.
    """

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _kind: object, error: BaseException | None, _trace: object) -> None:
        drive(self._finish(error is None, error))

    def do(self, step: str | Step, /, **values: object) -> StepResult:
        """Carry out an instruction. Values are data: never expanded, never parsed."""
        return drive(self._flow.step("do", step, values))

    def check(self, step: str | Step, /, **values: object) -> StepResult:
        """See that a statement holds of the page. Raises ``CheckFailed`` if it does not."""
        return drive(self._flow.step("check", step, values))

    def capture(self, step: str | Step, /, **values: object) -> str:
        """Read a text from the page, afresh on every run."""
        return drive(self._capture(step, values))

    def for_each(self, step: str | Step, items: Iterable[Mapping[str, object]]) -> list[StepResult]:
        """``do`` one step once per mapping of values."""
        return drive(self._for_each(step, items))

    def open(self, url: str, /, **values: object) -> StepResult:
        """Go to an address, which may have placeholders. It needs no model and no playbook."""
        return drive(self._flow.open(url, values))

    def macro(self, name: str) -> Value:
        """This flow's value of a macro, such as ``"unique"``."""
        return drive(self._context.values.macro(name.lstrip("@"), self._context.call))

    def finish(self, passed: bool = True) -> bool:
        """End the flow, for a host that cannot use a block. Says whether the flow passed."""
        return drive(self._finish(passed))


class AsyncCachedAgent(_Agent):
    """``CachedAgent`` for an async page. Cancelling a step stops it before its next action."""

    _is_async = True

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, _kind: object, error: BaseException | None, _trace: object) -> None:
        await self._finish_and_flush(error is None, error)

    async def do(self, step: str | Step, /, **values: object) -> StepResult:
        return await self._flow.step("do", step, values)

    async def check(self, step: str | Step, /, **values: object) -> StepResult:
        return await self._flow.step("check", step, values)

    async def capture(self, step: str | Step, /, **values: object) -> str:
        return await self._capture(step, values)

    async def for_each(
        self, step: str | Step, items: Iterable[Mapping[str, object]]
    ) -> list[StepResult]:
        return await self._for_each(step, items)

    async def open(self, url: str, /, **values: object) -> StepResult:
        return await self._flow.open(url, values)

    async def macro(self, name: str) -> Value:
        return await self._context.values.macro(name.lstrip("@"), self._context.call)

    async def finish(self, passed: bool = True) -> bool:
        return await self._finish_and_flush(passed, None)

    async def _finish_and_flush(self, passed: bool, error: BaseException | None) -> bool:
        passed = await self._finish(passed, error)
        await asyncio.gather(*self._handlers, return_exceptions=True)
        return passed

    def _make_task(self, context: Any, recorder: Any, **told: Any) -> Task | AsyncTask:
        from trajcache.engine.task import AsyncTask

        running: set[Future[Any]] = set()
        task = AsyncTask(
            context, recorder, partial(run_on, asyncio.get_running_loop(), running), **told
        )
        task.when_over = lambda: [future.cancel() for future in list(running)]
        return task
