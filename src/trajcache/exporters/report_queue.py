"""Writing execution reports in the background, so that no test waits for one."""

import logging
import os
import threading
from functools import partial
from queue import SimpleQueue
from typing import Self, get_args

from trajcache.core.errors import TrajcacheError, UsageError
from trajcache.core.model import Model
from trajcache.exporters.run_reports import SUMMARY, write_run_reports
from trajcache.runs import Report, ReportPolicy, ReportWriter, Result, Run

log = logging.getLogger("trajcache.reports")

_AT_ONCE = 4
"""How many reports a model is asked for at a time."""


class ReportQueue:
    """Writes the reports of the run in ``folder``: by ``model``, or else from the template.

    As a context manager it waits for them at the end. If an exception ends the block, it waits
    for none and begins no more. A report that is never written counts as missing.
    """

    def __init__(
        self,
        folder: str | os.PathLike[str],
        *,
        policy: ReportPolicy = "always",
        model: Model | None = None,
    ) -> None:
        if policy not in get_args(ReportPolicy):
            choices = ", ".join(get_args(ReportPolicy))
            raise UsageError(f'There is no report policy "{policy}". Choose one of: {choices}')
        self._run = Run(folder)
        self._policy = policy
        self._model = model
        self._writer: ReportWriter | None = None
        self._waiting: SimpleQueue[Result | None] = SimpleQueue()
        self._workers: list[threading.Thread] = []
        self._closer: threading.Thread | None = None
        self._dropped = False
        self._lock = threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _kind: object, error: BaseException | None, _trace: object) -> None:
        self._dropped = error is not None
        self.close(wait=error is None)

    def add(self, result: Result) -> bool:
        """Queue a report and return at once. What goes wrong is logged, and never raised.

        False if the policy does not call for it, or it is written or on its way. A setup or a
        teardown gets one only if it went wrong.
        """
        try:
            return self._add(result)
        except TrajcacheError as error:
            log.warning("%s", error)
            return False

    def close(self, *, wait: bool = True) -> None:
        """Take no more. When the last is written, the run's summary is brought up to date."""
        with self._lock:
            if self._closer is None:
                self._closer = threading.Thread(target=self._finish, daemon=True)
                self._closer.start()
        try:
            if wait:
                self._closer.join()
        except BaseException:
            self._dropped = True
            raise

    def _add(self, result: Result) -> bool:
        is_routine = self._policy == "always" and result.role == "test"
        if self._policy == "never" or not (is_routine or result.status.is_failure):
            return False
        with self._lock:
            if self._closer is not None:
                raise UsageError(f'No report on "{result.name}" is written: the queue is closed.')
            self._writer = self._writer or ReportWriter(self._run.folder)
            if not self._writer.queue(result.id):
                return False
            self._waiting.put(result)
            if len(self._workers) < (_AT_ONCE if self._model is not None else 1):
                # Daemons, since a model that never answers must not keep the process alive.
                worker = threading.Thread(target=self._work, args=(self._writer,), daemon=True)
                self._workers.append(worker)
                worker.start()
        return True

    def _work(self, writer: ReportWriter) -> None:
        from trajcache.exporters.execution_report import draft_report

        while (result := self._waiting.get()) and not self._dropped:
            try:
                test = self._run.only(result)
                error = writer.write(result.id, partial(draft_report, test, self._model)).error
            except TrajcacheError as raised:
                error = str(raised)
            if error:
                log.warning('The report on "%s" failed: %s', result.name, error)

    def _finish(self) -> None:
        if self._writer is None:
            return
        with self._writer:
            for _ in self._workers:
                self._waiting.put(None)
            for worker in self._workers:
                worker.join()
        try:
            if self._workers and (self._run.folder / SUMMARY).exists():
                write_run_reports(Run(self._run.folder))
        except TrajcacheError as error:
            log.warning("%s", error)


def write_missing_reports(run: Run, model: Model | None = None) -> list[Report]:
    """Write each report that is missing or has failed, whatever the run's policy was.

    Gives those that were tried, in the run's order: each is ``written``, or ``failed`` with its
    ``error``. Give ``run.only(test)`` for one test. Raises ``RunError`` if the folder is read-only.
    """
    with ReportQueue(run.folder, model=model) as queue:
        tried = [r for r in run.all_results if run.report(r).missing and queue._add(r)]
    return [run.report(result) for result in tried]
