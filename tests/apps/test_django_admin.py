"""Real Django admin. Its database is the judge: see the assertions in ``life_of_a_user``.

With TRAJCACHE_THOROUGH=1 every repeated replay is made 20 times.
"""

import itertools
import shutil
from contextlib import contextmanager

import pytest

from tests.apps import django_flow as flow
from tests.support.django_admin import PASSWORD, django_admin
from tests.support.loops import with_async_browser
from tests.support.thorough import THOROUGH
from trajcache import CacheMiss, CheckFailed, OutcomeUnknown, StepFailed
from trajcache.events import ActionPerformed, Missed, ModelCalled, StepFinished
from trajcache.playbooks import FolderStore
from trajcache.testing import serve_model

pytestmark = pytest.mark.timeout(900)
NUMBERS = itertools.count(1)
PATIENCE = 3
"""Seconds per action where a miss is expected, since a miss takes them all."""


def of(kind, events):
    return [event for event in events if isinstance(event, kind)]


def sources(events):
    return [event.result.source for event in of(StepFinished, events)]


def files(folder):
    return {path.name: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def assert_replayed(events):
    assert set(sources(events)) == {"replay"}
    assert not of(ModelCalled, events)


@contextmanager
def taught(release, browser, playbooks):
    """A site on which the flow has been learned over HTTP, and then proved."""
    with django_admin(release) as admin, browser.new_context() as context:
        page = context.new_page()
        with serve_model(flow.scripted_model()) as server:
            model = server.model("anthropic")
            events = flow.run(page, admin, next(NUMBERS), playbooks=playbooks, model=model)
        assert set(sources(events)) == {"agent"}
        assert len(of(ActionPerformed, events)) >= 12
        admin.prompts = "".join(request.body for request in server.received)
        assert_replayed(
            flow.run(page, admin, next(NUMBERS), playbooks=playbooks, mode="cache-only")
        )
        admin.playbooks = playbooks
        yield admin


@pytest.fixture(scope="module")
def current(browser, tmp_path_factory):
    with taught("6.1", browser, tmp_path_factory.mktemp("playbooks")) as admin:
        yield admin


@pytest.fixture(scope="module")
def old(browser, tmp_path_factory):
    with taught("3.2", browser, tmp_path_factory.mktemp("playbooks")) as admin:
        yield admin


@pytest.fixture
def admin(current):
    yield current
    current.set_faults()


def replay(page, admin, **settings):
    settings = {"playbooks": admin.playbooks, "mode": "cache-only"} | settings
    return flow.run(page, admin, next(NUMBERS), **settings)


def test_every_step_is_proven_and_holds_no_secret_and_none_of_one_runs_data(admin):
    playbooks = FolderStore(admin.playbooks).list()
    assert [[t.status for t in p.trajectories] for p in playbooks] == [["proven"]] * len(
        flow.SCRIPTS
    )
    text = "".join(path.read_text() for path in admin.playbooks.rglob("*.json"))
    for secret in (PASSWORD, flow.USER_PASSWORD):
        assert secret not in text + admin.prompts
    for data in (admin.history()[0][1], "@example.test", "127.0.0.1"):
        assert data not in text


def test_it_replays_again_and_again_with_new_values_and_writes_no_playbook(page, admin):
    before = files(admin.playbooks)
    for _ in range(20 if THOROUGH else 3):
        assert_replayed(replay(page, admin))
    assert files(admin.playbooks) == before


def test_it_replays_again_and_again_on_an_async_page(admin):
    async def replays(browser):
        page = await browser.new_page()
        settings = {"playbooks": admin.playbooks, "mode": "cache-only"}
        for _ in range(20 if THOROUGH else 3):
            assert_replayed(await flow.run_async(page, admin, next(NUMBERS), **settings))

    with_async_browser(replays)


def test_it_replays_on_a_slow_processor_with_answers_delayed_at_random(page, old):
    page.context.new_cdp_session(page).send("Emulation.setCPUThrottlingRate", {"rate": 4})
    old.set_faults(delay=0.3)
    for _ in range(20 if THOROUGH else 1):
        assert_replayed(replay(page, old, timeout=30))
    old.set_faults()


@pytest.mark.parametrize("mode", ["cache-only", "auto"])
@pytest.mark.parametrize("saves", ["crash", "lost"])
def test_a_broken_app_fails_the_flow_and_changes_no_playbook(page, admin, saves, mode):
    before, users = files(admin.playbooks), admin.users().keys()
    admin.set_faults(saves=saves)
    errors = OutcomeUnknown if saves == "crash" else (CacheMiss, CheckFailed, StepFailed)
    with pytest.raises(errors):
        replay(page, admin, mode=mode, model=flow.scripted_model(), timeout=PATIENCE)
    assert files(admin.playbooks) == before
    assert admin.users().keys() == users


@pytest.mark.skipif(not THOROUGH, reason="the repair loop's test covers this in the usual run")
def test_a_renamed_button_is_a_miss_and_then_a_repair_of_only_the_steps_that_press_it(
    page, admin, tmp_path
):
    playbooks = shutil.copytree(admin.playbooks, tmp_path / "playbooks")
    history = admin.history()
    admin.set_faults(renamed={"Save": "Store"})

    with pytest.raises(CacheMiss, match="Save"):
        replay(page, admin, playbooks=playbooks, timeout=PATIENCE)
    assert admin.history() == history

    with serve_model(flow.scripted_model()) as server:
        settings = {"mode": "auto", "model": server.model("openai"), "timeout": PATIENCE}
        events = replay(page, admin, playbooks=playbooks, **settings)
    assert sorted(sources(events)) == ["repair"] * 2 + ["replay"] * (len(flow.SCRIPTS) - 2)
    assert [a.verb for a in of(ActionPerformed, events) if a.source == "agent"] == ["click"] * 2
    assert_replayed(replay(page, admin, playbooks=playbooks))


@pytest.mark.parametrize("release", ["4.2", "6.1"])
def test_what_was_taught_on_an_old_release_replays_on_a_new_one(page, old, release, tmp_path):
    playbooks = shutil.copytree(old.playbooks, tmp_path / "playbooks")
    with django_admin(release) as admin, serve_model(flow.scripted_model()) as server:
        admin.playbooks = playbooks
        model = server.model("openai-compatible")
        events = replay(page, admin, mode="auto", model=model, timeout=PATIENCE)
        actions = [action.source for action in of(ActionPerformed, events)]
        misses = "\n".join(str(event.miss) for event in of(Missed, events))
        assert actions.count("replay") >= 0.9 * len(actions), misses
        assert_replayed(replay(page, admin))
        assert len(admin.history()) == 6
