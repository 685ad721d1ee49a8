"""What goes wrong becomes a message and an exit status. Only a fault of ours has a traceback."""

import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import click

from trajcache.cli.output import say, say_json
from trajcache.core.errors import TrajcacheError, UsageError

FAILED, WRONG_CALL, INTERRUPTED = 1, 2, 130


@contextmanager
def explained(*, as_json: bool) -> Iterator[None]:
    """The message goes to stderr. With ``as_json``, stdout gets it too, as ``{"error": ...}``."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        yield
    except click.ClickException as error:
        if as_json:
            say_json({"error": error.format_message()})
        raise
    except BrokenPipeError:
        raise
    except (TrajcacheError, OSError, KeyboardInterrupt) as error:
        message, status = _message_and_status(error)
        say(f"Error: {message}", err=True)
        if as_json:
            say_json({"error": message, "problems": getattr(error, "problems", ())})
        raise click.exceptions.Exit(status) from None


def _message_and_status(error: BaseException) -> tuple[str, int]:
    if isinstance(error, KeyboardInterrupt):
        return "interrupted.", INTERRUPTED
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}.", WRONG_CALL
    return str(error), WRONG_CALL if isinstance(error, UsageError | LookupError) else FAILED


def exit_unless(passed: bool) -> None:
    if not passed:
        raise click.exceptions.Exit(FAILED)
