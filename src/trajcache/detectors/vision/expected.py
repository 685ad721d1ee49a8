"""The recorded screen, rearranged as it would look had nothing happened but a shift."""

import numpy as np
from attrs import frozen
from PIL import Image

from trajcache.detectors.vision.boxes import Array, Box, pooled
from trajcache.detectors.vision.screens import Shot
from trajcache.detectors.vision.shift import STILL, Shift

_CELL = 16


@frozen
class Expected:
    """``moved`` is the part of the recording that has shifted; ``arrived`` is where it shows."""

    then: Shot
    grey: Array
    shift: Shift = STILL
    moved: Box = Box(0, 0, 0, 0)
    arrived: Box = Box(0, 0, 0, 0)

    def colours(self, box: Box) -> Image.Image:
        """The recorded pixels that are expected in ``box``."""
        if self.arrived.meets(box):
            box = box.moved(-self.shift[0], -self.shift[1])
        return self.then.image.crop(box)

    def is_uncovered(self, box: Box) -> bool:
        """Whether ``box`` is where the move has laid something bare, or on the seam of the move."""
        if self.shift == STILL or self.arrived.grown(-_CELL).holds(box):
            return False
        return box.meets(self.moved.grown(_CELL)) or box.meets(self.arrived.grown(_CELL))


def expect(then: Shot, now: Shot, shift: Shift, together: Box | None, *, page: bool) -> Expected:
    """Move what has moved and leave the rest. All of ``together`` must have moved as one.

    A window takes along only itself. A ``page`` takes along all but what is seen to stay, and
    slides out of sight beneath that.
    """
    screen = Box.of(now.grey)
    grey = _seen_through(then.grey, screen, now.grey)
    if shift == STILL:
        return Expected(then, grey)
    moved = _moved(then, now, shift, page)
    moved = (moved | (together or moved)) & Box.of(then.grey)
    arrived = moved.moved(*shift) & screen
    if page and Box.of(then.grey) == screen:
        arrived &= moved | (together or moved).moved(*shift)
    grey = grey.copy()
    if (bare := now.grey[moved.slices][::4, ::4]).size:
        grey[moved.slices] = np.median(bare)
    if arrived.area:
        grey[arrived.slices] = then.grey[arrived.moved(-shift[0], -shift[1]).slices]
    return Expected(then, grey, shift, moved, arrived)


def _seen_through(array: Array, window: Box, beyond: Array | None = None) -> Array:
    """The part of ``array`` in ``window``. Past its sides there is ``beyond``, or nothing."""
    if window == Box.of(array):
        return array
    seen = np.zeros((window.height, window.width), array.dtype) if beyond is None else beyond.copy()
    if (shared := window & Box.of(array)).area:
        seen[shared.moved(-window.left, -window.top).slices] = array[shared.slices]
    return seen


def _moved(then: Shot, now: Shot, shift: Shift, page: bool) -> Box:
    whole = Box.of(then.grey)
    ink = pooled(then.edges, _CELL)

    def found(shift: Shift) -> Array:
        astray = pooled(then.edges ^ _seen_through(now.edges, whole.moved(*shift)), _CELL)
        return (ink > 8) & (astray < 0.4 * ink)

    in_place, shifted = found(STILL), found(shift)
    cells = Box.around(shifted & ~in_place)
    if cells is None:
        return whole
    if page:
        stayed = in_place & ~shifted
        cells = _widened(cells, stayed)
        turned = _widened(Box(cells.top, cells.left, cells.bottom, cells.right), stayed.T)
        cells = Box(turned.top, turned.left, turned.bottom, turned.right)
    return cells.scaled(_CELL).grown(4)


def _widened(cells: Box, stayed: Array) -> Box:
    blocked = np.flatnonzero(stayed[cells.top : cells.bottom].any(0)).tolist()
    left = max((x + 2 for x in blocked if x < cells.left), default=0)
    right = min((x - 1 for x in blocked if x >= cells.right), default=stayed.shape[1])
    return cells | cells._replace(left=left, right=right)
