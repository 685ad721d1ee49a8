"""The default executor: processes that die alone.

A ``ProcessPoolExecutor`` kills all its workers when one dies, and either forks a process that has
threads or runs the host's main module again. These workers do none of that.
"""

import json
import pickle
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from queue import Empty, LifoQueue
from typing import IO, Any, cast

from trajcache.core.errors import TrajcacheError

_START = (
    # Ctrl-C reaches the whole process group. The Runner passes it on when it is safe to.
    "import json, signal, sys; signal.signal(signal.SIGINT, signal.SIG_IGN); "
    "sys.path[:] = json.loads(sys.argv[1]); from trajcache.flows.worker import serve; serve()"
)


class WorkerDied(TrajcacheError):
    """A worker's process ended in the middle of a call."""


class _Process:
    def __init__(self) -> None:
        command = [sys.executable, "-P", "-c", _START, json.dumps(sys.path, default=str)]
        self.popen = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self._calls = cast("IO[bytes]", self.popen.stdin)
        self._answers = cast("IO[bytes]", self.popen.stdout)

    def call(self, request: bytes) -> Any:
        try:
            self._calls.write(request)
            self._calls.flush()
            result, error = pickle.load(self._answers)
        except OSError, EOFError, pickle.UnpicklingError:
            code = self.end()
            raise WorkerDied(f"signal {-code}" if code < 0 else f"exit code {code}") from None
        if error:
            raise TrajcacheError(error)
        return result

    def dismiss(self) -> None:
        with suppress(OSError):
            self._calls.close()

    def end(self) -> int:
        self.dismiss()
        with suppress(subprocess.TimeoutExpired):
            self.popen.wait(30)
        self.popen.kill()
        self._answers.close()
        return self.popen.wait()


class WorkerPool(ThreadPoolExecutor):
    """Runs each call in one of up to ``workers`` processes, which start when they are needed."""

    def __init__(self, workers: int) -> None:
        super().__init__(workers, thread_name_prefix="trajcache-worker")
        self._free: LifoQueue[_Process] = LifoQueue()
        self._processes: list[_Process] = []

    def submit(self, function: Callable[..., Any], /, *args: Any, **_: Any) -> Future[Any]:
        return super().submit(self._call, pickle.dumps((function, args)))

    def kill(self) -> None:
        for process in self._processes:
            process.popen.kill()

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        super().shutdown(cancel_futures=cancel_futures)
        for process in self._processes:
            process.dismiss()
        for process in self._processes:
            process.end()

    def _call(self, request: bytes) -> Any:
        process = self._take()
        try:
            return process.call(request)
        finally:
            self._free.put(process)

    def _take(self) -> _Process:
        with suppress(Empty):
            while True:
                if (process := self._free.get_nowait()).popen.poll() is None:
                    return process
        self._processes.append(process := _Process())
        return process
