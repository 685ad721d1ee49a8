"""Cache comparisons in past runs, the actions that they were about, and trying a prompt on them."""

import math
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from attrs import evolve, frozen

from trajcache.core.calls import call_here, drive
from trajcache.core.events import ActionPerformed, CheckEvaluated, Compared, Missed, StepStarted
from trajcache.core.model import Model, Reply, Request
from trajcache.core.pictures import Picture
from trajcache.core.playbook import digest
from trajcache.detectors import (
    CacheDetector,
    Comparison,
    ModelDetector,
    Snapshot,
    Verdict,
    detector_name,
    judge,
)
from trajcache.exporters import Item, timeline
from trajcache.playbooks import Action, Playbook, StepKey, Trajectory
from trajcache.runs import Phase, Result, Run, RunError, RunNotFound, RunStore

MOST_CASES = 12
MOST_RUNS = 300
"""A prompt is tried on the newest so many different screens, from the newest so many runs."""
GLANCE = 1_500
"""How many steps and events the editor looks through before a prompt is tried."""
_OPENING = 8
"""Opening a test's result takes as long as reading so many events."""


def key_of(item: Item) -> str:
    """What a comparison or a miss is called in addresses. It is unique in its test."""
    event = item.compared or item.event
    number = event.comparison.number if isinstance(event, Compared) else 0
    return f"{event.step}-{number}-{digest(repr(event.time))[:6]}"


@frozen
class Case:
    """A comparison, or a miss that no detector was asked about, and where it happened."""

    run: Run
    phase: Phase
    item: Item

    @classmethod
    def find(cls, run: Run, test: str, key: str) -> Case:
        cases = (case for phase in run.only(test).phases for case in cls.in_phase(run, phase))
        if found := next((case for case in cases if key_of(case.item) == key), None):
            return found
        raise RunNotFound(f"The run {run.id} has no such cache comparison.")

    @classmethod
    def in_phase(cls, run: Run, phase: Phase) -> Iterator[Case]:
        for step in timeline(
            phase.events(StepStarted, Compared, Missed, ActionPerformed, CheckEvaluated)
        ):
            yield from (cls(run, phase, i) for i in step.items if i.compared or i.kind == "miss")

    @property
    def id(self) -> str:
        return f"{self.run.id}/{self.phase.id}/{key_of(self.item)}"

    @property
    def step(self) -> StepKey:
        event = self.item.event
        if isinstance(event, Missed):
            return StepKey.of(event.miss.kind, event.miss.step)
        assert self.item.compared
        return StepKey.of(self.item.compared.comparison.kind, self.item.compared.comparison.step)


def _prompted(action: Action, prompt: str | None) -> Action:
    snapshot = action.pre_check_snapshot
    edited = snapshot and evolve(snapshot, custom_cache_detection_instructions=prompt)
    return evolve(action, pre_check_snapshot=edited)


def lineage(trajectory: Trajectory) -> str:
    """What a trajectory is called in addresses. Unlike its digest, it outlasts a new prompt."""
    return evolve(trajectory, actions=tuple(_prompted(a, None) for a in trajectory.actions)).digest


def is_about(comparison: Comparison, trajectory: Trajectory, number: int) -> bool:
    """Whether it judged this action, as it is now or under another prompt."""
    if comparison.number != number or not 1 <= number <= len(trajectory.actions):
        return False
    action, judged = trajectory.actions[number - 1], comparison.action
    recorded = (action.pre_check_snapshot or Snapshot()).screenshot
    alike = (action.verb, action.target, recorded) == (
        judged.verb,
        judged.target,
        comparison.recorded.screenshot,
    )
    return alike or comparison.trajectory in (trajectory.digest, lineage(trajectory))


def trajectory_of(comparison: Comparison, playbook: Playbook | None) -> Trajectory | None:
    """The trajectory that has the judged action today: the very one, or else one still in use."""
    known = playbook.trajectories if playbook else ()
    having = [t for t in known if is_about(comparison, t, comparison.number)]
    having.sort(
        key=lambda t: (comparison.trajectory not in (t.digest, lineage(t)), t.status == "stale")
    )
    return next(iter(having), None)


@frozen
class PastCases:
    """An action's comparisons that have a picture, one for each screen, newest after the first.

    Unless ``is_whole``, older runs may have more.
    """

    cases: list[Case]
    is_whole: bool

    @classmethod
    def find(
        cls,
        store: RunStore,
        key: StepKey,
        trajectory: Trajectory,
        number: int,
        first: Case | None,
        effort: float = math.inf,
    ) -> PastCases:
        """``effort`` is about how many steps and events may be read."""
        by_screen: dict[Picture, Case] = {}

        def keep(cases: Iterable[Case]) -> None:
            for case in cases:
                compared, screen = case.item.compared, case.item.current
                if not (compared and screen and case.step == key):
                    continue
                if is_about(compared.comparison, trajectory, number):
                    by_screen.setdefault(screen.picture, case)

        keep([first] if first else [])
        for run in store.search(limit=MOST_RUNS):
            with suppress(RunError):
                for phase in run.phases:
                    if len(by_screen) >= MOST_CASES:
                        return cls(list(by_screen.values())[:MOST_CASES], is_whole=True)
                    if effort <= 0:
                        return cls(list(by_screen.values()), is_whole=False)
                    entry = run.find(phase.id)
                    steps = entry.steps if isinstance(entry, Result) else ()
                    effort -= _OPENING + len(steps)
                    if any(StepKey.of(step.kind, step.text) == key for step in steps):
                        effort -= phase.count
                        keep(Case.in_phase(run, phase))
        return cls(list(by_screen.values())[:MOST_CASES], is_whole=True)


@frozen
class Trial:
    """The verdict that a replay would reach with a prompt, and the model's replies on the way.

    ``untried`` names the detector that judged the run, if the viewer does not have it.
    """

    verdict: Verdict
    replies: tuple[Reply, ...]
    untried: str


def try_prompt(
    prompt: str, cases: Sequence[Case], model: Model, detector: CacheDetector | None
) -> dict[str, Trial]:
    """Each case's trial, by its id. An empty prompt tries the default context. Nothing is saved."""

    def attempt(case: Case) -> Trial:
        replies: list[Reply] = []

        async def ask(request: Request, own: Model | None = None) -> Reply:
            replies.append(await call_here((own or model).complete, request))
            return replies[-1]

        then = case.item.compared
        assert then
        known = (detector, None, ModelDetector())
        same = [d for d in known if detector_name(d, then.comparison.action) == then.detector]
        chosen = same[0] if same else detector
        comparison = _with_prompt(case.item, prompt.strip() and prompt)
        verdict = drive(judge(chosen, comparison, ask=ask, memory={}))
        return Trial(verdict, tuple(replies), "" if same else then.detector)

    with ThreadPoolExecutor(4) as pool:
        return dict(zip((case.id for case in cases), pool.map(attempt, cases), strict=True))


def _with_prompt(item: Item, prompt: str) -> Comparison:
    """Where the detector needed no screenshot, the run's own picture of that moment stands in."""
    assert item.compared
    assert item.current
    old = item.compared.comparison
    seen = evolve(old.current, screenshot=item.current.picture, coordinates=item.current.point)
    return evolve(
        old,
        action=_prompted(old.action, prompt or None),
        recorded=evolve(old.recorded, custom_cache_detection_instructions=prompt or None),
        current=old.current if old.current.screenshot else seen,
    )
