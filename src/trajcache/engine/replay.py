"""Replaying a step.

Trajectories that begin alike are followed together, and nothing starts over.
"""

import time
from collections.abc import Sequence
from typing import Literal

from attrs import define, evolve, field

from trajcache.core import templates
from trajcache.core.actions import LOOKING, SETTING, Action, Outcome
from trajcache.core.browser import Command, Found
from trajcache.core.elements import Effects
from trajcache.core.errors import ActionError, NotDelivered, OutcomeUnknown
from trajcache.core.pictures import Picture
from trajcache.core.playbook import Trajectory
from trajcache.core.wording import say_action
from trajcache.engine import checks, outcomes, points
from trajcache.engine.choosing import Choice, Refusal, choose
from trajcache.engine.context import StepContext
from trajcache.engine.searches import next_search
from trajcache.engine.tools import call_tool, map_leaves, rendered, values_from

_REDELIVERIES = 20


@define
class Replayed:
    """How far a replay got. ``trajectory`` is the one that it finished, or stopped in.

    ``done`` are the actions carried out. If the last one missed its outcome, it has the outcome
    that it did have, and ``disappointed`` are the trajectories that expected another.
    """

    trajectory: Trajectory
    done: list[Action] = field(factory=list)
    refusal: Refusal | None = None
    number: int = 0
    disappointed: Sequence[Trajectory] = ()


def _move(action: Action) -> Action:
    """An action without what it led to, for telling whether two trajectories agree on it."""
    own_snapshot = action.is_at_a_point or action.custom_prompt
    return evolve(
        action,
        outcome=Outcome(),
        pre_check_snapshot=action.pre_check_snapshot if own_snapshot else None,
    )


def _ends_plainly(action: Action) -> bool:
    """Whether the page itself can tell that the action is over, and so look for the next target."""
    outcome = action.outcome
    if outcome == Outcome():
        return action.verb in SETTING
    leads_on = outcome.path is not None or outcome.dialog == "opened"
    return leads_on and not (outcome.deferred or outcome.tab or outcome.error)


def stop_if_fate_is_unknown(context: StepContext, action: Action, effects: Effects) -> None:
    """A step that is meant to go wrong may end this way, but nothing more may act in it."""
    context.unknown_fate = context.unknown_fate or outcomes.unknown_fate(
        action, effects, context.values
    )
    if context.step.verify_outcome:
        refuse_to_act_again(context)


def refuse_to_act_again(context: StepContext) -> None:
    if context.unknown_fate:
        raise OutcomeUnknown(
            f'In the step "{context.instruction}", {context.unknown_fate}, so the app may '
            "or may not have carried it out. Nothing was repeated. Look at the app before running "
            "this again."
        )


async def send(
    context: StepContext,
    action: Action,
    command: Command,
    found: Found | None,
    to: Found | None,
    picture: Picture | None,
) -> None:
    """Perform a command. One that went wrong may have set off a write all the same."""
    try:
        await points.perform(context, action, command, found, to, picture)
    except ActionError as error:
        if not isinstance(error, NotDelivered):
            stop_if_fate_is_unknown(context, action, await context.browser.effects())
        raise


