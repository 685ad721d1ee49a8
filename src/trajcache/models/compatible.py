"""The Chat Completions API, as Ollama, llama.cpp, vLLM, Gemini and OpenRouter offer it."""

import json
import uuid
from collections.abc import Iterator
from itertools import groupby
from typing import Any

from trajcache.core.model import Reply, Request, ToolResult, Usage
from trajcache.models.hosted import HostedModel
from trajcache.models.turns import Image, contents, sendable, tool_call


class OpenAICompatible(HostedModel):
    """A model on any server that offers Chat Completions at ``base_url``.

    No key is sent unless ``api_key`` or ``key_variable`` is given.
    """

    _path = "/chat/completions"

    def _body(self, request: Request) -> dict[str, Any]:
        body = {
            "model": self.name,
            "messages": list(_messages(request)),
            "max_tokens": request.max_tokens,
        }
        if request.tools:
            body["tools"] = [
                {
                    "type": "function",
                    "function": {
                        "name": tool.name,
                        "description": tool.description,
                        "parameters": tool.parameters,
                    },
                }
                for tool in request.tools
            ]
        return body

    def _reply(self, answer: dict[str, Any]) -> Reply:
        choice = answer["choices"][0]
        message = {"role": "assistant"} | choice["message"]
        calls = message.get("tool_calls") or []
        for call in calls:
            # Some servers give no ids, yet want one on each result.
            call["id"] = call.get("id") or uuid.uuid4().hex[:9]
        content = message.get("content") or message.get("refusal") or ""
        finish = choice.get("finish_reason")
        refused = finish == "content_filter" or message.get("refusal")
        usage = answer.get("usage") or {}
        cache = usage.get("prompt_tokens_details") or {}
        return Reply(
            text=content
            if isinstance(content, str)
            else "".join(p.get("text", "") for p in content),
            tool_calls=tuple(
                tool_call(call["id"], call["function"]["name"], call["function"].get("arguments"))
                for call in calls
            ),
            stop="refused" if refused else "cut_off" if finish == "length" else "end",
            usage=Usage(
                usage.get("prompt_tokens") or 0,
                usage.get("completion_tokens") or 0,
                cache.get("cached_tokens") or 0,
                cache.get("cache_write_tokens") or 0,
            ),
            raw=message,
        )


def _messages(request: Request) -> Iterator[dict[str, Any]]:
    if request.system:
        yield {"role": "system", "content": request.system}
    for _, run in groupby(sendable(request), lambda message: isinstance(message, Reply)):
        # A tool's result may hold only text, so its picture follows in the user's message.
        from_user: list[str | Image] = []
        for message in run:
            if isinstance(message, Reply):
                yield message.raw or _rebuilt(message)
            elif isinstance(message, ToolResult):
                yield {"role": "tool", "tool_call_id": message.call_id, "content": message.text}
                if message.picture:
                    from_user += ["The picture from that call:", contents(message)[-1]]
            else:
                from_user += contents(message)
        if from_user:
            yield {"role": "user", "content": _content(from_user)}


def _content(parts: list[str | Image]) -> str | list[dict[str, Any]]:
    """Plain text where there is no picture: the chat templates of text-only models need that."""
    texts = [part for part in parts if isinstance(part, str)]
    if len(texts) == len(parts):
        return "\n\n".join(texts)
    return [
        {"type": "text", "text": part}
        if isinstance(part, str)
        else {"type": "image_url", "image_url": {"url": part.url}}
        for part in parts
    ]


def _rebuilt(reply: Reply) -> dict[str, Any]:
    calls = [
        {
            "id": call.id,
            "type": "function",
            "function": {"name": call.name, "arguments": json.dumps(call.arguments)},
        }
        for call in reply.tool_calls
    ]
    return {"role": "assistant", "content": reply.text} | ({"tool_calls": calls} if calls else {})
