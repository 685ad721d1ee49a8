"""Where a flow has typed on a screen that has no elements."""

from __future__ import annotations

from collections import deque
from contextlib import suppress
from itertools import pairwise
from typing import TYPE_CHECKING

from trajcache.core.actions import Action, Snapshot
from trajcache.core.pictures import Picture, Point

if TYPE_CHECKING:
    from trajcache.detectors.vision.fields import Trace


class TypingMarks:
    """Typed values may differ from the recording's, and typed secrets may be in no picture.

    Every method but ``note`` decodes pictures, so it is run through the flow's ``Caller``.
    """

    def __init__(self) -> None:
        self._done: deque[tuple[bool, Snapshot]] = deque(maxlen=100)
        self._secrets: list[Trace] = []

    @property
    def has_secrets(self) -> bool:
        return bool(self._secrets)

    def note(self, action: Action) -> None:
        """Remember an action that has been done, if it was at a point."""
        if action.is_at_a_point and action.pre_check_snapshot:
            self._done.append((action.verb in ("fill", "type"), action.pre_check_snapshot))

    def fields_in(self, recorded: Snapshot) -> tuple[Point, ...]:
        """A point in each field that the flow has typed into, and that ``recorded`` still shows."""
        picture = _readable(recorded)
        if picture is None or not any(typed for typed, _ in self._done):
            return ()
        from trajcache.detectors.vision import fields

        points = []
        for (typed, before), (_, after) in pairwise([*self._done, (False, recorded)]):
            if typed and (first := _readable(before)) and (second := _readable(after)):
                # A damaged picture excuses nothing, and is reported when it is compared.
                with suppress(OSError):
                    field = fields.typed_into(first, second, before.coordinates)
                    if field and (point := fields.point_in(picture, field)):
                        points.append(point)
        return tuple(dict.fromkeys(points))

    def hide(self, before: Picture, after: Picture, point: Point | None) -> None:
        """Keep what was typed between two pictures out of all later ones."""
        from trajcache.detectors.vision import fields

        self._secrets += fields.traces(before, after, point)

    def without_secrets(self, screenshot: bytes) -> bytes:
        from trajcache.detectors.vision import fields

        return fields.blanked(screenshot, self._secrets)


def _readable(snapshot: Snapshot) -> Picture | None:
    return snapshot.screenshot if snapshot.screenshot and snapshot.screenshot.read() else None
