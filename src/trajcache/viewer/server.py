"""The viewer's own server, on loopback."""

import secrets
import socket
from collections.abc import Iterable
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from werkzeug.serving import BaseWSGIServer, WSGIRequestHandler, make_server

from trajcache.core.errors import UsageError

_LOOPBACK = "127.0.0.1"


class _Quiet(WSGIRequestHandler):
    def log_request(self, code: int | str = "-", size: int | str = "-") -> None:
        """Requests are not logged: the first one holds the token."""


def bind(app: WSGIApplication, port: int) -> BaseWSGIServer:
    """A server that is listening, and answers once ``serve_forever`` is called."""
    try:
        # Werkzeug ends the process if it cannot bind, so it is handed a socket that is bound.
        listener = socket.create_server((_LOOPBACK, port))
    except (OSError, OverflowError) as error:
        raise UsageError(
            f"The viewer cannot listen on port {port}: {error}. "
            "Choose another port, or 0 for any free one."
        ) from error
    with listener:
        return make_server(
            _LOOPBACK, port, _aside(app), True, request_handler=_Quiet, fd=listener.fileno()
        )


def _aside(app: WSGIApplication) -> WSGIApplication:
    """The app, with its links and cookies under a path that nobody can guess.

    A browser sends a cookie to every port of a host. One for ``/`` would hand the token to each
    other server on this machine, the app under test among them.
    """
    prefix = f"/{secrets.token_hex(6)}"

    def under_prefix(environ: WSGIEnvironment, start: StartResponse) -> Iterable[bytes]:
        path = environ["PATH_INFO"].removeprefix(prefix) or "/"
        return app({**environ, "SCRIPT_NAME": prefix, "PATH_INFO": path}, start)

    return under_prefix
