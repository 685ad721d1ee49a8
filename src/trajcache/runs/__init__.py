"""Runs: each execution kept as a folder that can be found, followed and read."""

from trajcache.runs.conversation import Moment, Phase, PhaseFinished, PhaseStarted, picture_path
from trajcache.runs.errors import DamagedRun, RunError, RunNotFound
from trajcache.runs.index import Damage
from trajcache.runs.reports import Draft, Report, ReportState, ReportWriter
from trajcache.runs.results import Entry, Header, ReportPolicy, Result, Status, Totals, status_of
from trajcache.runs.run import Run
from trajcache.runs.search import period_start
from trajcache.runs.store import RunStore
from trajcache.runs.verdict import RunOutcome, RunState, Tally
from trajcache.runs.writer import PhaseWriter, RunWriter

__all__ = [
    "Damage",
    "DamagedRun",
    "Draft",
    "Entry",
    "Header",
    "Moment",
    "Phase",
    "PhaseFinished",
    "PhaseStarted",
    "PhaseWriter",
    "Report",
    "ReportPolicy",
    "ReportState",
    "ReportWriter",
    "Result",
    "Run",
    "RunError",
    "RunNotFound",
    "RunOutcome",
    "RunState",
    "RunStore",
    "RunWriter",
    "Status",
    "Tally",
    "Totals",
    "period_start",
    "picture_path",
    "status_of",
]
