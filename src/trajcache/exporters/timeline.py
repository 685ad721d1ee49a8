"""A conversation's events, grouped into the steps that a person thinks in."""

from collections.abc import Iterable
from itertools import groupby, islice
from typing import Literal

from attrs import define, field, frozen

from trajcache.core import events
from trajcache.core.events import Compared, Event, StepFinished, StepStarted
from trajcache.core.pictures import Picture, Point
from trajcache.core.steps import StepResult
from trajcache.exporters.wording import say_source
from trajcache.runs import Phase

ItemKind = Literal[
    "action", "check", "miss", "comparison", "note", "playbook", "prompt", "said", "tool", "model"
]
_KINDS: dict[type[Event], ItemKind] = {
    events.ActionPerformed: "action",
    events.CheckEvaluated: "check",
    events.Missed: "miss",
    events.Compared: "comparison",
    events.Noted: "note",
    events.PlaybookChanged: "playbook",
    events.AgentPrompted: "prompt",
    events.AgentSaid: "said",
    events.ToolCalled: "tool",
    events.ModelCalled: "model",
}
_TALK = ("prompt", "said", "tool", "model")


@frozen
class Shot:
    """A picture, and the target's place on it if that is known."""

    picture: Picture
    point: Point | None = None


@frozen
class Item:
    """An event of a step. ``compared`` is the cache comparison that led to it.

    A check stands also for its ``expect`` action, whose target was at ``point``.
    """

    kind: ItemKind
    event: Event
    compared: Compared | None = None
    point: Point | None = None

    @property
    def current(self) -> Shot | None:
        """The screen as this run saw it."""
        now = self.compared.comparison.current if self.compared else None
        if picture := getattr(self.event, "picture", None):
            point = getattr(self.event, "point", self.point)
            return Shot(picture, point or (now.coordinates if now else None))
        return Shot(now.screenshot, now.coordinates) if now and now.screenshot else None

    @property
    def recorded(self) -> Shot | None:
        """The screen as it was when the action was recorded."""
        if isinstance(self.event, events.Missed) and self.event.recorded:
            return Shot(self.event.recorded, self.event.recorded_point)
        then = self.compared.comparison.recorded if self.compared else None
        return Shot(then.screenshot, then.coordinates) if then and then.screenshot else None


@frozen
class StepRecord:
    """A step and what happened in it, in order. ``result`` is None if it has not ended.

    What happened between steps is in a record whose ``started`` is None.
    """

    started: StepStarted | None
    items: tuple[Item, ...]
    result: StepResult | None

    @property
    def number(self) -> int:
        return self.started.step if self.started else 0

    @property
    def instruction(self) -> str:
        return (self.started.instruction or self.started.text) if self.started else ""

    @property
    def deeds(self) -> list[Item]:
        """Its actions, checks, misses, comparisons, notes and playbook changes."""
        return [item for item in self.items if item.kind not in _TALK]

    @property
    def talk(self) -> list[Item]:
        """What passed between the agent and its model."""
        return [item for item in self.items if item.kind in _TALK]

    @property
    def stretches(self) -> list[list[Item]]:
        """Its actions, checks and notes in unbroken groups, and each miss as a group of its own."""
        told = (item for item in self.items if item.kind in ("action", "check", "note", "miss"))
        groups = groupby(told, lambda item: id(item) if item.kind == "miss" else 0)
        return [list(group) for _, group in groups]

    @property
    def is_mixed(self) -> bool:
        """Whether its result leaves open who did each action: the replay or the agent."""
        return self.result is None or say_source(self.result) in ("repaired", "not done")

    @property
    def is_mended(self) -> bool:
        """Whether it came to a good end, whatever misses it had on the way."""
        return self.result is not None and self.result.status not in ("failed", "broken")

    @property
    def is_explained(self) -> bool:
        """Whether its reason only repeats a miss or a lost check that is among its items."""
        reason = self.result.reason if self.result else ""
        return any(_repeats(reason, item.event) for item in self.items)

    @property
    def last_shot(self) -> Shot | None:
        """The last picture of an action or a check."""
        shots = (item.current for item in reversed(self.items) if item.kind in ("action", "check"))
        return next(filter(None, shots), None)


def _repeats(reason: str, event: Event) -> bool:
    if isinstance(event, events.CheckEvaluated):
        return not event.held and event.description in reason
    return isinstance(event, events.Missed) and str(event.miss).startswith(reason)


@define
class _Open:
    started: StepStarted | None = None
    items: list[Item] = field(factory=list)
    result: StepResult | None = None

    def add(self, kind: ItemKind, event: Event) -> None:
        item = Item(kind, event, event if isinstance(event, Compared) else None)
        if self.items and _leads_to(self.items[-1], kind):
            before = self.items.pop()
            item = Item(kind, event, before.compared, getattr(before.event, "point", None))
        self.items.append(item)


def _leads_to(item: Item, kind: ItemKind) -> bool:
    """Whether ``item`` is only the first half of what an item of ``kind`` tells."""
    if isinstance(item.event, Compared):
        return kind in (("action", "check") if item.event.verdict.is_hit else ("miss",))
    return kind == "check" and getattr(item.event, "verb", "") == "expect"


def timeline(conversation: Iterable[Event]) -> list[StepRecord]:
    """The steps of one phase, such as ``timeline(phase.events())``, in the order they began."""
    records: list[_Open] = []
    # A step may begin inside another, as an interruption does.
    unfinished: list[_Open] = []
    for event in conversation:
        if isinstance(event, StepStarted):
            unfinished.append(_Open(event))
            records.append(unfinished[-1])
        elif isinstance(event, StepFinished):
            if not unfinished:
                result = event.result
                started = StepStarted(result.kind, result.text, result.instruction, step=event.step)
                unfinished.append(_Open(started))
                records.append(unfinished[-1])
            unfinished.pop().result = event.result
        elif kind := _KINDS.get(type(event)):
            if not unfinished and (not records or records[-1].started):
                records.append(_Open())
            (unfinished or records)[-1].add(kind, event)
    return [StepRecord(record.started, tuple(record.items), record.result) for record in records]


def steps_of(phase: Phase, skip: int = 0, limit: int | None = None) -> list[StepRecord]:
    """The ``timeline`` of a stretch of events. A step that began before it keeps its heading."""
    if skip and skip >= phase.count:
        return []
    told = list(phase.events(skip=skip, limit=limit))
    if skip and told and not isinstance(told[0], StepStarted):
        headings = (event for event in phase.events(StepStarted) if event.step == told[0].step)
        told[:0] = islice(headings, 1)
    return timeline(told)
