"""Screenshots, and places on them."""

import hashlib
from collections.abc import Callable

from attrs import field, frozen


@frozen
class Point:
    """A place on the screen, in the pixels of its screenshots."""

    x: int
    y: int


@frozen
class Picture:
    """A PNG or JPEG, known by its hash. Files hold the name; the bytes are read when needed."""

    name: str
    source: bytes | Callable[[], bytes | None] | None = field(default=None, eq=False, repr=False)
    scale: float = field(default=1.0, eq=False, repr=False)

    @classmethod
    def of(cls, data: bytes, scale: float = 1.0) -> Picture:
        suffix = "png" if data.startswith(b"\x89PNG") else "jpg"
        return cls(f"{hashlib.sha256(data).hexdigest()[:20]}.{suffix}", data, scale)

    @property
    def media_type(self) -> str:
        return "image/png" if self.name.endswith(".png") else "image/jpeg"

    def place_of(self, point: Point | None) -> Point | None:
        """Where a point of the screen is on a picture that has just been taken of it."""
        return point and Point(round(point.x * self.scale), round(point.y * self.scale))

    def read(self) -> bytes | None:
        """The image's bytes, or None if its file is gone."""
        return self.source() if callable(self.source) else self.source
