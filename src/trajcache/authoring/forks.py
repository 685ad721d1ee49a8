"""A fork of a store: changes are tried in memory, and reach the store only when promoted."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from difflib import unified_diff
from functools import partial

from attrs import frozen

from trajcache.authoring.snippets.write_steps import action_code
from trajcache.core.errors import PlaybookError
from trajcache.core.pictures import Picture
from trajcache.core.playbook import Change, Playbook, PlaybookStore
from trajcache.core.steps import StepKey
from trajcache.flows import Runner
from trajcache.playbooks import PlaybookConflict, StoreLike, file_name, files, open_store, revise
from trajcache.playbooks.stores import resembling
from trajcache.runs import Run


@frozen
class Revision:
    """A step's playbook before and after. ``before`` is None for a new one."""

    key: StepKey
    before: Playbook | None
    after: Playbook | None

    @property
    def diff(self) -> str:
        """The change to its trajectories, as a unified diff of Playwright code."""
        name = file_name(self.key)
        sides = _as_code(self.before), _as_code(self.after)
        return "".join(unified_diff(*sides, f"a/{name}", f"b/{name}"))


def _as_code(playbook: Playbook | None) -> list[str]:
    lines = []
    for trajectory in playbook.trajectories if playbook else ():
        lines += [f"# {trajectory.status}", *map(action_code, trajectory.actions)]
    return [f"{line}\n" for block in lines for line in block.split("\n")]


class Fork:
    """A store that reads each playbook from ``original`` once. It leaves nothing on disk."""

    def __init__(self, original: StoreLike) -> None:
        self._original = open_store(original)
        self._before: dict[StepKey, Playbook | None] = {}
        self._after: dict[StepKey, Playbook | None] = {}

    def get(self, key: StepKey) -> Playbook | None:
        if key not in self._before:
            self._before[key] = self._after[key] = self._original.get(key)
        return self._after[key]

    def update(self, key: StepKey, change: Change) -> None:
        self._after[key] = change(self.get(key))

    def list(self) -> Iterable[Playbook]:
        known = {playbook.key: playbook for playbook in self._original.list()} | self._after
        return [*filter(None, known.values())]

    def resembling(self, key: StepKey) -> Iterable[Playbook]:
        return resembling(self._original, key)

    @property
    def revisions(self) -> Sequence[Revision]:
        both = (Revision(key, before, self._after[key]) for key, before in self._before.items())
        return [revision for revision in both if revision.before != revision.after]

    def promote(self) -> None:
        """Write every change to the original, or none.

        Raises ``PlaybookError`` if a playbook cannot be written, or has changed since it was read.
        """
        undoing: list[Revision] = []
        try:
            for revision in self.revisions:
                before = revision.before and _with_its_pictures(revision.before)
                undoing.append(Revision(revision.key, revision.after, before))
                revise(self._original, revision.key, partial(_swap, revision))
        except BaseException:
            for undo in undoing:
                with suppress(PlaybookError):
                    self._original.update(undo.key, partial(_swap, undo))
            raise


def _swap(revision: Revision, current: Playbook | None) -> Playbook | None:
    if current != revision.before:
        raise PlaybookConflict(revision.key.text)
    return revision.after


def _with_its_pictures(playbook: Playbook) -> Playbook:
    """A write deletes the pictures that it no longer needs, and undoing it needs them again."""
    held = {picture.name: picture.read() for picture in files.pictures_of(playbook)}
    return files.with_pictures(playbook, lambda name: Picture(name, held[name]))


def store_of(runner: Runner) -> PlaybookStore:
    """The playbooks that a runner uses."""
    settings, own = runner.settings, runner.playbooks
    return open_store(settings.path(settings.playbooks) if own is None else own)


def why_it_failed(run: Run) -> str:
    """The reason of a run's first failure, or "" if it passed with its setups and teardowns."""
    failed = next((result for result in run.all_results if result.status.is_failure), None)
    return failed.reason if failed else "" if run.passed else run.result_line
