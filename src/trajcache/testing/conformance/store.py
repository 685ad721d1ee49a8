"""The ``playbooks=`` seam."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from trajcache.core.playbook import Lesson, Playbook, PlaybookStore
from trajcache.core.steps import StepKey
from trajcache.testing.conformance import samples
from trajcache.testing.conformance.rules import require

_WRITERS = 6


class _Abandoned(Exception):
    """A change that fails half way."""


def check_store(store: PlaybookStore) -> None:
    """Write, read, race and delete in a store that is empty and writable. It is left empty."""
    require(not [*store.list()], "check_store needs an empty store.")
    key = StepKey.of("do", samples.STEP)
    require(store.get(key) is None, "get() must return None for a step that has no playbook.")
    _check_round_trip(store, key)
    _check_keys(store, key)
    _check_failed_change(store, key)
    _check_races(store, key)
    for playbook in [*store.list()]:
        store.update(playbook.key, lambda _: None)
    require(
        store.get(key) is None and not [*store.list()],
        "A change that returns None must delete the playbook.",
    )


def _check_round_trip(store: PlaybookStore, key: StepKey) -> None:
    trajectory = samples.trajectory()
    expected = None
    for lesson in (Lesson(key, (trajectory,)), Lesson(key, proved=frozenset({trajectory.digest}))):
        store.update(key, lesson.apply)
        expected = lesson.apply(expected)
        require(store.get(key) == expected, "get() must return what change(current) returned.")
    [playbook] = store.list()
    snapshot = playbook.trajectories[0].actions[0].pre_check_snapshot
    require(
        snapshot and snapshot.screenshot and snapshot.screenshot.read() == samples.picture().read(),
        "A picture's bytes must come back: a replay at a point needs them.",
    )


def _check_keys(store: PlaybookStore, key: StepKey) -> None:
    others = [
        StepKey.of("check", key.text),
        StepKey.of("do", key.text.lower()),
        *(StepKey.of("do", f"{'A long step. ' * 40}{n}") for n in (1, 2)),
    ]
    for other in others:
        require(store.get(other) is None, "Steps that differ in kind or any letter are distinct.")
        store.update(other, Lesson(other, (samples.trajectory(),)).apply)
    listed = [playbook.key for playbook in store.list()]
    require(
        len(listed) == len(others) + 1 and set(listed) == {key, *others},
        "list() must give every playbook once.",
    )


def _check_failed_change(store: PlaybookStore, key: StepKey) -> None:
    def change(_: Playbook | None) -> Playbook:
        raise _Abandoned

    before = store.get(key)
    with suppress(_Abandoned):
        store.update(key, change)
        raise AssertionError("update() must let through what a change raises.")
    require(store.get(key) == before, "A change that raises must leave the playbook as it was.")


def _check_races(store: PlaybookStore, key: StepKey) -> None:
    def write(number: int) -> None:
        lesson = Lesson(key, (samples.trajectory(f"/page-{number}"),))

        def slowly(current: Playbook | None) -> Playbook | None:
            time.sleep(0.02)
            return lesson.apply(current)

        store.update(key, slowly)

    with ThreadPoolExecutor(_WRITERS) as pool:
        [*pool.map(write, range(_WRITERS))]
    playbook = store.get(key)
    require(
        playbook and len(playbook.trajectories) == _WRITERS + 1,
        "Updates from several threads must all be kept: hold a lock from the read to the write.",
    )
