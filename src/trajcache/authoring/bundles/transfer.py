"""Exporting a bundle, and installing one after it has been seen to work."""

import os
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from attrs import evolve, frozen

from trajcache.authoring.bundles.archive import Bundle, BundleError
from trajcache.authoring.forks import Fork, Revision, store_of, why_it_failed
from trajcache.authoring.usage import cached_steps, not_learned, with_their_folders
from trajcache.core.actions import names_in
from trajcache.core.playbook import Lesson, Playbook
from trajcache.flows import Flow, Folders, Runner, find_flows
from trajcache.flows.flow import READERS
from trajcache.flows.folders import FlowLike, listed
from trajcache.flows.variables import named_by
from trajcache.playbooks import StoreLike, open_store
from trajcache.runs import Run

_POWERS = {
    "uploads": "upload files from this machine",
    "agent": "give instructions to your agent",
    "tools": "call your tools",
}


@frozen
class Imported:
    """What came of an import. ``run`` is the cache-only run that decided it."""

    installed: bool
    reason: str
    run: Run
    revisions: tuple[Revision, ...] = ()


def export_bundle(
    store: StoreLike, flows: FlowLike | Iterable[FlowLike], path: str | os.PathLike[str]
) -> Bundle:
    """Write flow files with their setups, teardowns, rules, playbooks and pictures as one zip.

    Stale and replaced trajectories stay behind. Raises ``BundleError`` for a step not yet learned.
    """
    store, given = open_store(store), listed(flows)
    tests = find_flows(given)
    files = [test.file for test in tests if test.file]
    if not files or len(files) < len(tests):
        raise BundleError("A bundle holds flow files. Save each flow as a .md file, and name it.")
    folders = Folders([source for source in given if isinstance(source, Path)])
    everything = with_their_folders(tests, folders)
    if lacking := not_learned(everything, store):
        raise BundleError(
            f'"{lacking[0].text}" has not been learned, so the bundle could not be verified. '
            "Run the flow until it passes cache-only, then export it."
        )
    homes = {folder.path for test in tests for folder in folders.around(test)}
    rules = (f for home in homes for f in home.iterdir() if f.stem.lower() == "rules")
    sources = {
        *(f.file for f in everything if f.file),
        *(f for f in rules if f.suffix.lower() in READERS),
    }
    root = os.path.commonpath(homes)
    keys = dict.fromkeys(step.key for step in cached_steps(everything))
    bundle = Bundle(
        tuple(file.relative_to(root).as_posix() for file in files),
        {file.relative_to(root).as_posix(): file.read_bytes() for file in sorted(sources)},
        tuple(_unproven(playbook) for key in keys if (playbook := store.get(key))),
    )
    bundle.write(path)
    return bundle


def import_bundle(
    path: str | os.PathLike[str],
    runner: Runner | None = None,
    *,
    allow: Collection[str] = (),
    device: str | None = None,
) -> Imported:
    """Replay a bundle's flows cache-only on a fork, and install its playbooks if that passes.

    They go beside the trajectories that the runner's store has. A bundle may come from anyone, so
    it is refused unless ``allow`` names each environment variable that it reads, and each of
    ``"uploads"``, ``"agent"`` and ``"tools"`` that it uses. Raises ``BundleError`` before any
    browser starts.
    """
    runner, bundle = runner or Runner(), Bundle.read(path)
    with TemporaryDirectory(prefix="trajcache-bundle-") as scratch:
        tests = _unpack(bundle, Path(scratch))
        flows = with_their_folders(tests)
        used = {step.key for step in cached_steps(flows)}
        brought = {p.key: _unproven(p) for p in bundle.playbooks if p.key in used}
        allowed = {name.removeprefix("$").casefold() for name in allow}
        needs = sorted(set(_needs(flows, brought.values())))
        if unmet := [need for need in needs if need.casefold() not in allowed]:
            raise BundleError(_refusal(path, unmet))
        # With the store's own trajectories in view, a pass would say nothing about the bundle's.
        trial, fork = Fork(store_of(runner)), Fork(store_of(runner))
        for key in used:
            trial.update(key, partial(_instead, brought.get(key)))
        run = runner.replace(playbooks=trial, mode="cache-only").run(
            tests, device=device, name=f"Import of {Path(path).name}", trigger="import"
        )
    if reason := why_it_failed(run):
        return Imported(False, reason, run)
    for tried in filter(None, map(trial.get, brought)):
        for lesson in _lessons(tried):
            fork.update(lesson.key, lesson.apply)
    fork.promote()
    return Imported(True, run.result_line, run, tuple(fork.revisions))


def _unproven(playbook: Playbook) -> Playbook:
    """A proof holds only where it was earned."""
    live = (evolve(t, proof=None) for t in playbook.trajectories if t.status != "stale")
    return evolve(playbook, trajectories=tuple(live), replaced=())


def _unpack(bundle: Bundle, scratch: Path) -> list[Flow]:
    try:
        for name, content in bundle.sources.items():
            file = scratch / "flows" / name
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(content)
    except OSError as error:
        raise BundleError(f"The bundle's flows cannot be unpacked: {error.strerror}.") from error
    return find_flows([scratch / "flows" / test for test in bundle.tests])


def _needs(flows: Sequence[Flow], playbooks: Iterable[Playbook]) -> Iterator[str]:
    """What of this machine a bundle would use, besides a browser."""
    trajectories = [trajectory for playbook in playbooks for trajectory in playbook.trajectories]
    actions = [action for trajectory in trajectories for action in trajectory.actions]
    names = names_in(actions).union(*map(named_by, flows), *(t.references for t in trajectories))
    yield from (name[1:] for name in names if name.startswith("$"))
    yield from (f"{action.verb}s" for action in actions if action.verb in ("upload", "tool"))
    steps = (step for flow in flows for step in (*flow.steps, *flow.teardown))
    yield from ("agent" for step in steps if step.step.always_agent)


def _refusal(path: str | os.PathLike[str], needs: Sequence[str]) -> str:
    things = (_POWERS.get(need, f"type ${need} into a page") for need in needs)
    options = " ".join(f"--allow {need}" for need in needs)
    return (
        f"{path} would {', and '.join(things)}. Nothing was run. "
        f"If you trust it, say so: {options} (in Python, allow={list(needs)})."
    )


def _instead(playbook: Playbook | None, _old: Playbook | None) -> Playbook | None:
    return playbook


def _lessons(tried: Playbook) -> tuple[Lesson, Lesson]:
    """The proofs come second, so that they also reach a twin that the store already has."""
    proved = frozenset(t.digest for t in tried.trajectories if t.status == "proven")
    return Lesson(tried.key, tried.trajectories[::-1]), Lesson(tried.key, proved=proved)
