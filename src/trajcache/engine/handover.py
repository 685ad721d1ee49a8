"""The agent goes on from where a replay stopped, and what it did becomes a candidate."""

import time
from collections.abc import Sequence
from typing import Any, cast

from attrs import evolve

from trajcache.core.actions import Action
from trajcache.core.comparison import Verdict
from trajcache.core.errors import (
    ActionError,
    CheckFailed,
    Miss,
    StepFailed,
    TargetMissing,
)
from trajcache.core.playbook import Recording, Trajectory
from trajcache.core.steps import Source
from trajcache.core.task import AgentTask
from trajcache.core.wording import say_action
from trajcache.engine.context import StepContext
from trajcache.engine.ending import Ending
from trajcache.engine.notebook import Notebook
from trajcache.engine.recorder import Recorder
from trajcache.engine.replay import Replayed
from trajcache.engine.settings import TaskMaker
from trajcache.engine.task import AsyncTask


def _awaited(coroutine: Any) -> Any:
    return coroutine


def _sentences(context: StepContext, actions: Sequence[Action]) -> list[str]:
    answer = f", which gave '{context.answer}'" if context.answer is not None else ""
    said = (
        say_action(a, context.values) + answer * (a.verb == "read" and not a.into) for a in actions
    )
    return [context.flow.redactor.text(sentence) for sentence in said]


async def review_replay(context: StepContext, replayed: Replayed) -> Verdict:
    """The model's word on whether a candidate's replay did the step."""
    from trajcache.agent import review

    task = AsyncTask(context, None, _awaited, replayed=_sentences(context, replayed.done))
    return await review(cast("AgentTask", task), context.meter.ask)


class HandOver:
    """The agent's part of one step."""

    def __init__(self, context: StepContext, make_task: TaskMaker, began: float) -> None:
        self.source: Source = "replay"
        self._context = context
        self._make_task = make_task
        self._began = began

    async def run(self, replayed: Replayed | None, miss: Miss | None) -> Ending:
        context = self._context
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
        notebook = Notebook(context, done, pinned, is_kept=context.is_cached)
        recorder = Recorder(
            context, notebook, [a.condition for a in remaining if a.condition and is_lost_check]
        )
        told = {
            "replayed": _sentences(context, done),
            "remaining": _sentences(context, remaining),
            "miss": miss if context.known else None,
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
        trajectory = notebook.trajectory(recording, context.known)
        if not context.is_cached:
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
