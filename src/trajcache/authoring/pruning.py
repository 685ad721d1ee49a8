"""Clearing out what no flow can use."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from attrs import evolve, frozen

from trajcache.core.errors import UsageError
from trajcache.core.events import StepStarted
from trajcache.core.playbook import Playbook
from trajcache.core.steps import StepKey
from trajcache.playbooks import StoreLike, open_store, revise

if TYPE_CHECKING:
    from trajcache.flows import Flow
    from trajcache.runs import Run


@frozen
class Pruned:
    """How many trajectories went from a step's playbook, and whether the playbook went too."""

    key: StepKey
    trajectories: int
    deleted: bool


def prune(
    store: StoreLike,
    *,
    used_by: Iterable[Flow | Run | StepKey] | None = None,
    replaced: bool = False,
    dry_run: bool = False,
) -> list[Pruned]:
    """Remove stale trajectories, and say what went. Damaged files are left alone.

    With ``used_by``, also delete each playbook that none of these flows, runs or keys has a step
    for; a flow counts with its folders' setups and teardowns. With ``replaced``, also forget
    what ``restore`` could bring back.
    """
    store = open_store(store)
    used = None if used_by is None else {key for user in used_by for key in _keys(user)}
    if used is not None and not used:
        raise UsageError(
            "used_by has no steps, so every playbook would go. Give the flows that use them."
        )

    def change(playbook: Playbook | None) -> Playbook | None:
        if playbook is None or (used is not None and playbook.key not in used):
            return None
        live = tuple(each for each in playbook.trajectories if each.status != "stale")
        playbook = evolve(
            playbook, trajectories=live, replaced=() if replaced else playbook.replaced
        )
        return playbook if _size(playbook) else None

    pruned = []
    for before in list(store.list()):
        if (after := change(before)) != before:
            after = after if dry_run else revise(store, before.key, change)
            pruned.append(Pruned(before.key, _size(before) - _size(after), after is None))
    return pruned


def _size(playbook: Playbook | None) -> int:
    return len(playbook.trajectories) + len(playbook.replaced) if playbook else 0


def _keys(user: Flow | Run | StepKey) -> Iterable[StepKey]:
    from trajcache.flows import Folders
    from trajcache.runs import Run

    if isinstance(user, StepKey):
        return [StepKey.of(user.kind, user.text)]
    if not isinstance(user, Run):
        around = (flow for f in Folders().around(user) for flow in (f.setup, f.teardown) if flow)
        return [step.key for flow in (user, *around) for step in (*flow.steps, *flow.teardown)]
    if not user.passed:
        raise UsageError(
            f"The run {user.id} did not pass, so it may not have reached every step that it uses. "
            "Prune by a run that passed, or by its flows."
        )
    started = user.events(StepStarted)
    return [
        StepKey.of(event.kind, event.text) for event in started if isinstance(event, StepStarted)
    ]
