"""Actions at a point: waiting is for the screen to match, not for time."""

import time
from collections.abc import Awaitable, Callable

from attrs import evolve

from trajcache import detectors
from trajcache.core import templates
from trajcache.core.actions import Action, Condition, Snapshot
from trajcache.core.browser import Command, Found
from trajcache.core.comparison import Comparison, Verdict
from trajcache.core.errors import ActionError
from trajcache.core.pictures import Picture, Point
from trajcache.engine import checks
from trajcache.engine.context import StepContext

Judge = Callable[[Comparison], Awaitable[Verdict]]

_MODEL_CALLS = 3
_BETWEEN_LOOKS = 0.05
_STILL_WITHIN = 1.0
_REACTION = 0.5
"""Seconds for which a program is watched after an input, where no recording says what to await."""
_BEFORE_THE_MODEL = 1.5
"""Seconds that the screen is given to match by itself, before a model is paid to look at it."""
_PIXELS = detectors.PixelDetector()


async def _watch(context: StepContext, quiet: float) -> tuple[Picture | None, bool]:
    """The screen, and whether it has been the same for ``quiet`` seconds. It may never rest."""
    changed = time.monotonic()
    deadline = changed + min(quiet + _STILL_WITHIN, context.timeout)
    picture = await context.flow.picture("exact")
    while True:
        await context.browser.pause(_BETWEEN_LOOKS)
        previous, picture = picture, await context.flow.picture("exact")
        now = time.monotonic()
        if picture != previous:
            changed = now
        elif now - changed >= quiet:
            return picture, True
        if now >= deadline:
            return picture, False


async def still_screen(context: StepContext) -> Picture | None:
    """The screen once two looks in a row are alike, or after a second if it never rests."""
    return (await _watch(context, 0))[0]


async def perform(
    context: StepContext,
    action: Action,
    command: Command,
    found: Found | None,
    to: Found | None,
    before: Picture | None,
) -> None:
    """Send a command. At a point, let the program react before an agent looks, and hide secrets."""
    await context.perform(command, found, to)
    if action.is_at_a_point and (command.learn or command.secret):
        after, _ = await _watch(context, _REACTION)
        if command.secret and before and after:
            await context.flow.call(context.flow.typing.hide, before, after, found and found.point)


async def match(
    context: StepContext, comparisons: list[Comparison], judge: Judge, timeout: float
) -> tuple[int, Comparison, Verdict]:
    """The first of ``comparisons`` that the screen comes to match, or else the first one's miss.

    A check whose place is found, and looks different, raises ``CheckFailed``.
    """
    flow, meter = context.flow, context.meter
    began, most_calls = time.monotonic(), meter.calls + _MODEL_CALLS
    comparisons = [
        evolve(each, typed_at=await flow.call(flow.typing.fields_in, each.recorded))
        for each in comparisons
    ]
    can_wait = context.settings.model and all(_by_default(context, c) for c in comparisons)
    first = comparisons[0], Verdict.miss("the screen cannot be compared while a secret is legible")
    judged: Picture | None = None
    was_early = was_paid = False
    while True:
        picture, is_still = await _watch(context, 0)
        waited, spent = time.monotonic() - began, meter.calls
        is_early = bool(can_wait) and waited < min(_BEFORE_THE_MODEL, timeout)
        if picture and (
            was_early != is_early or await _is_news(context, judged, picture, was_paid)
        ):
            for index, each in enumerate(comparisons):
                if meter.calls >= most_calls:
                    break
                comparison = evolve(each, current=evolve(each.current, screenshot=picture))
                asked = _pixels(context) if is_early else judge
                if verdict := await _verdict(context, comparison, asked, is_still):
                    return index, comparison, verdict
                if index == 0:
                    first = comparison, verdict
            judged, was_early, was_paid = picture, is_early, meter.calls > spent
        if waited >= timeout or meter.calls >= most_calls:
            return 0, first[0], _concluded(context, *first)


