"""The server's side of the three wire formats: read a request, write a reply."""

import base64
import json
from collections.abc import Iterator
from typing import Any

from trajcache.core.model import Message, Reply, Tool, ToolCall, ToolResult, UserMessage
from trajcache.core.pictures import Picture

Json = dict[str, Any]
Conversation = tuple[str, list[Message], list[Tool]]


def _parts(content: str | list[Json]) -> tuple[str | Picture, ...]:
    def picture(part: Json) -> Picture:
        image = part["source"]["data"] if "source" in part else part["image_url"]
        data = image["url"] if isinstance(image, dict) else image
        return Picture.of(base64.b64decode(data.rpartition(",")[2]))

    if isinstance(content, str):
        return (content,)
    return tuple(part["text"] if "text" in part else picture(part) for part in content)


def _text(content: str | list[Json] | None) -> str:
    return "".join(part for part in _parts(content or "") if isinstance(part, str))


def _result(call_id: str, content: str | list[Json]) -> ToolResult:
    picture = next((part for part in _parts(content) if isinstance(part, Picture)), None)
    return ToolResult(call_id, _text(content), picture, _text(content).startswith("Error: "))


def _tools(listed: list[Json], schema: str = "parameters") -> list[Tool]:
    return [Tool(tool["name"], tool["description"], tool[schema]) for tool in listed]


def _call(call_id: str, function: Json) -> ToolCall:
    return ToolCall(call_id, function["name"], json.loads(function["arguments"]))


def _function(call: ToolCall) -> Json:
    return {"name": call.name, "arguments": json.dumps(call.arguments)}


def read_messages(body: Json) -> Conversation:
    def turn(role: str, blocks: list[Json]) -> Iterator[Message]:
        plain = [block for block in blocks if block["type"] in ("text", "image")]
        if role == "assistant":
            uses = (block for block in blocks if block["type"] == "tool_use")
            yield Reply(_text(plain), tuple(ToolCall(u["id"], u["name"], u["input"]) for u in uses))
            return
        results = (block for block in blocks if block["type"] == "tool_result")
        yield from (_result(result["tool_use_id"], result["content"]) for result in results)
        if plain:
            yield UserMessage(_parts(plain))

    messages = [message for m in body["messages"] for message in turn(m["role"], m["content"])]
    return _text(body.get("system")), messages, _tools(body.get("tools", []), "input_schema")


def write_message(reply: Reply) -> Json:
    calls = [
        {"type": "tool_use", "id": call.id, "name": call.name, "input": call.arguments}
        for call in reply.tool_calls
    ]
    stops = {"end": "tool_use" if calls else "end_turn", "cut_off": "max_tokens"}
    usage = reply.usage
    return {
        "id": "msg_scripted",
        "type": "message",
        "role": "assistant",
        "content": [{"type": "text", "text": reply.text}] * bool(reply.text) + calls,
        "stop_reason": stops.get(reply.stop, "refusal"),
        "usage": {
            "input_tokens": usage.input_tokens - usage.cache_read_tokens - usage.cache_write_tokens,
            "output_tokens": usage.output_tokens,
            "cache_read_input_tokens": usage.cache_read_tokens,
            "cache_creation_input_tokens": usage.cache_write_tokens,
        },
    }


def read_responses(body: Json) -> Conversation:
    messages: list[Message] = []
    for item in body["input"]:
        if item.get("type") == "function_call_output":
            messages.append(_result(item["call_id"], item["output"]))
        elif item.get("type") == "function_call":
            turn = messages[-1] if isinstance(messages[-1], Reply) else Reply()
            if turn is messages[-1]:
                messages.pop()
            messages.append(Reply(turn.text, (*turn.tool_calls, _call(item["call_id"], item))))
        elif item["role"] == "assistant":
            messages.append(Reply(_text(item["content"])))
        else:
            messages.append(UserMessage(_parts(item["content"])))
    return body.get("instructions", ""), messages, _tools(body.get("tools", []))


def write_response(reply: Reply) -> Json:
    said = {
        "type": "message",
        "id": "msg_scripted",
        "role": "assistant",
        "status": "completed",
        "content": [{"type": "output_text", "text": reply.text, "annotations": []}],
    }
    calls = [{"type": "function_call", "call_id": c.id, **_function(c)} for c in reply.tool_calls]
    reason = {"cut_off": "max_output_tokens", "refused": "content_filter"}.get(reply.stop)
    usage = reply.usage
    return {
        "id": "resp_scripted",
        "object": "response",
        "created_at": 0,
        "status": "incomplete" if reason else "completed",
        "incomplete_details": {"reason": reason} if reason else None,
        "output": [said] * bool(reply.text) + calls,
        "parallel_tool_calls": True,
        "tool_choice": "auto",
        "tools": [],
        "usage": {
            "input_tokens": usage.input_tokens,
            "input_tokens_details": {
                "cached_tokens": usage.cache_read_tokens,
                "cache_write_tokens": usage.cache_write_tokens,
            },
            "output_tokens": usage.output_tokens,
            "output_tokens_details": {"reasoning_tokens": 0},
            "total_tokens": usage.input_tokens + usage.output_tokens,
        },
    }


def read_chat(body: Json) -> Conversation:
    system = ""
    messages: list[Message] = []
    for message in body["messages"]:
        if message["role"] == "system":
            system = _text(message["content"])
        elif message["role"] == "tool":
            messages.append(_result(message["tool_call_id"], message["content"]))
        elif message["role"] == "assistant":
            calls = (_call(call["id"], call["function"]) for call in message.get("tool_calls", ()))
            messages.append(Reply(_text(message["content"]), tuple(calls)))
        else:
            messages.append(UserMessage(_parts(message["content"])))
    return system, messages, _tools([tool["function"] for tool in body.get("tools", ())])


def write_chat(reply: Reply) -> Json:
    calls = [{"id": c.id, "type": "function", "function": _function(c)} for c in reply.tool_calls]
    message: Json = {"role": "assistant", "content": reply.text or None}
    stops = {"end": "tool_calls" if calls else "stop", "cut_off": "length"}
    usage = reply.usage
    return {
        "id": "chatcmpl-scripted",
        "object": "chat.completion",
        "created": 0,
        "choices": [
            {
                "index": 0,
                "message": message | ({"tool_calls": calls} if calls else {}),
                "finish_reason": stops.get(reply.stop, "content_filter"),
            }
        ],
        "usage": {
            "prompt_tokens": usage.input_tokens,
            "prompt_tokens_details": {
                "cached_tokens": usage.cache_read_tokens,
                "cache_write_tokens": usage.cache_write_tokens,
            },
            "completion_tokens": usage.output_tokens,
            "total_tokens": usage.input_tokens + usage.output_tokens,
        },
    }
