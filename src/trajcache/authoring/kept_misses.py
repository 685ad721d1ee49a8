"""Where a run could not replay: what the repair loop starts from."""

from pathlib import Path

from attrs import frozen

from trajcache.core.errors import Miss
from trajcache.core.events import Missed, StepFinished
from trajcache.core.steps import StepKey
from trajcache.runs import Phase, Run, picture_path


@frozen
class KeptMiss:
    """A miss that broke a test, setup or teardown, with the address and picture of its page."""

    test: str
    miss: Miss
    url: str
    picture: Path | None

    @property
    def key(self) -> StepKey:
        return StepKey.of(self.miss.kind, self.miss.step)


def misses(run: Run) -> list[KeptMiss]:
    """The first miss of each part of the run that one broke, in the run's order."""
    broken = (phase for phase in run.phases if phase.status and phase.status.is_failure)
    return [*filter(None, map(_first, broken))]


def _first(phase: Phase) -> KeptMiss | None:
    missed = None
    for event in phase.events(Missed, StepFinished):
        if isinstance(event, Missed):
            missed = event
        elif isinstance(event, StepFinished) and event.result.status in ("failed", "broken"):
            if not (missed and missed.step == event.step and event.result.status == "broken"):
                return None
            return KeptMiss(phase.name, missed.miss, missed.url, picture_path(missed.picture))
    return None
