"""The control and the panels that hold a point, found by their straight borders."""

from collections.abc import Callable, Iterable

import numpy as np

from trajcache.core.pictures import Point
from trajcache.detectors.vision.boxes import Array, Box
from trajcache.detectors.vision.screens import apart

LINE = 64
"""The height of the tallest button, field or row."""
_BORDER = 7
"""The least step in brightness that counts as a border. Panels can be very pale."""
_CONTROL_REACH = 160
_CORNER = 16


def _upright_borders(grey: Array) -> Array:
    """Where brightness steps from column x to x + 1, and steps alike in the next row."""
    steps = np.diff(grey.astype(np.int16), axis=1)
    borders: Array = (np.abs(steps[1:]) >= _BORDER) & (steps[1:] * np.sign(steps[:-1]) >= _BORDER)
    return borders


def _extents(borders: Array, row: int) -> tuple[Array, Array]:
    """For each column, the first and last row of the border that crosses ``row``."""
    stop = np.zeros((1, borders.shape[1]), bool)
    up = np.vstack([borders[:row][::-1], stop]).argmin(0)
    down = np.vstack([borders[row:], stop]).argmin(0)
    return row - up, row + down


def control_at(grey: Array, point: Point) -> Box | None:
    """The inside of the button, field or cell at a point, if it has borders.

    A field that is only underlined counts as one line of text high.
    """
    if not Box.of(grey).holds(Box.at(point)):
        return None
    top = max(0, point.y - _CONTROL_REACH)
    strip, y = grey[top : point.y + _CONTROL_REACH], point.y - top
    starts, ends = _extents(_upright_borders(strip.T), point.x)
    level = np.flatnonzero(ends - starts >= 22).tolist()
    above, below = [r for r in level if r < y][::-1], [r for r in level if r >= y]
    pairs = sorted(((a, b) for a in above[:4] for b in below[:4]), key=lambda p: p[1] - p[0])
    for a, b in pairs:
        if b - a < 12:
            continue
        left, right = int(max(starts[a], starts[b])), int(min(ends[a], ends[b])) + 1
        inside = strip[a + 1 : b + 1]
        if abs(starts[a] - starts[b]) <= 4 and abs(ends[a] - ends[b]) <= 4:
            left, right = _with_round_ends(inside[inside.shape[0] // 2], left, right, b - a)
            # In a ruled table the borders above and below run on past the cell's own sides.
            walls = np.flatnonzero(_upright_borders(inside).all(0))
            left = max([left, *(int(x) + 1 for x in walls if x < point.x)])
            right = min([right, *(int(x) + 1 for x in walls if x >= point.x)])
            return Box(left, top + a + 1, right, top + b + 1)
    if below and (b := below[0]) - y <= 20 and ends[b] - starts[b] >= 80:
        return Box(int(starts[b]), top + 2 * y - b - 4, int(ends[b]) + 1, top + b + 1)
    return None


def _with_round_ends(middle: Array, left: int, right: int, height: int) -> tuple[int, int]:
    """Round corners end the straight borders early: the sides are the last steps close by."""
    steps = np.flatnonzero(apart(middle[1:], middle[:-1]) >= _BORDER) + 1
    reach = min(height // 2, 20)
    before = steps[(steps >= left - reach) & (steps < left)]
    after = steps[(steps > right) & (steps <= right + reach)]
    if before.size and after.size:
        bulge = min(left - int(before[0]), int(after[-1]) - right) - 1
        return left - bulge, right + bulge
    return left, right


def panels_at(grey: Array, point: Point, control: Box) -> tuple[Box, Box]:
    """The nearest panel around a control, and the dialog or small window that holds that.

    A panel is known by its two sides, so a dialog's header and footer belong to it, and so do all
    of a table's columns. Where there is none, the panel is the screen.
    """
    screen = Box.of(grey)
    crossing = np.flatnonzero(apart(grey[point.y, 1:], grey[point.y, :-1]) >= _BORDER)
    tops, bottoms = _extents(apart(grey[:, crossing + 1], grey[:, crossing]) >= _BORDER, point.y)
    sides = [
        Box(x + 1, top, x + 1, bottom)
        for x, top, bottom in zip(crossing.tolist(), tops.tolist(), bottoms.tolist(), strict=True)
        if bottom - top >= max(LINE, control.height + _CORNER)
    ]
    lefts = [side for side in sides if side.left <= point.x]
    rights = [side for side in sides if side.left > point.x]
    pairs = [(left, right) for left in lefts[-64:] for right in rights[:64]]
    panels = [left | right for left, right in pairs if _level(left, right)]
    # A dialog may cover one corner of a window.
    panels = panels or [left | right for left, right in pairs if _level(left, right, ends=any)]
    if not panels:
        dividers = [side for side in sides if side.height > screen.height / 2]
        left = max((side.left for side in dividers if side in lefts), default=0)
        right = min((side.left for side in dividers if side in rights), default=screen.right)
        panels = [screen._replace(left=left, right=right)]
    panels.sort(key=lambda panel: panel.area)
    nearest = outermost = panels[0]
    for panel in panels:
        if _level(panel, panels[0]):
            nearest |= panel
        if panel.area < screen.area / 2:
            outermost |= panel
    return nearest, outermost | nearest


def _level(one: Box, other: Box, ends: Callable[[Iterable[bool]], bool] = all) -> bool:
    return ends(abs(gap) <= _CORNER for gap in (one.top - other.top, one.bottom - other.bottom))
