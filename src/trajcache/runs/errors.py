"""What can go wrong with a run's folder."""

from trajcache.core.errors import TrajcacheError, first_line


class RunError(TrajcacheError):
    """A run cannot be read or written."""


class RunNotFound(RunError, LookupError):
    """There is no such run, or no such test in it."""


class DamagedRun(RunError):
    """A file of a run is missing, unreadable, or from a later release."""


def explain(error: BaseException) -> str:
    """An error in one line. Its class is named unless the message was written to stand alone."""
    if isinstance(error, KeyboardInterrupt):
        return "Interrupted"
    message, kind = first_line(error), type(error).__name__
    if message and isinstance(error, TrajcacheError | AssertionError):
        return message
    return f"{kind}: {message}" if message else kind
