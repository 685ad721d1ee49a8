"""Requests and replies, held against the types of the vendors' own SDKs."""

import json
from collections.abc import Iterator
from functools import cache

import anthropic
import pytest
from anthropic.types.message_create_params import MessageCreateParamsNonStreaming
from openai.types.chat import ChatCompletion
from openai.types.chat.completion_create_params import CompletionCreateParamsNonStreaming
from openai.types.responses import Response
from openai.types.responses.response_create_params import ResponseCreateParamsNonStreaming
from pydantic import TypeAdapter, ValidationError

from trajcache.models import (
    Anthropic,
    OpenAI,
    OpenAICompatible,
    Picture,
    Reply,
    Request,
    Tool,
    ToolCall,
    ToolResult,
    Usage,
    UserMessage,
)
from trajcache.testing import ScriptedModel, serve_model

PICTURE = Picture.of(b"\x89PNG not much of one")
CLICK = Tool("click", "Click.", {"type": "object", "properties": {"target": {"type": "string"}}})
OPENING = UserMessage(("Save the form", PICTURE))
CALLS = (ToolCall("a", "click", {"target": "e1"}), ToolCall("b", "click", {"target": "e2"}))
RESULTS = (ToolResult("a", "OK.", PICTURE), ToolResult("b", "Error: covered", is_error=True))
CONVERSATION = Request("Be careful.", (OPENING, Reply("On it.", CALLS), *RESULTS), (CLICK,))
PARAMETERS = {
    Anthropic: MessageCreateParamsNonStreaming,
    OpenAI: ResponseCreateParamsNonStreaming,
    OpenAICompatible: CompletionCreateParamsNonStreaming,
}


@cache
def adapter(backend):
    return TypeAdapter(PARAMETERS[backend])


def by_the_sdk(provider, body=None):
    """The last body as the SDK's types read it. They check an iterable only once it is consumed."""

    def consumed(value):
        if isinstance(value, dict):
            return {key: consumed(item) for key, item in value.items()}
        return [*map(consumed, value)] if isinstance(value, list | Iterator) else value

    return consumed(adapter(provider.backend).validate_python(body or provider.body))


def continued(provider, answer):
    """The reply to ``answer``, after it has been sent back with results for its calls."""
    provider.answers.append(answer)
    model = provider.model()
    reply = model.complete(Request("", (OPENING,), (CLICK,)))
    results = [ToolResult(call.id, "OK.") for call in reply.tool_calls] or [UserMessage(("Go on",))]
    model.complete(Request("", (OPENING, reply, *results), (CLICK,)))
    return reply


def test_a_whole_conversation_fits_the_sdk_types(provider):
    provider.model().complete(CONVERSATION)
    assert by_the_sdk(provider) == provider.body
    assert not {"temperature", "tool_choice"} & provider.body.keys()


def test_the_sdk_types_refuse_a_wrong_body(provider):
    provider.model().complete(CONVERSATION)
    wrong = json.loads(provider.requests[-1].body.replace('"role": "user"', '"role": "usr"'))
    with pytest.raises(ValidationError):
        by_the_sdk(provider, wrong)


def test_anthropic_gets_the_headers_that_its_sdk_sends(claude):
    sdk = anthropic.Anthropic(api_key=claude.key, base_url=claude.url.removesuffix("/v1"))
    sdk.messages.create(model="m", max_tokens=1, messages=[{"role": "user", "content": "Hello"}])
    claude.model().complete(CONVERSATION)
    theirs, ours = (request.headers for request in claude.requests)
    for name in ("anthropic-version", "authorization", "x-api-key", "content-type"):
        assert ours[name] == theirs[name]


def test_anthropic_is_asked_to_cache_the_prompt_and_the_conversation_so_far(claude):
    claude.model().complete(CONVERSATION)
    assert "cache_control" in claude.body["system"][-1]
    assert "cache_control" in claude.body["messages"][-1]["content"][-1]
    assert claude.requests[-1].body.count("cache_control") == 2
    assert [message["role"] for message in claude.body["messages"]] == ["user", "assistant", "user"]


def test_anthropic_gets_its_thinking_back_and_cached_tokens_are_counted(claude):
    content = [
        {"type": "thinking", "thinking": "Hm.", "signature": "c2ln"},
        {"type": "redacted_thinking", "data": "eHl6"},
        {"type": "text", "text": "Saving."},
        {"type": "tool_use", "id": "toolu_1", "name": "click", "input": {"target": "e1"}},
    ]
    usage = {"input_tokens": 10, "output_tokens": 5}
    usage |= {"cache_read_input_tokens": 100, "cache_creation_input_tokens": 20}
    answer = {"id": "1", "type": "message", "role": "assistant", "model": "m", "content": content}
    answer |= {"stop_reason": "tool_use", "usage": usage}
    anthropic.types.Message.model_validate(answer)

    reply = continued(claude, answer)

    assert (reply.text, reply.stop, reply.model) == ("Saving.", "end", "m")
    assert reply.tool_calls == (ToolCall("toolu_1", "click", {"target": "e1"}),)
    assert reply.usage == Usage(130, 5, 100, 20)
    assert claude.body["messages"][1] == {"role": "assistant", "content": content}
    assert by_the_sdk(claude) == claude.body