class Replay:
    """One attempt to replay a step, from the trajectories that suit its values, newest first."""

    def __init__(self, context: StepContext, trajectories: Sequence[Trajectory]) -> None:
        self._context = context
        self._live = list(trajectories)
        self._result = Replayed(trajectories[0])
        self._at = 0

    async def run(self) -> Replayed:
        result = self._result
        while True:
            finished = next((t for t in self._live if len(t.actions) == self._at), None)
            going = [t for t in self._live if len(t.actions) > self._at]
            if finished is self._live[0]:
                # An older, longer way goes on only to deal with a dialog that this one never met.
                going = [
                    t for t in going if (target := t.actions[self._at].target) and target.in_dialog
                ]
            refusal = await self._advance(going, patient=finished is None) if going else None
            if finished and (not going or (refusal and refusal.cause in ("absent", "elsewhere"))):
                result.trajectory = finished
                return result
            if refusal:
                result.trajectory, result.refusal = refusal.trajectory, refusal
                result.number = self._at + 1
                return result
            self._at += 1

    async def _advance(self, going: list[Trajectory], *, patient: bool) -> Refusal | None:
        context = self._context
        began = time.perf_counter()
        optional = context.step.optional and self._at == 0
        for attempt in range(_REDELIVERIES):
            choice = await choose(
                context, going, self._at, patient=patient and not optional, command=self._command
            )
            if isinstance(choice, Refusal):
                return choice
            action = choice.trajectory.actions[self._at]
            alike = [
                t
                for t in going
                if t is choice.trajectory or _move(t.actions[self._at]) == _move(action)
            ]
            self._live = sorted(alike, key=lambda t: t is not choice.trajectory)
            try:
                return await self._do(action, choice, began)
            except ActionError as error:
                out_of_time = (
                    time.perf_counter() - began > context.timeout or attempt == _REDELIVERIES - 1
                )
                if out_of_time or not isinstance(error, NotDelivered):
                    return self._refusal("failed", say_action(action, context.values), str(error))
        raise AssertionError("unreachable")

    def _refusal(self, cause: Literal["failed", "outcome"], expected: str, found: str) -> Refusal:
        return Refusal(self._live[0], cause, expected, found)

    def _command(self, action: Action, at: int) -> Command:
        """The command for an action, looking out for what any trajectory expects of it."""
        expected = [t.actions[at].outcome for t in self._live if len(t.actions) > at]
        values = self._context.values
        texts = {
            templates.pattern(text, values)
            for each in expected
            for text in (*each.shows, *each.hides)
        }
        command = self._context.command(action, learn=False, watch=tuple(texts))
        if len(expected) == 1:
            return command
        timers = any(each.deferred for each in expected)
        return evolve(
            command, timers=timers, follow_tab=command.follow_tab or any(e.tab for e in expected)
        )

    async def _do(self, action: Action, choice: Choice, began: float) -> Refusal | None:
        context, found = self._context, choice.found
        if action.verb in LOOKING:
            assert found
            return await self._look(action, found, choice.picture, began)
        refuse_to_act_again(context)
        if action.verb == "tool":
            values = context.values
            arguments = map_leaves(action.arguments, lambda stored: rendered(stored, values))
            result = await call_tool(
                context.settings.tools, action.argument or "", arguments, context.flow.call
            )
            context.keep(values_from(action.into, result) if action.into else {})
            self._note(action, began, None, choice.picture)
            if action.text_pin and context.sources.pin(repr(result)) != action.text_pin:
                self._result.done[-1] = evolve(action, text_pin=context.sources.pin(repr(result)))
                return self._refusal(
                    "outcome",
                    "the result that later text was taken from",
                    f"the tool {action.argument} gave {str(result)[:200]}",
                )
            return None
        command = choice.command or self._command(action, self._at)
        if len(self._live) == 1 and _ends_plainly(action):
            command = evolve(
                command, then=next_search(context, self._live[0], self._at + 1, self._command)
            )
        await send(context, action, command, found, choice.to, choice.picture)
        try:
            return await self._await_the_outcome(action)
        finally:
            context.report(action, "replay", began, found, choice.picture)

    def _note(
        self, action: Action, began: float, found: Found | None, picture: Picture | None
    ) -> None:
        self._result.done.append(action)
        self._context.report(action, "replay", began, found, picture)

    async def _look(
        self, action: Action, found: Found, picture: Picture | None, began: float
    ) -> Refusal | None:
        context = self._context
        if action.verb == "read":
            text = checks.extract(action, found.text, context.values)
            if text is None:
                expected = templates.show(action.argument or "", context.values)
                return self._refusal(
                    "failed", f"a text like '{expected}'", f"it reads '{found.text[:200]}'"
                )
            if action.into:
                context.keep({action.into: text})
            else:
                context.answer = text
        if (
            action.condition
            and not found.held
            and context.kind == "do"
            and action.pre_check_snapshot
        ):
            # The recording found the step's work already done. This time it is still to do.
            return self._refusal(
                "failed", say_action(action, context.values), f"it reads '{found.text}'"
            )
        self._note(action, began, found, picture)
        if action.condition:
            checks.conclude(context, action, found, picture)
        return None

    async def _await_the_outcome(self, action: Action) -> Refusal | None:
        context, browser = self._context, self._context.browser
        deadline = time.monotonic() + context.timeout
        values = context.values
        effects = await browser.effects()
        while True:
            stop_if_fate_is_unknown(context, action, effects)
            gaps = [
                outcomes.undelivered(each, effects)
                or (outcomes.unmet(each, effects, values) if context.step.verify_outcome else None)
                for each in (trajectory.actions[self._at] for trajectory in self._live)
            ]
            if None in gaps:
                self._live = [t for t, gap in zip(self._live, gaps, strict=True) if gap is None]
                self._result.done.append(self._live[0].actions[self._at])
                return None
            if time.monotonic() >= deadline or all(gap and gap.final for gap in gaps):
                break
            effects = await browser.effects(wait=0.05)
        assert gaps[0]
        if not outcomes.undelivered(action, effects):
            self._result.done.append(outcomes.with_outcome(action, effects, context.sources, {}))
        self._result.disappointed = self._live
        return self._refusal(
            "outcome", f"{gaps[0].expected}, after: {say_action(action, values)}", gaps[0].found
        )
