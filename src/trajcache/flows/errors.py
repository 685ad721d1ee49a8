"""Why a run did not start, or did not come to its end."""

from os import PathLike

from trajcache.core.errors import UsageError
from trajcache.runs import Run


class FlowError(UsageError):
    """A flow cannot be found or read, or needs a value that it does not have."""

    @classmethod
    def at(cls, source: str | PathLike[str], line: int, cause: str) -> FlowError:
        return cls(f"{source}:{line}: {cause}" if line else f"{source}: {cause}")


class SettingsError(UsageError):
    """``[tool.trajcache]`` is wrong, or lacks a plan or device that was asked for."""


class DeviceBusy(UsageError):
    """An exclusive device is taken by another run."""


class RerunRefused(UsageError):
    """A run cannot be repeated as it was. Nothing has been started."""


class DeviceNeeded(RerunRefused):
    """The run's device is unknown today, so the caller must name one."""


class RunInterrupted(KeyboardInterrupt):
    """Ctrl-C stopped a run. Its teardowns have run, and ``run`` is what was kept."""

    def __init__(self, run: Run) -> None:
        super().__init__(run)
        self.run = run