async def _verdict(
    context: StepContext, comparison: Comparison, judge: Judge, is_still: bool
) -> Verdict:
    calls = context.meter.calls
    verdict = await _at_both_ends(comparison, judge)
    if verdict and comparison.action.page_pin and _by_default(context, comparison):
        anywhere = evolve(comparison, recorded=evolve(comparison.recorded, coordinates=None))
        if not await _pixels(context)(anywhere):
            return Verdict.miss("the agent made up text for a screen that no longer reads the same")
    if verdict and (not is_still or context.meter.calls > calls):
        # A hit on a screen that was moving, or that a model took its time over, may be out of date.
        judged, latest = comparison.current.screenshot, await context.flow.picture("exact")
        point = verdict.point or comparison.recorded.coordinates
        if not await _alike(context, judged, latest, point):
            return Verdict.unsure("the screen keeps changing around the target")
    return verdict


def _by_default(context: StepContext, comparison: Comparison) -> bool:
    """Whether pixels have the first word, as they do with no detector or prompt of the host's."""
    return context.detector is None and not comparison.action.custom_prompt


def _pixels(context: StepContext) -> Judge:
    """``PixelDetector`` alone, as the engine judges: a picture that cannot be read is a miss."""
    return lambda comparison: detectors.judge(
        _PIXELS, comparison, call=context.flow.call, ask=None, memory={}
    )


async def _alike(
    context: StepContext, one: Picture | None, other: Picture | None, point: Point | None
) -> bool:
    """Whether two looks differ by no more than a clock or a caret, around a point or anywhere."""
    recorded, current = Snapshot(screenshot=one, coordinates=point), Snapshot(screenshot=other)
    verdict = await _pixels(context)(Comparison("", Action("expect"), recorded, current))
    return verdict.is_hit and verdict.point == point


async def _is_news(
    context: StepContext, judged: Picture | None, picture: Picture, was_paid: bool
) -> bool:
    return picture != judged and not (was_paid and await _alike(context, judged, picture, None))


async def _at_both_ends(comparison: Comparison, judge: Judge) -> Verdict:
    """The verdict on an action. The end of a drag must hit too, and have moved with its start."""
    verdict = await judge(comparison)
    start, end = comparison.recorded.coordinates, comparison.action.to_point
    if not (verdict and start and end) or comparison.action.custom_prompt:
        return verdict
    now = verdict.point or start
    at_the_end = await judge(
        evolve(
            comparison,
            recorded=evolve(comparison.recorded, coordinates=end),
            current=evolve(comparison.current, coordinates=end),
        )
    )
    if not at_the_end:
        return evolve(at_the_end, reason=f"where the drag ends, {at_the_end.reason}")
    if (at_the_end.point or end) != Point(end.x + now.x - start.x, end.y + now.y - start.y):
        return Verdict.miss("the two ends of the drag have moved apart")
    return verdict


def _concluded(context: StepContext, comparison: Comparison, verdict: Verdict) -> Verdict:
    """The verdict to give up with. Pixels know how a place looked, and not what it should read."""
    action = comparison.action
    if action.condition is None or context.kind != "check":
        return verdict
    if templates.names(context.key.text) or comparison.differences:
        why = "pixels cannot check other values than the recorded ones: that needs a model"
        return evolve(verdict, reason=f"{verdict.reason}; {why}")
    if verdict.answer == "miss" and _by_default(context, comparison) and verdict.point:
        found = Found(point=verdict.point, text="something else there", held=False)
        checks.conclude(context, action, found, comparison.current.screenshot)
    return verdict


def condition_at_a_point(asked: Condition) -> Condition:
    """What pixels can check of an expectation: that the place looks as it does now."""
    if asked.test == "looks":
        raise ActionError(
            "The screen does not look as it did when this check was recorded, so pixels cannot "
            "answer it. Look at the screen, then judge the check or fail it."
        )
    if asked.test != "visible":
        raise ActionError(
            "Pixels alone cannot check that. If you see that it holds, expect the point to be "
            "visible, which checks that it looks as it does now. Or judge it, which needs a model "
            "on every run."
        )
    return Condition("looks")
