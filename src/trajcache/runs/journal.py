"""Appends a run's events as they happen, and writes their pictures off the caller's path."""

import json
import os
import threading
from collections.abc import Callable
from pathlib import Path
from queue import Queue

from trajcache.core.events import Event
from trajcache.core.pictures import Picture
from trajcache.core.secrets import MASK, Redactor
from trajcache.runs import conversation
from trajcache.runs.layout import CONVERSATION

_WAITING_PICTURES = 32
"""A slow disk holds the flow up once this many wait, so that memory stays bounded."""


class Journal:
    """``conversation.jsonl``, open for appending. Threads and processes may share the file."""

    def __init__(self, run: Path) -> None:
        self._run = run
        self._file = (run / CONVERSATION).open("ab", buffering=0)
        self._lock = threading.Lock()
        self._torn = False

    @property
    def size(self) -> int:
        return os.fstat(self._file.fileno()).st_size

    def append(self, line: bytes) -> None:
        """One write per line keeps the lines of different processes apart."""
        with self._lock:
            rest = b"\n" * self._torn + line + b"\n"
            self._torn = True
            while rest:
                rest = rest[self._file.write(rest) :]
            self._torn = False

    def scrub(self, phase: str, start: int, redactor: Redactor) -> None:
        """Mask a phase's lines where they stand, since others may be appending or following."""
        begins = conversation.line_start(phase)
        with (self._run / CONVERSATION).open("r+b") as file:
            for line, end in conversation.lines(self._run, start):
                decoded = conversation.decode(self._run, line) if line.startswith(begins) else None
                if decoded and (masked := redactor.data(decoded[1])) != decoded[1]:
                    file.seek(end - len(line))
                    file.write(_in_place_of(line, phase, masked))

    def close(self) -> None:
        self._file.close()


def _in_place_of(line: bytes, phase: str, event: Event) -> bytes:
    room = len(line) - 1
    masked = conversation.encode(phase, event, json.loads(line).get("screenshot"), id)
    if len(masked) > room:
        masked = masked.replace(MASK.encode(), conversation.SHORT_MASK)
    return masked.ljust(room) if len(masked) <= room else b" " * room


class PictureWriter:
    """Writes one phase's pictures on a thread of its own, started with the first of them."""

    def __init__(self, folder: Path, on_error: Callable[[OSError], None]) -> None:
        self._folder = folder
        self._on_error = on_error
        self._waiting: Queue[tuple[Picture, str] | None] = Queue(_WAITING_PICTURES)
        self._thread: threading.Thread | None = None

    def add(self, picture: Picture, file: str) -> None:
        if self._thread is None:
            self._thread = threading.Thread(target=self._work, name="trajcache-run", daemon=True)
            self._thread.start()
        self._waiting.put((picture, file))

    def close(self) -> None:
        """Return once every picture is on disk."""
        if self._thread is not None:
            self._waiting.put(None)
            self._thread.join()
            self._thread = None

    def _work(self) -> None:
        while job := self._waiting.get():
            picture, file = job
            path = self._folder / file
            try:
                if not path.exists() and (data := _read(picture)):
                    path.write_bytes(data)
            except OSError as error:
                self._on_error(error)


def _read(picture: Picture) -> bytes | None:
    try:
        return picture.read()
    except Exception:
        # A recorded picture comes from the host's playbook store, and a run can do without it.
        return None