def test_openai_stores_nothing_and_gets_its_reasoning_back(gpt):
    text = {"type": "output_text", "text": "Saving.", "annotations": []}
    output = [
        {"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": "c2ln"},
        {"type": "message", "id": "m", "role": "assistant", "status": "completed"}
        | {"phase": "commentary", "content": [text]},
        {"type": "function_call", "call_id": "c1", "name": "click", "arguments": '{"target":"e1"}'},
    ]
    usage = {"input_tokens": 130, "output_tokens": 5, "total_tokens": 135}
    usage["input_tokens_details"] = {"cached_tokens": 100, "cache_write_tokens": 20}
    usage["output_tokens_details"] = {"reasoning_tokens": 3}
    answer = {"id": "1", "object": "response", "created_at": 0, "model": "m", "output": output}
    answer |= {"parallel_tool_calls": True, "tool_choice": "auto", "tools": [], "usage": usage}
    Response.model_validate(answer)

    reply = continued(gpt, answer | {"error": None})

    assert reply.tool_calls == (ToolCall("c1", "click", {"target": "e1"}),)
    assert (reply.text, reply.usage) == ("Saving.", Usage(130, 5, 100, 20))
    assert (gpt.body["store"], gpt.body["include"]) == (False, ["reasoning.encrypted_content"])
    assert gpt.body["input"][1:4] == output
    assert by_the_sdk(gpt) == gpt.body


def chat(message, finish="stop"):
    choice = {"index": 0, "finish_reason": finish, "message": {"role": "assistant"} | message}
    return {"id": "1", "object": "chat.completion", "created": 0, "model": "m", "choices": [choice]}


def chat_call(arguments, **more):
    function = {"name": "click", "arguments": arguments}
    return chat({"tool_calls": [{"id": "c1", "type": "function", "function": function} | more]})


def test_a_compatible_server_gets_its_thought_signature_back(local):
    answer = chat_call('{"target": "e1"}', extra_content={"google": {"thought_signature": "c2ln"}})
    ChatCompletion.model_validate(answer)
    reply = continued(local, answer)
    assert local.body["messages"][1] == answer["choices"][0]["message"]
    assert (reply.usage, reply.cost) == (Usage(), None)


def test_a_compatible_server_gets_a_tools_picture_after_all_the_results(local):
    local.model().complete(CONVERSATION)
    messages = local.body["messages"]
    assert [m["role"] for m in messages] == ["system", "user", "assistant", "tool", "tool", "user"]
    assert messages[3]["content"] == "OK."
    assert messages[5]["content"][1]["image_url"]["url"].startswith("data:image/png;base64,")


def test_a_call_with_no_id_is_given_one(local):
    continued(local, chat_call({"target": "e1"}, id=""))
    _, turn, result = local.body["messages"]
    assert turn["tool_calls"][0]["id"] == result["tool_call_id"] != ""


@pytest.mark.parametrize("arguments", ['{"target": "e1', "[1]", "click e1", "[" * 100_000])
def test_arguments_that_cannot_be_read_are_an_error_on_the_call(local, arguments):
    [call] = continued(local, chat_call(arguments)).tool_calls
    assert (call.name, call.arguments) == ("click", {})
    assert "JSON" in call.error


@pytest.mark.parametrize("wire", ["anthropic", "openai", "openai-compatible"])
@pytest.mark.parametrize("stop", ["end", "cut_off", "refused"])
def test_how_a_turn_ended_is_read_in_each_format(wire, stop):
    with serve_model(ScriptedModel(replies={"agent": Reply("So", CALLS, stop)})) as server:
        reply = server.model(wire).complete(CONVERSATION)
    assert (reply.text, reply.tool_calls, reply.stop) == ("So", CALLS, stop)


def test_a_refusal_keeps_its_words(gpt, local, claude):
    gpt.answers.append(
        {"output": [{"type": "message", "content": [{"type": "refusal", "refusal": "No."}]}]}
    )
    local.answers.append(chat({"refusal": "No."}))
    details = {"type": "refusal", "explanation": "No."}
    claude.answers.append({"content": [], "stop_reason": "refusal", "stop_details": details})
    for provider in (gpt, local, claude):
        reply = provider.model().complete(CONVERSATION)
        assert (reply.stop, reply.text) == ("refused", "No.")


def test_a_turn_that_only_thought_is_not_sent_back(gpt, claude):
    continued(gpt, {"status": "incomplete", "output": [{"type": "reasoning", "id": "rs_1"}]})
    continued(claude, {"stop_reason": "max_tokens", "content": [{"type": "thinking"}]})
    assert [item["role"] for item in gpt.body["input"]] == ["user", "user"]
    assert [message["role"] for message in claude.body["messages"]] == ["user"]


def test_any_text_and_a_lost_picture_can_be_sent(provider):
    message = UserMessage(("Zoë 😀 \ud83d", "", Picture("gone.png", lambda: None)))
    provider.model().complete(Request("", (message,)))
    sent = provider.requests[-1].body
    assert "Zoë 😀 \ufffd" in sent
    assert "picture that belongs here is missing" in sent
    assert '""' not in sent


def test_options_and_headers_reach_the_server(provider):
    model = provider.model(options={"service_tier": "auto"}, headers={"X-Team": "qa"})
    model.complete(CONVERSATION)
    assert provider.body["service_tier"] == "auto"
    assert provider.requests[-1].headers["x-team"] == "qa"
