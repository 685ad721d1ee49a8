"""Files that show whether their writer is alive. The system lets go of them when it dies.

Asking changes nothing, so it works in a read-only folder and from many readers at once.
"""

import os
import sys
from contextlib import suppress
from pathlib import Path
from weakref import WeakSet

if sys.platform != "win32":
    import fcntl

_held: WeakSet[SignOfLife] = WeakSet()


class SignOfLife:
    """A file that is held until ``close``. ``reserve`` bytes of disk are set aside in it."""

    def __init__(self, path: Path, reserve: int = 0) -> None:
        self.path = path
        self._file = path.open("wb", buffering=0)
        if sys.platform != "win32":
            fcntl.flock(self._file, fcntl.LOCK_EX)
        _held.add(self)
        with suppress(OSError):
            self._file.write(os.urandom(reserve))  # Zeros take no room on a compressing disk.

    def close(self) -> None:
        self._file.close()
        with suppress(OSError):
            self.path.unlink()


def is_alive(path: Path) -> bool:
    """Whether some process holds ``path`` as a ``SignOfLife``."""
    try:
        if sys.platform == "win32":
            path.rename(path)  # Windows refuses this while the file is open.
        else:
            with path.open("rb") as file:
                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except OSError as error:
        return isinstance(error, PermissionError if sys.platform == "win32" else BlockingIOError)
    return False


def _let_go() -> None:
    for sign in _held:
        sign._file.close()


if sys.platform != "win32":
    # A forked worker that outlives its parent must not make the parent look alive.
    os.register_at_fork(after_in_child=_let_go)
