"""Changes that a person makes to one trajectory."""

from collections.abc import Callable

from attrs import evolve

from trajcache.core.errors import PlaybookError, UsageError
from trajcache.core.playbook import Playbook, Trajectory
from trajcache.core.steps import StepKey
from trajcache.playbooks.stores import StoreLike, open_store


class PlaybookConflict(PlaybookError):
    """The playbook changed after it was read, so a change that rests on it was not saved."""

    def __init__(self, step: str) -> None:
        super().__init__(step)

    def __str__(self) -> str:
        return (
            f'The playbook of "{self.args[0]}" has changed in the meantime, so nothing was saved. '
            "Open it again and redo the change."
        )


def revise(
    store: StoreLike, key: StepKey, change: Callable[[Playbook | None], Playbook | None]
) -> Playbook | None:
    """``store.update``, for a person's change: a store that drops it is an error.

    Returns the playbook as it was saved.
    """
    results: list[Playbook | None] = []

    def noted(current: Playbook | None) -> Playbook | None:
        results.append(change(current))
        return results[-1]

    open_store(store).update(key, noted)
    if not results:
        raise PlaybookError(
            f'The playbooks are read-only, so the change to "{key.text}" was not saved. '
            "Make it in the store that they come from."
        )
    return results[-1]


def set_custom_prompt(
    store: StoreLike, key: StepKey, trajectory_digest: str, action_number: int, text: str | None
) -> Trajectory:
    """Set the model's only rule for one action, counted from 1. None or blank text removes it.

    Returns the edited trajectory, which has a new digest and so is a candidate again. Raises
    ``PlaybookConflict`` if no trajectory has that digest any more.
    """
    edited: list[Trajectory] = []

    def change(playbook: Playbook | None) -> Playbook:
        known = playbook.trajectories if playbook else ()
        old = next((t for t in known if t.digest == trajectory_digest), None)
        if playbook is None or old is None:
            raise PlaybookConflict(key.text)
        edited.append(_prompted(old, action_number, text if text and text.strip() else None))
        return evolve(playbook, trajectories=tuple(edited[-1] if t is old else t for t in known))

    revise(store, key, change)
    return edited[-1]


def _prompted(trajectory: Trajectory, number: int, text: str | None) -> Trajectory:
    actions = list(trajectory.actions)
    if not 1 <= number <= len(actions):
        raise UsageError(f"There is no action {number}: choose one from 1 to {len(actions)}.")
    snapshot = actions[number - 1].pre_check_snapshot
    if text and (snapshot is None or snapshot.screenshot is None):
        cause = "was written by hand" if snapshot is None else "was recorded without a picture"
        raise UsageError(
            f"Action {number} {cause}, so it has no screenshot for a custom prompt to compare "
            'with. Record the step with mode="refresh" and pictures on, then set the prompt.'
        )
    if snapshot:
        snapshot = evolve(snapshot, custom_cache_detection_instructions=text)
        actions[number - 1] = evolve(actions[number - 1], pre_check_snapshot=snapshot)
    return evolve(trajectory, actions=tuple(actions))
