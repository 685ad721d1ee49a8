"""Which trajectory's next action may be done now: the browser finds, and a detector judges."""

import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import Literal

from attrs import evolve, frozen

from trajcache.core import templates
from trajcache.core.actions import WITHOUT_A_TARGET, Action, Snapshot
from trajcache.core.addresses import path_fits, path_of
from trajcache.core.browser import Command, Found, NotFound, Search, Wanted
from trajcache.core.comparison import Difference
from trajcache.core.errors import ActionError
from trajcache.core.pictures import Picture
from trajcache.core.playbook import Trajectory
from trajcache.core.wording import say_action, say_target
from trajcache.detectors import wants_screenshot
from trajcache.engine import points
from trajcache.engine.comparing import (
    announce,
    change_of_section,
    changed_values,
    comparison_of,
    differences_of,
    verdict_on,
)
from trajcache.engine.context import StepContext
from trajcache.engine.pixels_only import PixelsOnly
from trajcache.engine.searches import is_sure, locate_clearing_the_way, page_for

_PIN_PATIENCE = 1.0
"""Seconds for which a page that reads differently may still be filling in."""


@frozen
class Choice:
    """An action that may be done. ``command`` is set if the browser is already prepared for it."""

    trajectory: Trajectory
    found: Found | None = None
    to: Found | None = None
    command: Command | None = None
    picture: Picture | None = None


@frozen
class Refusal:
    """Why a replay goes no further in ``trajectory``."""

    trajectory: Trajectory
    cause: Literal[
        "elsewhere", "absent", "ambiguous", "covered", "unready", "judged", "failed", "outcome"
    ]
    expected: str
    found: str


