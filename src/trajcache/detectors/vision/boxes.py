"""Rectangles, and the connected shapes in a mask."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from trajcache.core.pictures import Point

Array = NDArray[Any]


class Box(NamedTuple):
    """A rectangle. ``right`` and ``bottom`` are just outside it."""

    left: int
    top: int
    right: int
    bottom: int

    @classmethod
    def of(cls, array: Array) -> Box:
        return cls(0, 0, array.shape[1], array.shape[0])

    @classmethod
    def at(cls, point: Point) -> Box:
        return cls(point.x, point.y, point.x + 1, point.y + 1)

    @classmethod
    def around(cls, mask: Array) -> Box | None:
        """The smallest box that holds all of the mask, if there is anything in it."""
        rows, columns = np.flatnonzero(mask.any(1)), np.flatnonzero(mask.any(0))
        if not rows.size:
            return None
        return cls(int(columns[0]), int(rows[0]), int(columns[-1]) + 1, int(rows[-1]) + 1)

    @property
    def width(self) -> int:
        return max(0, self.right - self.left)

    @property
    def height(self) -> int:
        return max(0, self.bottom - self.top)

    @property
    def area(self) -> int:
        return self.width * self.height

    @property
    def centre(self) -> Point:
        return Point((self.left + self.right) // 2, (self.top + self.bottom) // 2)

    @property
    def slices(self) -> tuple[slice, slice]:
        left, top, right, bottom = (max(0, side) for side in self)
        return slice(top, bottom), slice(left, right)

    def grown(self, x: int, y: int | None = None) -> Box:
        y = x if y is None else y
        return Box(self.left - x, self.top - y, self.right + x, self.bottom + y)

    def moved(self, x: int, y: int) -> Box:
        return Box(self.left + x, self.top + y, self.right + x, self.bottom + y)

    def scaled(self, factor: float) -> Box:
        return Box(*(int(side * factor) for side in self))

    def __and__(self, other: Box) -> Box:
        return Box(
            *map(max, self[:2], other[:2], strict=True), *map(min, self[2:], other[2:], strict=True)
        )

    def __or__(self, other: Box) -> Box:
        return Box(
            *map(min, self[:2], other[:2], strict=True), *map(max, self[2:], other[2:], strict=True)
        )

    def holds(self, other: Box) -> bool:
        return self & other == other

    def meets(self, other: Box) -> bool:
        return (self & other).area > 0

    def distance(self, other: Box) -> float:
        gap = self & other
        return math.hypot(max(0, gap.left - gap.right), max(0, gap.top - gap.bottom))


def runs(mask: Array) -> tuple[Array, Array, Array]:
    """The row, start and end of every horizontal stretch in a mask, in reading order."""
    padded = np.zeros((mask.shape[0], mask.shape[1] + 2), bool)
    padded[:, 1:-1] = mask
    rows, columns = np.divmod(np.flatnonzero(padded[:, 1:] != padded[:, :-1]), mask.shape[1] + 1)
    return rows[::2], columns[::2], columns[1::2]


def spread(mask: Array, x: int, y: int) -> Array:
    """Each value replaced by the greatest within ``x`` across and ``y`` down. Dilates a mask."""
    wide = mask.copy()
    for step in range(1, x + 1):
        np.maximum(wide[..., step:], mask[..., :-step], out=wide[..., step:])
        np.maximum(wide[..., :-step], mask[..., step:], out=wide[..., :-step])
    return spread(wide.swapaxes(-1, -2), y, 0).swapaxes(-1, -2) if y else wide


def pooled(mask: Array, size: int) -> Array:
    """How much of each square of ``size`` pixels the mask fills, from 0 to 255."""
    return np.asarray(Image.fromarray(mask.view(np.uint8) * np.uint8(255)).reduce(size))


class Shapes:
    """The shapes in a mask whose pixels touch, at corners too."""

    def __init__(self, mask: Array) -> None:
        self._rows, self._starts, self._ends = rows, starts, ends = runs(mask)
        pitch = mask.shape[1] + 2
        first = np.searchsorted(rows * pitch + ends, (rows + 1) * pitch + starts)
        last = np.searchsorted(rows * pitch + starts, (rows + 1) * pitch + ends, side="right")
        counts = last - first
        upper = np.repeat(np.arange(rows.size), counts)
        lower = np.arange(upper.size) + np.repeat(first - (np.cumsum(counts) - counts), counts)
        roots, self._shape = np.unique(_joined(rows.size, upper, lower), return_inverse=True)
        sides = np.stack([starts[roots], rows[roots], ends[roots], rows[roots] + 1])
        np.minimum.at(sides[0], self._shape, starts)
        np.maximum.at(sides[2], self._shape, ends)
        np.maximum.at(sides[3], self._shape, rows + 1)
        self.boxes = [Box(*box) for box in sides.T.tolist()]

    def mask(self, index: int) -> Array:
        """One shape's own pixels, within its box."""
        box, own = self.boxes[index], self._shape == index
        steps = np.zeros((box.height, box.width + 1), np.int8)
        steps[self._rows[own] - box.top, self._starts[own] - box.left] = 1
        steps[self._rows[own] - box.top, self._ends[own] - box.left] = -1
        return np.cumsum(steps, 1, dtype=np.int8)[:, :-1] > 0


def _joined(count: int, ones: Array, others: Array) -> Array:
    """For each of ``count`` nodes, the lowest node that the pairs connect it to."""
    root = np.arange(count)
    while (root[ones] != root[others]).any():
        a, b = root[ones], root[others]
        np.minimum.at(root, np.maximum(a, b), np.minimum(a, b))
        while (root[root] != root).any():
            root = root[root]
    return root
