"""The names of a run's files and folders."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import Any

HEADER = "run.json"
CONVERSATION = "conversation.jsonl"
RUNNING = ".running"

_LONGEST = 80
_WINDOWS_DEVICES = re.compile(r"con|prn|aux|nul|(com|lpt)\d")
_NOT_PLAIN = re.compile(r"^\.|[/\\:\0]")


def is_plain(name: str) -> bool:
    """Whether ``name`` can only mean something visible, directly inside a folder."""
    return not _NOT_PLAIN.search(name)


def plain_name(_record: Any, _field: Any, name: str) -> None:
    """Validates a field that becomes part of a path."""
    if not is_plain(name):
        raise ValueError(f"{name!r} is not the name of a file")


def slug(name: str) -> str:
    """A folder name that is safe on every system, and keeps the letters of any script."""
    folded = unicodedata.normalize("NFKC", name).casefold()
    kept = "".join(c if c == "-" or unicodedata.category(c)[0] in "LMN" else " " for c in folded)
    text = "_".join(kept.split()).encode()[:_LONGEST].decode(errors="ignore").strip("_-")
    return f"{text}_test" if _WINDOWS_DEVICES.fullmatch(text) else text or "test"


def numbered(name: str) -> Iterator[str]:
    """``name``, ``name_2``, ``name_3`` and so on."""
    yield name
    yield from (f"{name}_{number}" for number in count(2))


def file_of(run: Path, id: str, ending: str) -> Path:
    """A file in an entry's folder, such as ``login/login_report.md``."""
    return run / f"{id}/{id}_{ending}"


def result_file(run: Path, id: str, role: str) -> Path:
    """A test's result is in its folder, and a setup's or teardown's beside the folders."""
    return file_of(run, id, "result.json") if role == "test" else run / f"{id}_result.json"
