"""The actions of a recording: each with its texts turned into references, and its pins."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from typing import Any

from attrs import evolve

from trajcache.core import templates
from trajcache.core.actions import Action, Condition, Snapshot, Target, Verb
from trajcache.core.addresses import origin_of
from trajcache.core.browser import Found, Search, Wanted
from trajcache.core.elements import Survey
from trajcache.core.errors import ActionError
from trajcache.core.pictures import Picture
from trajcache.core.playbook import Recording, Trajectory
from trajcache.core.secrets import MASK, Secret, Value, reveal
from trajcache.core.task import Move
from trajcache.core.templates import Placeholder
from trajcache.engine import checks, instruction
from trajcache.engine.candidates import candidate
from trajcache.engine.context import StepContext
from trajcache.engine.tools import AS_A_NUMBER


class Notebook:
    """``actions`` begin with what a replay did. ``flaw`` says why they cannot be cached, if so."""

    def __init__(
        self,
        context: StepContext,
        replayed: Sequence[Action],
        pinned: Sequence[str],
        *,
        is_kept: bool,
    ) -> None:
        self.actions = list(replayed)
        self.is_kept = is_kept
        self.flaw: str | None = None
        self._context = context
        self._sources = context.sources
        self._pinned = set(pinned)
        self._pages: dict[int, str] = {}
        self._read: dict[str, str] = {}
        self._notes: list[str] = []
        self._made_up = False
        self._unsaved: dict[str, Value] = {}

    def trajectory(self, recording: Recording, known: Sequence[Trajectory]) -> Trajectory:
        return candidate(
            self._context,
            self.actions,
            recording,
            read=self._read,
            pinned=self._pinned,
            known=known,
        )

    def take_notes(self) -> list[str]:
        notes, self._notes = self._notes, []
        return notes

    def admit(self, *given: object) -> None:
        """Take in the secrets among a move's texts. One that is no value can never be replayed."""
        for secret in given:
            if isinstance(secret, Secret) and secret not in self._context.values.values():
                self._context.keep({self.new_name("secret"): secret})
                self._context.flow.found_a_secret_late = True
                self.flaw = "it used a secret that is not one of the step's values"

    def new_name(self, stem: str) -> str:
        """A name for a value that the step reads or is handed."""
        taken = {*self._context.own, *(action.into for action in self.actions)}
        return next(name for n in range(1, len(taken) + 2) if (name := f"{stem}{n}") not in taken)

    def watched(self) -> dict[str, str]:
        """The values whose appearing is part of an outcome, as text and as template."""
        own = self._context.own
        texts = ((own[name], str(Placeholder(name))) for name in self._context.given)
        return {
            text: template
            for text, template in texts
            if isinstance(text, str) and 2 < len(text) < 200
        }

    def target_of(self, survey: Survey) -> Target:
        target, sources = survey.target, self._sources
        if target is None:
            return Target("button")

        def template(text: str) -> str:
            return sources.of_page_text(text, leave=survey.stale) if text else ""

        name = template(target.name)
        if re.fullmatch(r"\{\^\w+\}", name) and not re.search(r"\d", target.name):
            # An earlier step's value may read like a control's name by chance.
            self._pinned.update(templates.names(name))
        return evolve(
            target,
            name=name,
            anchors=tuple(
                evolve(
                    anchor,
                    text=template(anchor.text),
                    column=sources.of_free_text(anchor.column, references=False),
                )
                for anchor in target.anchors
            ),
            within=sources.of_free_text(target.within, references=False),
            among="" if survey.alternatives is None else sources.pin(survey.alternatives),
        )

    async def draft(self, move: Move, survey: Survey | None) -> Action:
        """The action for a move, before its outcome is known.

        A survey of the past has no handle.
        """
        action = Action(
            move.verb, self.target_of(survey) if survey else None, native_dialog=move.native_dialog
        )
        if move.native_dialog and move.native_dialog.text is not None:
            answer = self._typed(move.native_dialog.text)
            action = evolve(action, native_dialog=evolve(move.native_dialog, text=answer))
        if move.text is None:
            return action
        if move.verb in ("fill", "type"):
            assert survey
            argument = await self._typed_into(move, survey)
            secret = self._context.has_secret(argument)
            return evolve(
                action, argument=argument, keys=survey.keys, last_key=survey.last_key, secret=secret
            )
        if move.verb == "goto":
            return evolve(action, argument=self._address(reveal(move.text)))
        if move.verb == "scroll" and not re.fullmatch(r"-?[\d.]+, ?-?[\d.]+", reveal(move.text)):
            raise ActionError('A scroll is "dx,dy", in pixels.')
        if move.verb not in ("select", "upload", "press"):
            return evolve(action, argument=templates.escape(reveal(move.text)))
        argument, sourced = self._sources.of_typed_text(move.text)
        if (
            move.verb == "select"
            and survey
            and not sourced
            and (copied := await self._copied(reveal(move.text), survey))
        ):
            return evolve(action, argument=copied)
        if move.verb == "upload" and not sourced and self._context.settings.agent is None:
            raise ActionError("Only a file that the step or its values name can be uploaded.")
        # An option is chosen, not made up: it needs a pin only where the choice was one of
        # judgement.
        is_data = self._sources.judged or re.search(r"\d", argument)
        self._made_up |= (
            move.verb == "select"
            and not sourced
            and bool(is_data)
            and not templates.names(argument)
        )
        return evolve(action, argument=argument)

    async def _typed_into(self, move: Move, survey: Survey) -> str:
        context, typed = self._context, move.text or ""
        if typed == MASK:
            raise ActionError("That text was masked. Type a secret as its {placeholder}.")
        argument, sourced = self._sources.of_typed_text(typed, password=survey.password)
        is_piece = not sourced and self._sources.is_part_of_a_secret(reveal(typed))
        is_secret = (survey.password or is_piece or isinstance(typed, Secret)) and bool(
            reveal(typed)
        )
        parts = templates.parse(argument)
        if is_secret and all(isinstance(part, Placeholder) for part in parts):
            if not context.has_secret(argument):
                self._notes.append(f"That is a secret from now on: type it again as {argument}.")
            context.make_secret(argument)
        elif is_secret:
            self.flaw = (
                "a secret was typed that is not one of the step's values. Pass it as a Secret"
            )
            argument = str(Placeholder(name := self.new_name("secret")))
            context.keep({name: Secret(templates.render(templates.join(parts), context.values))})
            context.flow.found_a_secret_late = True
            self._notes.append(f"That is a secret from now on: type it again as {argument}.")
        elif not sourced:
            copied = (
                None if templates.names(argument) else await self._copied(reveal(typed), survey)
            )
            self._made_up |= copied is None
            return copied or argument
        elif survey.handle and re.fullmatch(r"\d{1,3}", reveal(typed)):
            await self._doubt_if_shown(reveal(typed), templates.names(argument), survey)
        return argument

    async def _doubt_if_shown(self, number: str, names: Iterable[str], survey: Survey) -> None:
        """Rule 8: a small number that was copied from the page may equal a value by chance."""
        for name in names:
            words = instruction.words_apart_from(name, self._context.key.text)
            if await self._context.browser.is_labelled(number, words, survey):
                self._pinned.add(name)

    async def _copied(self, text: str, survey: Survey) -> str | None:
        """If the page shows ``text`` in one labelled place, record a read of that place."""
        context = self._context
        source = (
            await context.browser.source_of(text, survey, self._sources.terms())
            if len(text) > 2 and survey.handle
            else None
        )
        if source is None or source.target is None or source.alternatives is not None:
            return None
        reading = Action("read", source.target)
        found = await context.browser.locate(
            Search((Wanted(reading, handle=source.handle),), timeout=1)
        )
        if not isinstance(found, Found) or found.text.count(text) != 1:
            return None
        if not (
            source.target.name
            or source.target.anchors
            or found.text != text
            or re.search("[#.[]", source.target.hint)
        ):
            return None
        action, _ = self.reading("read", source, found.text, text)
        self.write(action, Move("read"), source, found, None)
        return str(Placeholder(action.into or ""))

    def _typed(self, text: Value) -> str:
        argument, sourced = self._sources.of_typed_text(text)
        self._made_up |= not sourced
        return argument

    def _address(self, address: str) -> str:
        """The app's own origin is left out, so that the address holds on another host."""
        context = self._context
        whole = [name for name, value in context.own.items() if value == address]
        if whole:
            return str(Placeholder(whole[0]))
        origins = context.flow.origins
        url = origins.absolute(address, context.browser.url)
        is_based = any(
            isinstance(v, str) and origin_of(v) and url.startswith(v) for v in context.own.values()
        )
        if origin_of(url) == origins.first and not is_based:
            url = re.sub(r"^\w+://[^/?#]*/*", "/", url)
        argument, sourced = self._sources.of_address(url)
        self._made_up |= not sourced
        return argument

    def tool_argument(self, given: Any) -> Any:
        """What is stored for one argument of a tool: a template, or a constant."""
        if given is None or isinstance(given, bool):
            return given
        if not isinstance(given, str | int | float | Secret):
            self.flaw = (
                f"a tool was given a {type(given).__name__}, and a playbook holds only text "
                "and numbers"
            )
            return None
        self.admit(given)
        argument, sourced = self._sources.of_typed_text(
            given if isinstance(given, Secret) else str(given)
        )
        self._made_up |= not sourced
        if isinstance(given, str | Secret):
            return argument
        (part, *rest) = templates.parse(argument)
        return given if rest or isinstance(part, str) else str(Placeholder(part.name, AS_A_NUMBER))

    @property
    def needs_the_page(self) -> bool:
        """Whether the next action written has text with no source, so the page must be pinned."""
        return self._made_up and self.is_kept

    def note_result(self, name: str, result: object) -> None:
        self._read[name] = self._sources.pin(repr(result))

    def expected_text(self, condition: Condition) -> str:
        """The template of what a condition expects."""
        if condition.test == "state":
            return condition.expected
        if condition.test == "url":
            return self._sources.of_address(re.sub(r"^\w+://[^/?#]*", "", condition.expected))[0]
        typed, _ = self._sources.of_typed_text(condition.expected)
        is_reference = condition.test in ("value", "count") or self._context.has_secret(typed)
        return typed if is_reference else self._sources.of_page_text(condition.expected)

    def reading(self, verb: Verb, survey: Survey, text: str, part: str) -> tuple[Action, str]:
        """The action that reads ``part`` of a text, or relies on all of it; and what it gives."""
        target = self.target_of(survey)
        if verb == "depends_on":
            return Action(verb, target, text_pin=self._sources.pin(text)), text
        around = checks.surroundings(text, part, self._sources) if part and part != text else None
        name = self.new_name("read")
        self._read[name] = self._sources.pin(text)
        if self._context.kind != "capture":
            self._context.keep({name: part or text})
        return Action(verb, target, around, into=name), part or text

    def write(
        self,
        action: Action,
        move: Move,
        survey: Survey | None,
        found: Found | None,
        picture: Picture | None,
        *,
        keep: bool = True,
    ) -> Action:
        """Add an action that has been done, with the snapshot taken before it."""
        context = self._context
        url = survey.url if survey else ""
        snapshot = Snapshot(
            url=self._sources.of_path(url) if url else "",
            screenshot=picture if context.settings.pictures else None,
            last_agent_thought=self._sources.of_free_text(move.thought),
            coordinates=found.point if found else None,
        )
        action = evolve(action, pre_check_snapshot=snapshot)
        if not keep:
            return action
        self._check(action, survey, snapshot)
        if survey and survey.page_text and self.is_kept:
            self._pages[len(self.actions)] = self._sources.pin(survey.page_text)
        self.actions.append(action)
        if self._made_up:
            self._pin_what_could_be_read()
        return self.actions[-1]

    def write_judgement(self) -> None:
        self.actions = [Action("judge")]

    def _check(self, action: Action, survey: Survey | None, snapshot: Snapshot) -> None:
        target = action.target
        if survey and survey.target is None and target:
            self.flaw = "one of its targets cannot be told from the elements around it"
        elif target and target.kind == "point" and snapshot.screenshot is None:
            self.flaw = "an action at a point needs a picture, and none could be kept"
        elif target and any(
            re.fullmatch(r"\W*\{\*\}\W*", text)
            for text in (target.name, *(a.text for a in target.anchors if a.part == "row"))
        ):
            self.flaw = "one of its targets is known only by a secret or a time"

    def _pin_what_could_be_read(self) -> None:
        """Rule 7: text with no source holds only for these values, and while these pages read the
        same.
        """
        self._made_up = False
        self._pinned.update(self._context.given)
        for index, action in enumerate(self.actions[:-1]):
            if action.verb == "tool" and action.into in self._read:
                self.actions[index] = evolve(action, text_pin=self._read[action.into])
            elif action.verb == "tool" and not action.text_pin:
                self.flaw = "text with no source was entered after a tool had been called"
        seen = set()
        for index, pin in reversed(self._pages.items()):
            snapshot = self.actions[index].pre_check_snapshot
            if snapshot and snapshot.url not in seen:
                seen.add(snapshot.url)
                self.actions[index] = evolve(self.actions[index], page_pin=pin)
        if self.is_kept:
            self._context.flow.warn(
                f'In "{self._context.key.text}" the agent entered text that no value, '
                "instruction or "
                "element gave it, so the step replays only while its values and page "
                "stay the same. "
                "Pass that text as a value."
            )
