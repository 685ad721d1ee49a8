"""A loopback relay that holds each request back for a random time."""

import random
import socket
import threading
import time
from contextlib import contextmanager, suppress
from socketserver import BaseRequestHandler, ThreadingTCPServer
from urllib.parse import urlsplit


def _pour(source, sink, pause):
    with suppress(OSError):
        while data := source.recv(1 << 16):
            time.sleep(pause())
            sink.sendall(data)
        sink.shutdown(socket.SHUT_WR)


@contextmanager
def delayed(url, most):
    """Another URL for the app at ``url``, whose answers come up to ``most`` seconds late."""
    chance = random.Random(0)

    class Relay(BaseRequestHandler):
        def handle(self):
            with socket.create_connection(("127.0.0.1", urlsplit(url).port)) as app:
                asking = (self.request, app, lambda: chance.uniform(0, most))
                threading.Thread(target=_pour, args=asking, daemon=True).start()
                _pour(app, self.request, lambda: 0)

    with ThreadingTCPServer(("127.0.0.1", 0), Relay) as server:
        server.daemon_threads = True
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_address[1]}"
        finally:
            server.shutdown()
