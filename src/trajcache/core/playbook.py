"""Trajectories, playbooks, and how a flow that passed changes them."""

import hashlib
import json
from collections import Counter
from collections.abc import Callable, Iterable
from functools import cached_property
from operator import attrgetter
from typing import Any, Literal, Protocol

import attrs
from attrs import evolve, frozen

from trajcache.core import templates
from trajcache.core.actions import Action
from trajcache.core.pictures import Picture
from trajcache.core.steps import StepKey, StepKind

VARIANTS = 5
"""How many trajectories a playbook keeps per starting page."""

TrajectoryStatus = Literal["candidate", "proven", "stale"]


def digest(text: str) -> str:
    """A short hash that stands in for text that a playbook must recognise but not hold."""
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]


def _essence(value: Any) -> Any:
    """Plain data without defaults, so that a field added in a later release changes no digest."""
    if isinstance(value, Picture):
        return value.name
    if isinstance(value, tuple):
        return [_essence(item) for item in value]
    if not attrs.has(type(value)):
        return value
    fields = ((f, getattr(value, f.name)) for f in attrs.fields(type(value)))
    return {f.name: _essence(item) for f, item in fields if item != f.default and item != {}}


@frozen
class Place:
    """A kind of page: a path pattern (None for any) and the title of the open dialog."""

    path: str | None = None
    dialog: str | None = None


@frozen
class ValuePin:
    """A value that must be what it was when the trajectory was recorded (rule 8)."""

    name: str
    digest: str


@frozen
class Recording:
    """Who made a trajectory, and what that took: what each replay saves."""

    origin: Literal["agent", "repair", "hand"] = "hand"
    seconds: float = 0.0
    model_calls: int = 0
    cost: float | None = 0.0


@frozen
class Trajectory:
    """Actions that completed a step.

    ``proof`` and ``stale`` hold the digest that the trajectory had when it earned them, so any edit
    makes it a candidate again. A ``negative`` one was recorded in a step that was meant to go
    wrong, so its outcome is no standard for a step that must go right.
    """

    actions: tuple[Action, ...]
    start: Place = Place()
    pins: tuple[ValuePin, ...] = ()
    recording: Recording = Recording()
    proof: str | None = None
    stale: str | None = None
    negative: bool = False

    @cached_property
    def digest(self) -> str:
        essence = _essence((self.start, self.pins, self.actions, *["negative"] * self.negative))
        return digest(json.dumps(essence, sort_keys=True))

    @cached_property
    def references(self) -> tuple[str, ...]:
        """The names of the values that a replay needs."""
        return tuple(
            dict.fromkeys(name for text in self._texts() for name in templates.names(text))
        )

    @cached_property
    def formatted_texts(self) -> tuple[str, ...]:
        """The templates that put a value into a format, which not every value fits."""
        return tuple(text for text in self._texts() if "|" in text)

    def _texts(self) -> Iterable[str]:
        yield self.start.path or ""
        for action in self.actions:
            yield from (*action.deciding_texts, *action.outcome.shows, *action.outcome.hides)

    @property
    def status(self) -> TrajectoryStatus:
        if self.stale == self.digest:
            return "stale"
        return "proven" if self.proof == self.digest else "candidate"

    @property
    def pinned(self) -> bool:
        """Whether it holds only for the values or the page that it was recorded with."""
        return bool(self.pins) or any(
            action.page_pin or action.text_pin or (action.target and action.target.among)
            for action in self.actions
        )

    def does_the_same_as(self, other: Trajectory) -> bool:
        """Whether the two differ only in their pictures, thoughts, costs and status."""

        def moves(trajectory: Trajectory) -> list[Action]:
            return [
                action if action.is_at_a_point else evolve(action, pre_check_snapshot=None)
                for action in trajectory.actions
            ]

        setting = attrgetter("start", "pins", "negative")
        return setting(self) == setting(other) and moves(self) == moves(other)


@frozen
class Playbook:
    """A step and its trajectories, newest first. ``replaced`` holds what ``replace`` took out."""

    kind: StepKind
    step: str
    trajectories: tuple[Trajectory, ...] = ()
    replaced: tuple[Trajectory, ...] = ()

    @property
    def key(self) -> StepKey:
        return StepKey.of(self.kind, self.step)

    def adding(self, new: Trajectory) -> Playbook:
        """This playbook with one more candidate, beside what is proven and never over it."""
        twins = [old for old in self.trajectories if old.does_the_same_as(new)]
        if twin := next((old for old in twins if old.status != "stale"), None):
            new = twin
        others = [
            old
            for old in self.trajectories
            if old not in twins and not (_shares_a_place(old, new) and _shares_a_place(new, old))
        ]
        return evolve(self, trajectories=_trimmed((new, *others)))


def _shares_a_place(one: Trajectory, other: Trajectory) -> bool:
    return one.pinned and one.status == "candidate" and one.start == other.start


def _trimmed(trajectories: Iterable[Trajectory]) -> tuple[Trajectory, ...]:
    """Drop what is over the limit: the stale first, then old candidates, then old proven ones.

    The newest candidate may wait as one too many, because no candidate evicts a proven trajectory.
    """
    ordered = list(trajectories)
    counts = Counter(trajectory.start for trajectory in ordered)
    for start in [start for start, count in counts.items() if count > VARIANTS]:
        here = [t for t in ordered if t.start == start]
        proven = [t for t in here if t.status == "proven"][:VARIANTS]
        rest = sorted((t for t in here if t.status != "proven"), key=lambda t: t.status == "stale")
        room = max(VARIANTS - len(proven), int(bool(rest) and rest[0].status == "candidate"))
        ordered = [t for t in ordered if t.start != start or t in proven + rest[:room]]
    return tuple(ordered)


@frozen
class Lesson:
    """What one passing flow learned about one step. It can be applied to any later state."""

    key: StepKey
    added: tuple[Trajectory, ...] = ()
    proved: frozenset[str] = frozenset()
    stale: frozenset[str] = frozenset()

    def apply(self, playbook: Playbook | None) -> Playbook | None:
        if playbook is None and not self.added:
            return None
        playbook = playbook or Playbook(self.key.kind, self.key.text)
        playbook = evolve(playbook, trajectories=_trimmed(map(self._judged, playbook.trajectories)))
        for trajectory in self.added:
            playbook = playbook.adding(trajectory)
        return playbook

    def _judged(self, trajectory: Trajectory) -> Trajectory:
        if trajectory.digest in self.stale:
            return evolve(trajectory, stale=trajectory.digest, proof=None)
        if trajectory.digest in self.proved:
            return evolve(trajectory, proof=trajectory.digest, stale=None)
        return trajectory


Change = Callable[[Playbook | None], Playbook | None]


class PlaybookStore(Protocol):
    """Where playbooks are kept."""

    def get(self, key: StepKey) -> Playbook | None:
        """The step's playbook, or None. A damaged one raises ``PlaybookError``."""

    def update(self, key: StepKey, change: Change) -> None:
        """Store ``change(current)``, with no other write in between. None deletes the playbook."""

    def list(self) -> Iterable[Playbook]:
        """Every playbook that can be read."""
