"""A run as its documents tell it: a chapter for each setup, test and teardown."""

from __future__ import annotations

from attrs import frozen

from trajcache.exporters.timeline import StepRecord, timeline
from trajcache.runs import Entry, Phase, Report, Result, Run
from trajcache.runs.results import total


@frozen
class Chapter:
    """An entry of a run, reached or not. Its conversation is read only when it is asked for."""

    entry: Entry
    phase: Phase | None
    report: Report
    status: str
    reason: str

    @property
    def result(self) -> Result | None:
        return self.entry if isinstance(self.entry, Result) else None

    @property
    def title(self) -> str:
        """The name, with the role and the device where there is something to tell apart."""
        entry = self.entry
        role = "" if entry.role in ("test", entry.name.casefold()) else f"{entry.role.title()}: "
        return f"{role}{entry.name}{f' ({entry.device})' if entry.device else ''}"

    @property
    def cost_with_report(self) -> float | None:
        return total((self.result.cost if self.result else 0.0, self.report.cost))

    @property
    def went_wrong(self) -> bool:
        return self.status in ("FAILED", "BROKEN", "NOT EXECUTED")

    @property
    def is_notable(self) -> bool:
        """Whether it went wrong, has a warning, or needed a repair."""
        repaired = self.result is not None and self.result.totals.repaired > 0
        return self.went_wrong or self.status == "WARNING" or repaired

    def steps(self) -> list[StepRecord]:
        return timeline(self.phase.events()) if self.phase else []


def chapters(run: Run) -> list[Chapter]:
    """A chapter for each of the run's entries, in its order."""
    phases = {phase.id: phase for phase in run.phases}
    return [chapter(run, entry, phases.get(entry.id)) for entry in run.entries]


def chapter(run: Run, entry: Entry, phase: Phase | None) -> Chapter:
    if isinstance(entry, Result):
        return Chapter(entry, phase, run.report(entry), entry.status.value, entry.reason)
    if run.state == "running":
        return Chapter(entry, phase, Report(), "RUNNING" if phase else "WAITING", "")
    reason = "The run ended during this test" if phase else "The run ended before it"
    return Chapter(entry, phase, Report(), "NOT EXECUTED", run.header.error or reason)


def is_narrowed(run: Run) -> bool:
    """Whether it came from ``Run.only``."""
    return run != Run(run.folder)


def title_of(run: Run) -> str:
    """The run's name, or the test's if it is narrowed to one."""
    return run.entries[0].name if is_narrowed(run) and run.entries else run.name


def verdict_of(run: Run) -> str:
    if run.passed:
        return "PASSED"
    return "FAILED" if run.state == "finished" or is_narrowed(run) else run.state.upper()
