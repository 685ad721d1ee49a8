"""What a replay asks the browser to look for, and on which kind of page."""

import time
from collections.abc import Callable

from attrs import evolve

from trajcache.core.actions import LOOKING, Action
from trajcache.core.browser import Command, Found, NotFound, Search, Wanted
from trajcache.core.playbook import Trajectory
from trajcache.engine.context import StepContext

_COVER_PATIENCE = 0.5


async def locate_clearing_the_way(context: StepContext, search: Search) -> Found | NotFound:
    """``browser.locate``, trying the host's interruptions whenever a target stays covered."""
    deadline = time.monotonic() + search.timeout
    for _ in range(5 if context.clear_the_way else 0):
        assert context.clear_the_way
        left = max(deadline - time.monotonic(), 0)
        found = await context.browser.locate(evolve(search, timeout=left, stop_if_covered=True))
        if isinstance(found, Found) or found.cause != "covered":
            return found
        if await context.clear_the_way():
            deadline = time.monotonic() + search.timeout
            continue
        # What covers it may be a spinner, with a banner still to come.
        found = await context.browser.locate(evolve(search, timeout=min(left, _COVER_PATIENCE)))
        if isinstance(found, Found):
            return found
    return await context.browser.locate(evolve(search, timeout=max(deadline - time.monotonic(), 0)))


def page_for(context: StepContext, trajectory: Trajectory, at: int) -> str | None:
    """The kind of page that an action may be done on. A banner or a pop-up may come on any."""
    action = trajectory.actions[at]
    if context.is_interruption or (
        context.step.optional and action.target and action.target.in_dialog
    ):
        return None
    if action.verb in ("goto", "switch_tab") or (
        action.condition and action.condition.test == "url"
    ):
        return None
    if at == 0:
        return trajectory.start.path
    return action.pre_check_snapshot.url or None if action.pre_check_snapshot else None


def is_sure(context: StepContext, action: Action) -> bool:
    """Whether an element that fits will be acted on, so the browser may get ready at once."""
    doubts = action.custom_prompt or action.page_pin or (action.target and action.target.among)
    return context.detector is None and not doubts and action.verb not in (*LOOKING, "drag")


def next_search(
    context: StepContext, trajectory: Trajectory, at: int, command: Callable[[Action, int], Command]
) -> Search | None:
    """The search that is sure to be made for action ``at``, if it may be made early."""
    if at >= len(trajectory.actions):
        return None
    action = trajectory.actions[at]
    is_plain = action.target and not action.target.in_frame and not action.is_at_a_point
    if (
        not is_plain
        or not is_sure(context, action)
        or (action.verb == "select" and context.has_secret(action.argument))
    ):
        return None
    return Search(
        (Wanted(action, page_for(context, trajectory, at), command=command(action, at)),),
        context.values,
    )
