"""Detectors and prompts in a real replay. What the page received is the judge."""

import json
import runpy
from pathlib import Path

import pytest

from trajcache import CachedAgent, CacheDetector, CacheMiss, Step, Verdict
from trajcache.detectors import ElementDetector, Picture
from trajcache.testing import ScriptedModel

STEP = "Send the invoice"
PROMPT = "Hit if the invoice is a draft. Miss otherwise."
INVOICE = "<script>sent = 0</script><h1>Invoice</h1><button onclick='sent++'>Send</button>"
EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture
def playbooks(page, tmp_path):
    page.set_content(INVOICE)
    with CachedAgent(
        page, agent=lambda task: task.click(page.get_by_role("button")), playbooks=tmp_path
    ) as agent:
        agent.do(STEP)
    page.set_content(INVOICE)
    return tmp_path


def replay(page, playbooks, step=STEP, **options):
    with CachedAgent(page, playbooks=playbooks, mode="cache-only", timeout=1, **options) as agent:
        return agent.do(step)


def test_a_steps_detector_takes_the_place_of_the_agents(page, playbooks):
    seen = []

    class Watches(CacheDetector):
        def detect(self, comparison):
            seen.append((comparison.element.name, comparison.current.screenshot))
            return Verdict.hit()

    class Never(CacheDetector):
        def detect(self, comparison):
            return Verdict.miss("not today")

    with pytest.raises(CacheMiss, match="not today"):
        replay(page, playbooks, detector=ElementDetector() & Never())
    replay(page, playbooks, Step(STEP, detector=Watches()), detector=Never())

    assert (page.evaluate("sent"), seen) == (1, [("Send", None)])


def test_a_prompt_written_into_the_file_is_the_models_only_rule(page, playbooks):
    (file,) = playbooks.glob("*.json")
    playbook = json.loads(file.read_text())
    snapshot = playbook["trajectories"][0]["actions"][0]["pre_check_snapshot"]
    snapshot["custom_cache_detection_instructions"] = PROMPT
    file.write_text(json.dumps(playbook))
    model = ScriptedModel(replies={"detector": ["MISS: it is paid", "HIT: a draft"]})

    with pytest.raises(CacheMiss, match="no model"):
        replay(page, playbooks)
    with pytest.raises(CacheMiss, match="it is paid"):
        replay(page, playbooks, model=model)
    result = replay(page, playbooks, model=model)

    assert (page.evaluate("sent"), result.model_calls) == (1, 1)
    parts = model.requests[1].messages[0].parts
    assert PROMPT in parts[0]
    assert "red circle" in parts[0]
    assert sum(isinstance(part, Picture) for part in parts) == 2
    assert STEP not in repr(model.requests)


def test_the_prompt_example_puts_a_prompt_on_an_action(page, playbooks):
    runpy.run_path(EXAMPLES / "custom_prompts.py")["main"](str(playbooks), STEP, "1", "form")

    with pytest.raises(CacheMiss, match="custom prompt"):
        replay(page, playbooks)


@pytest.mark.parametrize(
    ("example", "printed"),
    [
        ("custom_detector.py", "miss 'Delete customer' is not replayed on shop.example"),
        ("custom_backend.py", "replay: [('Post', '99.00')]\nrefused"),
    ],
)
def test_the_examples_do_what_they_say(example, printed, capsys):
    runpy.run_path(EXAMPLES / example, run_name="__main__")

    assert printed in capsys.readouterr().out
