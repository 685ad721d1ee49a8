"""A folder of runs."""

import os
import shutil
import time
from collections.abc import Iterable, Iterator, Mapping
from copy import copy
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from trajcache.core.errors import UsageError
from trajcache.core.secrets import Value
from trajcache.runs import files
from trajcache.runs.conversation import Moment
from trajcache.runs.errors import RunError, RunNotFound
from trajcache.runs.index import Damage, Index
from trajcache.runs.layout import CONVERSATION, HEADER, RUNNING, is_plain, numbered
from trajcache.runs.liveness import SignOfLife, is_alive
from trajcache.runs.results import Entry, Header
from trajcache.runs.run import Run
from trajcache.runs.search import Query, When
from trajcache.runs.verdict import name_after
from trajcache.runs.writer import RunWriter, enrolled

_RESERVE = 64 * 1024
"""Bytes that a running run sets aside, so that it can still say what happened on a full disk."""


class RunStore:
    """The runs in a folder. Any number of threads and processes may read and write it at once."""

    def __init__(self, folder: str | os.PathLike[str] = "runs") -> None:
        self.folder = Path(folder).absolute()
        self._index = Index(self.folder)
        self._scan = self._index.scan

    def __repr__(self) -> str:
        return f"RunStore({str(self.folder)!r})"

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.folder,)

    def get(self, id: str) -> Run:
        """The run as it is now. Raises ``RunNotFound`` or ``DamagedRun``."""
        if not (id and is_plain(id) and len(id) < 256 and (self.folder / id).is_dir()):
            raise RunNotFound(f'There is no run "{id}" in {self.folder}.')
        run = Run(self.folder / id)
        if run.problems:
            self._index.forget(id)
        return run

    def search(
        self,
        text: str | None = None,
        *,
        start: When | None = None,
        end: When | None = None,
        kinds: Iterable[str] = (),
        triggers: Iterable[str] = (),
        outcomes: Iterable[str] = (),
        limit: int | None = None,
    ) -> list[Run]:
        """The runs that answer to every filter, newest first. Running ones are among them.

        ``text`` is part of a plan's or a test's name, in any case. ``start`` and ``end`` are local,
        and both count: an end of 10:30 includes 10:30:59, and a date includes its whole day.
        """
        if limit is not None and limit < 0:
            raise UsageError(f"limit is {limit}. Give zero or more, or None for every run.")
        query = Query.of(text, start, end, kinds, triggers, outcomes)
        return [row.run for row in self._scan()[0] if query.finds(row.listing)][:limit]

    def running(self) -> list[Run]:
        """The runs that are being written, newest first."""
        return [row.run for row in self._scan()[0] if row.listing.running]

    def triggers(self) -> list[str]:
        """The triggers that the history has, in alphabetical order."""
        return sorted({row.listing.trigger for row in self._scan()[0]}, key=str.casefold)

    def damaged(self) -> list[Damage]:
        """The folders that cannot be read in full. A search leaves out those that do not open."""
        return self._scan()[1]

    def snapshot(self, newest: int | None = None) -> RunStore:
        """This store with its list of runs fixed as it is now, so that many searches cost one.

        With ``newest``, it has only so many runs, by their ids, and no older folder is read.
        """
        scanned = self._scan() if newest is None else self._index.peek(newest)
        fixed = copy(self)
        fixed._scan = lambda: scanned
        return fixed

    def follow(self, id: str, *, after: int = 0, timeout: float | None = None) -> Iterator[Moment]:
        """All that a run has recorded, then each event as it happens, until it ends or dies.

        ``after`` is a ``Moment.cursor``. With ``timeout``, it also ends after so long a silence.
        """
        return _follow(self.get(id), after, timeout)

    def prune(
        self,
        *,
        keep: int | None = None,
        older_than: timedelta | None = None,
        keep_failed: bool = False,
        dry_run: bool = False,
    ) -> list[str]:
        """Delete the runs that no rule keeps, and give their ids.

        ``keep`` keeps so many of the newest, and ``older_than`` those that are younger. Running
        runs and damaged folders are never deleted.
        """
        if keep is None and older_than is None:
            raise UsageError("Say which runs to prune: give keep=, older_than=, or both.")
        if (keep or 0) < 0 or (older_than or timedelta()) < timedelta():
            raise UsageError("keep and older_than cannot be negative.")
        cutoff = time.time() - older_than.total_seconds() if older_than is not None else None
        ended = [row for row in self._scan()[0] if not row.listing.running]
        doomed = [
            row.run
            for row in ended[keep or 0 :]
            if (cutoff is None or row.listing.started < cutoff)
            and not row.listing.problem
            and (not keep_failed or "passed" in row.listing.outcomes)
        ]
        for run in () if dry_run else doomed:
            _delete(run.folder)
        return [run.id for run in doomed]

    def start(
        self,
        name: str | None = None,
        *,
        tests: Iterable[str | Entry] = (),
        trigger: str | None = None,
        metadata: Mapping[str, Any] | None = None,
        started: datetime | None = None,
        variables: Mapping[str, Value] | None = None,
        **details: Any,
    ) -> RunWriter:
        """Begin a run, which must reach each of ``tests`` to pass. Raises ``RunError``.

        It is named after its plan or its tests unless ``name`` is given. The trigger is ``CI``
        where the variable ``CI`` is set, and else ``manual``. ``details`` are fields of ``Header``,
        such as ``plan`` and ``device``.
        """
        entries = enrolled((), tests)
        plan = details.get("plan")
        header = Header(
            name=name or plan or name_after([e.name for e in entries if e.role == "test"]),
            trigger=trigger or _usual_trigger(),
            started=(started or datetime.now()).astimezone(),
            metadata=dict(metadata or {}),
            variables=dict.fromkeys(variables or ()),
            tests=entries,
            **{"kind": "plan" if plan else "test", **details},
        )
        try:
            folder, sign = self._create(header)
            return RunWriter(folder, header, sign, variables)
        except OSError as error:
            raise RunError(f"Cannot start a run in {self.folder}: {error.strerror}") from error

    def join(self, id: str) -> RunWriter:
        """A writer for tests of a run that another process of this machine started and will end."""
        run = self.get(id)
        if run.state != "running":
            raise RunError(f"The run {id} is {run.state}, so nothing can be added to it.")
        return RunWriter(run.folder, run.header, None)

    def _create(self, header: Header) -> tuple[Path, SignOfLife]:
        self.folder.mkdir(parents=True, exist_ok=True)
        ignore = self.folder / ".gitignore"
        # A folder that holds something else may be a project, which must stay in git.
        if not ignore.exists() and not any(self.folder.iterdir()):
            ignore.write_text("*\n")
        for id in numbered(f"{header.started:%Y-%m-%d_%H-%M-%S}"):
            if not (self.folder / id).exists() and (sign := self._create_as(id, header)):
                return self.folder / id, sign
        raise AssertionError

    def _create_as(self, id: str, header: Header) -> SignOfLife | None:
        """The header comes last and whole, so a reader never takes a new run for a dead one."""
        folder = self.folder / id
        try:
            folder.mkdir()
        except FileExistsError:
            return None
        try:
            sign = SignOfLife(folder / RUNNING, _RESERVE)
            (folder / CONVERSATION).touch()
            files.save(folder / HEADER, header)
            return sign
        except BaseException:
            shutil.rmtree(folder, ignore_errors=True)
            raise


def _usual_trigger() -> str:
    return "manual" if os.environ.get("CI", "").lower() in ("", "0", "false") else "CI"


def _follow(run: Run, cursor: int, timeout: float | None) -> Iterator[Moment]:
    heard = time.monotonic()
    while True:
        alive = is_alive(run.folder / RUNNING)
        for moment in run.conversation(cursor):
            yield moment
            cursor, heard = moment.cursor, time.monotonic()
        if not alive or (timeout is not None and time.monotonic() - heard >= timeout):
            return
        time.sleep(0.05)


def _delete(folder: Path) -> None:
    """It leaves the store in one step, so that a kill leaves no half of a run in view."""
    hidden = folder.with_name(f".pruned-{os.urandom(6).hex()}")
    try:
        folder.rename(hidden)
        if hidden.is_symlink():
            hidden.unlink()
        else:
            shutil.rmtree(hidden)
    except FileNotFoundError:
        return
    except OSError as error:
        raise RunError(f"Cannot delete {folder}: {error.strerror}") from error
