"""A miss in words: what was expected, what was found, and what to do next."""

import inspect

from trajcache.core.actions import Action
from trajcache.core.errors import Miss
from trajcache.core.events import Missed
from trajcache.engine.context import StepContext
from trajcache.engine.replay import Replayed


async def report_miss(context: StepContext, replayed: Replayed | None, found: str) -> Miss:
    flow = context.flow
    refusal = replayed.refusal if replayed else None
    nearest = None
    if not context.known and not context.has_an_agent:
        from trajcache.playbooks import nearest as find_nearest

        is_plain = not inspect.iscoroutinefunction(context.settings.store.list)
        nearest = (
            await flow.call(find_nearest, context.settings.store, context.key) if is_plain else None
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
        advice=_advice(context, nearest),
    )
    miss = flow.redactor.data(miss)
    if flow.is_heard and (context.known or not context.has_an_agent):
        action = replayed.trajectory.actions[replayed.number - 1] if replayed and refusal else None
        snapshot = action.pre_check_snapshot if action else None
        structure = await context.browser.structure() if context.settings.evidence else None
        recorded, point = (snapshot.screenshot, snapshot.coordinates) if snapshot else (None, None)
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


def _advice(context: StepContext, nearest: str | None) -> str:
    settings = context.settings
    if nearest:
        return (
            "if the two differ by a value, write a {placeholder} and pass the value by name, "
            "not with an f-string; else run once in auto mode to learn this step"
        )
    if any(trajectory.actions[:1] == (Action("judge"),) for trajectory in context.known):
        return "mark it Step(..., always_agent=True), or say what the page shows"
    how = (
        'run with mode="auto" and a model or an agent'
        if settings.mode == "cache-only"
        else "give CachedAgent a model= or an agent="
    )
    return f"{how} to repair it, or edit its playbook" if context.known else f"{how} to learn it"
