"""The state of one flow, and of one step in it."""

import time
from collections import deque
from collections.abc import Awaitable, Callable, Sequence
from typing import Literal

from attrs import evolve

from trajcache.core import templates
from trajcache.core.actions import Action
from trajcache.core.browser import Command, Found
from trajcache.core.calls import Caller
from trajcache.core.elements import ElementBrowser
from trajcache.core.events import ActionPerformed, Event, Noted
from trajcache.core.pictures import Picture
from trajcache.core.playbook import Trajectory
from trajcache.core.secrets import Redactor, Secret, Value
from trajcache.core.steps import Step, StepKey, StepKind
from trajcache.core.wording import say_action
from trajcache.detectors import CacheDetector, Verdict
from trajcache.engine.lessons import Lessons
from trajcache.engine.meter import Meter
from trajcache.engine.origins import Origins
from trajcache.engine.settings import Settings
from trajcache.engine.sources import Sources
from trajcache.engine.typing_marks import TypingMarks
from trajcache.engine.values import FlowValues

"""Verbs whose result cannot be read back from their target."""


class FlowContext:
    """What the steps of one flow share."""

    def __init__(
        self,
        browser: ElementBrowser,
        settings: Settings,
        call: Caller,
        listener: Callable[[Event], None] | None,
    ) -> None:
        self.browser = browser
        self.settings = settings
        self.call = call
        self.redactor = Redactor()
        self.values = FlowValues(settings.macros, self.redactor)
        self.origins = Origins(settings.allowed_origins, settings.base_url)
        self.lessons = Lessons(settings.store, call)
        self.verdicts: dict[object, Verdict] = {}
        self.typing = TypingMarks()
        self.earlier_steps: deque[str] = deque(maxlen=20)
        self.found_a_secret_late = False
        self.step_number = 0
        self._listener = listener

    @property
    def is_heard(self) -> bool:
        """Whether anyone listens, so that an event is worth making."""
        return self._listener is not None

    def emit(self, event: Event) -> None:
        if self._listener:
            self._listener(self.redactor.data(evolve(event, step=self.step_number)))

    def warn(self, message: str) -> None:
        self.emit(Noted("warning", message))

    async def picture(self, quality: Literal["exact", "fresh", "any"]) -> Picture | None:
        """None while a secret is legible."""
        reveals = self.redactor.finds if len(self.redactor) else None
        if not self.typing.has_secrets:
            return await self.browser.picture(quality, reveals)
        picture = await self.browser.picture("fresh" if quality == "any" else quality, reveals)
        data = picture.read() if picture else None
        return Picture.of(await self.call(self.typing.without_secrets, data)) if data else None

    async def evidence(self, quality: Literal["fresh", "any"] = "any") -> Picture | None:
        """A picture for the run, if one is kept."""
        return (
            await self.picture(quality)
            if self.settings.evidence and self.settings.pictures
            else None
        )


