import time
import traceback
from email.utils import formatdate
from types import SimpleNamespace

import pytest

from trajcache.core.errors import ModelError
from trajcache.models import Request, UserMessage, transport

HELLO = Request("", (UserMessage(("Hello",)),))


def error(status, message, headers=None, **more):
    return status, {"error": {"message": message, **more}}, headers or {}


@pytest.fixture(autouse=True)
def pauses(monkeypatch):
    pauses = []
    monkeypatch.setattr(transport, "time", SimpleNamespace(sleep=pauses.append, time=time.time))
    return pauses


def test_passing_faults_are_tried_again_with_growing_pauses(provider, pauses):
    faults = [error(status, "Busy") for status in (408, 409, 429, 529)]
    provider.answers += [*faults, (502, "<h1>Bad gateway</h1>", {}), None]
    assert provider.model(retries=6).complete(HELLO).text == "Hi"
    assert len(pauses) == 6
    assert pauses == sorted(pauses)


def test_the_pause_that_the_server_asks_for_is_kept(claude, pauses):
    claude.answers += [
        error(429, "Slow down", {"retry-after": "7"}),
        error(429, "Slow down", {"retry-after-ms": "1500", "retry-after": "2"}),
        error(503, "Slow down", {"retry-after": formatdate(time.time() + 90, usegmt=True)}),
        error(503, "Slow down", {"retry-after": "soon"}),
    ]
    claude.model().complete(HELLO)
    assert pauses[:2] == [7, 1.5]
    assert 30 < pauses[2] <= 90
    assert pauses[3] <= 4


def test_the_last_failure_is_reported_when_the_tries_run_out(provider):
    provider.answers += [error(529, "Overloaded")] * 9
    with pytest.raises(ModelError, match=r"answered 529: Overloaded\n  next: Try again later"):
        provider.model(retries=2).complete(HELLO)
    assert len(provider.requests) == 3


@pytest.mark.parametrize(
    ("answer", "advice"),
    [
        (error(429, "Quota exceeded", code="insufficient_quota"), "add credit"),
        (error(429, "Cap", details={"error_code": "enforced_spend_limit_reached"}), "add credit"),
        (error(400, "You have reached your specified API usage limits."), "add credit"),
        (error(402, "Pay up"), "add credit"),
        (error(429, "Slow down", {"retry-after": "3600"}), "in 3600 seconds"),
        (error(500, "No use", {"x-should-retry": "false"}), "No use"),
        (error(401, "Invalid key"), "Check the key in api_key="),
        (error(404, "model: some-model"), "has a model named 'some-model'"),
        (error(400, "No such thing", code="model_not_found"), "has a model named 'some-model'"),
        ((400, [{"error": {"message": "In a list"}}], {}), "400: In a list\n"),
        ((400, {"error": "Just text"}, {}), "400: Just text\n"),
        ((200, "<html>A web page</html>", {}), "A web page"),
        ((200, {"unexpected": True}, {}), "not a reply"),
        ((200, [], {}), "not a reply"),
        ((307, "", {"location": "/elsewhere"}), "answered 307"),
    ],
)
def test_a_final_failure_is_not_tried_again_and_says_what_to_do(gpt, answer, advice):
    gpt.answers.append(answer)
    with pytest.raises(ModelError) as raised:
        gpt.model().complete(HELLO)
    assert advice in str(raised.value)
    assert len(gpt.requests) == 1


def test_a_server_that_never_answers_is_named(local):
    local.answers += [None, None]
    with pytest.raises(ModelError, match=r"at 127\.0\.0\.1:\d+ did not answer.*\n.*is running"):
        local.model(retries=1).complete(HELLO)


def test_a_key_that_the_server_echoes_is_in_no_error(provider):
    provider.answers.append(error(401, f"Incorrect API key provided: {provider.key}"))
    model = provider.model()
    with pytest.raises(ModelError, match="Incorrect API key provided") as raised:
        model.complete(HELLO)
    shown = (*traceback.format_exception(raised.value), repr(model), repr(vars(model)))
    assert provider.key not in "".join(shown)


def test_a_key_pasted_with_spaces_around_it_works(provider):
    provider.model(api_key=f" {provider.key}\r\n").complete(HELLO)
    assert provider.requests[0].headers["authorization"] == f"Bearer {provider.key}"


@pytest.mark.parametrize("key", ["sk-first\nsecond", "“sk-first”"])
def test_a_mangled_key_is_refused_without_being_shown(provider, key):
    with pytest.raises(ModelError, match="Copy it again") as raised:
        provider.model(api_key=key).complete(HELLO)
    assert "sk-first" not in str(raised.value)
    assert not provider.requests
