import errno
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager, suppress
from multiprocessing import get_context
from pathlib import Path

import pytest

from tests.flows.shop import statuses, write
from trajcache.core.events import ActionPerformed
from trajcache.flows import Device, RunInterrupted, Settings
from trajcache.runs import RunError

PROJECT = Path(__file__).parents[2]


@pytest.mark.parametrize("pool", ["own", "standard"])
def test_a_dead_worker_leaves_its_test_broken_and_the_others_go_on(runner, site, pool):
    write(a="Add A; Kill the worker", b="Add B", teardown="Remove B")
    with ProcessPoolExecutor(1, get_context("spawn")) as executor:
        run = runner.replace(workers=1, executor=executor if pool == "standard" else None).run()
    assert statuses(run) == {"a": "BROKEN", "b": "PASSED"}
    assert "worker died" in run.results[0].reason
    assert len(run.results[0].steps) == 1
    assert site.log == ["guest add A", "guest add B", "guest remove B"]


def test_after_a_browser_crash_the_teardown_has_a_new_browser_with_the_sign_in(runner, site):
    sign_in = "Sign in with {$SHOP_PASSWORD}"
    write(a=f"{sign_in}; Add {{@unique}}; Kill the browser; ## Teardown; Remove {{@unique}}")
    write(b="Add B")
    run = runner.run()
    assert statuses(run) == {"a": "BROKEN", "b": "PASSED"}
    assert [line.split()[:2] for line in site.log[:2]] == [["ada", "add"], ["ada", "remove"]]
    assert site.items == ["B"]


def test_a_browser_that_cannot_be_had_breaks_the_test_and_leaks_no_token(runner, site, monkeypatch):
    write(a="Add A")
    monkeypatch.setenv("TOKEN", "t0ken-value")
    remote = Device(endpoint=f"{site.url}/no-browser?token={{$TOKEN}}")
    run = runner.replace(settings=Settings(devices={"remote": remote})).run(device="remote")
    assert statuses(run) == {"a": "BROKEN"}
    assert not [p for p in run.folder.rglob("*") if p.is_file() and b"t0ken" in p.read_bytes()]


def test_on_a_full_disk_no_more_tests_start_and_every_teardown_runs(runner, site, monkeypatch):
    write(a="Open /", b="Add B; ## Teardown; Remove B", c="Add C", teardown="Remove all")
    write_bytes = Path.write_bytes

    def filling(path, content):
        if site.log:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        return write_bytes(path, content)

    monkeypatch.setattr(Path, "write_bytes", filling)
    with pytest.raises(RunError, match="No space left"):
        runner.run()
    (run,) = runner.store.search()
    assert (run.passed, statuses(run)) == (False, {"a": "PASSED"})
    assert site.log == ["guest add B", "guest remove B", "guest remove all"]


def test_a_keyboard_interrupt_in_an_agent_stops_the_run(runner):
    def agent(task):
        raise KeyboardInterrupt

    write(a="Add A", b="Add B")
    with pytest.raises(RunInterrupted) as raised:
        runner.replace(agent=agent).run()
    assert raised.value.run.result_line == "1 test · 1 broken · 1 not executed · interrupted"


@contextmanager
def busy_run(runner, site):
    """A Runner in a process group of its own, once its second flow is in the middle of a step."""
    write(a="Add A", b="Add B; Keep busy; ## Teardown; Remove B", c="Add C", teardown="Remove A")
    script = (
        "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "from tests.flows.shop import clerk; from trajcache.flows import Runner\n"
        f"Runner(agent=clerk, base_url={site.url!r}, workers=1).run()"
    )
    environment = os.environ | {"PYTHONPATH": str(PROJECT)}
    command = [sys.executable, "-c", script]
    with subprocess.Popen(command, env=environment, start_new_session=True) as process:
        try:
            while not any(len([*run.events(ActionPerformed)]) > 4 for run in runner.store.search()):
                assert process.poll() is None
                time.sleep(0.05)
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def test_ctrl_c_stops_the_flow_runs_every_teardown_and_keeps_what_finished(runner, site):
    with busy_run(runner, site) as process:
        os.killpg(process.pid, signal.SIGINT)
        assert process.wait(60) != 0
    (run,) = runner.store.search()
    assert (run.state, statuses(run)) == ("interrupted", {"a": "PASSED", "b": "BROKEN"})
    assert site.log == ["guest add A", "guest add B", "guest remove B", "guest remove A"]
    assert (run.folder / "summary_report.md").exists()


def test_a_worker_whose_runner_is_killed_tears_its_flow_down(runner, site):
    with busy_run(runner, site) as process:
        process.kill()
        while "B" in site.items:
            time.sleep(0.05)
    (run,) = runner.store.search()
    assert run.result_line == "1 test · 1 passed · 2 not executed · interrupted"
    assert not run.passed
