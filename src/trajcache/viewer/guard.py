"""Who is served: the token, the Host and Origin headers, and what a page may load."""

import hmac
import re
from collections.abc import Iterable

from attrs import frozen
from flask import Response, request

_COOKIE = "trajcache_token"
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; frame-src 'self'; form-action 'self'; base-uri 'none'; "
        "frame-ancestors 'self'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    # With no-referrer, a browser sends "Origin: null" with the viewer's own forms.
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


def remember(response: Response, name: str, value: str) -> None:
    """Set a cookie that lasts for the browser's session, and that only this app is sent."""
    path = request.script_root or "/"
    response.set_cookie(
        name, value, path=path, httponly=True, samesite="Lax", secure=request.is_secure
    )


@frozen
class Guard:
    """With no ``token``, signing in is left to the host. ``hosts`` are names without ports."""

    token: str | None
    hosts: frozenset[str]

    @classmethod
    def of(cls, token: str | None, hosts: Iterable[str]) -> Guard:
        """``hosts`` may be written with a port, or as addresses."""
        given = [hosts] if isinstance(hosts, str) else hosts
        return cls(token, frozenset(_name(host) for host in given) - {""})

    def refusal(self) -> Response | None:
        """The answer to a request that may not be served. It tells nothing of the runs."""
        if _name(request.host) not in self.hosts:
            return _refused(
                "The viewer does not answer to this host name. Open the address that it printed, "
                "or add the name to hosts= of create_app."
            )
        if _is_foreign():
            return _refused("The viewer does not answer requests that other sites make.")
        if not self._has_token():
            return _refused(
                "The viewer needs its token. Open the whole address that it printed when it "
                "started, with ?token= at the end."
            )
        return None

    def finish(self, response: Response) -> Response:
        for name, value in _HEADERS.items():
            response.headers.setdefault(name, value)
        if self.token and self._is_token(request.args.get("token")):
            remember(response, _COOKIE, self.token)
        return response

    def _has_token(self) -> bool:
        bearer = request.authorization.token if request.authorization else None
        offered = (request.args.get("token"), bearer, *request.cookies.getlist(_COOKIE))
        return self.token is None or any(map(self._is_token, offered))

    def _is_token(self, text: str | None) -> bool:
        return bool(self.token and text and hmac.compare_digest(text.encode(), self.token.encode()))


def _name(host: str) -> str:
    return re.sub(r"^\w+://|/.*|(?<!:):\d+(?=$|/)|[\[\]]", "", host).lower()


def _is_foreign() -> bool:
    """Whether a page elsewhere sent it, one on another port included. A link may lead here."""
    origin = request.headers.get("Origin")
    if origin is not None and origin.partition("://")[2].lower() != request.host.lower():
        return True
    followed = request.method == "GET" and request.headers.get("Sec-Fetch-Dest") == "document"
    return request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site") and not followed


def _refused(message: str) -> Response:
    return Response(f"{message}\n", 403, mimetype="text/plain")
