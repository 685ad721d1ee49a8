"""Putting the app together."""

from pathlib import Path

from flask import Flask
from werkzeug.exceptions import HTTPException, NotFound

from trajcache.core.errors import TrajcacheError
from trajcache.runs import DamagedRun, RunNotFound
from trajcache.viewer import presentation
from trajcache.viewer.guard import Guard
from trajcache.viewer.pages import BLUEPRINTS
from trajcache.viewer.shell import message
from trajcache.viewer.workspace import Workspace


def build(workspace: Workspace, guard: Guard) -> Flask:
    app = Flask(__name__, root_path=str(Path(__file__).parent))
    app.config.update(TOKEN=guard.token, MAX_CONTENT_LENGTH=1024 * 1024)
    app.extensions["trajcache"] = workspace
    presentation.teach(app.jinja_env)
    app.before_request(guard.refusal)
    app.after_request(guard.finish)
    for blueprint in BLUEPRINTS:
        app.register_blueprint(blueprint)
    for kind in (TrajcacheError, OSError, HTTPException):
        app.register_error_handler(kind, _explain)
    return app


def _explain(error: Exception) -> tuple[str, int]:
    match error:
        case RunNotFound():
            return message("That is not here", error, 404)
        case DamagedRun():
            return message("This run is damaged", error, 409)
        case NotFound() if error.description == NotFound.description:
            return message("That is not here", "The viewer has no page at this address.", 404)
        case NotFound():
            return message("That is not here", error.description, 404)
        case HTTPException():
            return message("That cannot be done", error.description, error.code or 400)
        case OSError():
            what = f"{error.filename or 'A file'} cannot be used: {error.strerror or error}."
            return message("A file is gone or out of reach", what, 409)
    return message("That cannot be done", error, 409)
