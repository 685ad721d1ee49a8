"""A cache of what searches need. The folders are the truth: each search looks at every one."""

from __future__ import annotations

import json
import os
import re
import threading
from contextlib import suppress
from pathlib import Path

from attrs import define, frozen

from trajcache.runs import files
from trajcache.runs.errors import DamagedRun, RunNotFound
from trajcache.runs.layout import CONVERSATION, HEADER, RUNNING
from trajcache.runs.liveness import is_alive
from trajcache.runs.run import Run
from trajcache.runs.search import Listing

_FILE = ".index-1.json"
_WORTH_SAVING = 50
"""The file is written again once this many runs had to be read without its help."""

_RUN_ID = re.compile(r"\d{4}-\d\d-\d\d_\d\d-\d\d-\d\d")


@frozen
class Damage:
    """A folder of the store that cannot be read in full, and why."""

    id: str
    folder: Path
    reason: str


@define
class Row:
    stamp: list[int]
    listing: Listing
    run: Run


def _was_a_run(folder: Path) -> bool:
    """Whether a folder with no header has lost it, and is not foreign or still being made."""
    try:
        names = {path.name for path in folder.iterdir() if path.name[0] != "."}
    except OSError:
        return folder.exists()
    if names <= {CONVERSATION} and (not names or is_alive(folder / RUNNING)):
        return False
    return CONVERSATION in names or _RUN_ID.match(folder.name) is not None


class Index:
    """The listings of a folder's runs. A run is read again when its folder or header changes."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._rows: dict[str, Row] | None = None
        self._unsaved = 0
        self._lock = threading.Lock()

    def scan(self) -> tuple[list[Row], list[Damage]]:
        """The runs that open, newest first, and the folders that are damaged."""
        with self._lock:
            known = self._load() if self._rows is None else self._rows
            rows: dict[str, Row] = {}
            damaged = []
            for id, path in self._folders():
                try:
                    if row := self._row(path, known.get(id)):
                        rows[id] = row
                        if row.listing.problem:
                            damaged.append(Damage(id, Path(path), row.listing.problem))
                except DamagedRun as error:
                    damaged.append(Damage(id, Path(path), str(error)))
            self._rows = rows
            if self._unsaved >= _WORTH_SAVING:
                self._save(rows)
        return sorted(rows.values(), key=lambda row: -row.listing.started), damaged

    def forget(self, id: str) -> None:
        with self._lock:
            if self._rows:
                self._rows.pop(id, None)

    def _folders(self) -> list[tuple[str, str]]:
        try:
            with os.scandir(self._folder) as found:
                folders = [(f.name, f.path) for f in found if f.name[0] != "." and f.is_dir()]
        except FileNotFoundError:
            return []
        except OSError as error:
            raise DamagedRun(f"Cannot read runs from {self._folder}: {error.strerror}") from error
        return sorted(folders, reverse=True)

    def _row(self, path: str, old: Row | None) -> Row | None:
        try:
            # Strings, since making Path objects would take longer than all the rest of a search.
            folder, header = os.stat(path), os.stat(f"{path}/{HEADER}")  # noqa: PTH116
            stamp = [folder.st_mtime_ns, header.st_ctime_ns, header.st_size]
        except OSError:
            if not _was_a_run(Path(path)):
                return None
            stamp = []
        if old and old.stamp == stamp and not (old.listing.running or old.listing.problem):
            return old
        run = Run(path)
        try:
            listing = Listing.of(run)
        except RunNotFound:
            return None
        self._unsaved += not (listing.running or listing.problem)
        return Row(stamp, listing, run)

    def _load(self) -> dict[str, Row]:
        try:
            saved = json.loads((self._folder / _FILE).read_bytes())
            return {
                id: Row(stamp, Listing(*listing), Run(f"{self._folder}/{id}"))
                for id, (stamp, listing) in saved.items()
            }
        except (OSError, ValueError, TypeError, AttributeError):
            return {}

    def _save(self, rows: dict[str, Row]) -> None:
        self._unsaved = 0
        content = files.to_json({id: (row.stamp, row.listing) for id, row in rows.items()})
        with suppress(OSError):
            files.write_whole(self._folder / _FILE, content)
