"""Which differences between two screenshots stand in the way of an action."""

from collections.abc import Iterable

import numpy as np
from attrs import evolve

from trajcache.core.comparison import Verdict
from trajcache.core.pictures import Point
from trajcache.detectors.vision import labels
from trajcache.detectors.vision.boxes import Box
from trajcache.detectors.vision.changes import Changes, Label, Repaint
from trajcache.detectors.vision.layout import LINE, panels_at
from trajcache.detectors.vision.likeness import compare
from trajcache.detectors.vision.screens import Shot
from trajcache.detectors.vision.shift import STILL
from trajcache.detectors.vision.surroundings import Surroundings

_HOVER = 64
"""The most that a hover is taken to change the colour of something other than the target."""
_TINT = 12
"""A large area that changes its colour by no more than this is not dimmed."""
_ANOTHER = Verdict.miss("what is at the recorded point reads differently")
_TWICE = Verdict.miss("the target's label has appeared in a second place")


class Assessment:
    """One recorded point against the current screen.

    ``exact`` is for checks: colours must hold too, and a miss says that the place was found and
    that only the target differs. Any other difference is then unsure.
    """

    def __init__(
        self, then: Shot, now: Shot, point: Point | None, typed_at: Iterable[Point], *, exact: bool
    ) -> None:
        self._now, self._exact = now, exact
        self._around = around = Surroundings(then, now, point)
        fields = [field for typed in typed_at if (field := around.field_at(typed))]
        self._changes = Changes(around.expected, now, fields)

    def verdict(self) -> Verdict:
        around = self._around
        if around.point and not around.screen.holds(Box.at(around.point)):
            return Verdict("unsure" if self._exact else "miss", "the point is off the screen")
        moved = "" if around.shift == STILL else ", moved by {:+}, {:+}".format(*around.shift)
        found = [self._about_labels(), self._about_paint(), self._about_the_view()]
        objections = sorted((v for v in found if v is not None), key=lambda v: v.answer != "miss")
        if self._exact and objections and not self._only_the_target_differs():
            objections = [Verdict.unsure(objections[0].reason)]
        verdict = next(iter(objections), Verdict.hit(f"the screen looks as recorded{moved}"))
        return evolve(verdict, point=around.point)

    def _only_the_target_differs(self) -> bool:
        around = self._around
        others = (
            label
            for label in self._changes.labels(around.screen, around.panel)
            if around.bears_on_it(label.box) and not around.is_target(label.box)
        )
        return around.target is not None and all(
            label.likeness.kind == "redrawn" or self._about(label) is None for label in others
        )

    def _about_the_view(self) -> Verdict | None:
        if self._around.has_lost_its_field():
            return Verdict.miss("the recorded control is not on the screen")
        if self._around.is_cut_off():
            return Verdict.unsure("some of what was beside the target is off the screen")
        return None

    def _about_labels(self) -> Verdict | None:
        around = self._around
        redrawn: list[Label] = []
        elsewhere: list[Label] = []
        for label in self._changes.labels(around.target or around.screen, around.panel):
            if not around.bears_on_it(label.box) or around.is_in_the_tray(label.box):
                elsewhere.append(label)
            elif label.likeness.kind == "redrawn":
                redrawn.append(label)
            elif (objection := self._about(label)) is not None:
                return objection
        if any(map(self._is_twin, elsewhere)):
            return _TWICE
        if odd := _odd_one_out(redrawn, elsewhere):
            return _ANOTHER if around.is_target(odd.box) else _unsure("text has changed", odd.box)
        if opened := next(filter(self._is_in_a_new_dialog, elsewhere), None):
            return _unsure("a dialog or window has opened", opened.box)
        return None

    def _about(self, label: Label) -> Verdict | None:
        kind = label.likeness.kind
        if kind == "same" or (kind == "recoloured" and not self._exact):
            return None
        if self._around.is_target(label.box):
            if kind == "changed":
                return _ANOTHER
            return Verdict.miss("the target has another colour, as if disabled or covered")
        if self._around.has_room_for_a_clock(label.box) and label.is_a_clock():
            return None
        return _TWICE if self._is_twin(label) else _unsure("text has changed", label.box)

    def _is_twin(self, label: Label) -> bool:
        """Whether the target's name has turned up in a second place."""
        if self._around.name is None:
            return False
        own_place, name = self._around.name
        size = Box.of(name)
        marks, _ = labels.split(np.pad(label.now, 2, mode="edge"))
        for box in labels.group(marks):
            place = size.moved(label.box.left + box.left - 2, label.box.top + box.top - 2)
            as_large = abs(box.width - size.width) <= 2 and abs(box.height - size.height) <= 2
            if as_large and self._around.screen.holds(place) and not place.meets(own_place):
                likeness = compare(name, self._now.grey[place.slices], np.zeros(name.shape, bool))
                if likeness.kind != "changed":
                    return label.likeness.kind == "changed"
        return False

    def _is_in_a_new_dialog(self, label: Label) -> bool:
        """A new box with words in it, in mid-screen, may be holding the mouse and keys."""
        screen, expected, box = self._around.screen, self._around.expected, label.box
        middle = screen.grown(-screen.width // 4, -screen.height // 4)
        if not middle.meets(box) or expected.is_uncovered(box):
            return False
        panel, _ = panels_at(self._now.grey, box.centre, box)
        before, _ = panels_at(expected.grey, box.centre, box)
        return not panel.grown(8).holds(before) and label.likeness.kind == "changed"

    def _about_paint(self) -> Verdict | None:
        around = self._around
        hovers: list[Repaint] = []
        for repaint in self._changes.repaints():
            box = repaint.box
            large = box.height > LINE + 16 and not around.is_its_control(box)
            if not around.bears_on_it(box) or (large and repaint.strength <= _TINT):
                continue
            if around.is_target(box) and large:
                return Verdict.miss("the target is covered or dimmed")
            # Where there is no label to know the target by, its colour is all there is.
            if around.is_target(box) and not (self._exact or around.is_blank):
                continue
            mild = not large and repaint.strength <= _HOVER and not self._exact
            if not (mild and all(_is_one_hover(repaint, other) for other in hovers)):
                return _unsure("something is highlighted or covered", box)
            hovers.append(repaint)
        return None


def _unsure(what: str, box: Box) -> Verdict:
    return Verdict.unsure(f"{what} at ({box.centre.x}, {box.centre.y})")


def _is_one_hover(one: Repaint, other: Repaint) -> bool:
    """The pointer is in one place. Two rows or two tabs that change are a selection that moved."""
    level = one.box.top < other.box.bottom and other.box.top < one.box.bottom
    narrow, wide = sorted((one.box.width, other.box.width))
    return level and (one.lighter == other.lighter or wide > 2 * narrow)


def _odd_one_out(redrawn: list[Label], elsewhere: list[Label]) -> Label | None:
    """Other smoothing tells on all labels alike. One that fits far worse has other letters."""
    if not redrawn:
        return None
    others = [label for label in elsewhere[:8] if label.likeness.kind == "redrawn"]
    worst = max(redrawn, key=lambda label: label.likeness.misfit)
    rest = [label.likeness.misfit for label in redrawn + others if label is not worst]
    return None if rest and worst.likeness.misfit <= 0.03 + 2 * np.percentile(rest, 75) else worst
