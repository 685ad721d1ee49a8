"""The store in memory, and the stores that wrap others."""

import os
import threading
from collections.abc import Iterable

from attrs import evolve

from trajcache.core.errors import PlaybookError, UsageError
from trajcache.core.playbook import Change, Playbook, PlaybookStore
from trajcache.core.steps import StepKey
from trajcache.playbooks.folder import FolderStore, changed

StoreLike = PlaybookStore | str | os.PathLike[str]
"""A store, or the path of a folder."""

# One for all, so that a store holds nothing that cannot be pickled.
_memory_lock = threading.RLock()


def open_store(store: StoreLike) -> PlaybookStore:
    """A ``FolderStore`` for a path, and a store as it is. Nothing is read or created."""
    if isinstance(store, str | os.PathLike):
        return FolderStore(store)
    if all(callable(getattr(store, method, None)) for method in ("get", "update", "list")):
        return store
    raise UsageError(
        f"playbooks= takes a folder's path, or a store with get, update and list, not "
        f"{type(store).__name__}. To keep nothing on disk, give trajcache.playbooks.MemoryStore()."
    )


def problems(store: StoreLike) -> list[PlaybookError]:
    """What is wrong with each playbook that the store's ``list`` leaves out."""
    return list(getattr(open_store(store), "problems", tuple)())


def resembling(store: PlaybookStore, key: StepKey) -> Iterable[Playbook]:
    """The playbooks that may be like this step's: all, unless the store can narrow them down."""
    narrow = getattr(store, "resembling", None)
    return narrow(key) if narrow else store.list()


class MemoryStore:
    """Playbooks that last as long as this object. A pickled copy goes its own way."""

    def __init__(self, playbooks: Iterable[Playbook] = ()) -> None:
        self._playbooks = {playbook.key: playbook for playbook in playbooks}

    def get(self, key: StepKey) -> Playbook | None:
        return self._playbooks.get(StepKey.of(key.kind, key.text))

    def update(self, key: StepKey, change: Change) -> None:
        with _memory_lock:
            if playbook := changed(key, self.get(key), change):
                self._playbooks[playbook.key] = playbook
            else:
                self._playbooks.pop(StepKey.of(key.kind, key.text), None)

    def list(self) -> Iterable[Playbook]:
        with _memory_lock:
            return [*self._playbooks.values()]


class ReadOnlyStore:
    """Reads from a store or folder, and drops every write without an error."""

    def __init__(self, store: StoreLike) -> None:
        self.store = open_store(store)

    def get(self, key: StepKey) -> Playbook | None:
        return self.store.get(key)

    def update(self, key: StepKey, change: Change) -> None:
        pass

    def list(self) -> Iterable[Playbook]:
        return self.store.list()

    def problems(self) -> Iterable[PlaybookError]:
        return problems(self.store)

    def resembling(self, key: StepKey) -> Iterable[Playbook]:
        return resembling(self.store, key)


class LayeredStore:
    """A local store over a shared one, which is never written.

    A step has its local trajectories, then its shared ones. Only what differs is kept locally, so
    later changes to the shared store show through. A shared trajectory that is removed here
    stays, as stale.
    """

    def __init__(self, local: StoreLike, shared: StoreLike) -> None:
        self.local = open_store(local)
        self.shared = open_store(shared)

    def get(self, key: StepKey) -> Playbook | None:
        return _over(self.local.get(key), self.shared.get(key))

    def update(self, key: StepKey, change: Change) -> None:
        shared = self.shared.get(key)

        def locally(local: Playbook | None) -> Playbook | None:
            before = _over(local, shared)
            after = change(before)
            return local if after == before else _difference(after, shared)

        self.local.update(key, locally)

    def list(self) -> Iterable[Playbook]:
        merged = {playbook.key: playbook for playbook in self.shared.list()}
        for playbook in self.local.list():
            merged[playbook.key] = _over(playbook, merged.get(playbook.key)) or playbook
        return [*merged.values()]

    def problems(self) -> Iterable[PlaybookError]:
        return problems(self.local) + problems(self.shared)

    def resembling(self, key: StepKey) -> Iterable[Playbook]:
        return [*resembling(self.local, key), *resembling(self.shared, key)]


def _over(local: Playbook | None, shared: Playbook | None) -> Playbook | None:
    if local is None or shared is None:
        return local or shared
    known = {trajectory.digest for trajectory in (*local.trajectories, *local.replaced)}
    below = (trajectory for trajectory in shared.trajectories if trajectory.digest not in known)
    return evolve(local, trajectories=(*local.trajectories, *below))


def _difference(wanted: Playbook | None, shared: Playbook | None) -> Playbook | None:
    if shared is None:
        return wanted
    wanted = wanted or Playbook(shared.kind, shared.step)
    kept = {trajectory.digest for trajectory in (*wanted.trajectories, *wanted.replaced)}
    own = [t for t in wanted.trajectories if t not in shared.trajectories]
    own += [
        evolve(t, stale=t.digest, proof=None) for t in shared.trajectories if t.digest not in kept
    ]
    return evolve(wanted, trajectories=tuple(own)) if own or wanted.replaced else None
