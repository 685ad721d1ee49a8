"""A cache comparison, and Improve cache detection: trying a custom prompt and saving it."""

import math
from contextlib import suppress
from typing import Any

from attrs import frozen
from flask import Blueprint, abort, redirect, request, url_for
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import NotFound

from trajcache.core.errors import TrajcacheError, UsageError
from trajcache.core.playbook import digest
from trajcache.playbooks import (
    Action,
    Playbook,
    PlaybookError,
    Trajectory,
    dumps,
    set_custom_prompt,
)
from trajcache.runs import RunError
from trajcache.viewer.comparisons import (
    GLANCE,
    MOST_CASES,
    Case,
    PastCases,
    lineage,
    trajectory_of,
    try_prompt,
)
from trajcache.viewer.offers import Offers
from trajcache.viewer.shell import page
from trajcache.viewer.workspace import name_of, workspace

routes = Blueprint("prompts", __name__)

_PROMPT = "/playbooks/<name>/<trajectory>/<int:number>"


def prompt_refusal(action: Action) -> str:
    """Why an action can have no custom prompt, or nothing."""
    snapshot = action.pre_check_snapshot
    if snapshot is None:
        return "This action was written by hand, so it has no screenshot to compare with."
    if snapshot.screenshot is None and not action.custom_prompt:
        return (
            "This action was recorded without a picture, so it has no screenshot to compare with."
        )
    return ""


routes.add_app_template_filter(prompt_refusal)


@frozen
class Subject:
    """One action of a playbook, as it is now."""

    playbook: Playbook
    trajectory: Trajectory
    number: int

    @classmethod
    def named(cls, name: str, trajectory: str, number: int) -> Subject:
        playbook = workspace().playbook(name)
        found = next((t for t in playbook.trajectories if lineage(t) == trajectory), None)
        if found is None or not 1 <= number <= len(found.actions):
            abort(404, "The playbook has changed, and no longer has this action.")
        return cls(playbook, found, number)

    @classmethod
    def judged_in(cls, case: Case) -> Subject:
        """Raises ``UsageError``, with the reason, if no prompt could change the comparison."""
        if case.item.compared is None:
            raise UsageError(
                "No detector was asked. A prompt judges a target that has been found; it cannot "
                "find one, or excuse what followed an action."
            )
        comparison = case.item.compared.comparison
        playbook = workspace().playbooks.get(case.step)
        trajectory = trajectory_of(comparison, playbook)
        if playbook is None or trajectory is None:
            raise UsageError("The playbooks no longer have this action.")
        subject = cls(playbook, trajectory, comparison.number)
        if refusal := prompt_refusal(subject.action):
            raise UsageError(refusal)
        return subject

    @property
    def action(self) -> Action:
        return self.trajectory.actions[self.number - 1]

    @property
    def version(self) -> str:
        return digest(dumps(self.playbook).decode())

    def url(self, **query: Any) -> str:
        name, trajectory = name_of(self.playbook.key), lineage(self.trajectory)
        return url_for(".edit", name=name, trajectory=trajectory, number=self.number, **query)


@routes.get("/runs/<run_id>/tests/<test_id>/comparisons/<key>")
def comparison(run_id: str, test_id: str, key: str) -> str:
    run = workspace().runs.get(run_id)
    case = Case.find(run, test_id, key)
    try:
        subject, refusal = Subject.judged_in(case), ""
    except (UsageError, PlaybookError) as error:
        subject, refusal = None, str(error)
    test = run.find(test_id)
    return page("comparison.html", run=run, test=test, case=case, subject=subject, refusal=refusal)


@routes.get(_PROMPT)
def edit(name: str, trajectory: str, number: int) -> str:
    subject = Subject.named(name, trajectory, number)
    if refusal := prompt_refusal(subject.action):
        raise UsageError(refusal)
    return _editor(subject, subject.action.custom_prompt or "", subject.version)


@routes.post(_PROMPT)
def submit(name: str, trajectory: str, number: int) -> ResponseReturnValue:
    """Try or save. Whatever goes wrong, the answer has what was typed."""
    typed, seen = request.form["prompt"].replace("\r\n", "\n"), request.form["version"]
    try:
        subject = Subject.named(name, trajectory, number)
    except (NotFound, TrajcacheError) as error:
        why = error.description if isinstance(error, NotFound) else error
        return page("unsaved.html", why=why, typed=typed), 409
    try:
        if "save" not in request.form:
            return _editor(subject, typed, seen, trying=True)
        if seen != subject.version:
            return _editor(subject, typed, subject.version, changed=True), 409
        key, target = subject.playbook.key, subject.trajectory.digest
        set_custom_prompt(workspace().playbooks, key, target, number, typed.strip())
    except TrajcacheError as error:
        return _editor(subject, typed, seen, error=error), 409
    return redirect(subject.url(case=request.args.get("case"), saved=1), 303)


def _editor(
    subject: Subject, typed: str, version: str, *, trying: bool = False, **told: Any
) -> str:
    origin = _origin()
    runs, key = workspace().runs, subject.playbook.key
    effort = math.inf if trying else GLANCE
    past = PastCases.find(runs, key, subject.trajectory, subject.number, origin, effort)
    cases = past.cases
    model, refusal = None, ""
    try:
        if (model := workspace().model()) is None:
            refusal = "The viewer has no model. Start it with: trajcache view --model provider:name"
        elif past.is_whole and not cases:
            refusal = "No run has a picture of this action being replayed."
    except TrajcacheError as error:
        refusal = str(error)
    if trying and refusal:
        raise UsageError(refusal)
    trials = (
        try_prompt(typed, cases, model, workspace().runner().detector) if trying and model else {}
    )
    return page(
        "prompt.html",
        subject=subject,
        typed=typed,
        version=version,
        origin=origin,
        offers=origin and Offers(origin.run, origin.run.find(origin.phase.id)),
        cases=cases,
        is_whole=past.is_whole,
        most=len(cases) if past.is_whole else MOST_CASES,
        trials=trials,
        refusal=refusal,
        **told,
    )


def _origin() -> Case | None:
    """The comparison that the reader came from, if its run is still there."""
    with suppress(RunError, ValueError):
        run_id, test_id, key = request.args.get("case", "").split("/")
        return Case.find(workspace().runs.get(run_id), test_id, key)
    return None
