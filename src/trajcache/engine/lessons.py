"""What a flow learns. It is held back until the flow has passed."""

from collections.abc import Callable

from attrs import evolve

from trajcache.core.calls import Caller
from trajcache.core.events import Event, PlaybookChanged
from trajcache.core.playbook import Lesson, PlaybookStore, Trajectory
from trajcache.core.steps import StepKey


class Lessons:
    """A store, as it will be if this flow passes."""

    def __init__(self, store: PlaybookStore, call: Caller) -> None:
        self._store = store
        self._call = call
        self._lessons: dict[StepKey, Lesson] = {}
        self._trusted: set[str] = set()

    async def trajectories(self, key: StepKey) -> tuple[Trajectory, ...]:
        """Those worth trying, newest first. What this flow has recorded is among them."""
        playbook = await self._call(self._store.get, key)
        if lesson := self._lessons.get(key):
            playbook = evolve(lesson, proved=frozenset()).apply(playbook)
        return tuple(t for t in playbook.trajectories if t.status != "stale") if playbook else ()

    def is_trusted(self, trajectory: Trajectory) -> bool:
        """Whether it is proven, or has already been replayed and accepted in this flow."""
        return trajectory.status == "proven" or trajectory.digest in self._trusted

    def add(self, key: StepKey, trajectory: Trajectory) -> None:
        lesson = self._lessons.get(key, Lesson(key))
        self._lessons[key] = evolve(lesson, added=(*lesson.added[-9:], trajectory))

    def prove(self, key: StepKey, trajectory: Trajectory) -> None:
        if self.is_trusted(trajectory):
            return
        self._trusted.add(trajectory.digest)
        lesson = self._lessons.get(key, Lesson(key))
        # Only a later flow proves a trajectory.
        if all(new.digest != trajectory.digest for new in lesson.added):
            self._lessons[key] = evolve(lesson, proved=lesson.proved | {trajectory.digest})

    def retire(self, key: StepKey, trajectory: Trajectory) -> None:
        lesson = self._lessons.get(key, Lesson(key))
        added = tuple(new for new in lesson.added if new.digest != trajectory.digest)
        self._lessons[key] = evolve(lesson, added=added, stale=lesson.stale | {trajectory.digest})

    async def save(self, emit: Callable[[Event], None]) -> None:
        """Write each playbook that can be written, then raise the first failure, if any."""
        failures = []
        for key, lesson in self._lessons.items():
            try:
                await self._call(self._store.update, key, lesson.apply)
            except Exception as error:
                failures.append(error)
                continue
            if lesson.stale:
                emit(PlaybookChanged(key, "stale"))
            if lesson.proved:
                emit(PlaybookChanged(key, "proven"))
            if lesson.added:
                emit(PlaybookChanged(key, "candidate"))
        self._lessons.clear()
        if failures:
            raise failures[0]
