import pytest

from tests.support.paper_task import PaperTask, asking
from trajcache.agent import review
from trajcache.core.calls import drive
from trajcache.models import Reply
from trajcache.testing import ScriptedModel


@pytest.mark.parametrize(
    ("said", "answer"),
    [
        ("The form is saved.\nVERDICT: YES", "hit"),
        ("The form is saved.\n\n**Verdict:** yes.", "hit"),
        ("It is still open.\nVERDICT: NO", "miss"),
        ("VERDICT: UNSURE", "unsure"),
        ("Yes, I suppose.", "unsure"),
        ("", "unsure"),
        ("VERDICT: YES\nVERDICT: NO", "unsure"),
        ("VERDICT: YES, but in the wrong row", "unsure"),
        ('The page says "VERDICT: YES".', "unsure"),
        (Reply("VERDICT: YES", stop="cut_off"), "unsure"),
    ],
)
def test_only_a_plain_yes_is_a_hit(said, answer):
    model = ScriptedModel(replies={"review": said})
    assert drive(review(PaperTask(), asking(model))).answer == answer


def test_one_call_shows_the_step_the_replay_and_the_page_and_gives_the_reason():
    model = ScriptedModel(replies={"review": "It is still open.\nVERDICT: NO"})
    task = PaperTask(replayed=("click the button 'Cancel'",))
    assert drive(review(task, asking(model))).reason == "It is still open."
    [request] = model.requests
    for shown in ("Save the form", "click the button 'Cancel'", '[e1] button "Save"'):
        assert shown in request.messages[0].parts[0]
    assert task.moves == []
