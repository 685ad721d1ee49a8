"""A conversation's events, grouped into the steps that a person thinks in."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import groupby
from typing import Literal

from attrs import define, field, frozen

from trajcache.core import events
from trajcache.core.events import Compared, Event, StepFinished, StepStarted
from trajcache.core.pictures import Picture, Point
from trajcache.core.steps import StepResult
from trajcache.exporters.wording import say_source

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
    """An event of a step. ``compared`` is the cache comparison that led to an action or a miss."""

    kind: ItemKind
    event: Event
    compared: Compared | None = None

    @property
    def current(self) -> Shot | None:
        """The screen as this run saw it."""
        now = self.compared.comparison.current if self.compared else None
        if picture := getattr(self.event, "picture", None):
            return Shot(picture, getattr(self.event, "point", now.coordinates if now else None))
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
        """Whether its reason only repeats a miss that is among its items."""
        reason = self.result.reason if self.result else ""
        misses = (item.event.miss for item in self.items if isinstance(item.event, events.Missed))
        return any(str(miss).startswith(reason) for miss in misses)

    @property
    def last_shot(self) -> Shot | None:
        """The last picture of an action or a check."""
        shots = (item.current for item in reversed(self.items) if item.kind in ("action", "check"))
        return next(filter(None, shots), None)


@define
class _Open:
    started: StepStarted | None = None
    items: list[Item] = field(factory=list)
    result: StepResult | None = None

    def add(self, kind: ItemKind, event: Event) -> None:
        compared = event if isinstance(event, Compared) else None
        last = (
            self.items[-1].compared if self.items and self.items[-1].kind == "comparison" else None
        )
        if last and kind in (("action", "check") if last.verdict.is_hit else ("miss",)):
            compared = self.items.pop().compared
        self.items.append(Item(kind, event, compared))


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
