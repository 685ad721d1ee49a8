"""One of the page's requests: whether it counts, whether it writes, and how long it may take."""

import re
from typing import Any
from urllib.parse import SplitResult

from attrs import define

from trajcache.core.elements import SentWrite

_BEACON = re.compile(
    r"(/[^\d/]+|/v\d)*/(collect|track|telemetry|metrics|analytics|beacon|rum|heartbeat|keep-?alive|ping"
    r"|csp-report|long-?poll|poll)(/(events?|batch))?/?|.*/envelope/"
)
"""Paths that report or poll.

With an id in it, as in /invoices/7/collect, a path is the app's own.
"""
_CHANNEL = re.compile(r"/(socket\.io|sockjs|signalr|__webpack_hmr)(/|$)")
_QUERY = re.compile(rb'"query"\s*:\s*"(\s|\\n)*(query\b|\{)')
OPEN_FOR = 5.0
"""Seconds after which a read that has not finished counts as a stream."""
_ASKS = re.compile(r"\b(search|query|queries|graphql|rpc)\b", re.I)
_CREDENTIALS = {"authorization", "apikey", "x-api-key"}
_BODY_FOR = 1.0
_NUMBERS = re.compile(r"\d+")
_OPERATION = re.compile(rb'\b(?:operationName|query|method|action)(?:"\s*:\s*"|=)([^"&]{0,60})')


@define(eq=False)
class Exchange:
    """One request, and what has become of it."""

    method: str
    url: str
    key: str
    writes: bool
    frame: Any
    started: float
    navigates: bool
    background: bool = False
    status: int | None = None
    answered: float | None = None
    done: bool = False
    abandoned: bool = False
    attachment: bool = False
    fetched: bool = False
    unread: bool = False
    stray: bool = False
    opening: bool = False
    is_script: bool = False
    is_late_script: bool = False
    came_with_the_page: bool = False
    patience: float = OPEN_FOR

    def is_awaited(self, now: float) -> bool:
        if self.done or self.background:
            return False
        if self.navigates or (self.writes and self.answered is None and not self.opening):
            return True
        return now < (self.answered + _BODY_FOR if self.answered else self.started + self.patience)


def writes_in(exchanges: list[Exchange]) -> tuple[SentWrite, ...]:
    writes = (each for each in exchanges if each.writes)
    return tuple(
        SentWrite(each.method, each.url, each.status, each.abandoned, each.stray) for each in writes
    )


def left_open(exchanges: list[Exchange]) -> tuple[str, ...]:
    """The URLs of the reads that never finished. They are not waited for again."""
    streams = [
        each
        for each in exchanges
        if not (each.done or each.writes or each.navigates or each.unread)
    ]
    for each in streams:
        each.background = True
    return tuple(each.url for each in streams)


def is_the_apps(request: Any, path: str, *, ours: bool) -> bool:
    """Whether it does the app's work, at ``ours`` or another site, and is no report or channel."""
    method = request.method
    if _CHANNEL.search(path) or (method in ("GET", "POST") and _BEACON.fullmatch(path)):
        return False
    if ours or request.resource_type == "script":
        return ours
    return method != "POST" or bool(
        _ASKS.search(path) or _CREDENTIALS.intersection(request.headers)
    )


def is_a_write(request: Any) -> bool:
    """A GraphQL query is posted, but only reads."""
    if request.method in ("GET", "HEAD", "OPTIONS"):
        return False
    return not _QUERY.search(_start_of_body(request))


def key_of(request: Any, url: SplitResult) -> str:
    """What the requests of one poll share. An app may post polls and writes to one address."""
    operation = _OPERATION.findall(_start_of_body(request))
    return f"{request.method} {url.path}" + _NUMBERS.sub("", f"?{url.query} {operation}")


def _start_of_body(request: Any) -> bytes:
    is_plain = request.method == "GET" or request.resource_type == "document"
    return b"" if is_plain else (request.post_data_buffer or b"")[:2000]
