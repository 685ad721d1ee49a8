"""The list of runs, and the pages of one run."""

from itertools import islice
from typing import Any

from flask import Blueprint, Response, g, make_response, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from markupsafe import Markup

from trajcache import exporters
from trajcache.core.errors import UsageError
from trajcache.runs import Entry, Run
from trajcache.viewer import pictures
from trajcache.viewer.excerpts import Cause, Excerpt
from trajcache.viewer.guard import remember
from trajcache.viewer.listing import View
from trajcache.viewer.offers import Offers
from trajcache.viewer.shell import VIEW_COOKIE, listing, page
from trajcache.viewer.workspace import workspace

routes = Blueprint("runs", __name__)

_MOST_CAUSES = 10
"""How many tests have their evidence on the run's first page. The others have their reason."""
_MOST_EVENTS = 800
"""How many events the developer report has in its tab."""


def run_page(template: str, run: Run, test: Entry | None = None, **context: Any) -> str:
    """A page under the heading of a run, or of one test. It is live while anything may change."""
    offers = Offers(run, test)
    chapters = exporters.chapters(offers.subject)
    reporting = any(chapter.report.state in ("queued", "writing") for chapter in chapters)
    return page(
        template,
        run=run,
        test=test,
        subject=offers.subject,
        offers=offers,
        chapters=chapters,
        formats=workspace().formats,
        live=run.state == "running" or reporting,
        **context,
    )


@routes.get("/")
def index() -> Response:
    """The list, beside the newest run in it. The list's form is sent here too."""
    asked = bool(request.args.keys() - {"token", "quiet"})
    if asked:
        g.view = View.asked(request.args)
    if request.headers.get("X-Part") == "list":
        current = request.args.get("current", "").partition("/")
        html = render_template("list.html", listing=listing, run_id=current[0], test_id=current[2])
    elif newest := listing().newest:
        html = _tests(newest, home=True)
    else:
        folder = workspace().runs.folder
        html = page("welcome.html", home=True, folder=folder, waiting=not listing().total)
    response = make_response(html)
    if asked and "quiet" not in request.args:
        remember(response, VIEW_COOKIE, g.view.query)
    return response


@routes.get("/runs/<run_id>")
def tests(run_id: str) -> str:
    return _tests(workspace().runs.get(run_id))


def _tests(run: Run, *, home: bool = False) -> str:
    lost = (phase for phase in run.phases if phase.status and phase.status.is_failure)
    causes = {phase.id: Cause.of(phase) for phase in islice(lost, _MOST_CAUSES)}
    return run_page("tests.html", run, causes=causes, home=home)


@routes.get("/runs/<run_id>/conversation")
def conversation(run_id: str) -> str:
    run = workspace().runs.get(run_id)
    start = request.args.get("from", type=int)
    excerpt = Excerpt.of(run.phases, start, from_end=run.state == "running")
    return run_page("conversation.html", run, excerpt=excerpt)


@routes.get("/runs/<run_id>/summary")
def summary(run_id: str) -> str:
    run = workspace().runs.get(run_id)

    def address(path: str) -> str:
        if path == "report.html":
            return url_for(".developer", run_id=run_id)
        return url_for("tests.report", run_id=run_id, test_id=path.partition("/")[0])

    html = exporters.markdown_to_html(exporters.summary_markdown(run), address)
    return run_page("summary.html", run, html=Markup(html))


@routes.get("/runs/<run_id>/developer")
def developer(run_id: str) -> str:
    return run_page("developer.html", workspace().runs.get(run_id))


@routes.get("/runs/<run_id>/developer/report.html")
def developer_document(run_id: str) -> Response:
    """Drawn anew, since the file in a folder that was copied in could hold anything."""
    run = workspace().runs.get(run_id)
    abridgement = exporters.Abridgement(
        _MOST_EVENTS, lambda id: url_for("tests.steps", run_id=run_id, test_id=id) + "?from=0"
    )
    whole = "abridged" not in request.args
    html = exporters.developer_report(run, pictures.address, None if whole else abridgement)
    response = Response(html)
    response.headers["Content-Security-Policy"] = (
        "default-src 'none'; img-src 'self'; style-src 'unsafe-inline'; frame-ancestors 'self'"
    )
    return response


@routes.post("/runs/<run_id>/reports")
def write_reports(run_id: str) -> ResponseReturnValue:
    run = workspace().runs.get(run_id)
    test = run.find(request.form["test"]) if request.form.get("test") else None
    offers = Offers(run, test)
    if refusal := offers.reports():
        raise UsageError(refusal)
    queue = exporters.ReportQueue(run.folder, model=workspace().report_model())
    try:
        for result in offers.reportable:
            if not queue.add(result) and run.report(result).missing:
                raise UsageError(f"No report can be written in {run.folder}. Is it read-only?")
    finally:
        queue.close(wait=False)
    if test:
        return redirect(url_for("tests.report", run_id=run_id, test_id=test.id), 303)
    return redirect(url_for(".tests", run_id=run_id), 303)
