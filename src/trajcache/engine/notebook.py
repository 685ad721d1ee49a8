"""The actions of a recording, with their snapshots and pins."""

import re
from collections.abc import Sequence

from attrs import evolve

from trajcache.core import templates
from trajcache.core.actions import Action, Snapshot, Target, Verb
from trajcache.core.browser import Found
from trajcache.core.elements import Survey
from trajcache.core.pictures import Picture
from trajcache.core.playbook import Recording, Trajectory
from trajcache.core.task import Move
from trajcache.core.templates import Placeholder
from trajcache.engine import checks
from trajcache.engine.candidates import candidate
from trajcache.engine.context import StepContext


class Notebook:
    """``actions`` begin with what a replay did. ``flaw`` says why they cannot be cached, if so.

    ``made_up`` says that the next action has text with no source, and ``pinned`` names the values
    that must stay as they are.
    """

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
        self.pinned = set(pinned)
        self._pages: dict[int, str] = {}
        self._read: dict[str, str] = {}
        self.made_up = False

    def trajectory(self, recording: Recording, known: Sequence[Trajectory]) -> Trajectory:
        return candidate(
            self._context,
            self.actions,
            recording,
            read=self._read,
            pinned=self.pinned,
            known=known,
        )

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
            self.pinned.update(templates.names(name))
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

    @property
    def needs_the_page(self) -> bool:
        """Whether the next action written has text with no source, so the page must be pinned."""
        return self.made_up and self.is_kept

    def note_result(self, name: str, result: object) -> None:
        self._read[name] = self._sources.pin(repr(result))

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
            streams=tuple(
                dict.fromkeys(map(self._sources.of_path, found.streams if found else ()))
            ),
        )
        action = evolve(action, pre_check_snapshot=snapshot)
        if not keep:
            return action
        self._check(action, survey, snapshot)
        if survey and survey.page_text and self.is_kept:
            self._pages[len(self.actions)] = self._sources.pin(survey.page_text)
        self.actions.append(action)
        if self.made_up:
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
        """Rule 7: text with no source holds only while these values and pages stay the same."""
        self.made_up = False
        self.pinned.update(self._context.given)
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
                "instruction or element gave it, so the step replays only while its values and "
                "page stay the same. Pass that text as a value."
            )
