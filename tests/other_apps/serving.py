"""An app's own server, in a process of its own."""

import socket
import subprocess
import time
from contextlib import contextmanager


def _is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def served_by(command, environment=None):
    """Run ``command``, with a free loopback port in the place of ``{port}``, and give its URL."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [str(part).replace("{port}", str(port)) for part in command]
    with subprocess.Popen(command, env=environment) as server:
        try:
            while not _is_listening(port):
                assert server.poll() is None, "The app did not start: see the captured stderr"
                time.sleep(0.1)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.terminate()
