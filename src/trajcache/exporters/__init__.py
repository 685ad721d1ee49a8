"""Reports and exports: a run, or a history of runs, as something to hand to a colleague."""

from trajcache.exporters.archive import ZipExporter
from trajcache.exporters.chapters import Chapter, chapters, verdict_of
from trajcache.exporters.charts import Chart, charts
from trajcache.exporters.documents import HtmlExporter, MarkdownExporter, PdfExporter
from trajcache.exporters.figures import Figure, figure, in_run
from trajcache.exporters.formats import Exporter, Format, find_format, format_for, formats
from trajcache.exporters.history import History, Period, TestHistory
from trajcache.exporters.json_export import JsonExporter
from trajcache.exporters.junit import JUnitExporter
from trajcache.exporters.management import ManagementReport
from trajcache.exporters.markdown import markdown_to_html
from trajcache.exporters.output import ExportError
from trajcache.exporters.report_queue import ReportQueue, write_missing_reports
from trajcache.exporters.run_reports import (
    Abridgement,
    append_step_summary,
    developer_report,
    summary_markdown,
    write_run_reports,
)
from trajcache.exporters.text import one_line, printable
from trajcache.exporters.timeline import Item, Shot, StepRecord, steps_of, timeline
from trajcache.exporters.wording import (
    say_cost,
    say_count,
    say_duration,
    say_savings,
    say_share,
    say_source,
    say_sources,
)
from trajcache.runs.digest import Figures

__all__ = [
    "Abridgement",
    "Chapter",
    "Chart",
    "ExportError",
    "Exporter",
    "Figure",
    "Figures",
    "Format",
    "History",
    "HtmlExporter",
    "Item",
    "JUnitExporter",
    "JsonExporter",
    "ManagementReport",
    "MarkdownExporter",
    "PdfExporter",
    "Period",
    "ReportQueue",
    "Shot",
    "StepRecord",
    "TestHistory",
    "ZipExporter",
    "append_step_summary",
    "chapters",
    "charts",
    "developer_report",
    "figure",
    "find_format",
    "format_for",
    "formats",
    "in_run",
    "markdown_to_html",
    "one_line",
    "printable",
    "say_cost",
    "say_count",
    "say_duration",
    "say_savings",
    "say_share",
    "say_source",
    "say_sources",
    "steps_of",
    "summary_markdown",
    "timeline",
    "verdict_of",
    "write_missing_reports",
    "write_run_reports",
]
