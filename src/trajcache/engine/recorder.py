"""Doing what an agent asks, and writing it down so that it can be replayed."""

import time
from collections.abc import Sequence
from typing import Any

from attrs import evolve

from trajcache.core import templates
from trajcache.core.actions import (
    LOOKING,
    TARGET_OPTIONAL,
    WITHOUT_A_TARGET,
    Action,
    Condition,
    NativeDialog,
    Target,
)
from trajcache.core.browser import Command, Found, NotFound, Search, Wanted
from trajcache.core.elements import Effects, Survey
from trajcache.core.errors import ActionError, NotDelivered, TargetMissing
from trajcache.core.events import CheckEvaluated
from trajcache.core.pictures import Picture
from trajcache.core.secrets import Secret, reveal
from trajcache.core.task import Expectation, Move, MoveResult
from trajcache.core.templates import Placeholder
from trajcache.engine import checks, outcomes, points
from trajcache.engine.context import StepContext
from trajcache.engine.drafting import Drafter
from trajcache.engine.notebook import Notebook
from trajcache.engine.onlooker import Onlooker
from trajcache.engine.replay import refuse_to_act_again, send, stop_if_fate_is_unknown
from trajcache.engine.searches import locate_clearing_the_way
from trajcache.engine.tools import call_tool, map_leaves, values_from

_HARMLESS = (*LOOKING, "hover", "scroll", "judge", "switch_tab", "tool")
_SLICE = 1.0


