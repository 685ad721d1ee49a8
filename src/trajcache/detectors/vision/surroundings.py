"""Where a recorded point is now, and which parts of the screen bear on it."""

from functools import cached_property

from trajcache.core.pictures import Point
from trajcache.detectors.vision import labels
from trajcache.detectors.vision.boxes import Array, Box
from trajcache.detectors.vision.expected import expect
from trajcache.detectors.vision.layout import LINE, control_at, panels_at
from trajcache.detectors.vision.screens import Shot
from trajcache.detectors.vision.shift import STILL, find_shift

_NEAR = 120
"""Within this many pixels of the target a change counts, whichever panel it is in."""
_FAR = 400


class Surroundings:
    """A recorded point, followed to the current screen. With no point, the whole screen counts.

    ``point`` and ``target`` are on the current screen, as are the boxes that methods take.
    """

    def __init__(self, then: Shot, now: Shot, recorded: Point | None) -> None:
        self._then, self._now, self._recorded = then, now, recorded
        self.screen = Box.of(now.grey)
        whole = Box.of(then.grey)
        control, target, row, inner, outer = None, None, None, whole, whole
        if recorded:
            control = control_at(then.grey, recorded)
            target = _target(recorded, control)
            inner, outer = panels_at(then.grey, recorded, target)
            row = _row(then, target, inner)
        self.shift = across, down = find_shift(then, now, target, inner)
        self.point = recorded and Point(recorded.x + across, recorded.y + down)
        self.target = target and target.moved(across, down)
        self._is_a_page = inner.height >= whole.height
        if row and self.shift != STILL and not self._is_a_page and self._has_moved(inner):
            row |= inner.grown(2)
        self.expected = expect(then, now, self.shift, row, page=self._is_a_page)
        self._control = control
        self._needed = inner
        if target and inner.height > whole.height / 2:
            self._needed = inner & inner._replace(bottom=target.bottom + _NEAR)
        self.panel = self.screen if inner == whole else self._reach_of(inner)
        self._outer = self.screen if outer == whole else self._reach_of(outer) | self.panel

    def _has_moved(self, panel: Box) -> bool:
        """Whether the panel's own sides have come along with the point."""
        if not (self.point and self.target and self.screen.holds(Box.at(self.point))):
            return False
        found, _ = panels_at(self._now.grey, self.point, self.target)
        return all(abs(a - b) <= 8 for a, b in zip(found, panel.moved(*self.shift), strict=True))

    def _placed(self, recorded: Box) -> Box:
        has_moved = self.expected.moved.grown(24).holds(recorded)
        return recorded.moved(*self.shift) if has_moved else recorded

    def _reach_of(self, panel: Box) -> Box:
        """Where a panel is now. One that is not seen to have moved may be in either place."""
        return self._placed(panel) | panel.moved(*self.shift)

    def field_at(self, typed: Point) -> Box | None:
        """The inside of the field that was at a recorded place."""
        field = control_at(self._then.grey, typed)
        if field is None:
            return None
        # A tall box that holds another target is a dialog, which has opened over the field.
        other = self._recorded if self._recorded != typed else None
        if field.height > LINE and other and field.holds(Box.at(other)):
            return None
        return self._placed(field)

    @cached_property
    def name(self) -> tuple[Box, Array] | None:
        """The place and the recorded pixels of the label that is nearest to the point."""
        if self._recorded is None:
            return None
        spot = Box.at(self._recorded)
        area = spot.grown(240, 48) & Box.of(self._then.grey)
        marks, _ = labels.split(self._then.grey[area.slices])
        found = [box.moved(area.left, area.top) for box in labels.group(marks) if box.area > 64]
        nearest = min(found, key=spot.distance, default=None)
        return nearest and (nearest.moved(*self.shift), self._then.grey[nearest.slices])

    @cached_property
    def is_blank(self) -> bool:
        """Whether the target is a control with nothing in it: an empty field, or a swatch."""
        return bool(self._control and not self._then.edges[self._control.grown(-3).slices].any())

    def is_its_control(self, box: Box) -> bool:
        return bool(self._control and self._control.moved(*self.shift).grown(12).holds(box))

    def has_lost_its_field(self) -> bool:
        """Whether an empty control, which has no label to be missed by, has lost its borders."""
        control = self._control
        if not (control and self.point and self.is_blank):
            return False
        found = control_at(self._now.grey, self.point)
        return not (
            found
            and found.grown(8).holds(control.moved(*self.shift))
            and found.height <= control.height + 12
        )

    def is_cut_off(self) -> bool:
        """Whether something recorded in the target's dialog, or above it, is out of sight."""
        needed, seen = self._needed, self.screen
        if self.shift != STILL and self._is_a_page:
            needed, seen = needed & self.expected.moved, self.expected.arrived
        seen = seen.moved(-self.shift[0], -self.shift[1])
        if not needed.area or seen.holds(needed):
            return False
        marks, _ = labels.split(self._then.grey[needed.slices])
        marks[seen.moved(-needed.left, -needed.top).slices] = False
        return bool(marks.any())

    def is_target(self, box: Box) -> bool:
        return self.target is not None and self.target.meets(box)

    def _is_on_its_row(self, box: Box) -> bool:
        return self.is_target(box.grown(self.screen.width, 0))

    def _is_within(self, pixels: int, box: Box) -> bool:
        return self.target is not None and self.target.distance(box) < pixels

    def bears_on_it(self, box: Box) -> bool:
        """Whether a change in ``box`` may change what the action means."""
        near = self._is_within(_NEAR, box)
        if self.expected.is_uncovered(box):
            return self.panel.holds(box) and (near or self.expected.arrived.holds(box))
        return near or self._is_on_its_row(box) or self._outer.meets(box)

    def is_in_the_tray(self, box: Box) -> bool:
        """Whether ``box`` is far off in a right-hand corner of a screen that has no panels."""
        at_the_rim = not self.screen.grown(0, -48).meets(box)
        in_a_corner = at_the_rim and box.left > 0.75 * self.screen.width
        return in_a_corner and self._outer == self.screen and not self._is_within(_FAR, box)

    def has_room_for_a_clock(self, box: Box) -> bool:
        """Whether a time in ``box`` would be a clock, and not part of a heading or a question."""
        if self._is_on_its_row(box):
            return False
        if not self.panel.holds(box):
            return not self._is_within(LINE, box) and not self._outer.grown(0, -LINE).holds(box)
        # A clock that stayed while the page moved is also missed where it would have gone.
        places = [box]
        if self.expected.arrived.holds(box):
            places.append(box.moved(-self.shift[0], -self.shift[1]))
        is_only_a_time = box.width <= 8 * box.height
        if is_only_a_time and self.target and not self._is_within(_FAR, box):
            return True
        panel = self.panel if self.target else panels_at(self._now.grey, box.centre, box)[0]
        is_close = self.point and Box.at(self.point).distance(box) < _NEAR
        if is_close or all(map(panel.grown(0, -LINE).holds, places)):
            return False
        middle = panel.centre
        where_headings_are = box.left < middle.x and box.top < middle.y
        return not where_headings_are or is_only_a_time


def _target(point: Point, control: Box | None) -> Box:
    """The control at a point. Of a wide row or a tall area, it is the part around the point."""
    spot = Box.at(point)
    if control is None or control.height > LINE:
        return spot.grown(12, 8)
    return control & spot.grown(160, LINE)


def _row(then: Shot, target: Box, panel: Box) -> Box:
    """The target with all that is level with it in its panel, which is what names it."""
    band = target.grown(panel.width, 4) & panel.grown(-6, 0)
    ink = Box.around(then.edges[band.slices])
    return (ink.moved(band.left, band.top) | target if ink else target).grown(4)
