"""A cache for searches and histories. The folders are the truth: each search looks at every one."""

import json
import os
import re
import threading
import zlib
from contextlib import suppress
from pathlib import Path

from attrs import define, frozen

from trajcache.runs import files
from trajcache.runs.errors import DamagedRun, RunNotFound
from trajcache.runs.layout import CONVERSATION, HEADER, RUNNING
from trajcache.runs.liveness import is_alive
from trajcache.runs.run import Run
from trajcache.runs.search import Listing

_FILE = ".index-2"
_WORTH_SAVING = 50
"""The file is written again once this many runs had to be read without its help."""
_KEPT_OPEN = 200
"""So many of the newest runs keep the results that were read. Older ones would fill the memory."""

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
    digest: str
    run: Run


Scan = tuple[list[Row], list[Damage]]


def _newest_first(rows: dict[str, Row]) -> list[Row]:
    return sorted(rows.values(), key=lambda row: -row.listing.started)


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

    def scan(self) -> Scan:
        """The runs that open, newest first, and the folders that are damaged."""
        with self._lock:
            known = self._load() if self._rows is None else self._rows
            self._rows, damaged = self._look_at(self._folders(), known)
            if self._unsaved >= _WORTH_SAVING:
                self._save(self._rows)
            return _newest_first(self._rows), damaged

    def peek(self, count: int) -> Scan:
        """``scan`` of the folders with the latest names alone. It waits for no other scan."""
        rows, damaged = Index(self._folder)._look_at(self._folders()[:count], {})
        return _newest_first(rows), damaged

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

    def _look_at(
        self, folders: list[tuple[str, str]], known: dict[str, Row]
    ) -> tuple[dict[str, Row], list[Damage]]:
        rows: dict[str, Row] = {}
        damaged = []
        for id, path in folders:
            try:
                if row := self._row(path, known.get(id), keep_open=len(rows) < _KEPT_OPEN):
                    rows[id] = row
                    if row.listing.problem:
                        damaged.append(Damage(id, Path(path), row.listing.problem))
            except DamagedRun as error:
                damaged.append(Damage(id, Path(path), str(error)))
        return rows, damaged

    def _row(self, path: str, old: Row | None, *, keep_open: bool) -> Row | None:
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
        digest = run.digest.packed() if run.digest else ""
        return Row(stamp, listing, digest, run if keep_open else Run(path, _digest=digest))

    def _load(self) -> dict[str, Row]:
        """Nothing, if the file is not exactly as it was written."""
        try:
            checksum, _, content = (self._folder / _FILE).read_bytes().partition(b"\n")
        except OSError:
            return {}
        if checksum != _checksum(content):
            return {}
        within = f"{self._folder}{os.sep}"
        return {
            id: Row(stamp, Listing._make(listing), digest, Run(within + id, _digest=digest))
            for id, stamp, listing, digest in json.loads(content)
        }

    def _save(self, rows: dict[str, Row]) -> None:
        self._unsaved = 0
        content = files.to_json([(id, r.stamp, r.listing, r.digest) for id, r in rows.items()])
        with suppress(OSError):
            files.write_whole(self._folder / _FILE, b"%b\n%b" % (_checksum(content), content))


def _checksum(content: bytes) -> bytes:
    return b"%d" % zlib.crc32(content)
