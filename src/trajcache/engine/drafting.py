"""Rule 7: the texts of an agent's moves, turned into references to where they came from."""

import re
from collections.abc import Iterable
from typing import Any

from attrs import evolve

from trajcache.core import templates
from trajcache.core.actions import Action, Condition
from trajcache.core.addresses import origin_of
from trajcache.core.browser import Found, Search, Wanted
from trajcache.core.elements import Survey
from trajcache.core.errors import ActionError
from trajcache.core.secrets import MASK, Secret, Value, reveal
from trajcache.core.task import Move
from trajcache.core.templates import Placeholder
from trajcache.engine import instruction
from trajcache.engine.context import StepContext
from trajcache.engine.notebook import Notebook
from trajcache.engine.tools import AS_A_NUMBER


class Drafter:
    """Drafts actions for a notebook, and tells it of secrets and of text that has no source."""

    def __init__(self, context: StepContext, notebook: Notebook) -> None:
        self._context = context
        self._sources = context.sources
        self._notebook = notebook
        self._notes: list[str] = []

    def take_notes(self) -> list[str]:
        notes, self._notes = self._notes, []
        return notes

    def admit(self, *given: object) -> None:
        """Take in the secrets among a move's texts. One that is no value can never be replayed."""
        for secret in given:
            if isinstance(secret, Secret) and secret not in self._context.values.values():
                self._context.keep({self._notebook.new_name("secret"): secret})
                self._context.flow.found_a_secret_late = True
                self._notebook.flaw = "it used a secret that is not one of the step's values"

    async def draft(self, move: Move, survey: Survey | None) -> Action:
        """The action for a move, before its outcome is known.

        A survey of the past has no handle.
        """
        action = Action(
            move.verb,
            self._notebook.target_of(survey) if survey else None,
            native_dialog=move.native_dialog,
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
        # An option is chosen, not made up: it needs a pin only if it was chosen by judgement.
        is_data = self._sources.judged or re.search(r"\d", argument)
        self._notebook.made_up |= (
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
            self._notebook.flaw = (
                "a secret was typed that is not one of the step's values. Pass it as a Secret"
            )
            argument = str(Placeholder(name := self._notebook.new_name("secret")))
            context.keep({name: Secret(templates.render(templates.join(parts), context.values))})
            context.flow.found_a_secret_late = True
            self._notes.append(f"That is a secret from now on: type it again as {argument}.")
        elif not sourced:
            copied = (
                None if templates.names(argument) else await self._copied(reveal(typed), survey)
            )
            self._notebook.made_up |= copied is None
            return copied or argument
        elif survey.handle and re.fullmatch(r"\d{1,3}", reveal(typed)):
            await self._doubt_if_shown(reveal(typed), templates.names(argument), survey)
        return argument

    async def _doubt_if_shown(self, number: str, names: Iterable[str], survey: Survey) -> None:
        """Rule 8: a small number that was copied from the page may equal a value by chance."""
        for name in names:
            words = instruction.words_apart_from(name, self._context.key.text)
            if await self._context.browser.is_labelled(number, words, survey):
                self._notebook.pinned.add(name)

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
        action, _ = self._notebook.reading("read", source, found.text, text)
        self._notebook.write(action, Move("read"), source, found, None)
        return str(Placeholder(action.into or ""))

    def _typed(self, text: Value) -> str:
        argument, sourced = self._sources.of_typed_text(text)
        self._notebook.made_up |= not sourced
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
        self._notebook.made_up |= not sourced
        return argument

    def tool_argument(self, given: Any) -> Any:
        """What is stored for one argument of a tool: a template, or a constant."""
        if given is None or isinstance(given, bool):
            return given
        if not isinstance(given, str | int | float | Secret):
            self._notebook.flaw = (
                f"a tool was given a {type(given).__name__}, and a playbook holds only text "
                "and numbers"
            )
            return None
        self.admit(given)
        argument, sourced = self._sources.of_typed_text(
            given if isinstance(given, Secret) else str(given)
        )
        self._notebook.made_up |= not sourced
        if isinstance(given, str | Secret):
            return argument
        (part, *rest) = templates.parse(argument)
        return given if rest or isinstance(part, str) else str(Placeholder(part.name, AS_A_NUMBER))

    def expected_text(self, condition: Condition) -> str:
        """The template of what a condition expects."""
        if condition.test == "state":
            return condition.expected
        if condition.test == "url":
            return self._sources.of_address(re.sub(r"^\w+://[^/?#]*", "", condition.expected))[0]
        typed, _ = self._sources.of_typed_text(condition.expected)
        is_reference = condition.test in ("value", "count") or self._context.has_secret(typed)
        return typed if is_reference else self._sources.of_page_text(condition.expected)
