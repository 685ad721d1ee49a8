"""Starting a rerun, choosing its device, and waiting for it to begin."""

import secrets

from flask import Blueprint, abort, redirect, request, url_for
from flask.typing import ResponseReturnValue

from trajcache.viewer.offers import Offers
from trajcache.viewer.pages.runs import run_page
from trajcache.viewer.reruns import Rerun
from trajcache.viewer.shell import message, page
from trajcache.viewer.workspace import workspace

routes = Blueprint("reruns", __name__)


@routes.post("/runs/<run_id>/rerun")
def start(run_id: str) -> ResponseReturnValue:
    run = workspace().runs.get(run_id)
    test = run.find(request.form["test"]) if request.form.get("test") else None
    rerun = Rerun(
        run, "only_failed" in request.form, test.id if test else None, request.form.get("device")
    )
    if refusal := Offers(run, test).rerun(only_failed=rerun.only_failed):
        return message("The rerun was refused", refusal, 409)
    runner = workspace().runner()
    if not rerun.device and runner.needs_device(
        run, only_failed=rerun.only_failed, test=rerun.test
    ):
        return run_page("device.html", run, test, rerun=rerun, devices=runner.settings.devices)
    rerun.start(runner)
    ticket = secrets.token_hex(6)
    workspace().reruns[ticket] = rerun
    return redirect(url_for(".starting", ticket=ticket), 303)


@routes.get("/reruns/<ticket>")
def starting(ticket: str) -> ResponseReturnValue:
    rerun = workspace().reruns.get(ticket)
    if rerun is None:
        abort(404, "The viewer knows of no such rerun. If it began, it is in the list of runs.")
    if rerun.error:
        return message("The rerun was refused", rerun.error, 409)
    goto = rerun.run_id and url_for("runs.tests", run_id=rerun.run_id)
    if goto and "X-Part" not in request.headers:
        return redirect(goto)
    return page("starting.html", of=rerun.of, goto=goto, live=True)
