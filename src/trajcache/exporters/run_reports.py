"""The two reports at the top of a run's folder, and the summary that GitHub Actions shows."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path

from attrs import frozen

from trajcache.exporters.chapters import Chapter, urgency
from trajcache.exporters.figures import Address, in_run
from trajcache.exporters.output import ExportError, write_text
from trajcache.exporters.rendering import about, render
from trajcache.runs import Run

SUMMARY = "summary_report.md"
DEVELOPER_REPORT = "report.html"

_STEP_SUMMARY_ROWS = 200
"""GitHub drops a step's summary that is larger than 1 MiB."""


def write_run_reports(run: Run) -> None:
    """Write ``summary_report.md`` and ``report.html`` anew. Raises ``ExportError``."""
    context = about(run)
    write_text(run.folder / SUMMARY, render("summary.md", links=True, left_out=0, **context))
    write_text(run.folder / DEVELOPER_REPORT, render("report.html", address=in_run, **context))


def summary_markdown(run: Run) -> str:
    """The summary as the run stands now. Links to reports are relative to its folder."""
    return "".join(render("summary.md", links=True, left_out=0, **about(run)))


@frozen
class Abridgement:
    """Show about so many ``events``. ``address(test_id)`` is where the rest of a test can be read.

    Tests that went wrong are served first, and a long one shows its end.
    """

    events: int
    address: Callable[[str], str]

    def left_out(self, chapters: Iterable[Chapter]) -> dict[str, int]:
        """How many of its first events each test goes without, by its id."""
        phases = [chapter.phase for chapter in sorted(chapters, key=urgency) if chapter.phase]
        if sum(phase.count for phase in phases) <= self.events:
            return {}
        room, left_out = self.events, {}
        for phase in phases:
            shown = min(phase.count, self.events // 2)
            shown = shown if shown <= room else 0
            left_out[phase.id] = phase.count - shown
            room -= shown
        return left_out


def developer_report(
    run: Run, address: Address = in_run, abridgement: Abridgement | None = None
) -> str:
    """``report.html`` as the run stands now, with ``address(file)`` for each picture."""
    context = about(run)
    if abridgement:
        context |= {"skips": abridgement.left_out(context["chapters"]), "rest": abridgement.address}
    return "".join(render("report.html", address=address, **context))


def append_step_summary(run: Run) -> bool:
    """Add the summary to the page of this GitHub Actions job. False anywhere else.

    In a long table what went wrong comes first, and a very long one is cut short.
    """
    if not (path := os.environ.get("GITHUB_STEP_SUMMARY")):
        return False
    context = about(run)
    rows = context["rows"]
    context |= {"chapters": rows[:_STEP_SUMMARY_ROWS], "left_out": len(rows[_STEP_SUMMARY_ROWS:])}
    text = "".join(render("summary.md", links=False, **context))
    try:
        with Path(path).open("a", encoding="utf-8") as file:
            file.write(f"\n{text}")
    except OSError as error:
        raise ExportError(f"Cannot add to GITHUB_STEP_SUMMARY, {path}: {error.strerror}") from error
    return True
