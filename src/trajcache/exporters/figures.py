"""Pictures as a document shows them: where each comes from, its size, and the mark on it."""

import base64
import io
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from urllib.parse import quote

from attrs import field, frozen

from trajcache.exporters.chapters import own_size
from trajcache.exporters.timeline import Shot
from trajcache.runs import picture_path

_PRINTED_WIDTH = 960


@frozen
class Figure:
    """``mark`` is the target's place, in percent from the left and from the top."""

    address: str
    width: int
    height: int
    mark: tuple[float, float] | None


Address = Callable[[Path], str]
"""Gives the address by which a document refers to a picture's file."""


def figure(shot: Shot | None, address: Address | None) -> Figure | None:
    """None if there is no picture, or its file is gone or is no picture. It reads the header."""
    path = picture_path(shot.picture) if shot else None
    if shot is None or address is None or path is None or not (size := own_size(path)):
        return None
    try:
        width, height = _dimensions(_Content(shot.picture.name, size, path))
        source = address(path)
    except OSError:
        return None
    at = shot.point
    if at is None or not (0 <= at.x <= width and 0 <= at.y <= height):
        return Figure(source, width, height, None)
    mark = round(100 * at.x / width, 2), round(100 * at.y / height, 2)
    return Figure(source, width, height, mark)


@frozen
class _Content:
    """A picture, whichever of its copies ``file`` is. A damaged copy differs in ``size``."""

    hash: str
    size: int
    file: Path = field(eq=False)


@lru_cache(4096)
def _dimensions(content: _Content) -> tuple[int, int]:
    from PIL import Image

    try:
        with Image.open(content.file, formats=("JPEG", "PNG")) as image:
            return image.size
    except Image.DecompressionBombError as error:
        raise OSError(str(error)) from error


def in_run(path: Path) -> str:
    """For a document at the top of the run's folder."""
    return quote("/".join(path.parts[-2:]))


def beside(path: Path) -> str:
    """For a document in its test's folder."""
    return quote(path.name)


def embedded(path: Path) -> str:
    """For a document that stands alone."""
    return _data_address("png" if path.suffix == ".png" else "jpeg", path.read_bytes())


def printed(path: Path) -> str:
    """Embedded, and no larger than paper needs."""
    from PIL import Image

    smaller = io.BytesIO()
    with Image.open(path) as image:
        image.thumbnail((_PRINTED_WIDTH, _PRINTED_WIDTH * 2))
        image.convert("RGB").save(smaller, "JPEG", quality=80)
    return _data_address("jpeg", smaller.getvalue())


def _data_address(kind: str, content: bytes) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"
