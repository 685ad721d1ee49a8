"""A real Tk program on a virtual X display. What the program saved is the judge."""

import gc
import json
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

from trajcache import CachedAgent, CacheMiss, CheckFailed
from trajcache.browsers import Command, Screen
from trajcache.core.errors import ActionError, UsageError
from trajcache.playbooks import Picture, ReadOnlyStore
from trajcache.testing import ScriptedModel, script

STEP = "Save the customer {name} of {city}"
QUESTION = "Save this customer?"
NAME, CITY, SAVE, YES, STATUS = (280, 130), (280, 174), (210, 236), (327, 348), (100, 300)


@contextmanager
def running(*command, **options):
    """A program, once it has printed a line."""
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **options) as process:
        try:
            yield process.stdout.readline().strip()
        finally:
            process.terminate()


@pytest.fixture(scope="module", autouse=True)
def display():
    xvfb = "Xvfb -displayfd 1 -screen 0 1024x700x24 -nolisten tcp -noreset".split()
    with running(*xvfb) as number, pytest.MonkeyPatch.context() as patch:
        patch.setenv("DISPLAY", f":{number}")
        yield
        gc.collect()


class Till:
    def __init__(self, folder):
        self.file = folder / "saved.jsonl"
        self.file.touch()

    def open(self, *options):
        return running(sys.executable, Path(__file__).with_name("till.py"), self.file, *options)

    def saved(self, at_least=0):
        deadline = time.monotonic() + 20
        while len(lines := self.file.read_text().splitlines()) < at_least:
            assert time.monotonic() < deadline, lines
            time.sleep(0.02)
        return [json.loads(line) for line in lines]


@pytest.fixture
def till(tmp_path):
    return Till(tmp_path)


def by_hand(task):
    if task.kind == "check":
        task.expect(STATUS)
        return
    task.fill(NAME, task.values["name"])
    task.fill(CITY, task.values["city"])
    task.click(SAVE)
    task.wait(0.5)
    task.click(YES)


@pytest.fixture(scope="module")
def playbooks(tmp_path_factory):
    folder = tmp_path_factory.mktemp("taught")
    till = Till(folder)
    with till.open(), CachedAgent(Screen.desktop(), agent=by_hand, playbooks=folder) as agent:
        agent.do(STEP, name="Ann Lee", city="Oslo")
        assert till.saved(1) == [[QUESTION, "Ann Lee", "Oslo"]]
        agent.check("The status is Done")
    return folder


def replaying(playbooks, timeout=10):
    return CachedAgent(
        Screen.desktop(), playbooks=ReadOnlyStore(playbooks), mode="cache-only", timeout=timeout
    )


@pytest.mark.parametrize(
    ("at", "name"), [("+60+50", "Bob Stone"), ("+417+263", 'Zoë "O\'Néil" 東京 Жж')]
)
def test_a_form_replays_with_new_values_wherever_its_window_is(playbooks, till, at, name):
    with till.open("--at", at), replaying(playbooks) as agent:
        result = agent.do(STEP, name=name, city="Lima")
        agent.check("The status is Done")

        assert (result.source, result.model_calls) == ("replay", 0)
        assert till.saved(1) == [[QUESTION, name, "Lima"]]


def test_traded_labels_are_refused_and_nothing_is_saved(playbooks, till):
    with till.open("--at", "+200+120", "--traded"):
        with pytest.raises(CacheMiss, match="has changed"), replaying(playbooks, 0.5) as agent:
            agent.do(STEP, name="Bob Stone", city="Lima")

        assert till.saved() == []


def test_a_dialog_that_asks_another_question_is_refused_and_nothing_is_saved(playbooks, till):
    with till.open("--at", "+200+120", "--question", "Erase this customer?"):
        with pytest.raises(CacheMiss) as raised, replaying(playbooks, 3) as agent:
            agent.do(STEP, name="Bob Stone", city="Lima")

        assert raised.value.action == 4
        assert till.saved() == []


def test_a_check_fails_when_its_place_shows_something_else(playbooks, till):
    with till.open("--status", "Failed"), replaying(playbooks, 3) as agent:
        agent.do(STEP, name="Bob Stone", city="Lima")

        with pytest.raises(CheckFailed):
            agent.check("The status is Done")


def test_the_built_in_agent_teaches_by_pictures_and_keys(till, tmp_path):
    calls = [
        script.click(at=NAME),
        script.type_keys(None, "{name}"),
        script.press("Tab"),
        script.type_keys(None, "{city}"),
        script.click(at=SAVE),
        script.call("wait", seconds=0.5),
        script.press("Enter"),
    ]
    model = ScriptedModel({STEP: calls})
    with till.open(), CachedAgent(Screen.desktop(), model=model, playbooks=tmp_path) as agent:
        agent.do(STEP, name="Ann Lee", city="Oslo")
        till.saved(1)
    with till.open("--at", "+333+222"), replaying(tmp_path) as agent:
        agent.do(STEP, name="Cy Young", city="Pune")

        assert till.saved(2) == [[QUESTION, "Ann Lee", "Oslo"], [QUESTION, "Cy Young", "Pune"]]
    assert any(isinstance(part, Picture) for part in model.requests[0].messages[0].parts)


def test_an_unknown_key_or_monitor_is_named():
    with pytest.raises(ActionError, match="no key 'Entr'"):
        Screen.desktop().perform(Command("press", text="Control+Entr"))
    with pytest.raises(UsageError, match="no monitor 7"):
        Screen.desktop(7)
