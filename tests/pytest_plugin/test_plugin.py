"""A pytest-playwright suite that asks for ``cached_agent``, run as its authors would run it."""

import json

import pytest

from trajcache import RunStore
from trajcache.playbooks import FolderStore
from trajcache.testing import demo, serve_model

CONFTEST = """
import pytest
from trajcache import Secret
from trajcache.browsers.chromium import launch_options

@pytest.fixture(scope="session")
def browser_type_launch_args(browser_type_launch_args):
    return {**browser_type_launch_args, **launch_options()}

@pytest.fixture
def agent(cached_agent):
    cached_agent.open("/")
    cached_agent.do("Sign in as {user} with {password}", user="ada", password=Secret("hunter22"))
    return cached_agent
"""
ADDING = """
import pytest

@pytest.mark.parametrize("name", ["Acme", "Umbrella"])
def test_adding(agent, name):
    agent.do("Add a customer called {name}", name=name)

def test_without_the_fixture():
    pass
"""
ENDINGS = """
import pytest
from trajcache import CheckFailed

def test_a_plain_assert_fails(agent):
    agent.do("Open the customer {name}", name="Globex")
    assert "hunter22" == "something else"

@pytest.fixture
def audit():
    yield
    assert False

def test_a_later_teardown_fails(audit, agent):
    agent.do("Add a customer called {name}", name="Acme")

def test_skipped_on_the_way(agent):
    pytest.skip("not today")

@pytest.mark.skip(reason="never begun")
def test_skipped_before(agent):
    pass

@pytest.mark.cached_agent_args(timeout=0.3)
def test_a_failed_step_is_caught(agent):
    with pytest.raises(CheckFailed):
        agent.check("The list shows {name}", name="Nobody")

@pytest.mark.cached_agent_args(mode="sometimes")
def test_with_a_wrong_argument(cached_agent):
    pass

@pytest.mark.cached_agent_args(playbooks="unwritable")
def test_whose_playbooks_cannot_be_written(agent):
    pass
"""


@pytest.fixture
def app():
    with demo.serve() as app:
        yield app


@pytest.fixture
def run_suite(pytester, monkeypatch, app):
    pytester.makeconftest(CONFTEST)
    monkeypatch.delenv("GITHUB_STEP_SUMMARY", raising=False)
    with serve_model(demo.scripted_model()) as server:
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        yield lambda *options: pytester.runpytest_subprocess("--base-url", app.url, *options)


def statuses(folder):
    return {p.step: [t.status for t in p.trajectories] for p in FolderStore(folder).list()}


def test_a_suite_learns_under_xdist_then_replays_from_read_only_playbooks(pytester, run_suite, app):
    pytester.makepyfile(test_shop=ADDING)
    playbooks, runs = pytester.path / "cache", RunStore(pytester.path / "runs")
    where = "--trajcache-playbooks=cache"

    learned = run_suite("-n", "2", "--trajcache-model=anthropic:scripted", where)
    learned.assert_outcomes(passed=3)
    (run,) = runs.search()
    assert (run.passed, run.result_line) == (True, "2 tests · 2 passed")
    assert (run.folder / "report.html").is_file()
    learned.stdout.fnmatch_lines([f"trajcache: * {run.totals.model_calls} model calls*{run.id}"])
    assert set(statuses(playbooks)) == {
        "Sign in as {user} with {password}",
        "Add a customer called {name}",
    }

    before = {file: file.read_bytes() for file in playbooks.glob("*.json")}
    replayed = run_suite("--trajcache-mode=cache-only", "--trajcache-read-only", where)
    replayed.assert_outcomes(passed=3)
    replayed.stdout.fnmatch_lines(
        ["trajcache: 4 hits · 0 repairs · 0 model calls · $0.00 · runs/*"]
    )
    assert before == {file: file.read_bytes() for file in playbooks.glob("*.json")}
    assert [c.name for c in app.customers.values()].count("Umbrella") == 2


def test_only_a_test_that_passes_from_setup_to_teardown_saves_anything(pytester, run_suite):
    pytester.makepyfile(test_endings=ENDINGS)
    pytester.makepyprojecttoml('[tool.trajcache]\nmodel = "anthropic:scripted"\nruns = "kept"')
    (pytester.mkdir("unwritable") / ".lock").write_text("no folder can be made here")

    ended = run_suite()

    ended.assert_outcomes(passed=3, failed=1, skipped=2, errors=2)
    ended.stdout.fnmatch_lines(["trajcache: mode is one of *", "trajcache: * was not saved: *"])
    assert statuses(pytester.path / "playbooks") == {}
    (run,) = RunStore(pytester.path / "kept").search()
    assert [result.status for result in run.results] == (
        "FAILED BROKEN SKIPPED SKIPPED WARNING BROKEN PASSED".split()
    )
    assert "something else" in run.results[0].reason
    files = [file for file in run.folder.rglob("*") if file.is_file()]
    assert not any(b"hunter22" in file.read_bytes() for file in files)


def test_the_plugin_loads_and_writes_nothing_until_it_is_used(pytester):
    pytester.makepyfile("""
        import json, pathlib, sys, pytest

        @pytest.fixture
        def cached_agent():
            return "the project's own"

        def test_modules(cached_agent):
            loaded = sorted(name for name in sys.modules if name.startswith("trajcache"))
            pathlib.Path("loaded.json").write_text(json.dumps(loaded))
    """)

    ended = pytester.runpytest_subprocess()

    ended.assert_outcomes(passed=1)
    ended.stdout.no_fnmatch_line("trajcache:*")
    loaded = json.loads((pytester.path / "loaded.json").read_text())
    assert loaded == ["trajcache", "trajcache.pytest_plugin"]
    assert not (pytester.path / "runs").exists()
