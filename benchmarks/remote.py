"""The shop's flow in a distant browser: ``python -m benchmarks.remote``.

A loopback proxy between Playwright and the browser holds each byte for half of the round trip, in
both directions. The app stays next to the browser. ``connect_over_cdp`` sends Chromium's own
protocol through the proxy, and ``connect`` Playwright's. The contenders take turns as in
``benchmarks.replay``, and the app confirms each run. Round trips are the longest chain of messages
in which each set out after the one before had arrived, so calls that travel together count once.
"""

import argparse
import json
import os
import signal
import socket
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from queue import SimpleQueue
from urllib.parse import urlsplit
from urllib.request import urlopen

from playwright.sync_api import sync_playwright

from benchmarks import replay, shop
from trajcache.browsers.chromium import ensure_chromium, launch_options

ROWS = 30


def in_background(function, *arguments):
    threading.Thread(target=function, args=arguments, daemon=True).start()


class Proxy:
    """Leads one connection to ``endpoint``, from its own ``endpoint``."""

    def __init__(self, endpoint, round_trip):
        self._delay = round_trip / 2
        self._crossings = {"client": 0, "browser": 0}
        listener = socket.create_server(("127.0.0.1", 0))
        address = urlsplit(endpoint)
        self.endpoint = address._replace(netloc=f"127.0.0.1:{listener.getsockname()[1]}").geturl()
        in_background(self._connect, listener, address.port)

    @property
    def round_trips(self):
        return self._crossings["client"] / 2

    def _connect(self, listener, port):
        with listener:
            ends = {"client": listener.accept()[0]}
        ends["browser"] = socket.create_connection(("127.0.0.1", port))
        for source, sink in (("client", "browser"), ("browser", "client")):
            ends[sink].setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            on_the_way = SimpleQueue()
            in_background(self._collect, ends[source], source, on_the_way)
            in_background(self._deliver, ends[sink], sink, on_the_way)

    def _collect(self, end, name, on_the_way):
        with suppress(OSError):
            while data := end.recv(2**20):
                on_the_way.put((time.monotonic() + self._delay, self._crossings[name] + 1, data))
        on_the_way.put(None)

    def _deliver(self, end, name, on_the_way):
        with suppress(OSError):
            for due, crossings, data in iter(on_the_way.get, None):
                time.sleep(max(0, due - time.monotonic()))
                self._crossings[name] = crossings
                end.sendall(data)
            end.shutdown(socket.SHUT_WR)


@contextmanager
def debuggable_chromium(playwright):
    """The debugging address of a Chromium that is launched like every other contender's."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    options = launch_options()
    options["args"].append(f"--remote-debugging-port={port}")
    with playwright.chromium.launch(**options):
        with urlopen(f"http://127.0.0.1:{port}/json/version") as reply:
            endpoint = json.load(reply)["webSocketDebuggerUrl"]
        yield endpoint


@contextmanager
def playwright_server(playwright):
    """The address of a Playwright server with the same Chromium."""
    options = launch_options()
    executable = options["executable_path"] or playwright.chromium.executable_path
    with tempfile.TemporaryDirectory() as folder:
        config = Path(folder, "server.json")
        config.write_text(
            json.dumps({"host": "127.0.0.1", "executablePath": executable, "args": options["args"]})
        )
        command = ["playwright", "launch-server", "--browser", "chromium", "--config", config]
        with subprocess.Popen(
            [sys.executable, "-m", *command],
            stdout=subprocess.PIPE,
            text=True,
            start_new_session=True,
        ) as server:
            try:
                yield server.stdout.readline().strip()
            finally:
                os.killpg(server.pid, signal.SIGINT)


def race(browser, proxy, folder, url, rounds):
    """Each contender's median milliseconds and round trips per action."""
    trips = {"Playwright": [], "trajcache": []}

    def counted(name, flow):
        def run(page, v):
            before = proxy.round_trips
            flow(page, v)
            trips[name].append((proxy.round_trips - before) / shop.ACTIONS)

        return run

    flows = {"Playwright": shop.by_hand, "trajcache": replay.cached(folder)}
    contenders = {name: counted(name, flow) for name, flow in flows.items()}
    times = replay.race(browser, contenders, url, ROWS, rounds)
    return {name: (times[name], statistics.median(trips[name][1:])) for name in flows}


def main():
    servers = {"connect_over_cdp": debuggable_chromium, "connect": playwright_server}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--delay", type=float, default=20, help="milliseconds per round trip")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--only", nargs="*", default=list(servers), choices=list(servers))
    options = parser.parse_args()
    ensure_chromium()
    with (
        sync_playwright() as playwright,
        shop.shop(ROWS) as url,
        tempfile.TemporaryDirectory() as temporary,
    ):
        folder = Path(temporary)
        with playwright.chromium.launch(**launch_options()) as browser:
            replay.learn(browser, folder, url, ROWS)
        for way in options.only:
            with servers[way](playwright) as endpoint:
                proxy = Proxy(endpoint, options.delay / 1000)
                with getattr(playwright.chromium, way)(proxy.endpoint) as browser:
                    results = race(browser, proxy, folder, url, options.rounds)
            print(f"\n{way}, {options.delay:g} ms away, per action")
            for name, (took, trips) in results.items():
                ratio = results["Playwright"][0] / took
                print(
                    f"  {name:12}{took:8.1f} ms{trips:6.1f} round trips {ratio:5.2f}x", flush=True
                )


if __name__ == "__main__":
    main()
