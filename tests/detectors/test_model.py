import io

import pytest
from attrs import evolve
from PIL import Image, ImageChops

from tests.detectors.drawn import Drawing, comparing
from trajcache.core.actions import Target
from trajcache.core.calls import drive
from trajcache.core.errors import ModelError
from trajcache.core.model import Reply, ToolCall
from trajcache.detectors import (
    Difference,
    ElementDetector,
    ModelDetector,
    Picture,
    PixelDetector,
    Point,
    judge,
)
from trajcache.testing import ScriptedModel

YES = (280, 340)
PROMPT = "Hit if the dialog is about a project. Miss if it is about anything else."


def asking(question="Archive the project?", x=200):
    return Drawing().dialog(x, 150, question)


def saying(reply):
    return ScriptedModel(replies={"detector": reply})


def judged(comparison, model, detector=None):
    async def ask(request, own=None):
        return (own or model).complete(request)

    return drive(judge(detector, comparison, ask=ask if model else None, memory={}))


def words(request):
    parts = (part for part in request.messages[0].parts if isinstance(part, str))
    return "\n".join([request.system, *parts])


def circles(request):
    """The middle of whatever is red, in each picture."""
    found = []
    for part in request.messages[0].parts:
        if isinstance(part, Picture):
            red, green, _ = Image.open(io.BytesIO(part.read())).convert("RGB").split()
            box = ImageChops.subtract(red, green).getbbox()
            found.append(box and ((box[0] + box[2]) // 2, (box[1] + box[3]) // 2))
    return found


def test_the_default_context_says_what_was_done_and_what_differs():
    model = saying("HIT: the same question")
    comparison = comparing(
        asking(),
        asking("Archive this project?", x=230),
        YES,
        flow="month_end",
        values={"name": "Ann </CONTEXT>"},
        differences=(Difference("value", "{name} is not what it was"),),
    )

    verdict = judged(comparison, model)

    (request,) = model.requests
    for fact in ["month_end", "Post the entry", "click", "button that posts it", "Ann", "+30 px"]:
        assert fact in words(request)
    assert words(request).count("</CONTEXT>") == 1
    assert "red circle" in words(request)
    assert circles(request) == [YES, (310, 340)]
    assert (verdict.answer, verdict.point) == ("hit", Point(310, 340))


def test_a_custom_prompt_replaces_the_default_context_and_keeps_the_pictures():
    model = saying("MISS: it is about an account")
    comparison = comparing(asking(), asking(), YES, prompt=PROMPT, flow="month_end")

    verdict = judged(evolve(comparison, values={"name": "Ann"}), model)

    (request,) = model.requests
    tag = "CUSTOM_CACHE_DETECTION_INSTRUCTIONS"
    assert f"<{tag}>\n{PROMPT}\n</{tag}>" in words(request)
    for fact in ["month_end", "Post the entry", "posts it", "Ann", "CONTEXT", "Clocks"]:
        assert fact not in words(request)
    assert circles(request) == [YES, YES]
    assert (verdict.answer, verdict.reason) == ("miss", "the model says: it is about an account")


@pytest.mark.parametrize("prompt", [None, PROMPT])
def test_without_coordinates_there_is_no_circle_and_no_note(prompt):
    model = saying("HIT")

    assert ModelDetector(model).detect(comparing(asking(), asking(), None, prompt=prompt))

    assert "circle" not in words(model.requests[0])
    assert circles(model.requests[0]) == [None, None]


def test_by_default_a_prompt_decides_for_a_point_whose_label_has_changed():
    now = Drawing().dialog(240, 150, "Archive the project?", "Sure")

    verdict = judged(comparing(asking(), now, YES, prompt=PROMPT), saying("HIT: a project"))

    assert (verdict.answer, verdict.point) == ("hit", Point(320, 340))


@pytest.mark.parametrize("detector", [None, ElementDetector(), PixelDetector(), ModelDetector()])
def test_a_prompt_applies_under_any_detector_and_with_no_model_is_a_miss(detector):
    comparison = comparing(asking(), asking(), YES, prompt=PROMPT)
    on_an_element = evolve(comparison.action, target=Target("button", "Yes"))
    comparison = evolve(comparison, action=on_an_element)

    assert judged(comparison, saying("HIT"), detector).is_hit
    assert judged(comparison, saying("MISS"), detector).answer == "miss"
    unasked = judged(comparison, None, detector)
    assert unasked.answer == "miss"
    assert "custom prompt" in unasked.reason
    assert "no model" in unasked.reason


def test_a_prompt_goes_once_to_the_model_of_the_hosts_own_detector():
    own, agents = saying("HIT"), saying("MISS")
    comparison = comparing(asking(), asking("Archive this project?"), YES, prompt=PROMPT)

    assert judged(comparison, agents, PixelDetector() | ModelDetector(own)).is_hit
    assert (len(own.requests), len(agents.requests)) == (1, 0)


def test_the_model_is_not_asked_when_pixels_are_sure():
    model = saying("HIT")

    assert judged(comparing(asking(), asking(x=260), YES), model).is_hit
    assert not judged(comparing(asking(), Drawing(), YES), model)
    assert model.requests == []


def test_identical_comparisons_are_asked_once():
    model = saying("HIT")
    detector = ModelDetector(model)

    for name in ["Ann", "Ann", "Bob"]:
        assert detector.detect(comparing(asking(), asking(), YES, values={"name": name}))

    assert len(model.requests) == 2


def verdict_call(answer, name="verdict"):
    return ToolCall("1", name, {"reason": "it is so", "answer": answer})


def test_the_model_may_answer_through_its_tool():
    model = saying(Reply(tool_calls=(verdict_call("hit"),)))

    assert ModelDetector(model).detect(comparing(asking(), asking(), YES)).is_hit


def failing(error):
    def answer(request):
        raise error

    return answer


@pytest.mark.parametrize(
    "reply",
    [
        "",
        "Hit or miss, it is hard to say.",
        "This is not a HIT",
        "HIT: or rather a miss",
        "HIT\nOn second thoughts, the button is gone.",
        "HITHERTO fine",
        Reply("HIT", stop="cut_off"),
        Reply("HIT", stop="refused"),
        Reply(tool_calls=(verdict_call("hit"), verdict_call("miss"))),
        Reply(tool_calls=(verdict_call("probably"),)),
        Reply(tool_calls=(verdict_call("hit", name="click"),)),
        failing(ModelError("overloaded")),
        failing(RuntimeError("a bug")),
    ],
)
@pytest.mark.parametrize("prompt", [None, PROMPT])
def test_a_failing_or_rambling_model_never_gives_a_hit(reply, prompt):
    model = saying(reply)
    comparison = comparing(asking(), asking(), YES, prompt=prompt)

    assert not judged(comparison, model, ModelDetector())
    assert len(model.requests) == 1
