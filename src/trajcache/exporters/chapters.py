"""A run as its documents tell it: a chapter for each setup, test and teardown."""

import os
import re
import stat
from pathlib import Path

from attrs import frozen

from trajcache.exporters import explanation
from trajcache.exporters.explanation import Explanation
from trajcache.exporters.timeline import StepRecord, steps_of
from trajcache.runs import Entry, Phase, Report, Result, Run
from trajcache.runs.results import total

_SCREENSHOT = re.compile(r"screenshot_(\d+)\.(?:jpg|png)")


@frozen
class Story:
    """A test's steps, and what the model of its report says about them, if it has one."""

    steps: list[StepRecord]
    explanation: Explanation

    @classmethod
    def of(cls, steps: list[StepRecord], said: str = "") -> Story:
        return cls(steps, Explanation.parse(said, {step.number for step in steps if step.started}))


@frozen
class Chapter:
    """An entry of a run, reached or not. Its conversation is read only when it is asked for."""

    entry: Entry
    title: str
    folder: Path
    phase: Phase | None
    report: Report
    status: str
    reason: str

    @property
    def result(self) -> Result | None:
        return self.entry if isinstance(self.entry, Result) else None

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

    def story(self, skip: int = 0) -> Story:
        """Its steps, less the first ``skip`` events."""
        steps = steps_of(self.phase, skip) if self.phase else []
        file = self.folder / explanation.FILE
        if self.report.state == "written" and self.report.model and is_own(file):
            return Story.of(steps, file.read_text(encoding="utf-8", errors="replace"))
        return Story.of(steps)

    def screenshots(self) -> list[str]:
        """The names of the screenshots in its folder, oldest first."""
        try:
            with os.scandir(self.folder) as files:
                found = [_SCREENSHOT.fullmatch(f.name) for f in files if not f.is_symlink()]
        except OSError:
            return []
        return [match[0] for match in sorted(filter(None, found), key=lambda m: int(m[1]))]


def chapters(run: Run) -> list[Chapter]:
    """A chapter for each of the run's entries, in its order."""
    phases = {phase.id: phase for phase in run.phases}
    return [_chapter(run, entry, phases.get(entry.id)) for entry in run.entries]


def _chapter(run: Run, entry: Entry, phase: Phase | None) -> Chapter:
    known = entry, _title(run, entry), run.folder / entry.id, phase
    if isinstance(entry, Result):
        return Chapter(*known, run.report(entry), entry.status.value, entry.reason)
    if run.state == "running":
        return Chapter(*known, Report(), "RUNNING" if phase else "WAITING", "")
    reason = "The run ended during it" if phase else "The run ended before it began"
    return Chapter(*known, Report(), "NOT EXECUTED", run.header.error or reason)


def _title(run: Run, entry: Entry) -> str:
    """The name, with the role and the device where there is something to tell apart."""
    role = "" if entry.role in ("test", entry.name.casefold()) else f"{entry.role.title()}: "
    device = "" if entry.device in (None, run.device) else f" ({entry.device})"
    return f"{role}{entry.name}{device}"


def urgency(chapter: Chapter) -> tuple[bool, ...]:
    """Failures, then tests that were not reached, then warnings, then repairs."""
    failed = chapter.went_wrong and chapter.result is not None
    return not failed, not chapter.went_wrong, chapter.status != "WARNING", not chapter.is_notable


def own_size(file: Path) -> int | None:
    """None if a test's file is gone, or is a link that would carry another into an export."""
    try:
        status = file.lstat()
    except OSError, ValueError:
        return None
    # By its text, since a report asks this of thousands of pictures.
    is_linked = os.path.islink(os.path.dirname(file))  # noqa: PTH114, PTH120
    return status.st_size if stat.S_ISREG(status.st_mode) and not is_linked else None


def is_own(file: Path) -> bool:
    return own_size(file) is not None


def title_of(run: Run) -> str:
    """The run's name, or the test's if it is narrowed to one."""
    return run.entries[0].name if run.narrowed_to and run.entries else run.name


def verdict_of(run: Run) -> str:
    """PASSED, FAILED, RUNNING or INTERRUPTED."""
    if run.passed:
        return "PASSED"
    return "FAILED" if run.state == "finished" else run.state.upper()
