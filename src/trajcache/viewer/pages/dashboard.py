"""The dashboard, and the management report over the same days."""

from datetime import date

from flask import Blueprint, Response, request
from markupsafe import Markup

from trajcache import exporters
from trajcache.core.errors import UsageError
from trajcache.viewer.pages.files import download
from trajcache.viewer.shell import page
from trajcache.viewer.workspace import workspace

routes = Blueprint("dashboard", __name__, url_prefix="/dashboard")

_SPANS = (7, 30, 90, 365)
_USUAL_SPAN = 30


def _first_of(days: int, end: date) -> date:
    return date.fromordinal(max(end.toordinal() - days + 1, 1))


def _day(name: str) -> date | None:
    text = request.args.get(name, "").strip()
    try:
        return date.fromisoformat(text) if text else None
    except ValueError:
        raise UsageError(f'"{text}" is not a day. Write it as 2027-01-31.') from None


def _history() -> exporters.History:
    end = _day("end") or date.today()
    start = _day("start") or _first_of(_USUAL_SPAN, end)
    return exporters.History.read(workspace().runs, start=start, end=end)


@routes.get("")
def show() -> str | tuple[str, int]:
    today = date.today()
    spans = {days: _first_of(days, today) for days in _SPANS}
    try:
        history = _history()
    except UsageError as error:
        return page("dashboard.html", spans=spans, today=today, history=None, error=error), 400
    charts = [(chart, Markup(chart.svg)) for chart in exporters.charts(history)]
    return page("dashboard.html", spans=spans, today=today, history=history, charts=charts)


@routes.get("/management.pdf")
def management() -> Response:
    history = _history()
    name = f"management_report_{history.start}_{history.end}.pdf"
    report = exporters.ManagementReport()
    return download(name, "application/pdf", lambda path: report.export(history, path))
