"""The two reports at the top of a run's folder."""

from __future__ import annotations

from trajcache.exporters.figures import in_run
from trajcache.exporters.output import write_text
from trajcache.exporters.rendering import about, render
from trajcache.runs import Run

SUMMARY = "summary_report.md"
DEVELOPER_REPORT = "report.html"


def write_run_reports(run: Run) -> None:
    """Write ``summary_report.md`` and ``report.html`` anew. Raises ``ExportError``."""
    context = about(run)
    write_text(run.folder / SUMMARY, render("summary.md", links=True, **context))
    write_text(run.folder / DEVELOPER_REPORT, render("report.html", address=in_run, **context))
