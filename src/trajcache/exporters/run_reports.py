"""The two reports at the top of a run's folder, and the summary that GitHub Actions shows."""

from __future__ import annotations

import os
from pathlib import Path

from trajcache.core.events import ActionPerformed, Compared, StepFinished
from trajcache.exporters.figures import Address, in_run
from trajcache.exporters.output import ExportError, write_text
from trajcache.exporters.rendering import about, compile_templates, render
from trajcache.runs import Header, Result, Run, files

SUMMARY = "summary_report.md"
DEVELOPER_REPORT = "report.html"

_STEP_SUMMARY_ROWS = 200
"""GitHub drops a step's summary that is larger than 1 MiB."""


def write_run_reports(run: Run) -> None:
    """Write ``summary_report.md`` and ``report.html`` anew. Raises ``ExportError``."""
    context = about(run)
    write_text(run.folder / SUMMARY, render("summary.md", links=True, left_out=0, **context))
    write_text(run.folder / DEVELOPER_REPORT, render("report.html", address=in_run, **context))


def prepare_run_reports() -> None:
    """Do now, on any thread, the work that makes a process's first ``write_run_reports`` slow."""
    from PIL import Image

    Image.preinit()
    for record in (Header, Result, ActionPerformed, Compared, StepFinished):
        files.converter().get_structure_hook(record)
    compile_templates("summary.md", "parts.md", "report.html", "parts.html")


def summary_markdown(run: Run) -> str:
    """The summary as the run stands now. Links to reports are relative to its folder."""
    return "".join(render("summary.md", links=True, left_out=0, **about(run)))


def developer_report(run: Run, address: Address = in_run) -> str:
    """``report.html`` as the run stands now, with ``address(file)`` for each picture."""
    return "".join(render("report.html", address=address, **about(run)))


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
