"""Hands a run's parts to an executor as they become ready, and sees each to its end."""

import signal
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import closing, contextmanager, suppress

from attrs import define, field

from trajcache.core.playbook import PlaybookStore
from trajcache.flows.crew import Crew
from trajcache.flows.jobs import Ending, Job
from trajcache.flows.lines import Switchboard
from trajcache.flows.parcel import Parcel
from trajcache.flows.progress import Progress, Stopping
from trajcache.flows.recording import Recording
from trajcache.flows.schedule import Part
from trajcache.runs import Result, RunError, RunWriter, Status
from trajcache.runs.errors import explain

_Answer = Future[Parcel[Ending] | None]


@define
class Dispatch:
    """One run in progress.

    No more parts are out than there are workers, so each one starts with all that was learned
    before it, and a run that stops has nothing queued. ``single_file`` are devices that take one
    flow at a time.
    """

    run: RunWriter
    crew: Crew
    playbooks: PlaybookStore
    job_for: Callable[[Part], Job]
    single_file: frozenset[str]
    tell: Callable[[Progress], None]
    _interrupts: int = 0
    _waiting: list[Part] = field(factory=list)
    _out: dict[_Answer, Recording] = field(factory=dict)
    _stop: threading.Event = field(factory=threading.Event)

    def see_through(self, parts: Iterable[Part]) -> bool:
        """False if Ctrl-C stopped it. After one, only teardowns go on; after two, nothing does."""
        self._waiting += parts
        with closing(Switchboard()) as board, self._hearing_ctrl_c():
            while (self._waiting or self._out) and self._interrupts < 2:
                try:
                    self._turn(board)
                except KeyboardInterrupt:
                    self._interrupts += 1
            self._abandon()
        return not self._interrupts

    def _turn(self, board: Switchboard) -> None:
        if self._interrupts and not self._stop.is_set():
            self._stop.set()
            self.tell(Stopping())
        while len(self._out) < self.crew.size and (part := self._next()):
            self._start(part, board)
        for answer in wait(self._out, 0.1, FIRST_COMPLETED).done:
            self._collect(answer)

    def _next(self) -> Part | None:
        taken = self.single_file & {out.part.entry.device for out in self._out.values()}
        for index, part in enumerate(self._waiting):
            if part.entry.device not in taken and all(other.over for other in reversed(part.after)):
                return self._waiting.pop(index)
        return None

    def _start(self, part: Part, board: Switchboard) -> None:
        recording = Recording(part, self.run, self.tell, self._stop)
        setup, role = part.failed_setup, part.entry.role
        needless = role == "teardown" and not any(other.began for other in part.after)
        if needless or (self._interrupts and role != "teardown") or (setup and role == "setup"):
            part.end(None)
        elif setup and role == "test":
            self._end(
                recording, lambda: recording.finish(Status.BROKEN, f"Setup failed: {setup.reason}")
            )
        else:
            try:
                answer = self.crew.submit(board.ticket(recording), self.job_for(part))
            except Exception as error:
                answer = Future()
                answer.set_exception(error)
            self._out[answer] = recording

    def _collect(self, answer: _Answer) -> None:
        recording = self._out.pop(answer)
        part = recording.part
        recording.drain()
        try:
            ending = (parcel := answer.result()) and parcel.open()
            failure = None
        except BaseException as error:
            ending, failure = None, error
        if ending:
            self._interrupts = max(self._interrupts, ending.interrupted)
            self._end(recording, lambda: recording.conclude(ending, self.playbooks))
        elif not part.began and self._interrupts and part.entry.role != "teardown":
            recording.drop()
            part.end(None)
        elif not part.began and self.crew.never_reached(answer):
            recording.drop()
            self._waiting.insert(0, part)
        else:
            part.began = True
            self._end(recording, lambda: recording.finish(Status.BROKEN, _why(failure)))

    def _end(self, recording: Recording, finish: Callable[[], Result]) -> None:
        result = None
        try:
            with suppress(RunError):  # The run knows, and ends as interrupted with that error.
                result = finish()
        finally:
            recording.part.end(result)

    def _abandon(self) -> None:
        for answer, recording in self._out.items():
            answer.cancel()
            recording.drop()
        if self._out:
            self.crew.abandon()

    @contextmanager
    def _hearing_ctrl_c(self) -> Iterator[None]:
        """Count Ctrl-C instead of raising it, so that it cannot strike in the middle of a write."""

        def count(*_: object) -> None:
            self._interrupts += 1

        usual = signal.getsignal(signal.SIGINT) is signal.default_int_handler
        if not usual or threading.current_thread() is not threading.main_thread():
            yield
            return
        signal.signal(signal.SIGINT, count)
        try:
            yield
        finally:
            signal.signal(signal.SIGINT, signal.default_int_handler)


def _why(failure: BaseException | None) -> str:
    if failure and type(failure).__name__ not in (
        "WorkerDied",
        "BrokenProcessPool",
        "KilledWorker",
    ):
        return f"The flow could not be run: {explain(failure)}"
    cause = f" ({failure})" if type(failure).__name__ == "WorkerDied" else ""
    return f"The worker died{cause}. The flow was not run again, since it may have changed the app"
