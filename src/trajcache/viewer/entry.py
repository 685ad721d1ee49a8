"""The two ways in. Flask is an extra, so it is loaded only when one of them is called."""

from __future__ import annotations

import gc
import os
import secrets
import webbrowser
from collections.abc import Callable, Iterable
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

from trajcache.core.errors import UsageError

if TYPE_CHECKING:
    from flask import Flask

    from trajcache.core.model import Model
    from trajcache.flows import Runner
    from trajcache.playbooks import StoreLike
    from trajcache.runs import RunStore

_RANDOM: Any = object()


def create_app(
    runs: RunStore | str | os.PathLike[str] = "runs",
    playbooks: StoreLike = "playbooks",
    *,
    model: Model | str | None = None,
    token: str | None = _RANDOM,
    hosts: Iterable[str] = ("127.0.0.1", "localhost", "::1"),
    runner: Runner | None = None,
    reveal: Callable[[Path], object] | None = None,
) -> Flask:
    """The viewer as a WSGI app, which works under any prefix. Nothing is read until it is asked.

    Unless a ``token`` is given, a random one is made and kept in ``app.config["TOKEN"]``. With
    ``token=None`` signing in is left to the host. Only requests to one of ``hosts`` are answered.

    ``model`` tries prompts and helps reruns. A ``runner`` brings the host's own agent, detector,
    tools and executor; without one, they come from ``[tool.trajcache]``.
    ``reveal`` shows a file in the file manager; without it, "Open folder" is disabled.
    """
    if find_spec("flask") is None:
        raise UsageError("The viewer needs Flask. Install it: pip install flask")
    if token is _RANDOM:
        token = secrets.token_urlsafe(24)
    elif token is not None and not token.strip():
        raise UsageError(
            "The viewer's token is empty. Leave token= out for a random one, or give token=None "
            "if the host signs people in."
        )
    from trajcache.viewer.app import build
    from trajcache.viewer.guard import Guard
    from trajcache.viewer.workspace import Workspace

    workspace = Workspace(runs, playbooks, model, runner, reveal)
    return build(workspace, Guard.of(token, hosts))


def serve(
    runs: RunStore | str | os.PathLike[str] = "runs",
    playbooks: StoreLike = "playbooks",
    *,
    model: Model | str | None = None,
    port: int = 0,
    open_browser: bool = False,
    runner: Runner | None = None,
) -> None:
    """Serve the viewer on 127.0.0.1 until Ctrl-C, and print its address with the token.

    Port 0 is any free one. Raises ``UsageError`` if the port is taken or Flask is missing.
    """
    from trajcache.viewer.desktop import file_manager

    app = create_app(runs, playbooks, model=model, runner=runner, reveal=file_manager())
    from trajcache.viewer.server import bind

    workspace = app.extensions["trajcache"]
    with bind(app, port) as server, suppress(KeyboardInterrupt):
        gc.freeze()  # Loading an index sets off collections, which need not look at every module.
        workspace.read_ahead()
        address = f"http://127.0.0.1:{server.port}/?token={app.config['TOKEN']}"
        print(f"The viewer is at {address}\nPress Ctrl-C to stop it.", flush=True)
        if open_browser:
            webbrowser.open(address)
        server.serve_forever()
    with suppress(KeyboardInterrupt):
        for rerun in workspace.unfinished_reruns():
            print(f"Letting the rerun of {rerun.of.id} end. Ctrl-C abandons it.", flush=True)
            rerun.ended.wait()
