"""A step's life: replay what is known, review a candidate, and let the agent go on from a miss."""

from __future__ import annotations

import inspect
import time
from collections.abc import Callable, Sequence
from typing import Any, cast

from attrs import evolve, frozen

from trajcache.core import templates
from trajcache.core.actions import Action
from trajcache.core.errors import (
    ActionError,
    CacheMiss,
    CheckFailed,
    Miss,
    StepFailed,
    TargetMissing,
    UsageError,
)
from trajcache.core.events import Missed
from trajcache.core.playbook import Recording, Trajectory
from trajcache.core.steps import Source, StepStatus
from trajcache.core.task import AgentTask
from trajcache.core.wording import say_action
from trajcache.engine import points
from trajcache.engine.choosing import changed_values
from trajcache.engine.context import StepContext
from trajcache.engine.notebook import Notebook
from trajcache.engine.recorder import Recorder
from trajcache.engine.replay import Replay, Replayed, refuse_to_act_again
from trajcache.engine.task import AsyncTask

TaskMaker = Callable[..., Any]
"""Makes the kind of task that the host's own agent takes."""


@frozen
class Ending:
    """How a step that did not fail came to its end."""

    source: Source
    trajectory: Trajectory | None = None
    status: StepStatus = "passed"
    reason: str = ""
    cacheable: bool = True


def _awaited(coroutine: Any) -> Any:
    return coroutine


