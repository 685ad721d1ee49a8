"""What runs in a worker: ``work`` on any executor, and ``serve`` in the Runner's own processes."""

import os
import pickle
import sys
import threading
from contextlib import suppress

from attrs import evolve

from trajcache.flows.execution import Execution
from trajcache.flows.jobs import Ending, Job
from trajcache.flows.lines import Notebook, Ticket, dial
from trajcache.flows.parcel import Parcel
from trajcache.flows.stage import close_idle_stages, on_stage


def work(ticket: Ticket, parcel: Parcel[Job]) -> Parcel[Ending] | None:
    """Execute a job. None if it may not begin: it has begun before, or the run is stopping."""
    job = parcel.open()
    if not _is_first_attempt(ticket) or not (line := dial(ticket)).begin():
        return None
    interrupt = threading.Event()
    try:
        future = on_stage(lambda stage: Execution(job, line, interrupt, stage).run())
        while not future.done():
            try:
                future.exception()
            except KeyboardInterrupt:
                interrupt.set()
        ending = future.result()
    finally:
        line.hang_up()
    if isinstance(line, Notebook):
        ending = evolve(ending, events=tuple(line.events), redactor=line.redactor)
    return Parcel(ending)


def _is_first_attempt(ticket: Ticket) -> bool:
    """Dask gives a dead worker's task to another. Its scheduler remembers that this one began."""
    distributed = sys.modules.get("distributed")
    if distributed is None:
        return True
    try:
        distributed.get_worker()
    except ValueError:
        return True
    begun = distributed.Event(f"trajcache-{ticket.id}", client=distributed.get_client())
    if begun.is_set():
        return False
    begun.set()
    return True


def serve() -> None:
    """Answer pickled calls on standard input until it ends. What a host prints goes to stderr."""
    calls, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb", buffering=0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    with suppress(EOFError, OSError):
        while True:
            function, arguments = pickle.load(calls)
            try:
                answer = pickle.dumps((function(*arguments), None))
            except Exception as error:
                answer = pickle.dumps((None, f"{type(error).__name__}: {error}"))
            sys.stdout.flush()
            view = memoryview(answer)
            while view:
                view = view[answers.write(view) :]
    close_idle_stages()
