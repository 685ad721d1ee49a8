import json
import pickle

import pytest
from anthropic.types import Message
from hypothesis import given
from hypothesis import strategies as st
from openai.types.chat import ChatCompletion
from openai.types.responses import Response

from tests.support.paper_task import PaperTask
from trajcache.core.browser import Observation
from trajcache.core.errors import ActionError, ModelError, StepFailed
from trajcache.core.secrets import Secret
from trajcache.core.task import MoveResult
from trajcache.models import Picture, Reply, Request, Tool, ToolCall, ToolResult, UserMessage
from trajcache.testing import ScriptedModel, serve_model, wire
from trajcache.testing.script import call, click, drag, expect, fill, place, read

PAGE = Observation(
    text="""\
[e1] heading "Save"
[e2] field "EMAIL:" value=""
[e3] button "Save"
[e4] table
  [e5] row
    [e6] cell "Name"
    [e7] cell "Status"
  [e8] row
    [e9] cell "Mary Ann Lee"
    [e10] cell "Paused"
    [e11] button "Delete"
  [e12] row
    [e13] cell "Ann Lee"
    [e14] cell "Active"
    [e15] button "Delete"
[e16] dialog "Order 17"
  [e17] text "Total"
  [e18] text "$5"
  [f1e3] button "Delete"
"""
)
WIRES = ["anthropic", "openai", "openai-compatible"]


def moves(*script, step="Go", **task):
    return PaperTask(**{"instruction": step, "page": PAGE} | task).done_by(
        ScriptedModel({step: script})
    )


@pytest.mark.parametrize(
    ("scripted", "target"),
    [
        (click("save"), "e3"),
        (click("Save", kind="heading"), "e1"),
        (click(("Store", "Save")), "e3"),
        (fill("Email", "x"), "e2"),
        (click("Delete", row="Ann Lee"), "e15"),
        (click("Delete", within="Order {*}"), "f1e3"),
        (click("Delete", within="dialog"), "f1e3"),
        (click("Delete", nth=0), "e11"),
        (read(row="Ann Lee", column="Status"), "e14"),
        (read(after="Total"), "e18"),
        (expect(text="Ann Lee", kind="table"), "e4"),
        (expect(url="/users"), None),
        (click(at=(5, 6)), (5, 6)),
        (drag("Save", to=place(kind="table"), kind="button"), "e3"),
    ],
)
def test_a_target_is_picked_from_the_outline_that_was_sent(scripted, target):
    assert [move.target for move in moves(scripted)] == [target]


def test_it_fails_the_step_rather_than_guess():
    with pytest.raises(StepFailed, match="finds 3 things on the page for 'Delete'"):
        moves(click("Delete"))
    with pytest.raises(StepFailed, match="finds nothing on the page for 'Delete', row='Ann'"):
        moves(click("Delete", row="Ann"))
    with pytest.raises(StepFailed, match='no script for "Dance"'):
        moves(click("Save"), instruction="Dance")


def test_an_error_from_an_action_fails_the_step():
    def react(_):
        raise ActionError("Save is disabled")

    with pytest.raises(StepFailed, match=r"^Save is disabled$"):
        moves(click("Save"), react=react)


def test_it_searches_for_a_target_that_the_outline_does_not_show():
    task = PaperTask("Go", Observation(text='[e1] text "Loading"'))
    with pytest.raises(StepFailed):
        task.done_by(ScriptedModel({"Go": [click("Delete", row="Zoe")]}))
    assert (task.searches, task.waits) == (["Zoe"], [0.5, 0.5])


def test_what_is_optional_and_absent_is_passed_over():
    assert len(moves(click("Accept", optional=True), click("Save"))) == 1
    assert moves(click("Accept"), optional=True) == []


@given(st.text(), st.text())
def test_values_are_typed_as_they_are(first, last):
    typed = moves(
        fill("Email", "{first}"),
        fill("Email", "{last}"),
        step="Add {first} {last}",
        instruction=f"Add {first} {last}",
        values={"first": first, "last": last},
    )
    assert [move.text for move in typed] == [first, last]


