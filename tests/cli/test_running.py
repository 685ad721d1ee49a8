"""The commands that start a browser or a server."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

import pytest

TRAJCACHE = [sys.executable, "-m", "trajcache"]


@pytest.fixture
def flow(project, site):
    site.pages["/"] = "<h1>Shop</h1>"
    Path("pyproject.toml").write_text(f'[tool.trajcache]\nbase-url = "{site.url}"\nworkers = 0\n')
    Path("flows").mkdir()
    Path("flows/buy.md").write_text("# Buy [bold]milk\n\n1. Open /\n2. Buy {thing}\n")


def test_a_miss_is_in_the_json_and_the_export(trajcache, flow):
    told = trajcache("run --cache-only --var thing=milk --export junit=out.xml --json", status=1)

    (miss,) = told["misses"]
    assert (told["passed"], miss["step"], miss["edit"]) == (False, "Buy {thing}", None)
    assert Path(miss["picture"]).is_file()
    assert "<error" in Path("out.xml").read_text()
    assert "trajcache record" in trajcache("runs show")


def test_a_terminal_shows_the_step_that_is_being_done(flow):
    pty = pytest.importorskip("pty")
    Path("slow.py").write_text("def act(task):\n    task.wait(0.5)\n")
    ours, theirs = pty.openpty()
    command = [*TRAJCACHE, "run", "--agent", "slow.py:act", "--var", "thing=milk"]
    with subprocess.Popen(command, stdout=theirs, env=os.environ | {"TERM": "xterm"}) as process:
        os.close(theirs)
        shown = b""
        with os.fdopen(ours, "rb", buffering=0) as terminal:
            while b"Run: runs/" not in shown:
                shown += terminal.read(4096)

    assert process.returncode == 0
    assert b"Buy [bold]milk: Buy milk" in shown
    assert b"0 of 1 test done" in shown


def test_the_viewer_says_where_it_is_and_ends_at_ctrl_c(project):
    # A shell's background job ignores Ctrl-C, and its children inherit that.
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)
    with subprocess.Popen([*TRAJCACHE, "view", "--json"], stdout=subprocess.PIPE) as process:
        signal.signal(signal.SIGINT, inherited)
        try:
            address = json.loads(process.stdout.readline())["url"]
            with build_opener(ProxyHandler({}), HTTPCookieProcessor()).open(address) as page:
                assert b"trajcache run" in page.read()
        finally:
            process.send_signal(signal.SIGINT)

    assert process.returncode == 0


def test_the_example_harness_learns_replays_and_repairs(project):
    example = Path(__file__).parents[2] / "examples/custom_harness.py"

    told = subprocess.run([sys.executable, example], capture_output=True, text=True, check=True)

    assert told.stdout.splitlines() == [
        "First run: 1 test · 1 passed (3 by the agent)",
        "Second run: 1 test · 1 passed (3 replayed)",
        "After a redesign: 1 test · 1 passed (2 replayed · 1 repaired)",
    ]
