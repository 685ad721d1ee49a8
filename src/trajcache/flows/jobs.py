"""What a worker is sent, and what it sends back. Neither refers to a file."""

from collections.abc import Iterable
from typing import Any

from attrs import field, frozen

from trajcache.core.errors import PlaybookError
from trajcache.core.events import Event
from trajcache.core.playbook import Change, Playbook, PlaybookStore
from trajcache.core.secrets import Redactor, Value
from trajcache.core.steps import StepKey
from trajcache.flows.flow import Flow
from trajcache.flows.settings import Device
from trajcache.playbooks import MemoryStore, nearest
from trajcache.runs import Status


def _nearest(store: PlaybookStore, key: StepKey) -> Playbook | None:
    """Goes along so that a miss can name it."""
    text = nearest(store, key)
    return store.get(StepKey.of(key.kind, text)) if text else None


class CarriedPlaybooks(MemoryStore):
    """The playbooks that one flow may need. ``changes`` go back to their own store."""

    def __init__(self, store: PlaybookStore, keys: Iterable[StepKey]) -> None:
        self.changes: list[tuple[StepKey, Change]] = []
        self._damaged: dict[StepKey, PlaybookError] = {}
        found = []
        for key in dict.fromkeys(keys):
            try:
                found.append(store.get(key) or _nearest(store, key))
            except PlaybookError as error:
                self._damaged[key] = error
        super().__init__(filter(None, found))

    def get(self, key: StepKey) -> Playbook | None:
        if key in self._damaged:
            raise self._damaged[key]
        return super().get(key)

    def update(self, key: StepKey, change: Change) -> None:
        super().update(key, change)
        self.changes.append((key, change))


@frozen
class Inheritance:
    """What a setup leaves to the flows of its folder. It is never written to disk."""

    storage_state: Any = field(default=None, repr=False)
    values: dict[str, Value] = field(factory=dict, repr=False)


@frozen(kw_only=True)
class Job:
    """One flow to execute. ``options`` are arguments for its ``CachedAgent``."""

    name: str
    flow: Flow
    device: Device
    headed: bool
    base_url: str | None
    values: dict[str, Value] = field(repr=False)
    inheritance: Inheritance
    is_setup: bool
    playbooks: CarriedPlaybooks
    options: dict[str, Any] = field(repr=False)


@frozen(kw_only=True)
class Ending:
    """How a job ended. ``events`` and ``redactor`` are here if they could not be sent live."""

    status: Status
    reason: str
    started: float
    seconds: float
    interrupted: bool = False
    changes: tuple[tuple[StepKey, Change], ...] = ()
    inheritance: Inheritance | None = None
    events: tuple[Event, ...] = ()
    redactor: Redactor | None = None
