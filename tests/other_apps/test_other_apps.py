"""Flows on apps that other people wrote, each judged by the app's own data: see its ``flow``.

The apps are installed from npm and PyPI, so these tests run only when asked for, with
``nox -s apps``. TRAJCACHE_REPLAYS says how often a repeated replay is made.
"""

import itertools
import os
import shutil

import pytest
from attrs import evolve, frozen

from tests.other_apps import mui, tiddlywiki, wagtail
from tests.other_apps.delays import delayed
from trajcache import CachedAgent
from trajcache.events import ActionPerformed, Missed

pytestmark = pytest.mark.timeout(3600)
REPLAYS = int(os.environ.get("TRAJCACHE_REPLAYS", "20"))
NUMBERS = itertools.count(1)


@frozen
class Trial:
    """An app's module, one of its releases as it runs, and the playbooks to use on it."""

    module: object
    app: object
    playbooks: object

    def run(self, page, **settings):
        """Run the flow with values that it has not had before, and give the events."""
        events = []
        page.context.clear_cookies()
        usual = {"mode": "cache-only", "base_url": self.app.url, "timeout": 30}
        with CachedAgent(
            page,
            agent=self.module.teacher,
            playbooks=self.playbooks,
            on_event=events.append,
            **usual | settings,
        ) as agent:
            self.module.flow(agent, self.app, next(NUMBERS))
        return events


def sources(events):
    """Who did each action on the app, leaving out looking and getting about."""
    actions = (event for event in events if isinstance(event, ActionPerformed))
    return [a.source for a in actions if a.verb not in ("goto", "scroll", "expect", "read")]


@pytest.fixture(
    scope="module", params=[mui, tiddlywiki, wagtail], ids=["mui", "tiddlywiki", "wagtail"]
)
def taught(request, browser, tmp_path_factory):
    """The old release, on which the flow has been learned and then proved."""
    module = request.param
    with module.running(module.OLD) as app, browser.new_context() as context:
        trial = Trial(module, app, tmp_path_factory.mktemp("playbooks"))
        page = context.new_page()
        assert sources(trial.run(page, mode="auto")).count("agent") >= 12
        trial.run(page)
        page.close()
        yield trial


def test_every_step_replays_again_and_again_with_new_values(page, taught):
    for _ in range(REPLAYS):
        assert set(sources(taught.run(page))) == {"replay"}


def test_every_step_replays_on_a_slow_processor_with_answers_delayed_at_random(page, taught):
    page.context.new_cdp_session(page).send("Emulation.setCPUThrottlingRate", {"rate": 4})
    with delayed(taught.app.url, most=0.3) as url:
        for _ in range(REPLAYS):
            assert set(sources(taught.run(page, base_url=url))) == {"replay"}


def test_a_new_release_replays_nine_actions_in_ten_and_after_one_repair_all(page, taught, tmp_path):
    module = taught.module
    playbooks = shutil.copytree(taught.playbooks, tmp_path / "playbooks")
    with module.running(module.NEW) as app:
        trial = evolve(taught, app=app, playbooks=playbooks)
        events = trial.run(page, mode="auto", timeout=10)
        assert set(sources(trial.run(page))) == {"replay"}
    actions = sources(events)
    misses = "\n".join(str(event.miss) for event in events if isinstance(event, Missed))
    print(f"{actions.count('replay')} of {len(actions)} actions replayed\n{misses}")
    assert actions.count("replay") >= 0.9 * len(actions)
