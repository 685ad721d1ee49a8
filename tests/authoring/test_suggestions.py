"""Which flows a history of runs says are worth optimising."""

from datetime import datetime, timedelta

import pytest

from trajcache import Flow, Runner, StepResult, authoring
from trajcache.core.errors import Miss
from trajcache.events import Missed, StepFinished
from trajcache.flows import Settings
from trajcache.playbooks import Action, Lesson, Recording, StepKey, Trajectory, open_store

FLOW = Flow("Leaving", ["Open /", "Sign out"])
MISS = Missed(Miss("do", "Sign out", "a button", "none", 1, "0123456789abcdef"))


@pytest.fixture
def runner(tmp_path):
    learn(tmp_path / "playbooks", "agent")
    return Runner(settings=Settings(directory=tmp_path))


def learn(folder, origin):
    trajectory = Trajectory((Action("goto", argument=f"/{origin}"),), recording=Recording(origin))
    lesson = Lesson(StepKey.of("do", "Sign out"), (trajectory,))
    open_store(folder).update(lesson.key, lesson.apply)


def ran(runner, status="PASSED", *events, seconds=3, **header):
    started = datetime(2027, 1, 1) + timedelta(hours=len(runner.store.search()))
    with runner.store.start(tests=[FLOW.name], started=started, **header) as run:
        test = run.test(FLOW.name)
        for event in (*events, StepFinished(StepResult("replay", text="Sign out"))):
            test.emit(event)
        test.finish(status, seconds=seconds)


def causes(runner, flow=FLOW):
    return [suggestion.cause for suggestion in authoring.what_to_optimize(flow, runner)]


def test_a_flow_that_broke_once_and_was_mended_is_left_alone(runner):
    ran(runner)
    ran(runner, "BROKEN", MISS)
    assert causes(runner) == ["missing"]
    ran(runner)
    assert causes(runner) == []


def test_a_flaky_flow_is_suggested_until_it_has_been_optimised(runner):
    for status in ("PASSED", "FAILED") * 2:
        ran(runner, status)
    assert causes(runner) == ["flaky"]
    ran(runner, trigger="optimize")
    assert causes(runner) == []


def test_a_flow_that_has_slowed_down_is_suggested(runner):
    for seconds in (3, 3.5, 3, 9):
        ran(runner, seconds=seconds)
    assert causes(runner) == ["slow"]


def test_an_edited_flow_or_playbook_is_suggested(runner, tmp_path):
    ran(runner)
    longer = Flow(FLOW.name, [*FLOW.steps, "Expect: the page says goodbye"])
    assert causes(runner, longer) == ["edited"]
    assert causes(runner.replace(mode="cache-only"), longer) == ["uncached", "edited"]
    learn(tmp_path / "playbooks", "hand")
    assert causes(runner) == ["edited"]