class Recorder:
    """One agent's work on one step.

    ``owed`` are the conditions of a check whose target was lost.
    """

    def __init__(
        self, context: StepContext, notebook: Notebook, owed: Sequence[Condition] = ()
    ) -> None:
        self.owed = list(owed)
        self._drafter = Drafter(context, notebook)
        self.onlooker = Onlooker(context, notebook, self._drafter)
        self._context = context
        self._notebook = notebook

    async def act(self, move: Move) -> MoveResult:
        await self.onlooker.catch_up()
        try:
            return await self._act(move)
        finally:
            await self._context.browser.rest()
            await self.onlooker.resume()

    async def _act(self, move: Move) -> MoveResult:
        context = self._context
        if context.kind != "do" and move.verb not in _HARMLESS:
            raise ActionError(
                f"A {context.kind} only observes. Make the {move.verb} a step of its own."
            )
        if move.target is None and move.verb not in (*WITHOUT_A_TARGET, *TARGET_OPTIONAL, *LOOKING):
            raise ActionError(f"{move.verb} needs a target.")
        wanted, dialog = move.expectation or Expectation(), move.native_dialog or NativeDialog()
        self._drafter.admit(move.text, wanted.text, wanted.value, dialog.text)
        if move.verb == "expect":
            for condition in checks.conditions_of(wanted):
                await self._expect(move, condition)
            return MoveResult()
        if move.verb in LOOKING:
            return MoveResult(await self._read(move))
        if move.verb == "judge":
            return await self._judge(move)
        refuse_to_act_again(context)
        if move.verb == "tool":
            return MoveResult(await self._call(move))
        deadline = time.monotonic() + context.timeout
        while True:
            try:
                return await self._input(move, deadline)
            except NotDelivered:
                if time.monotonic() >= deadline:
                    raise

    async def _survey(
        self, pointer: Any, move: Move, deadline: float, condition: Condition | None = None
    ) -> Survey:
        context = self._context
        terms = context.sources.terms(move.text if isinstance(move.text, str) else "")
        left = max(deadline - time.monotonic(), 0.1)
        return await context.browser.survey(pointer, move.verb, terms, condition, left)

    async def _find(
        self, action: Action, handle: Any, timeout: float, command: Command | None = None
    ) -> Found | NotFound:
        search = Search(
            (Wanted(action, handle=handle, command=command),), self._context.values, timeout
        )
        return await locate_clearing_the_way(self._context, search)

    async def _picture(self, survey: Survey | None) -> Picture | None:
        context = self._context
        if survey and survey.target and survey.target.kind == "point":
            return await points.still_screen(context)
        kept = context.settings.pictures and (self._notebook.is_kept or context.settings.evidence)
        return await context.flow.picture("fresh") if kept else None

    async def _input(self, move: Move, deadline: float) -> MoveResult:
        context, notebook = self._context, self._notebook
        began = time.perf_counter()
        survey = (
            None
            if move.verb in WITHOUT_A_TARGET
            else await self._survey(move.target, move, deadline)
        )
        if survey and move.verb == "select" and survey.handle and survey.options is None:
            raise ActionError("That is not a native select. Click it, then click the option.")
        action = await self._drafter.draft(move, survey)
        watched = notebook.watched()
        command = context.command(action, learn=True, watch=tuple(watched))
        found = to = None
        if move.verb == "drag":
            end = await self._survey(move.to, evolve(move, verb="hover"), deadline)
            action = evolve(action, to=notebook.target_of(end), to_point=end.point)
            to = await self._ready(Action("hover", action.to), end, deadline)
        if survey:
            found = await self._ready(action, survey, deadline)
        picture = await self._picture(survey)
        await send(context, action, command, found, to, picture)
        effects = await context.browser.effects()
        action = outcomes.with_outcome(action, effects, context.sources, watched)
        if move.verb in ("fill", "type") and not command.secret:
            context.sources.typed.append(command.text or "")
        # A replay scrolls to its targets by itself, and what the agent scrolled to see is no input.
        is_input = move.verb != "scroll" or context.kind == "do" or action.is_at_a_point
        action = notebook.write(action, move, survey, found, picture, keep=is_input)
        context.report(action, "agent", began, found, picture)
        stop_if_fate_is_unknown(context, action, effects)
        return MoveResult(
            notes=tuple(
                map(context.flow.redactor.text, _notes(effects, move.native_dialog, self._drafter))
            )
        )

    async def _ready(self, action: Action, survey: Survey, deadline: float) -> Found:
        """Wait until the surveyed element can be hit. If that takes a while, survey it again."""
        if survey.handle is None:
            return Found(point=survey.point, url=survey.url)
        left = deadline - time.monotonic()
        found = await self._find(action, survey.handle, max(min(left, _SLICE), 0))
        if isinstance(found, NotFound):
            is_final = (
                found.cause == "unready" and left <= _SLICE
            ) or "takes no text" in found.reason
            raise (ActionError if is_final else NotDelivered)(found.reason)
        return found

    def _owed_for(self, asked: Condition) -> Condition | None:
        """The recorded condition that this one stands for.

        Saying a replayed one again pays none.
        """

        def is_asked(condition: Condition | None) -> bool:
            values = {name: reveal(value) for name, value in self._context.values.items()}
            return (
                condition is not None
                and templates.render(condition.expected, values).casefold()
                == asked.expected.casefold()
            )

        same = next(filter(is_asked, self.owed), None)
        is_repeat = any(is_asked(action.condition) for action in self._notebook.actions)
        return same or (self.owed[0] if self.owed and not is_repeat else None)

    async def _expect(self, move: Move, asked: Condition) -> None:
        context, notebook = self._context, self._notebook
        began, deadline = time.perf_counter(), time.monotonic() + context.timeout
        owed = self._owed_for(asked)
        template = owed.expected if owed else self._drafter.expected_text(asked)
        if context.has_secret(template):
            context.flow.origins.check_secret(context.browser.url)
        expected = templates.pattern(template, {k: reveal(v) for k, v in context.values.items()})
        asked = evolve(owed or asked, expected=expected)
        asked = evolve(asked, test="contains") if asked.test == "shows" else asked
        settled = False
        while True:
            survey = await self._survey(
                None if asked.test == "url" else move.target, move, deadline, asked
            )
            if survey.vacuous:
                raise ActionError(
                    f"{checks.CANNOT_FAIL} Expect a text, or point at something smaller."
                )
            if survey.handle is None:
                action = Action(
                    "expect", survey.target, condition=points.condition_at_a_point(asked)
                )
                found: Found | NotFound = Found(point=survey.point, url=survey.url)
                break
            condition = survey.condition or asked
            own_text = (
                self._drafter.expected_text(condition)
                if condition.expected != expected
                else template
            )
            target = None if asked.test == "url" else notebook.target_of(survey)
            action = Action(
                "expect", target, condition=owed or evolve(condition, expected=own_text)
            )
            left = deadline - time.monotonic()
            found = await self._find(
                action, survey.pointed or survey.handle, max(min(left, _SLICE), 0)
            )
            held = isinstance(found, Found) and found.held
            # Whether the text stands on its own can only be told once it is there.
            if (held and (settled or condition.test != "contains" or condition.absent)) or (
                not held and left <= _SLICE
            ):
                break
            settled = held
        if isinstance(found, NotFound):
            raise TargetMissing(found.reason)
        if owed:
            self.owed.remove(owed)
        picture = await self._picture(survey)
        if not found.held and context.kind == "do":
            raise ActionError(f"That does not hold: it reads '{found.text}'.")
        action = notebook.write(action, move, survey, found, picture)
        context.report(action, "agent", began, found, picture)
        checks.conclude(context, action, found, picture)

    async def _read(self, move: Move) -> str:
        context, notebook = self._context, self._notebook
        began, deadline = time.perf_counter(), time.monotonic() + context.timeout
        text = None
        while True:
            survey = await self._survey(move.target, evolve(move, text=None), deadline)
            if survey.handle is None:
                raise ActionError("Pixels alone cannot be read. Look at the screen, and judge it.")
            found = await self._find(
                Action(move.verb, survey.target or Target("text")), survey.handle, _SLICE
            )
            # It is described again once it has loaded, since its surroundings load with it.
            if isinstance(found, Found) and (found.text == text or time.monotonic() > deadline):
                break
            if time.monotonic() > deadline and isinstance(found, NotFound):
                raise TargetMissing(found.reason)
            text = found.text if isinstance(found, Found) else None
            if text and text in survey.page_text:
                break
        assert isinstance(found, Found)
        action, value = notebook.reading(move.verb, survey, found.text, reveal(move.text or ""))
        picture = await self._picture(survey)
        action = notebook.write(action, move, survey, found, picture)
        context.report(action, "agent", began, found, picture)
        if move.verb == "read" and context.kind == "capture":
            context.answer = value
        return value

    async def _judge(self, move: Move) -> MoveResult:
        context, said = self._context, reveal(move.text or "")
        if context.kind == "do" or any(owed.test != "looks" for owed in self.owed):
            raise ActionError("This step cannot be answered by judgement. Use expect.")
        self.owed = []
        context.judged = True
        self._notebook.write_judgement()
        if context.kind == "capture":
            context.answer = said
        else:
            context.checks += 1
            picture = await context.flow.evidence("fresh")
            context.flow.emit(
                CheckEvaluated(context.instruction, True, said, judged=True, picture=picture)
            )
        return MoveResult()

    async def _call(self, move: Move) -> Any:
        context, notebook = self._context, self._notebook
        began, name = time.perf_counter(), reveal(move.text or "")
        stored = map_leaves(move.arguments, self._drafter.tool_argument)
        page = (
            await self._survey(None, Move("read"), time.monotonic() + context.timeout)
            if notebook.needs_the_page
            else None
        )

        def revealed(given: Any) -> Any:
            is_text = isinstance(given, str | Secret)
            template = context.sources.of_typed_text(given)[0] if is_text else ""
            return (
                templates.render(template, context.values)
                if templates.names(template)
                else reveal(given)
            )

        arguments = map_leaves(move.arguments, revealed)
        result = await call_tool(context.settings.tools, name, arguments, context.flow.call)
        into = notebook.new_name("result")
        notebook.note_result(into, result)
        context.keep(values_from(into, result))
        action = Action("tool", argument=name, arguments=stored, into=into)
        action = notebook.write(action, move, page, None, None)
        context.report(action, "agent", began, None, None)
        if not context.has_secret(str(Placeholder(into))) or context.settings.agent:
            return result
        return f"a secret: type it as {Placeholder(into)}"


def _notes(effects: Effects, answer: NativeDialog | None, drafter: Drafter) -> list[str]:
    """What an agent should know followed its action, beyond what it can see."""
    notes = drafter.take_notes()
    for dialog in effects.native_dialogs:
        fate = (
            "accepted"
            if dialog.accepted
            else "dismissed" + " (repeat the action with an answer to accept it)" * (answer is None)
        )
        notes.append(f"A native {dialog.type} said '{dialog.question}', and was {fate}.")
    notes += [f"{name} was downloaded." for name in effects.downloads]
    notes += [
        f"{write.method} {write.url} was answered with {write.status}."
        for write in effects.writes
        if write.status
    ]
    if effects.tab:
        notes.append(
            "A new tab opened, and is now the current one."
            if effects.tab == "opened"
            else "The tab closed."
        )
    return notes
