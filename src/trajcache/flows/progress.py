"""What a Runner tells its ``on_progress``."""

from attrs import frozen

from trajcache.core.events import Event
from trajcache.runs import Entry, Result, Run


@frozen
class DeviceAwaited:
    """The run is queued behind another one on an exclusive device."""

    device: str


@frozen
class RunStarted:
    """The run has its folder. ``run.entries`` is all that it is to do."""

    run: Run


@frozen
class EntryStarted:
    entry: Entry


@frozen
class EntryEvent:
    """One of the engine's events, in a test, setup or teardown."""

    entry: Entry
    event: Event


@frozen
class EntryFinished:
    result: Result


@frozen
class Stopping:
    """Ctrl-C was heard, and teardowns are running. A second one abandons them."""


Progress = DeviceAwaited | RunStarted | EntryStarted | EntryEvent | EntryFinished | Stopping
