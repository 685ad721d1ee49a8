"""A loopback web app whose pages a test writes, and which remembers what it received."""

import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from urllib.parse import parse_qsl, urlsplit


class Site:
    """``pages[path]`` is HTML, or a function from the request to HTML or (status, headers, body).

    A function that gives None drops the connection. ``posts`` lists each write as (path, body).
    """

    def __init__(self):
        self.pages = {}
        self.posts = []
        self.url = ""

    def answer(self, request):
        if request.method != "GET":
            self.posts.append((request.path, request.body))
        page = self.pages.get(request.path, (404, {}, "") if request.method == "GET" else "ok")
        page = page(request) if callable(page) else page
        return (
            (200, {}, f"<!doctype html><title>App</title>{page}") if isinstance(page, str) else page
        )


@contextmanager
def serve():
    site = Site()

    class Handler(BaseHTTPRequestHandler):
        def respond(self):
            url = urlsplit(self.path)
            body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode(
                errors="replace"
            )
            answer = site.answer(
                SimpleNamespace(
                    method=self.command,
                    path=url.path,
                    query=dict(parse_qsl(url.query)),
                    body=body,
                    form=dict(parse_qsl(body)),
                    headers=self.headers,
                )
            )
            if answer is None:
                return
            status, headers, content = answer
            with suppress(ConnectionError):
                self.send_response(status)
                for name, value in {"Content-Type": "text/html; charset=utf-8", **headers}.items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(content.encode() if isinstance(content, str) else content)

        do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = respond

        def log_message(self, *args):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        site.url = f"http://127.0.0.1:{server.server_port}"
        try:
            yield site
        finally:
            server.shutdown()
