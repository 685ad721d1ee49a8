"""Records as JSON, and files that are either whole or absent."""

from __future__ import annotations

import json
import os
from collections.abc import Callable
from contextvars import ContextVar
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from trajcache.core.pictures import Picture
from trajcache.runs.errors import DamagedRun

if TYPE_CHECKING:
    from cattrs import Converter

FORMAT = 1


on_picture: ContextVar[Callable[[Picture], object]] = ContextVar("on_picture")
"""Is shown each picture of a record that is being turned into JSON, which holds only its name."""

picture_named: ContextVar[Callable[[str], Picture]] = ContextVar("picture_named")
"""Gives each picture of a record that is being read."""


def _picture_name(picture: Picture) -> str:
    on_picture.get()(picture)
    return picture.name


@cache
def converter(*, terse: bool = False) -> Converter:
    """A ``terse`` converter leaves out fields that have their default value."""
    from cattrs import Converter

    made = Converter(omit_if_default=terse, detailed_validation=False)
    made.register_unstructure_hook(datetime, datetime.isoformat)
    made.register_structure_hook(
        datetime, lambda text, _: datetime.fromisoformat(text).astimezone()
    )
    made.register_unstructure_hook(Picture, _picture_name)
    made.register_structure_hook(Picture, lambda name, _: picture_named.get()(name))
    return made


def to_json(data: Any, indent: int | None = None) -> bytes:
    """A host's value that JSON cannot hold is written as its ``str``."""
    separators = (",", ": " if indent else ":")
    text = json.dumps(
        data, ensure_ascii=False, indent=indent, separators=separators, default=str, skipkeys=True
    )
    return text.encode(errors="replace")


def write_whole(path: Path, content: bytes) -> None:
    """Write, then rename: a reader sees the old content or the new, whenever the writer dies."""
    draft = path.with_name(f".{os.urandom(6).hex()}.tmp")
    try:
        draft.write_bytes(content)
        draft.replace(path)
    except BaseException:
        draft.unlink(missing_ok=True)
        raise


def save(path: Path, record: object) -> None:
    write_whole(path, to_json({"format": FORMAT, **converter().unstructure(record)}, 2) + b"\n")


def load[T](path: Path, kind: type[T]) -> T | None:
    """The record in a file, or None if there is no file. Raises ``DamagedRun``."""
    try:
        data = json.loads(path.read_bytes())
        if data["format"] > FORMAT:
            raise DamagedRun(f"{path} has format {data['format']}. Upgrade trajcache to read it.")
        return converter().structure(data, kind)
    except FileNotFoundError, NotADirectoryError:
        return None
    except KeyError as error:
        raise DamagedRun(f"{path} is damaged: it has no {error}") from error
    except (OSError, ValueError, TypeError, AttributeError, OverflowError, RecursionError) as error:
        raise DamagedRun(f"{path} is damaged: {error}") from error
