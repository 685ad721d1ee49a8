"""A small HTTP server on 127.0.0.1, in a thread."""

import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from attrs import field, frozen


@frozen
class HttpRequest:
    """``path`` includes the query. Header names are in lower case."""

    method: str
    path: str
    headers: Mapping[str, str]
    body: str


@frozen
class HttpResponse:
    body: str = ""
    status: int = 200
    headers: Mapping[str, str] = field(factory=dict)


@contextmanager
def serving(answer: Callable[[HttpRequest], HttpResponse], port: int = 0) -> Iterator[str]:
    """Serve ``answer`` until the block ends, and give its URL. Port 0 is any free one."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            headers = {name.lower(): value for name, value in self.headers.items()}
            body = self.rfile.read(int(headers.get("content-length", 0))).decode(errors="replace")
            response = answer(HttpRequest(self.command, self.path, headers, body))
            content = response.body.encode()
            usual = {"content-type": "text/html; charset=utf-8", "content-length": len(content)}
            with suppress(ConnectionError):
                self.send_response(response.status)
                for name, value in {**usual, **response.headers}.items():
                    self.send_header(name, str(value))
                self.end_headers()
                self.wfile.write(content)

        do_POST = do_GET

        def log_message(self, format: str, *args: Any) -> None:
            """Requests are not logged."""

    with ThreadingHTTPServer(("127.0.0.1", port), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