@given(st.text(min_size=1).filter(lambda name: name.strip()))
def test_any_name_in_an_outline_can_be_aimed_at(name):
    page = Observation(text=f"[e1] button {json.dumps(name, ensure_ascii=False)}")
    task = {"instruction": f"Press {name}", "values": {"name": name}, "page": page}
    assert moves(click("{name}"), step="Press {name}", **task)[0].target == "e1"


def test_the_most_specific_script_is_followed_and_a_secret_is_typed_as_its_placeholder():
    model = ScriptedModel(
        {"Sign in {how}": [click("Save")], "Sign in with {key}": [fill("Email", "{key}")]}
    )
    task = PaperTask("Sign in with {password}", PAGE, values={"password": Secret("hunter22")})
    assert [move.text for move in task.done_by(model)] == ["{password}"]


def test_what_was_read_or_returned_can_be_typed_later():
    made = moves(
        read("$5", into="total"),
        call("convert", amount="{total}", into="euros"),
        fill("Email", "{euros}"),
        tools=(Tool("convert", "", {}),),
        react=lambda move: MoveResult({"read": "$5", "tool": "€4"}.get(move.verb)),
    )
    assert (made[1].arguments, made[2].text) == ({"amount": "$5"}, "€4")


@pytest.mark.parametrize("banner", [(), ("click the button 'Accept'",)])
def test_it_goes_on_from_where_a_replay_stopped(banner):
    script = (click("Accept", optional=True), fill("Email", "x"), click("Save"))
    made = moves(*script, replayed=(*banner, "fill the field 'Email' with 'x'"))
    assert [move.verb for move in made] == ["click"]


def test_fixed_replies_come_in_order_and_requests_are_kept_through_pickling():
    model = ScriptedModel({"Go": [click("Save")]}, replies={"report": ["One", "Two"]}, cost=0.5)
    request = Request("", (), purpose="report")
    assert model.complete(request).text == "One"
    model = pickle.loads(pickle.dumps(model))
    assert [model.complete(request).text for _ in range(2)] == ["Two", "Two"]
    assert (len(model.requests), model.complete(request).cost) == (3, 0.5)


@pytest.mark.parametrize("provider", WIRES)
def test_a_script_runs_the_same_over_http(provider):
    model = ScriptedModel({"Go": [fill("Email", "Zoë"), click("Delete", row="Ann Lee")]})
    with serve_model(model) as server:
        over_http = PaperTask("Go", PAGE).done_by(server.model(provider))
    assert len(server.received) == 3
    assert over_http == PaperTask("Go", PAGE).done_by(model)


@pytest.mark.parametrize("provider", WIRES)
def test_the_served_model_is_asked_what_the_backend_was(provider):
    turn = Reply("On it", (ToolCall("a", "look", {"find": "x"}), ToolCall("b", "done")))
    results = ToolResult("a", "OK."), ToolResult("b", "Error: no", is_error=True)
    messages = (UserMessage(("Go", Picture.of(b"\x89PNG"))), turn, *results)
    request = Request("Be careful", messages, (Tool("look", "Look.", {"type": "object"}),))
    model = ScriptedModel(replies={"agent": "Hi"})
    with serve_model(model) as server:
        server.model(provider).complete(request)
    assert model.requests == [request]


def test_a_fault_of_the_served_model_reaches_the_caller():
    with serve_model(ScriptedModel()) as server, pytest.raises(ModelError, match="Give it replies"):
        server.model("openai").complete(Request("", (), (Tool("look", "", {}),)))


@pytest.mark.parametrize("stop", ["end", "cut_off", "refused"])
def test_the_servers_answers_fit_the_sdk_types(stop):
    reply = Reply("On it", (ToolCall("a", "look", {"find": "x"}),), stop)
    named = {"model": "scripted"}
    message = Message.model_validate(wire.write_message(reply) | named)
    response = Response.model_validate(wire.write_response(reply) | named)
    chat = ChatCompletion.model_validate(wire.write_chat(reply) | named)
    assert message.content[0].text == response.output_text == chat.choices[0].message.content
