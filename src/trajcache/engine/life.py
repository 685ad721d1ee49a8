"""A step's life: replay what is known, review a candidate, and let the agent go on from a miss."""

import time

from trajcache.core import templates
from trajcache.core.errors import CacheMiss, Miss, UsageError
from trajcache.core.steps import Source
from trajcache.engine.context import StepContext
from trajcache.engine.ending import Ending
from trajcache.engine.misses import report_miss
from trajcache.engine.replay import Replay, Replayed, refuse_to_act_again
from trajcache.engine.settings import TaskMaker
from trajcache.engine.suiting import suitable_among


class Life:
    """One step, from its playbook to its end."""

    def __init__(self, context: StepContext, make_task: TaskMaker) -> None:
        self.source: Source = "replay"
        self._context = context
        self._make_task = make_task
        self._began = time.perf_counter()
        self._reads = context.is_cached and context.settings.mode != "refresh"

    async def prepare(self) -> None:
        """Read the playbook. It tells which values are passwords, before they are reported."""
        context = self._context
        if self._reads:
            context.known = await context.flow.lessons.trajectories(context.key)
        late = context.flow.found_a_secret_late
        for trajectory in context.known:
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
        suitable, why_none = await suitable_among(context)
        if not suitable:
            if context.step.optional and not context.known and not context.has_an_agent:
                return Ending(
                    "replay", status="skipped", reason="it is optional, and has not been learned"
                )
            return await self._hand_over(None, await report_miss(context, None, why_none))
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
        return await self._hand_over(replayed, await report_miss(context, replayed, refusal.found))

    async def _accept(self, replayed: Replayed) -> Ending:
        """A whole replay. In ``auto``, a candidate's is not taken on its word."""
        context, trajectory = self._context, replayed.trajectory
        lessons, settings = context.flow.lessons, context.settings
        if not (context.step.verify_outcome or trajectory.negative):
            # It was not held to its outcome, so this proves nothing of it.
            return Ending("replay", trajectory)
        if settings.mode == "auto" and settings.model and not lessons.is_trusted(trajectory):
            from trajcache.engine.handover import review_replay

            verdict = await review_replay(context, replayed)
            if not verdict:
                miss = await report_miss(
                    context, replayed, f"the model's review doubts it: {verdict.reason}"
                )
                return await self._hand_over(replayed, miss)
        lessons.prove(context.key, trajectory)
        return Ending("replay", trajectory)

    async def _hand_over(self, replayed: Replayed | None, miss: Miss | None) -> Ending:
        context = self._context
        refuse_to_act_again(context)
        if not context.has_an_agent:
            if miss:
                raise CacheMiss(miss)
            raise UsageError(
                f'The step "{context.key.text}" needs an agent. Give CachedAgent a model= '
                "or an agent=."
            )
        # A process that only replays never loads the code that records.
        from trajcache.engine.handover import HandOver

        hand_over = HandOver(context, self._make_task, self._began)
        try:
            return await hand_over.run(replayed, miss)
        finally:
            self.source = hand_over.source