class _Choosing:
    def __init__(
        self,
        context: StepContext,
        at: int,
        patient: bool,
        command: Callable[[Action, int], Command],
    ) -> None:
        self._context = context
        self._at = at
        self._patient = patient
        self._command = command

    async def among(self, going: Sequence[Trajectory]) -> Choice | Refusal:
        refusals: list[Refusal] = []
        left = list(going)
        while left:
            first = left[0].actions[self._at]
            group = [t for t in left if self._way(t.actions[self._at]) == self._way(first)]
            last = len(group) == len(left)
            if self._way(first) == "element":
                result = await self._by_element(
                    group, patient=self._patient and last and not refusals
                )
            elif self._way(first) == "point":
                result = await self._by_point(group, patient=self._patient and last)
            else:
                result = await self._without_a_target(left[0])
            if isinstance(result, Choice):
                return result
            refusals.append(result)
            dropped = (
                [result.trajectory]
                if result.cause == "judged" and self._way(first) == "element"
                else group
            )
            left = [t for t in left if all(t is not each for each in dropped)]
        return refusals[0]

    @staticmethod
    def _way(action: Action) -> str:
        if action.is_at_a_point:
            return "point"
        return "none" if action.verb in WITHOUT_A_TARGET else "element"

    def _refuse(self, trajectory: Trajectory, why: NotFound | str) -> Refusal:
        action, values = trajectory.actions[self._at], self._context.values
        expected = say_action(action, values)
        if isinstance(why, str):
            return Refusal(trajectory, "judged", expected, why)
        if why.cause == "elsewhere":
            path = page_for(self._context, trajectory, self._at) or ""
            expected += f", on the page {templates.show(path, values)}"
        return Refusal(trajectory, why.cause, expected, why.reason)

    async def _by_element(self, group: list[Trajectory], *, patient: bool) -> Choice | Refusal:
        context = self._context
        actions = [trajectory.actions[self._at] for trajectory in group]
        try:
            self._check_the_origin(actions)
        except ActionError as error:
            return self._refuse(group[0], str(error))
        wanted = tuple(
            Wanted(
                action,
                page_for(context, t, self._at),
                command=self._command(action, self._at) if is_sure(context, action) else None,
            )
            for t, action in zip(group, actions, strict=True)
        )
        search = Search(wanted, context.values, context.timeout, stop_if_settled=not patient)
        found, differences = await self._find(search)
        if isinstance(found, NotFound):
            return self._refuse(group[found.index], found)
        trajectory, action = group[found.index], actions[found.index]
        command = wanted[found.index].command
        differences += change_of_section(action, found)
        to = None
        if action.to:
            end = await self._drop_target(action)
            if isinstance(end, NotFound):
                return Refusal(
                    trajectory, end.cause, say_target(action.to, context.values), end.reason
                )
            to = end
            # Finding the other end may have scrolled the first.
            found = await context.browser.locate(evolve(search, wanted=(wanted[found.index],)))
            if isinstance(found, NotFound):
                return self._refuse(trajectory, found)
        if wants_screenshot(context.detector, action):
            picture = await context.flow.picture("fresh")
        else:
            picture = await context.flow.evidence("any" if found.held else "fresh")
        if not found.held or (command and not context.flow.is_heard):
            return Choice(trajectory, found, to, command, picture)
        comparison = comparison_of(context, trajectory, self._at, found, differences, picture)
        verdict = await verdict_on(context, comparison)
        announce(context, comparison, verdict)
        return (
            Choice(trajectory, found, to, command, picture)
            if verdict
            else self._refuse(trajectory, verdict.reason)
        )

    def _check_the_origin(self, actions: list[Action]) -> None:
        """A search sends the page a check's expected text and a choice's name."""
        context = self._context
        context.flow.origins.check_action(context.browser.url)
        sent_along = (
            a.condition.expected if a.condition else a.argument
            for a in actions
            if a.condition or a.verb == "select"
        )
        if any(map(context.has_secret, sent_along)):
            context.flow.origins.check_secret(context.browser.url)

    async def _find(self, search: Search) -> tuple[Found | NotFound, tuple[Difference, ...]]:
        """The target, and how the page differs from its pins, given time to fill in."""
        context = self._context
        found = await locate_clearing_the_way(context, search)
        patience = min(_PIN_PATIENCE, context.timeout) * (len(search.wanted) == 1)
        deadline = time.monotonic() + patience
        while isinstance(found, Found):
            differences = differences_of(context, search.wanted[found.index].action, found)
            if not differences or time.monotonic() >= deadline:
                return found, differences
            await context.browser.pause(0.1)
            found = await context.browser.locate(search)
        return found, ()

    async def _drop_target(self, action: Action) -> Found | NotFound:
        context = self._context
        if action.to and action.to.kind == "point":
            return NotFound("absent", "a drag from an element to a bare point cannot be verified")
        end = Action("hover", action.to)
        found = await context.browser.locate(
            Search((Wanted(end),), context.values, context.timeout)
        )
        if isinstance(found, Found) and (differences := differences_of(context, end, found)):
            return NotFound("absent", differences[0].reason)
        return found

    async def _by_point(self, group: list[Trajectory], *, patient: bool) -> Choice | Refusal:
        context = self._context
        url = context.browser.url
        here = [t for t in group if self._is_here(t, url)]
        if not here:
            return self._refuse(group[0], NotFound("elsewhere", f"the page is {path_of(url)}"))
        if isinstance(context.browser, PixelsOnly):
            # A host's backend may know that it is not ready, or that the action is not for it.
            wanted = tuple(Wanted(trajectory.actions[self._at]) for trajectory in here)
            found = await context.browser.locate(Search(wanted, timeout=context.timeout * patient))
            if isinstance(found, NotFound):
                return self._refuse(here[found.index], found)
        comparisons = []
        for trajectory in here:
            snapshot = trajectory.actions[self._at].pre_check_snapshot or Snapshot()
            changed = changed_values(context, trajectory)
            differences = tuple(
                Difference("value", f"{{{name}}} has changed, and is never typed")
                for name in changed
            )
            comparisons.append(
                comparison_of(
                    context,
                    trajectory,
                    self._at,
                    Found(point=snapshot.coordinates, url=url),
                    differences,
                    None,
                )
            )
        index, comparison, verdict = await points.match(
            context, comparisons, partial(verdict_on, context), context.timeout * patient
        )
        announce(context, comparison, verdict)
        if not verdict:
            return self._refuse(here[index], verdict.reason)
        recorded, end = comparison.recorded.coordinates, comparison.action.to_point
        point = verdict.point or recorded
        if end and point and recorded:
            end = evolve(end, x=end.x + point.x - recorded.x, y=end.y + point.y - recorded.y)
        return Choice(
            here[index],
            Found(point=point, url=url),
            Found(point=end) if end else None,
            picture=comparison.current.screenshot,
        )

    def _is_here(self, trajectory: Trajectory, url: str) -> bool:
        path = page_for(self._context, trajectory, self._at)
        return not path or path_fits(templates.pattern(path, self._context.values), url)

    async def _without_a_target(self, trajectory: Trajectory) -> Choice | Refusal:
        context, action = self._context, trajectory.actions[self._at]
        url = context.browser.url
        if action.verb == "judge":
            return self._refuse(trajectory, "only a model can answer this step")
        if not self._is_here(trajectory, url):
            return self._refuse(trajectory, NotFound("elsewhere", f"the page is {path_of(url)}"))
        differences: tuple[Difference, ...] = ()
        if action.page_pin:
            page = await context.browser.locate(
                Search((Wanted(Action("depends_on", page_pin=action.page_pin)),))
            )
            differences = differences_of(context, action, page) if isinstance(page, Found) else ()
        needed = wants_screenshot(context.detector, action)
        picture = await (context.flow.picture("fresh") if needed else context.flow.evidence())
        comparison = comparison_of(
            context, trajectory, self._at, Found(url=url), differences, picture
        )
        verdict = await verdict_on(context, comparison)
        announce(context, comparison, verdict)
        return (
            Choice(trajectory, picture=picture)
            if verdict
            else self._refuse(trajectory, verdict.reason)
        )


async def choose(
    context: StepContext,
    going: Sequence[Trajectory],
    at: int,
    *,
    patient: bool,
    command: Callable[[Action, int], Command],
) -> Choice | Refusal:
    """The first of ``going`` whose action number ``at`` (from 0) fits the page.

    Unless ``patient``, an absent target is given up on as soon as the page has settled.
    """
    return await _Choosing(context, at, patient, command).among(going)
