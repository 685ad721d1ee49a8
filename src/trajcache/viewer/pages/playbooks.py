"""The list of playbooks, and one playbook's trajectories."""

from flask import Blueprint, Response, request
from werkzeug.exceptions import NotFound

from trajcache.authoring import action_code, to_snippet
from trajcache.playbooks import problems
from trajcache.viewer.shell import page
from trajcache.viewer.workspace import workspace

routes = Blueprint("playbooks", __name__, url_prefix="/playbooks")


@routes.get("")
def index() -> str:
    store, text = workspace().playbooks, request.args.get("q", "")
    every = sorted(store.list(), key=lambda playbook: playbook.step.casefold())
    words = text.casefold().split()
    found = [p for p in every if all(word in p.step.casefold() for word in words)]
    return page(
        "playbooks.html",
        playbooks=found,
        total=len(every),
        text=text,
        problems=problems(store),
        folder=getattr(store, "path", None),
    )


@routes.get("/<name>")
def playbook(name: str) -> str:
    found = workspace().playbook(name)
    return page("playbook.html", playbook=found, to_snippet=to_snippet, action_code=action_code)


@routes.get("/<name>/pictures/<picture>")
def picture(name: str, picture: str) -> Response:
    trajectories = workspace().playbook(name).trajectories
    snapshots = (action.pre_check_snapshot for t in trajectories for action in t.actions)
    for snapshot in filter(None, snapshots):
        shot = snapshot.screenshot
        if shot and shot.name == picture and (content := shot.read()):
            headers = {"Cache-Control": "private, max-age=3600"}
            return Response(content, headers=headers, mimetype=shot.media_type)
    raise NotFound("The playbook has no such picture.")
