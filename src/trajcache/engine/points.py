"""Actions at a point: waiting is for the screen to match, not for time."""

from __future__ import annotations

import time
from collections.abc import Awaitable, Callable

from attrs import evolve

from trajcache.core.actions import Action, Condition
from trajcache.core.comparison import Comparison, Verdict
from trajcache.core.errors import ActionError
from trajcache.core.pictures import Picture
from trajcache.engine.context import StepContext

_MODEL_CALLS = 3
_STILL_WITHIN = 1.0
_BETWEEN_LOOKS = 0.05


def is_at_a_point(action: Action) -> bool:
    return action.target is not None and action.target.kind == "point"


async def still_screen(context: StepContext) -> Picture | None:
    """The screen once two looks in a row are alike, or after a second if it never rests."""
    deadline = time.monotonic() + min(_STILL_WITHIN, context.timeout)
    picture = await context.flow.picture("exact")
    while time.monotonic() < deadline:
        await context.browser.pause(_BETWEEN_LOOKS)
        previous, picture = picture, await context.flow.picture("exact")
        if picture == previous:
            break
    return picture


async def match(
    context: StepContext,
    comparisons: list[Comparison],
    judge: Callable[[Comparison], Awaitable[Verdict]],
    timeout: float,
) -> tuple[int, Comparison, Verdict]:
    """The first of ``comparisons`` that the screen comes to match, or else the first one's miss."""
    deadline = time.monotonic() + timeout
    calls = context.meter.calls
    judged: Picture | None = None
    first = comparisons[0], Verdict.miss("the screen cannot be compared while a secret is legible")
    while True:
        picture = await still_screen(context)
        if picture and picture != judged:
            judged = picture
            for index, each in enumerate(comparisons):
                comparison = evolve(each, current=evolve(each.current, screenshot=picture))
                verdict = await judge(comparison)
                if verdict.is_hit:
                    return index, comparison, verdict
                if index == 0:
                    first = comparison, verdict
        if time.monotonic() >= deadline or context.meter.calls - calls >= _MODEL_CALLS:
            return 0, *first


def condition_at_a_point(asked: Condition) -> Condition:
    """What pixels can check of an expectation: that the place looks as it does now."""
    if asked.test != "visible":
        raise ActionError("Pixels alone cannot check that. Look at the screen, and judge it.")
    return Condition("looks")
