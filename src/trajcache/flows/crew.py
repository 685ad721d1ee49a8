"""Where a run's jobs go: the host's executor, or processes of our own."""

import logging
import os
from concurrent.futures import Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from typing import Any
from weakref import WeakSet

from trajcache.core.errors import UsageError
from trajcache.flows.jobs import Ending, Job
from trajcache.flows.lines import Ticket
from trajcache.flows.parcel import Parcel, pack
from trajcache.flows.pool import WorkerPool
from trajcache.flows.stage import close_idle_stages
from trajcache.flows.worker import work

log = logging.getLogger("trajcache.flows")

_MOST_BY_DEFAULT = 8
_UNKNOWN_SIZE = 32


class Crew:
    """``size`` is how many jobs may be out at once. ``cargo`` is what every job carries."""

    def __init__(self, executor: Any, workers: int | None, cargo: object) -> None:
        if workers is not None and workers < 0:
            raise UsageError(
                f"workers is {workers}. Give a number of processes, or 0 for this one."
            )
        if hasattr(executor, "get_executor"):
            executor = executor.get_executor()  # A Dask client.
        if executor is not None and not callable(getattr(executor, "submit", None)):
            kind = type(executor).__name__
            raise UsageError(f"executor= takes a concurrent.futures.Executor, not {kind}.")
        self.size = workers or _size_of(executor)
        self._own: Executor | None = None
        self._in_host_pool: WeakSet[Future[Any]] = WeakSet()
        self._abandoned = False
        if executor is None and workers == 0:
            self.size = 1
            executor = self._own = ThreadPoolExecutor(1)
        elif executor is None:
            executor = self._own = _default_executor(self.size, cargo)
        self._executor: Executor = executor

    def submit(self, ticket: Ticket, job: Job) -> Future[Parcel[Ending] | None]:
        try:
            answer = self._executor.submit(work, ticket, Parcel(job))
        except BrokenProcessPool:
            # One death has ended the host's pool for good, and the other tests must go on.
            self._executor = self._own = WorkerPool(self.size)
            return self.submit(ticket, job)
        if isinstance(self._executor, ProcessPoolExecutor):
            self._in_host_pool.add(answer)
        return answer

    def never_reached(self, answer: Future[Any]) -> bool:
        """Whether a job that asked no leave to begin surely did not, and may be given out again."""
        lost = not answer.cancelled() and isinstance(answer.exception(), BrokenProcessPool)
        return lost and answer in self._in_host_pool

    def abandon(self) -> None:
        self._abandoned = True
        if isinstance(self._own, WorkerPool):
            self._own.kill()

    def close(self) -> None:
        """The host's executor stays as it is."""
        if self._own:
            self._own.shutdown(wait=not self._abandoned)
        close_idle_stages()


def _default_executor(size: int, cargo: object) -> Executor:
    try:
        pack(cargo)
    except Exception as error:
        log.warning("Flows run on threads, since the model or agent cannot be pickled: %s", error)
        return ThreadPoolExecutor(size)
    return WorkerPool(size)


def _size_of(executor: Any) -> int:
    """Executors have no public way to tell their size."""
    if executor is None:
        return min(os.cpu_count() or 1, _MOST_BY_DEFAULT)
    if hasattr(client := getattr(executor, "_client", None), "nthreads"):
        return sum(client.nthreads().values()) or _UNKNOWN_SIZE  # type: ignore[union-attr]
    return getattr(executor, "_max_workers", None) or _UNKNOWN_SIZE
