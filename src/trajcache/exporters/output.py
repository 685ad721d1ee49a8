"""Writing an export: the file is whole, or as it was before."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from trajcache.core.errors import TrajcacheError

Destination = str | os.PathLike[str]


class ExportError(TrajcacheError):
    """An export cannot be made or written."""


@contextmanager
def replacing(path: Destination) -> Iterator[BinaryIO]:
    """A file that takes the place of ``path`` if the block ends well. Folders are made."""
    target = Path(path)
    try:
        if target.exists() and not target.is_file():
            # A pipe or a device is written to, never replaced. A folder refuses.
            with target.open("wb") as file:
                yield file
            return
        target = target.resolve()
        target.parent.mkdir(parents=True, exist_ok=True)
        draft = target.with_name(f".{os.urandom(6).hex()}.tmp")
        try:
            with draft.open("wb") as file:
                yield file
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise ExportError(
            f"Cannot write {path}: {error.strerror or error}. Give the path of a file that you "
            "may write."
        ) from error


def write_text(path: Destination, pieces: Iterable[str]) -> Path:
    with replacing(path) as file:
        file.writelines(piece.encode(errors="replace") for piece in pieces)
    return Path(path)
