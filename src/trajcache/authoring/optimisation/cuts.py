"""What can be cut from the trajectories that a run used."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import takewhile
from operator import eq

from attrs import evolve, frozen

from trajcache.authoring.optimisation.shortening import shortened
from trajcache.core.events import ActionPerformed, StepFinished
from trajcache.core.playbook import Playbook, Trajectory
from trajcache.core.steps import StepKey
from trajcache.runs import Phase, Run


@frozen
class Cut:
    """A trajectory, and a shorter one to take its place."""

    key: StepKey
    long: Trajectory
    short: Trajectory

    @property
    def dropped(self) -> int:
        return len(self.long.actions) - len(self.short.actions)

    def apply(self, playbook: Playbook | None) -> Playbook | None:
        """``restore`` brings back what was proven before."""
        if playbook is None:
            return None
        others = tuple(t for t in playbook.trajectories if not t.does_the_same_as(self.long))
        was_proven = any(t.status == "proven" for t in playbook.trajectories)
        replaced = playbook.trajectories if was_proven else playbook.replaced
        variants = tuple(map(self._carried_over, others))
        return evolve(playbook, trajectories=variants, replaced=replaced).adding(self.short)

    def _carried_over(self, variant: Trajectory) -> Trajectory:
        """A variant that begins alike is cut too, or a replay could no longer turn into it."""
        long, short = self.long.actions, self.short.actions
        same_end = len([*takewhile(bool, map(eq, long[::-1], short[::-1], strict=False))])
        end = len(long) - same_end

        def beginning(trajectory: Trajectory) -> Trajectory:
            return Trajectory(trajectory.actions[: end + 1], trajectory.start)

        if variant.status == "stale" or not beginning(variant).does_the_same_as(
            beginning(self.long)
        ):
            return variant
        actions = short[: len(short) - same_end] + variant.actions[end:]
        return evolve(variant, actions=actions, proof=None)

    def is_proven_in(self, playbook: Playbook | None) -> bool:
        known = playbook.trajectories if playbook else ()
        return any(t.status == "proven" and t.does_the_same_as(self.short) for t in known)


def cuts_in(run: Run) -> list[Cut]:
    """A trajectory that was used more than once is cut only if each use allows the same cut."""
    found: dict[tuple[StepKey, str], list[Cut]] = defaultdict(list)
    for phase in run.phases:
        for key, trajectory, addresses in _executions(phase):
            cut = Cut(key, trajectory, shortened(key.text, trajectory, addresses))
            found[key, trajectory.digest].append(cut)
    agreed = (cuts[0] for cuts in found.values() if len({c.short.digest for c in cuts}) == 1)
    return [cut for cut in agreed if cut.dropped]


def _executions(phase: Phase) -> Iterator[tuple[StepKey, Trajectory, Sequence[str]]]:
    """Each do step's trajectory, with the address before each action and after the last."""
    events = [*phase.events(ActionPerformed, StepFinished)]
    performed: dict[int, list[ActionPerformed]] = defaultdict(list)
    for event in events:
        if isinstance(event, ActionPerformed):
            performed[event.step].append(event)
    for event in events:
        if isinstance(event, StepFinished) and event.trajectory and event.result.kind == "do":
            own, following = performed[event.step], performed[event.step + 1][:1]
            # An interruption's actions are among the events, and not in the trajectory.
            tallies = [each.verb for each in own] == [a.verb for a in event.trajectory.actions]
            addresses = [each.url for each in (*own, *following)] if tallies else []
            yield StepKey.of("do", event.result.text), event.trajectory, addresses
