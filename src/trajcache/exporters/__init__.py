"""Reports and exports: a run, or a history of runs, as something to hand to a colleague."""

from trajcache.exporters.figures import Figure, figure
from trajcache.exporters.output import ExportError
from trajcache.exporters.run_reports import write_run_reports
from trajcache.exporters.timeline import Item, Shot, StepRecord, timeline

__all__ = [
    "ExportError",
    "Figure",
    "Item",
    "Shot",
    "StepRecord",
    "figure",
    "timeline",
    "write_run_reports",
]
