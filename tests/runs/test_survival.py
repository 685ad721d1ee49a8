import errno
import os
import random
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from trajcache.core.events import ActionPerformed
from trajcache.core.pictures import Picture
from trajcache.runs import Draft, ReportWriter, RunError

WRITER = """
import os, sys
from trajcache.core.events import ActionPerformed
from trajcache.core.pictures import Picture
from trajcache.runs import RunStore

with RunStore(sys.argv[1]).start(tests=[f"t{n}" for n in range(int(sys.argv[2]))]) as run:
    exec(sys.argv[3])
    for entry in run.entries:
        test = run.test(entry)
        for n in range(20):
            picture = Picture.of(os.urandom(99))
            test.emit(ActionPerformed(n, "click", "x" * 99, "replay", picture=picture))
        print(test.finish("PASSED").status, entry.id, flush=True)
"""


def start(store, tests, prelude=""):
    command = [sys.executable, "-c", WRITER, store.folder, str(tests), prelude]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stdin=subprocess.PIPE, text=True)


@pytest.mark.parametrize("seed", range(4))
def test_a_killed_run_keeps_every_finished_test_and_shows_as_interrupted(store, seed):
    with start(store, 2000) as process:
        first = process.stdout.readline()
        assert [run.state for run in store.search()] == ["running"]
        time.sleep(random.Random(seed).uniform(0, 0.1))
        process.kill()
        finished = {line.split()[1] for line in [first, *process.stdout]}
    (run,) = store.search()
    assert finished <= {result.id for result in run.results}
    assert (run.state, run.passed, store.damaged()) == ("interrupted", False, [])
    assert run.result_line.endswith("not executed · interrupted")
    assert len(list(store.follow(run.id))) >= 22 * len(finished)


def test_a_forked_child_does_not_keep_a_killed_run_alive(store):
    fork = "if not os.fork(): print(flush=True); sys.stdin.read(); os._exit(0)\nsys.stdin.read()"
    with start(store, 1, fork) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGKILL)
        process.wait()
        assert store.search()[0].state == "interrupted"


def test_a_run_whose_conversation_cannot_grow_does_not_pass(store):
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (9000, 9000))"
    with start(store, 3, limit) as process:
        assert process.stdout.read().split()[::2] == ["PASSED", "BROKEN", "BROKEN"]
    (run,) = store.search()
    assert [result.status for result in run.results] == ["PASSED", "BROKEN", "BROKEN"]
    assert not run.passed
    assert "could not be written" in run.result_line


@pytest.mark.parametrize("room", range(1, 10))
def test_a_disk_that_fills_at_any_write_never_leaves_a_run_that_passed(store, monkeypatch, room):
    write, writes = Path.write_bytes, iter(range(room))

    def filling(path, content):
        if next(writes, None) is None:
            write(path, content[:3])
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        return write(path, content)

    def work():
        with store.start(tests=["a", "b", "c"]) as writer:
            for name in "abc":
                test = writer.test(name)
                test.emit(ActionPerformed(1, "click", "", "replay", picture=Picture.of(b"x")))
                test.finish("PASSED")

    monkeypatch.setattr(Path, "write_bytes", filling)
    with pytest.raises(RunError, match="No space left"):
        work()
    (run,) = store.search()
    assert (run.passed, run.state, store.damaged()) == (False, "interrupted", [])
    assert len(run.results) == (room - 1) // 3


def test_a_report_goes_from_queued_to_written_and_is_never_written_again(keep):
    run = keep(a="PASSED")
    states = [run.report("a").state]

    def compose():
        states.append(run.report("a").state)
        return Draft("# Report", "m", 10, 2, 0.25)

    with ReportWriter(run.folder) as reports, ReportWriter(run.folder) as rival:
        assert reports.queue("a")
        assert not rival.queue("a")
        states.append(rival.write("a", compose).state)
        states.append(reports.write("a", compose).state)
        reports.write("a", lambda: Draft("again"))
    assert states == ["none", "queued", "writing", "written"]
    assert run.report_file("a").read_text() == "# Report"
    assert (run.cost, run.cost_with_reports) == (0, 0.25)


def test_a_failed_report_can_be_written_later_and_both_attempts_cost(keep):
    run = keep(a="PASSED")
    with ReportWriter(run.folder) as reports:
        assert "ZeroDivisionError" in reports.write("a", lambda: 1 / 0).error
        assert reports.write("a", lambda: Draft(cost=0.5, error="cut off")).missing
        assert reports.write("a", lambda: Draft("text", cost=0.25)).cost == 0.75


def test_a_report_cut_off_by_a_kill_counts_as_missing(keep):
    run = keep(a="PASSED")
    script = (
        "import os, sys, pathlib; from trajcache.runs import ReportWriter\n"
        "ReportWriter(pathlib.Path(sys.argv[1])).write('a', lambda: os.kill(os.getpid(), 9))"
    )
    assert subprocess.run([sys.executable, "-c", script, run.folder], check=False).returncode == -9
    assert run.report("a").missing
