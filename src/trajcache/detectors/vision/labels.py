"""Telling labels (words, numbers, icons) from the borders, rules and focus rings around them."""

import math

import numpy as np

from trajcache.detectors.vision.boxes import Array, Box, Shapes, runs, spread
from trajcache.detectors.vision.screens import EDGE, edges

_RULE = 48
"""A straight edge this long is no part of a letter."""
_WORD_GAP = 4


def split(grey: Array) -> tuple[Array, Array]:
    """The edges of labels, and the edges of everything that only frames them."""
    outline = edges(grey)
    framing = outline & (_rules(grey) | _rules(grey.T).T | frames(outline))
    return outline & ~framing, framing


def frames(outline: Array) -> Array:
    """The edges that go all the way round a box."""
    found = np.zeros_like(outline)
    shapes = Shapes(outline)
    for index, box in enumerate(shapes.boxes):
        if box.width >= 24 and box.height >= 17:
            found[box.slices] |= _frame(shapes.mask(index))
    return found


def group(marks: Array) -> list[Box]:
    """A box for each run of words."""
    boxes = []
    joined = spread(marks, _WORD_GAP, 1)
    for word in Shapes(joined).boxes:
        # Larger letters have wider spaces between their words.
        if 16 < word.height < _RULE:
            joined[word.grown(word.height // 2 - 7, -word.height // 3).slices] = True
    for box in Shapes(joined).boxes:
        if tight := Box.around(marks[box.slices]):
            left, top, right, bottom = tight.moved(box.left, box.top)
            boxes.append(Box(left - 1, top - 1, right, bottom) & Box.of(marks))
    return boxes


def _rules(grey: Array) -> Array:
    """Long horizontal edges."""
    steps = np.diff(grey.astype(np.int16), axis=0)
    found = np.zeros(grey.shape, bool)
    for side in (steps > EDGE // 2, steps < -EDGE // 2):
        rows, starts, ends = runs(side)
        # One that runs out of view is as long as it needs to be.
        cut = (starts == 0) | (ends == grey.shape[1])
        long = ends - starts >= np.where(cut, _RULE // 3, _RULE)
        for row, start, end in zip(rows[long], starts[long], ends[long], strict=True):
            found[row + 1, max(0, start - 1) : end + 2] = True
    return found


def _frame(shape: Array) -> Array:
    """The border of a shape that is a box with square or round corners; of others, nothing."""
    height, width = shape.shape
    reach = min(height, width) // 2
    ends = min(reach, (width - 8) // 2)
    across = shape[:, ends : width - ends].mean(1) > 0.9
    down = shape[height // 2 - 2 : height // 2 + 2].mean(0) > 0.7
    sides = (across[:8], across[::-1][:8], down[:10], down[::-1][:10])
    if not all(side[:3].any() for side in sides):
        return np.zeros_like(shape)
    tops = np.flatnonzero(shape[int(across.argmax())])
    corner, other_corner = int(tops[0]), width - 1 - int(tops[-1])
    if abs(corner - other_corner) > 3:
        return np.zeros_like(shape)
    thickness = max(int(np.flatnonzero(side)[-1]) for side in sides[:2]) + 1
    if shape[thickness:-thickness, 3:-3].sum() > 0.35 * (height - 2 * thickness) * width:
        return np.zeros_like(shape)
    radius = min(reach, corner + math.sqrt(2 * corner) + 1)
    rows, columns = np.nonzero(shape)
    x = radius - np.minimum(columns, width - 1 - columns)
    y = radius - np.minimum(rows, height - 1 - rows)
    depth = radius - np.where((x > 0) & (y > 0), np.hypot(x, y) + 2, np.maximum(x, y))
    border = np.zeros_like(shape)
    border[rows, columns] = depth <= thickness
    return border


def shows_a_time(grey: Array) -> bool:
    """Whether a label is one short line with a colon set tightly between two characters."""
    ink = np.abs(grey - np.median(grey))
    solid = ink > 0.4 * ink.max()
    line = Box.around(solid)
    if line is None or line.height > 48 or line.width > 24 * line.height:
        return False
    _, starts, ends = runs(solid.any(0)[None])
    for index in range(1, starts.size - 1):
        start, end = starts[index], ends[index]
        _, tops, bottoms = runs(solid[:, start:end].any(1)[None])
        dot = line.height / 3 + 0.5
        if tops.size != 2 or end - start > dot or (bottoms - tops).max() > dot:
            continue
        before, after = start - ends[index - 1], starts[index + 1] - end
        if max(before, after) <= 0.7 * line.height and after - before <= 0.25 * line.height + 0.5:
            return True
    return False