class Life:
    """One step, from its playbook to its end."""

    def __init__(self, context: StepContext, make_task: TaskMaker) -> None:
        self.source: Source = "replay"
        self._context = context
        self._make_task = make_task
        self._began = time.perf_counter()
        self._known: Sequence[Trajectory] = ()
        mode = context.settings.mode
        self._writes = mode != "off" and not context.step.always_agent
        self._reads = self._writes and mode != "refresh"

    async def prepare(self) -> None:
        """Read the playbook. It tells which values are passwords, before they are reported."""
        context = self._context
        if self._reads:
            self._known = await context.flow.lessons.trajectories(context.key)
        late = context.flow.found_a_secret_late
        for trajectory in self._known:
            for action in trajectory.actions:
                if action.secret and len(templates.names(action.argument or "")) == 1:
                    context.make_secret(action.argument or "")
        context.flow.found_a_secret_late = late or (
            context.flow.found_a_secret_late and context.flow.step_number > 1
        )

    async def run(self) -> Ending:
        context = self._context
        if not self._reads:
            return await self._hand_over(None, None)
        suitable, why_none = await self._suitable()
        if not suitable:
            if context.step.optional and not self._known and not self._has_an_agent():
                return Ending(
                    "replay", status="skipped", reason="it is optional, and has not been learned"
                )
            return await self._hand_over(None, await self._miss(None, why_none))
        replayed = await Replay(context, suitable).run()
        refusal = replayed.refusal
        if refusal is None:
            return await self._accept(replayed)
        if (
            context.step.optional
            and replayed.number == 1
            and refusal.cause in ("absent", "elsewhere")
        ):
            return Ending(
                "replay", status="skipped", reason="it is optional, and its target is not there"
            )
        return await self._hand_over(replayed, await self._miss(replayed, refusal.found))

    def _has_an_agent(self) -> bool:
        settings = self._context.settings
        allowed = settings.mode != "cache-only" or self._context.step.always_agent
        return allowed and bool(settings.agent or settings.model)

    async def _suitable(self) -> tuple[list[Trajectory], str]:
        """The trajectories that hold for this run's values, or else why none does."""
        context, suitable, reasons = self._context, [], []
        for trajectory in self._known:
            for name in trajectory.references:
                if (
                    name[0] in "@$"
                    and name not in context.values
                    and (value := await context.flow.values.supply(name, context.flow.call))
                ):
                    context.inherited[name] = value
            if reason := self._objection_to(trajectory):
                reasons.append(reason)
            else:
                suitable.append(trajectory)
        return suitable, reasons[0] if reasons else "it has not been learned"

    def _objection_to(self, trajectory: Trajectory) -> str | None:
        context = self._context
        values = context.values
        made = tuple(action.into for action in trajectory.actions if action.into)
        if not trajectory.actions:
            return "its trajectory has no actions"
        if trajectory.negative and context.step.verify_outcome:
            return "it has only been learned as a step that is meant to go wrong"
        for number, action in enumerate(trajectory.actions, 1):
            if action.lacks:
                return f"its action {number}, {action.verb}, has no {action.lacks}"
        if trajectory.actions[0].verb == "judge":
            return "no condition can express it, so a model must judge it each time"
        for name in trajectory.references:
            if name not in values and not name.startswith(made):
                return f"it was recorded with a value for {{{name}}}, which this flow has not given"
        if (changed := changed_values(context, trajectory)) and not all(
            map(points.is_at_a_point, trajectory.actions[:1])
        ):
            return f"it holds only for the value that {{{changed[0]}}} had when it was recorded"
        try:
            for text in trajectory.formatted_texts:
                if all(name in values for name in templates.names(text)):
                    templates.render(text, values)
        except UsageError as error:
            return str(error)
        return None

    async def _accept(self, replayed: Replayed) -> Ending:
        """A whole replay. In ``auto``, a candidate's is not taken on its word."""
        context, trajectory = self._context, replayed.trajectory
        lessons, settings = context.flow.lessons, context.settings
        if not (context.step.verify_outcome or trajectory.negative):
            # It was not held to its outcome, so this proves nothing of it.
            return Ending("replay", trajectory)
        if settings.mode == "auto" and settings.model and not lessons.is_trusted(trajectory):
            from trajcache.agent import review

            task = AsyncTask(context, None, _awaited, replayed=self._sentences(replayed.done))
            verdict = await review(cast("AgentTask", task), context.meter.ask)
            if not verdict:
                miss = await self._miss(replayed, f"the model's review doubts it: {verdict.reason}")
                return await self._hand_over(replayed, miss)
        lessons.prove(context.key, trajectory)
        return Ending("replay", trajectory)

    def _sentences(self, actions: Sequence[Action]) -> list[str]:
        context = self._context
        answer = f", which gave '{context.answer}'" if context.answer is not None else ""
        said = (
            say_action(a, context.values) + answer * (a.verb == "read" and not a.into)
            for a in actions
        )
        return [context.flow.redactor.text(sentence) for sentence in said]

    async def _miss(self, replayed: Replayed | None, found: str) -> Miss:
        context, flow = self._context, self._context.flow
        refusal = replayed.refusal if replayed else None
        nearest = None
        if not self._known and not self._has_an_agent():
            from trajcache.playbooks import nearest as find_nearest

            is_plain = not inspect.iscoroutinefunction(context.settings.store.list)
            nearest = (
                await flow.call(find_nearest, context.settings.store, context.key)
                if is_plain
                else None
            )
        miss = Miss(
            kind=context.kind,
            step=context.key.text,
            expected=refusal.expected
            if refusal
            else "the step to be done"
            if replayed
            else "a trajectory for this step and these values",
            found=found,
            action=replayed.number or None if replayed else None,
            trajectory=replayed.trajectory.digest if replayed else None,
            nearest=nearest,
            advice=self._advice(nearest),
        )
        miss = flow.redactor.data(miss)
        if flow.is_heard and (self._known or not self._has_an_agent()):
            action = (
                replayed.trajectory.actions[replayed.number - 1] if replayed and refusal else None
            )
            snapshot = action.pre_check_snapshot if action else None
            structure = await context.browser.structure() if context.settings.evidence else None
            recorded, point = (
                (snapshot.screenshot, snapshot.coordinates) if snapshot else (None, None)
            )
            flow.emit(
                Missed(
                    miss,
                    context.browser.url,
                    recorded,
                    point,
                    await flow.evidence("fresh"),
                    structure,
                )
            )
        return miss

    def _advice(self, nearest: str | None) -> str:
        settings = self._context.settings
        if nearest:
            return (
                "if the two differ by a value, write a {placeholder} and pass the value by name, "
                "not with an f-string; else run once in auto mode to learn this step"
            )
        if any(trajectory.actions[:1] == (Action("judge"),) for trajectory in self._known):
            return "mark it Step(..., always_agent=True), or say what the page shows"
        how = (
            'run with mode="auto" and a model or an agent'
            if settings.mode == "cache-only"
            else "give CachedAgent a model= or an agent="
        )
        return f"{how} to repair it, or edit its playbook" if self._known else f"{how} to learn it"

    async def _hand_over(self, replayed: Replayed | None, miss: Miss | None) -> Ending:
        context = self._context
        refuse_to_act_again(context)
        if not self._has_an_agent():
            if miss:
                raise CacheMiss(miss)
            raise UsageError(
                f'The step "{context.key.text}" needs an agent. Give CachedAgent a model= '
                "or an agent=."
            )
        await context.browser.rest()
        refusal = replayed.refusal if replayed else None
        is_new_place = bool(
            refusal and refusal.cause == "elsewhere" and replayed and not replayed.done
        )
        self.source = "repair" if replayed and not is_new_place else "agent"
        done = list(replayed.done) if replayed else []
        remaining = list(replayed.trajectory.actions[len(done) :]) if replayed and refusal else []
        is_lost_check = (
            context.kind == "check" and refusal is not None and not self._was_pinned(replayed)
        )
        if context.kind != "do" and replayed and refusal is None:
            done, context.answer = [], None
        pinned = [pin.name for pin in replayed.trajectory.pins] if replayed and done else []
        notebook = Notebook(context, done, pinned, is_kept=self._writes)
        recorder = Recorder(
            context, notebook, [a.condition for a in remaining if a.condition and is_lost_check]
        )
        told = {
            "replayed": self._sentences(done),
            "remaining": self._sentences(remaining),
            "miss": miss if self._known else None,
        }
        try:
            await self._run_the_agent(recorder, told)
        except (StepFailed, TargetMissing) as error:
            if (
                not context.step.optional
                or len(notebook.actions) > 0
                or type(error) not in (StepFailed, TargetMissing)
            ):
                raise
        if not notebook.actions and context.step.optional:
            return Ending(
                "agent", status="skipped", reason="it is optional, and there was nothing to do"
            )
        self._check_answer(recorder)
        trajectory = self._learn(notebook, replayed, len(done))
        if is_lost_check and not is_new_place and miss:
            return Ending(
                self.source,
                trajectory,
                "warning",
                f"its target had to be found again: {miss.found}",
            )
        return Ending(self.source, trajectory, reason="judged by the agent" * context.judged)

    @staticmethod
    def _was_pinned(replayed: Replayed | None) -> bool:
        """Whether a check stopped at what it relied on, so its expectation no longer applies."""
        return (
            replayed is not None
            and replayed.trajectory.actions[replayed.number - 1].verb == "depends_on"
        )

    async def _run_the_agent(self, recorder: Recorder, told: dict[str, Any]) -> None:
        context = self._context
        agent = context.settings.agent
        task = (
            self._make_task(context, recorder, **told)
            if agent
            else AsyncTask(context, recorder, _awaited, **told)
        )
        try:
            if agent:
                async with recorder.onlooker:
                    try:
                        await context.flow.call(agent, task)
                    finally:
                        task.end()
            else:
                from trajcache.agent import run_agent

                await run_agent(cast("AgentTask", task), context.meter.ask, context.flow.emit)
        except ActionError as error:
            if (
                context.kind == "check"
                and isinstance(error, TargetMissing)
                and not context.step.optional
            ):
                raise CheckFailed(f'"{context.instruction}" does not hold: {error}') from None
            raise
        if task.ended_by:
            raise task.ended_by

    def _check_answer(self, recorder: Recorder) -> None:
        context = self._context
        if context.kind == "check" and (recorder.owed or not context.checks):
            raise StepFailed(
                f'The agent left the check "{context.instruction}" unanswered. '
                "It must call task.expect for each condition, or task.fail."
            )
        if context.kind == "capture" and context.answer is None:
            raise StepFailed(
                f'The agent left the capture "{context.instruction}" unanswered. It must '
                "call task.read."
            )

    def _learn(self, notebook: Notebook, replayed: Replayed | None, done: int) -> Trajectory | None:
        context, lessons = self._context, self._context.flow.lessons
        if not notebook.actions:
            return None
        doubted = replayed is not None and replayed.refusal is None
        if doubted and replayed and len(notebook.actions) == done:
            # The agent looked, and found nothing left to do.
            lessons.prove(context.key, replayed.trajectory)
            return replayed.trajectory
        meter = context.meter
        seconds = round(time.perf_counter() - self._began, 2)
        recording = Recording(
            "repair" if self.source == "repair" else "agent", seconds, meter.calls, meter.cost
        )
        if replayed and done and replayed.trajectory.recording.seconds > seconds:
            recording = evolve(replayed.trajectory.recording, origin="repair")
        trajectory = notebook.trajectory(recording, self._known)
        if not self._writes:
            return None if notebook.flaw else trajectory
        if notebook.flaw:
            context.flow.warn(
                f'"{context.key.text}" was done but cannot be cached: {notebook.flaw}.'
            )
            return None
        if replayed:
            if len(notebook.actions) == done and not self._may_end_here(replayed):
                return trajectory
            for old in [replayed.trajectory] if doubted else replayed.disappointed:
                if not old.does_the_same_as(trajectory):
                    lessons.retire(context.key, old)
        lessons.add(context.key, trajectory)
        return trajectory

    def _may_end_here(self, replayed: Replayed) -> bool:
        """Whether a stopped replay is a trajectory of its own, if the agent added nothing."""
        if not replayed.disappointed:
            # The built-in agent says so after looking. A host's may only have returned.
            return self._context.settings.agent is None
        had, has = (
            replayed.disappointed[0].actions[replayed.number - 1].outcome,
            replayed.done[-1].outcome,
        )
        is_refused = has.error or any(write.status > 3 for write in has.writes)
        return not is_refused and bool(has.writes or not had.writes)
