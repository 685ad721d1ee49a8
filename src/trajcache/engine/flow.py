"""One flow's execution: its steps in order, and what is saved when it has passed."""

import time
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress

from attrs import evolve

from trajcache.core import templates
from trajcache.core.actions import Action
from trajcache.core.errors import (
    ActionError,
    BrowserError,
    CacheMiss,
    CheckFailed,
    StepFailed,
    UsageError,
)
from trajcache.core.events import FlowFinished, FlowStarted, StepFinished, StepStarted
from trajcache.core.steps import Step, StepKind, StepResult, StepStatus
from trajcache.engine.context import FlowContext, StepContext
from trajcache.engine.ending import Ending
from trajcache.engine.life import Life
from trajcache.engine.settings import TaskMaker

LONGEST_STEP = 10_000
"""Characters in an instruction."""


def as_step(step: str | Step) -> Step:
    step = Step(step) if isinstance(step, str) else step
    if not isinstance(step, Step) or not isinstance(step.text, str) or not step.text.strip():
        raise UsageError("A step is an instruction in words, or a Step made from one.")
    if len(step.text) > LONGEST_STEP:
        raise UsageError(
            f"A step is at most {LONGEST_STEP:,} characters. Pass long text as a value."
        )
    return step


class FlowExecution:
    """``failure`` is the error of the first step that failed, whether or not the host caught it."""

    def __init__(self, context: FlowContext, make_task: TaskMaker) -> None:
        self.context = context
        self.failure: BaseException | None = None
        self.finished = False
        self._make_task = make_task
        self._busy = False
        context.emit(FlowStarted(context.settings.name, context.settings.mode))

    async def step(
        self, kind: StepKind, step: str | Step, given: Mapping[str, object]
    ) -> StepResult:
        async def begin(
            context: StepContext,
        ) -> tuple[Callable[[], Awaitable[Ending]], Life | None]:
            life = Life(context, self._make_task)
            await life.prepare()
            if context.settings.interruptions:
                tried: set[str] = set()
                context.clear_the_way = lambda: self._interrupt(context, tried)
            return life.run, life

        return await self._run(kind, step, given, begin)

    async def open(self, url: str, given: Mapping[str, object]) -> StepResult:
        """Go to an address. It is the host's own word, so it needs no model and no playbook."""

        async def begin(
            context: StepContext,
        ) -> tuple[Callable[[], Awaitable[Ending]], Life | None]:
            async def go() -> Ending:
                began, origins = time.perf_counter(), self.context.origins
                action = Action("goto", argument=url)
                address = origins.absolute(
                    templates.render(url, context.values), context.browser.url
                )
                origins.admit(address)
                await context.perform(
                    evolve(context.command(action, learn=False), text=address), None
                )
                await context.browser.effects()
                context.report(action, "replay", began, None, await self.context.evidence())
                return Ending("replay", cacheable=False)

            return go, None

        return await self._run("do", f"Open {url}", given, begin)

    async def _run(
        self,
        kind: StepKind,
        step: str | Step,
        given: Mapping[str, object],
        begin: Callable[
            [StepContext], Awaitable[tuple[Callable[[], Awaitable[Ending]], Life | None]]
        ],
    ) -> StepResult:
        flow = self.context
        if self.finished:
            raise UsageError("This flow has finished. Make a new agent for the next one.")
        if self._busy:
            raise UsageError(
                "This agent is in the middle of a step. Give each page an agent of its own."
            )
        began = time.perf_counter()
        flow.step_number += 1
        self._busy = True
        context, life, started = None, None, False
        try:
            step = as_step(step)
            context = StepContext(
                flow, kind, step, await flow.values.bind(step.text, given, flow.call)
            )
            run, life = await begin(context)
            started = True
            flow.emit(StepStarted(kind, context.key.text, context.instruction))
            flow.origins.begin_step(flow.browser.url, (step.text, *map(str, context.own.values())))
            ending = await run()
            await flow.browser.rest()
            flow.origins.end_step(flow.browser.url)
        except BaseException as error:
            self.failure = self.failure or error
            flow.redactor.mask_error(error)
            text = step.text if isinstance(step, Step) else str(step)[:LONGEST_STEP]
            if not started:
                flow.emit(StepStarted(kind, text, text))
            status: StepStatus = "failed" if isinstance(error, CheckFailed) else "broken"
            ending = Ending(
                life.source if life else "replay", None, status, str(error) or type(error).__name__
            )
            flow.emit(StepFinished(_result(context, ending, began, kind, text)))
            if not isinstance(error, KeyboardInterrupt):
                with suppress(BrowserError):
                    await flow.browser.rest()
                    flow.origins.end_step(flow.browser.url)
            raise
        finally:
            self._busy = False
        flow.values.remember({name: context.own[name] for name in context.given})
        flow.earlier_steps.append(flow.redactor.text(context.instruction))
        result = _result(context, ending, began, kind, context.key.text)
        flow.emit(StepFinished(result, ending.trajectory))
        return result

    async def _interrupt(self, outer: StepContext, tried: set[str]) -> bool:
        """Try each interruption, and say whether one acted.

        The agent gets one try per step at each.
        """
        flow = self.context
        for step in flow.settings.interruptions:
            own = await flow.values.bind(step.text, {}, flow.call)
            context = StepContext(flow, "do", evolve(step, optional=True), own, outer.meter)
            if step.text in tried:
                context.settings = evolve(flow.settings, agent=None, model=None)
            tried.add(step.text)
            context.actions, context.is_interruption = outer.actions, True
            life = Life(context, self._make_task)
            await life.prepare()
            with suppress(CacheMiss, StepFailed, ActionError, UsageError):
                await life.run()
            acted, outer.actions = context.actions > outer.actions, context.actions
            if acted:
                return True
        return False

    async def finish(self, passed: bool, reason: str = "") -> bool:
        """Say whether the flow passed. Only then do its lessons reach the playbooks."""
        flow = self.context
        self.finished = True
        passed = passed and self.failure is None
        try:
            await flow.browser.close()
            if passed:
                await flow.lessons.save(flow.emit)
        finally:
            flow.step_number = 0
            flow.emit(FlowFinished(passed, "" if passed else reason or str(self.failure or "")))
        return passed


def _result(
    context: StepContext | None, ending: Ending, began: float, kind: StepKind, text: str
) -> StepResult:
    seconds = time.perf_counter() - began
    result = StepResult(ending.source, 0, seconds, kind, text, text, ending.status, ending.reason)
    if context is None:
        return result
    meter = context.meter
    saved = ending.trajectory.recording if ending.trajectory and ending.source == "replay" else None
    return evolve(
        result,
        model_calls=meter.calls,
        cacheable=ending.cacheable,
        instruction=context.instruction,
        actions=context.actions,
        checks=context.checks,
        judged=context.judged,
        value=context.answer,
        input_tokens=meter.input_tokens,
        output_tokens=meter.output_tokens,
        cost=meter.cost,
        saved_cost=(None if saved.cost is None else max(saved.cost - (meter.cost or 0), 0))
        if saved
        else 0.0,
        saved_seconds=max(saved.seconds - seconds, 0) if saved else 0.0,
    )
