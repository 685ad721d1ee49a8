"""From a flow to one of four endings."""

import os
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from typing import Literal

from attrs import evolve, frozen

from trajcache.authoring.forks import Fork, Revision, store_of, why_it_failed
from trajcache.authoring.kept_misses import misses
from trajcache.authoring.optimisation.cuts import Cut, cuts_in
from trajcache.core.errors import PlaybookError
from trajcache.core.playbook import Playbook, PlaybookStore, Trajectory
from trajcache.core.steps import Mode, StepKey
from trajcache.exporters import say_count
from trajcache.flows import Flow, Runner
from trajcache.runs import Run

TRIGGER = "optimize"

Ending = Literal["promoted", "unchanged", "blocked", "needs review"]

_TRIES = 3
"""How many sets of cuts are tried on the app, each a real run, before all are given up."""


@frozen
class Optimization:
    """What came of optimising a flow. The store has changed only if it was ``promoted``.

    ``revisions`` are the changes that were made or proposed, and ``runs`` the evidence.
    """

    flow: str
    status: Ending
    reason: str
    revisions: tuple[Revision, ...] = ()
    runs: tuple[Run, ...] = ()
    rolled_back: bool = False

    @property
    def diff(self) -> str:
        """The changes as a unified diff of Playwright code."""
        return "".join(revision.diff for revision in self.revisions)


def optimize(
    flow: Flow | str | os.PathLike[str],
    runner: Runner | None = None,
    *,
    device: str | None = None,
    accept: bool = False,
    dry_run: bool = False,
) -> Optimization:
    """Learn what a flow lacks, repair what misses, and drop detours and repeated actions.

    The flow is run for real, three times or more, on a fork of the runner's playbooks. They are
    written only after the last run has passed. ``accept`` promotes what has passed every run and
    would otherwise wait for review. With ``dry_run``, every change waits for review.
    """
    flow = flow if isinstance(flow, Flow) else Flow.read(flow)
    return _Optimiser(flow, runner or Runner(), device).see_through(accept, dry_run)


class _Optimiser:
    def __init__(self, flow: Flow, runner: Runner, device: str | None) -> None:
        self._flow = flow
        self._runner = runner
        self._device = device
        self._fork = Fork(store_of(runner))
        self._runs: list[Run] = []
        self._given_up = ""

    def see_through(self, accept: bool, dry_run: bool) -> Optimization:
        first = self._run("learn", self._fork, "auto")
        if failure := why_it_failed(first):
            return self._end("blocked", f"The flow does not pass as it is: {failure}")
        learned = {each.key for each in self._fork.revisions if _new_in(each)}
        cuts = self._verified(cuts_in(first))
        is_unverified = not cuts and (self._fork.revisions or first.totals.hit_rate != 1)
        if is_unverified and (
            failure := why_it_failed(self._run("verify", self._fork, "cache-only"))
        ):
            return self._end("blocked", f"The flow does not replay cache-only: {failure}")
        if not self._fork.revisions:
            return self._end("unchanged", self._given_up or "It replays, and has nothing to drop.")
        gains = " ".join(
            filter(None, (_gains(self._fork.revisions, learned, cuts), self._given_up))
        )
        doubts = [*_doubts(self._fork.revisions, first, cuts)] if not accept else []
        if doubts or dry_run:
            return self._end(
                "needs review", " ".join((gains, *(doubts or ["This was a dry run."])))
            )
        if failure := self._failure_once_promoted():
            reason = f"It was rolled back, since the flow then failed: {failure}"
            return evolve(self._end("needs review", reason), rolled_back=True)
        try:
            self._fork.promote()
        except PlaybookError as error:
            return self._end("blocked", str(error))
        return self._end("promoted", gains)

    def _verified(self, cuts: Sequence[Cut]) -> Sequence[Cut]:
        """The cuts with which the flow passed cache-only. They are now in the fork."""
        for _ in range(_TRIES):
            if not cuts:
                break
            trial = Fork(self._fork)
            for cut in cuts:
                trial.update(cut.key, cut.apply)
            run = self._run("verify", trial, "cache-only")
            failure = why_it_failed(run)
            unproven = {cut.key for cut in cuts if not cut.is_proven_in(trial.get(cut.key))}
            if not failure and not unproven:
                trial.promote()
                return cuts
            self._given_up = f"A shorter way was given up: {failure or 'it was not replayed'}"
            # Only a miss in a shortened step says which cut is at fault.
            suspects = {miss.key for miss in misses(run)} if failure else unproven
            innocent = [cut for cut in cuts if cut.key not in suspects]
            cuts = innocent if len(innocent) < len(cuts) else ()
        return ()

    def _failure_once_promoted(self) -> str:
        """Run the flow as its owner does, on the store as it will be.

        The promotion is staged until this has passed, so a kill here leaves nothing to undo.
        """
        staged, usual = Fork(self._fork), self._runner.mode or self._runner.settings.mode
        run = self._run("confirm", staged, "cache-only" if usual == "cache-only" else "auto")
        repaired = (each.key.text for each in staged.revisions if _new_in(each))
        return why_it_failed(run) or next((f'"{step}" needed the agent.' for step in repaired), "")

    def _run(self, stage: str, playbooks: PlaybookStore, mode: Mode) -> Run:
        run = self._runner.replace(playbooks=playbooks, mode=mode).run(
            self._flow,
            device=self._device,
            name=f"{self._flow.name} (Optimize: {stage})",
            trigger=TRIGGER,
        )
        self._runs.append(run)
        return run

    def _end(self, status: Ending, reason: str) -> Optimization:
        revisions = tuple(self._fork.revisions)
        return Optimization(self._flow.name, status, reason, revisions, tuple(self._runs))


def _live(playbook: Playbook | None) -> list[Trajectory]:
    return [t for t in playbook.trajectories if t.status != "stale"] if playbook else []


def _new_in(revision: Revision) -> list[Trajectory]:
    known = {trajectory.digest for trajectory in _live(revision.before)}
    return [trajectory for trajectory in _live(revision.after) if trajectory.digest not in known]


def _gains(revisions: Sequence[Revision], learned: Collection[StepKey], cuts: Sequence[Cut]) -> str:
    shortened = {cut.key for cut in cuts}
    counts = Counter(
        "proved" if each.key not in learned else "repaired" if _live(each.before) else "learned"
        for each in revisions
        if each.key in learned or each.key not in shortened
    )
    parts = [f"{verb} {say_count(count, 'step')}" for verb, count in counts.items()]
    if dropped := sum(cut.dropped for cut in cuts):
        parts.insert(0, f"dropped {say_count(dropped, 'action')}")
    return f"{', '.join(parts).capitalize()}."


def _doubts(revisions: Sequence[Revision], run: Run, cuts: Sequence[Cut]) -> Iterator[str]:
    """What passing cannot vouch for."""
    for revision in revisions:
        old = [_looks(trajectory) for trajectory in _live(revision.before)]
        for new in map(_looks, _new_in(revision)):
            if old and not any(each <= new for each in old):
                yield f'What "{revision.key.text}" looks at has changed.'
                break
    if cuts and not run.totals.checks:
        yield "The flow has no check to show that the shorter way does the same."


def _looks(trajectory: Trajectory) -> set[object]:
    """Its checks, and a capture's answer."""
    return {
        (action.target, action.condition, action.argument)
        for action in trajectory.actions
        if action.condition or (action.verb == "read" and not action.into)
    }
