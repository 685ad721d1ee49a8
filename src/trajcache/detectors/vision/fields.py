"""Fields that have been typed into: finding them, knowing them again, and blanking them."""

import io
from collections.abc import Iterable
from functools import lru_cache

import numpy as np
from attrs import frozen
from PIL import Image

from trajcache.core.pictures import Picture, Point
from trajcache.detectors.vision.boxes import Array, Box
from trajcache.detectors.vision.changes import Changes
from trajcache.detectors.vision.expected import Expected
from trajcache.detectors.vision.layout import LINE, control_at
from trajcache.detectors.vision.screens import Shot, apart, decode

_RING = 6
"""How far a focus ring may move a field's sides."""


@lru_cache(maxsize=64)
def typed_into(before: Picture, after: Picture, point: Point | None) -> Box | None:
    """The field at ``point``. With no point, the only field whose text differs ``after``."""
    if point:
        return control_at(decode(before).grey, point)
    # Beforehand its text may be selected, and the highlight looks like a field of its own.
    shot = decode(after)
    fields = {control_at(shot.grey, box.centre) for box in _rewritten(decode(before), shot)}
    lines = [field for field in fields if field and field.height <= LINE]
    return lines[0] if len(lines) == 1 else None


def point_in(picture: Picture, field: Box) -> Point | None:
    """A point in what still shows of a field, or None if something else is in its place."""
    part = _part_showing(decode(picture), field)
    return part and part.centre


def _rewritten(before: Shot, after: Shot) -> list[Box]:
    if before.grey.shape != after.grey.shape:
        return []
    labels = Changes(Expected(before, before.grey), after, []).labels(Box.of(after.grey))
    changed = (label for label in labels if label.likeness.kind == "changed")
    return [label.box for label in changed if np.ptp(label.now) > 40 and not label.is_a_clock()]


def _part_showing(shot: Shot, field: Box) -> Box | None:
    """A dialog may lie over either end of a field."""
    middle = field.centre
    for x in (middle.x, field.left + 20, field.right - 20):
        if found := control_at(shot.grey, Point(x, middle.y)):
            left, top, right, bottom = (
                abs(a - b) <= _RING for a, b in zip(found, field, strict=True)
            )
            if top and bottom and (left or right) and field.grown(_RING).holds(found):
                return found
    return None


@frozen(eq=False)
class Trace:
    """What typing left on the screen: ``grey`` is how ``box`` then looked."""

    box: Box
    grey: Array
    is_field: bool


def traces(before: Picture, after: Picture, point: Point | None) -> list[Trace]:
    """The field that was typed into, and all other text that appeared with the typing."""
    shot = decode(after)
    field = typed_into(before, after, point)
    loose = [box for box in _rewritten(decode(before), shot) if not (field and field.holds(box))]
    found = [Trace(box, shot.grey[box.slices].copy(), is_field=False) for box in loose]
    if field:
        found.append(Trace(field, shot.grey[field.slices].copy(), is_field=True))
    return found


def blanked(data: bytes, hidden: Iterable[Trace]) -> bytes:
    """A screenshot without whatever is still to be seen of the traces."""
    shot = Shot(Image.open(io.BytesIO(data)))
    image = shot.image.copy()
    for trace in hidden:
        if not Box.of(shot.grey).holds(trace.box):
            continue
        if trace.is_field and (part := _part_showing(shot, trace.box)):
            image.paste(_background(image, part), part)
            continue
        ink = np.abs(trace.grey - np.median(trace.grey)) > 8
        kept = ink & (apart(shot.grey[trace.box.slices], trace.grey) <= 32)
        strokes = np.abs(trace.grey - np.median(trace.grey)) > 48
        if kept[strokes].sum() > 0.4 * strokes.sum():
            image.paste(_background(image, trace.box), trace.box, Image.fromarray(kept))
    if image == shot.image:
        return data
    image.save(png := io.BytesIO(), "PNG", compress_level=2)
    return png.getvalue()


def _background(image: Image.Image, box: Box) -> tuple[int, ...]:
    return tuple(int(level) for level in np.median(np.asarray(image.crop(box)), (0, 1)))
