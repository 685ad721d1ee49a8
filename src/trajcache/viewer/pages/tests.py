"""The pages of one test, setup or teardown."""

from pathlib import PurePosixPath

from flask import Blueprint, request, url_for
from markupsafe import Markup

from trajcache.exporters import markdown_to_html
from trajcache.viewer.excerpts import Cause, Excerpt
from trajcache.viewer.offers import Offers
from trajcache.viewer.pages.files import inside, text_of
from trajcache.viewer.pages.runs import run_page
from trajcache.viewer.workspace import workspace

routes = Blueprint("tests", __name__, url_prefix="/runs/<run_id>/tests/<test_id>")


@routes.get("")
def steps(run_id: str, test_id: str) -> str:
    """A long test opens at its end unless it passed, since that is where it went wrong."""
    run = workspace().runs.get(run_id)
    test = run.find(test_id)
    phases = run.only(test).phases
    passed = all(phase.status and phase.status.is_pass for phase in phases)
    excerpt = Excerpt.of(phases, request.args.get("from", type=int), from_end=not passed)
    records = excerpt.parts[0][1] if excerpt.parts else []
    return run_page(
        "steps.html", run, test, excerpt=excerpt, steps=records, cause=Cause.among(records)
    )


@routes.get("/report")
def report(run_id: str, test_id: str) -> str:
    run = workspace().runs.get(run_id)
    test = run.find(test_id)
    state = run.report(test)

    def address(path: str) -> str | None:
        is_beside = PurePosixPath(path).name == path
        return (
            url_for("files.content", run_id=run_id, name=f"{test.id}/{path}") if is_beside else None
        )

    text = text_of(inside(run, run.report_file(test))) if state.state == "written" else ""
    html, writing = Markup(markdown_to_html(text, address)), state.state in ("queued", "writing")
    return run_page("report.html", run, test, report=state, html=html, waiting=writing)


@routes.get("/source")
def source(run_id: str, test_id: str) -> str:
    run = workspace().runs.get(run_id)
    test = run.find(test_id)
    file = Offers(run, test).source_file()
    return run_page("source.html", run, test, file=file, text=text_of(file))
