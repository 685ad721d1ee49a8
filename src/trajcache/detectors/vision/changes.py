"""Everything that differs between the screen that was expected and the one that is there."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
from attrs import frozen

from trajcache.detectors.vision import labels
from trajcache.detectors.vision.boxes import Array, Box, Shapes, pooled, spread
from trajcache.detectors.vision.expected import Expected
from trajcache.detectors.vision.likeness import Likeness, compare
from trajcache.detectors.vision.screens import Shot, apart, edges
from trajcache.detectors.vision.shift import STILL

_CELL = 8
_VISIBLE = 6


@frozen(eq=False)
class Label:
    """A run of words or an icon, at a place where some pixels differ."""

    box: Box
    then: Array
    now: Array
    framing: Array

    @cached_property
    def likeness(self) -> Likeness:
        return compare(self.then, self.now, self.framing)

    def is_a_clock(self) -> bool:
        views = [view for view in (self.then, self.now) if np.ptp(view) > 40]
        return bool(views) and all(map(labels.shows_a_time, views))


@frozen
class Repaint:
    """An area whose colour has changed, by ``strength`` of 255 in red, green or blue."""

    box: Box
    strength: int
    lighter: bool


class Changes:
    """The differences outside ``typed``, the fields whose text is free to change."""

    def __init__(self, expected: Expected, now: Shot, typed: list[Box]) -> None:
        self._expected, self._now = expected, now
        self._then = expected.grey.copy() if typed else expected.grey
        for field in typed:
            self._then[field.slices] = now.grey[field.slices]
        self._typed = typed
        self._differs = apart(self._then, now.grey) > _VISIBLE

    @cached_property
    def _cells(self) -> Array:
        return pooled(self._differs, _CELL)

    def labels(self, start: Box, panel: Box | None = None) -> Iterator[Label]:
        """The labels that have differing pixels, those around ``start`` first.

        What is in ``panel`` is never one label with what lies behind it.
        """
        areas = Shapes(spread(self._cells > 0, 7, 3)).boxes
        screen = Box.of(self._differs)
        seen: set[Box] = set()
        for area in sorted((a.scaled(_CELL) & screen for a in areas), key=start.distance):
            then, now = self._then[area.slices], self._now.grey[area.slices]
            differs = self._differs[area.slices]
            (marks, framing), (marks_now, framing_now) = labels.split(then), labels.split(now)
            # A focus ring that touches other lines stands alone in the difference.
            rings = labels.frames(edges(apart(then, now)))
            marks, framing = (marks | marks_now) & ~rings, framing | framing_now | rings
            for field in self._typed:
                marks[field.grown(2).moved(-area.left, -area.top).slices] = False
            # An edge is marked on one of its two sides, and a border has both.
            framing[:-1] |= framing[1:]
            framing[:, :-1] |= framing[:, 1:]
            inside = np.zeros_like(marks)
            inside[(panel or screen).grown(-2).moved(-area.left, -area.top).slices] = True
            boxes = labels.group(marks & inside) + labels.group(marks & ~inside)
            found = {box.moved(area.left, area.top): box.slices for box in boxes}
            for box in sorted(found.keys() - seen, key=lambda box: (start.distance(box), box)):
                if differs[at := found[box]].any():
                    seen.add(box)
                    yield Label(box, then[at], now[at], _around(framing[at]))

    def repaints(self) -> Iterator[Repaint]:
        """The areas that have another background."""
        filled = self._cells > 230
        if self._expected.shift != STILL:
            # What a move uncovers was never recorded, and may be of any colour.
            moved, arrived = self._expected.moved, self._expected.arrived
            recorded = np.ones_like(filled)
            for box in (moved, arrived):
                recorded[box.scaled(1 / _CELL).grown(2).slices] = False
            recorded[arrived.scaled(1 / _CELL).grown(-1).slices] = True
            filled &= recorded
        if not filled.any():
            return
        lighter = pooled(self._now.grey > self._then, _CELL) > 127
        for is_lighter, side in ((True, filled & lighter), (False, filled & ~lighter)):
            for cells in Shapes(spread(np.pad(side, 1), 1, 1)).boxes:
                box = cells.grown(-1).moved(-1, -1).scaled(_CELL) & Box.of(self._differs)
                if box.width >= 3 * _CELL:
                    yield Repaint(box, self._strength(box), is_lighter)

    def _strength(self, box: Box) -> int:
        step = max(1, min(box.width, box.height) // 16)
        then, now = self._expected.colours(box), self._now.image.crop(box)
        sample = apart(np.asarray(then)[::step, ::step], np.asarray(now)[::step, ::step]).max(2)
        differing = sample[self._differs[box.slices][::step, ::step]]
        return int(np.median(differing)) if differing.size else 0


def _around(framing: Array) -> Array:
    """The framing, less any line through the middle of the label: that strikes it out."""
    height, width = framing.shape
    around = framing.copy()
    if height >= 9 and width >= 24:
        middle = around[height // 3 : height * 3 // 5]
        middle[middle.mean(1) > 0.9] = False
    return around
