"""Screenshots as arrays."""

import io
from functools import cached_property, lru_cache

import numpy as np
from PIL import Image

from trajcache.core.pictures import Picture
from trajcache.detectors.vision.boxes import Array

EDGE = 20
"""The least step in brightness, of 255, that outlines a letter."""


class Shot:
    """A decoded screenshot. ``grey`` is its brightness."""

    def __init__(self, image: Image.Image) -> None:
        self.image = image if image.mode == "RGB" else image.convert("RGB")
        self.grey: Array = np.asarray(self.image.convert("L"))

    @cached_property
    def edges(self) -> Array:
        return edges(self.grey)


@lru_cache(maxsize=4)
def decode(picture: Picture) -> Shot:
    """The picture's pixels. The latest few are kept, as a replay that waits asks many times."""
    return Shot(Image.open(io.BytesIO(picture.read() or b"")))


def apart(one: Array, other: Array) -> Array:
    """The absolute difference of two arrays of bytes."""
    difference: Array = np.maximum(one, other)
    difference -= np.minimum(one, other)
    return difference


def edges(grey: Array) -> Array:
    """The pixels that differ clearly from the one to their left or the one above."""
    found = np.zeros(grey.shape, bool)
    found[:, 1:] = apart(grey[:, 1:], grey[:, :-1]) > EDGE
    found[1:] |= apart(grey[1:], grey[:-1]) > EDGE
    return found