class StepContext:
    """One step being run.

    ``own`` are its values, joined by what it reads and what its tools give. ``known`` are the
    trajectories in its playbook.
    """

    def __init__(
        self,
        flow: FlowContext,
        kind: StepKind,
        step: Step,
        own: dict[str, Value],
        meter: Meter | None = None,
    ) -> None:
        self.flow = flow
        self.browser = flow.browser
        self.settings = flow.settings
        self.timeout = flow.settings.timeout
        self.kind = kind
        self.step = step
        self.key = StepKey.of(kind, step.text)
        self.known: Sequence[Trajectory] = ()
        self.own = own
        self.given = tuple(own)
        self.inherited = {**flow.values.earlier, **flow.values.made}
        self.sources = Sources(step.text, own, self.inherited, flow.redactor)
        self.meter = meter or Meter(
            self.key.text, flow.settings, flow.redactor, flow.call, flow.emit
        )
        self.detector: CacheDetector | None = step.detector or flow.settings.detector
        self.clear_the_way: Callable[[], Awaitable[bool]] | None = None
        self.is_interruption = False
        self.actions = 0
        self.checks = 0
        self.answer: str | None = None
        self.judged = False
        self.unknown_fate: str | None = None

    @property
    def values(self) -> dict[str, Value]:
        """All that a template in this step can refer to."""
        return self.inherited | self.own

    @property
    def instruction(self) -> str:
        return templates.show(self.key.text, self.own)

    @property
    def has_an_agent(self) -> bool:
        settings = self.settings
        allowed = settings.mode != "cache-only" or self.step.always_agent
        return allowed and bool(settings.agent or settings.model)

    @property
    def is_cached(self) -> bool:
        """Whether what an agent does in this step is kept in its playbook."""
        return self.settings.mode != "off" and not self.step.always_agent

    def make_secret(self, template: str) -> None:
        """Treat the values that ``template`` refers to as secrets from now on."""
        for name in templates.names(template):
            holder = self.own if name in self.own else self.inherited
            if isinstance(value := holder.get(name), str) and value:
                holder[name] = Secret(value)
                self.flow.redactor.add(value, name)
                self.flow.found_a_secret_late = True

    def has_secret(self, template: str | None) -> bool:
        values = self.values
        return any(isinstance(values.get(name), Secret) for name in templates.names(template or ""))

    def keep(self, values: dict[str, Value]) -> None:
        """Values that the step has read or been handed by a tool."""
        self.own.update(values)
        for name, value in values.items():
            if isinstance(value, Secret):
                self.flow.redactor.add(value, name)

    def command(self, action: Action, *, learn: bool, watch: tuple[str, ...] = ()) -> Command:
        """The input that ``action`` comes to with this run's values."""
        values, dialog, outcome = self.values, action.native_dialog, action.outcome
        text = None if action.argument is None else templates.render(action.argument, values)
        if dialog:
            question = dialog.question and templates.pattern(dialog.question, values)
            dialog = evolve(
                dialog,
                question=question,
                text=dialog.text and templates.render(dialog.text, values),
            )
        by_hand = not learn and action.pre_check_snapshot is None
        return Command(
            action.verb,
            text=text,
            keys=action.keys,
            last_key=action.last_key or by_hand,
            secret=action.secret
            or self.has_secret(action.argument)
            or self.has_secret(action.native_dialog.text if action.native_dialog else None),
            native_dialog=dialog,
            timeout=self.timeout,
            learn=learn,
            timers=learn or outcome.deferred,
            follow_tab=learn or by_hand or outcome.tab == "opened",
            navigates=outcome.path is not None,
            press_only=outcome.press_only,
            unheard=not self.flow.is_heard,
            watch=watch,
            streams=tuple(templates.pattern(path, values) for path in outcome.streams),
        )

    async def perform(self, command: Command, found: Found | None, to: Found | None = None) -> None:
        """Send a command, if the page is one that it may be sent to."""
        origins, url = self.flow.origins, self.browser.url
        if command.verb == "goto":
            url = origins.absolute(command.text or "", url)
            origins.check_visit(url)
            command = evolve(command, text=url)
        elif found:
            origins.check_action(url)
        if command.secret:
            origins.check_secret(found.origin if found and found.origin else url)
        await self.browser.perform(evolve(command, found=found, to=to))

    def report(
        self,
        action: Action,
        source: Literal["replay", "agent"],
        began: float,
        found: Found | None,
        picture: Picture | None,
    ) -> None:
        """Count an action, and tell the listeners of it."""
        self.actions += 1
        self.flow.typing.note(action)
        if self.flow.is_heard:
            values, snapshot = self.values, action.pre_check_snapshot
            point = found.point if found else None
            self.flow.emit(
                ActionPerformed(
                    self.actions,
                    action.verb,
                    say_action(action, values),
                    source,
                    seconds=time.perf_counter() - began,
                    url=found.url if found else "",
                    thought=templates.show(snapshot.last_agent_thought, values) if snapshot else "",
                    picture=picture if self.settings.evidence and self.settings.pictures else None,
                    point=picture.place_of(point) if picture else point,
                )
            )
