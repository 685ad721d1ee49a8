"""OpenAI's Responses API."""

import json
import os
from typing import Any

from trajcache.core.model import Message, Reply, Request, ToolResult, Usage
from trajcache.models.hosted import HostedModel
from trajcache.models.turns import Image, contents, sendable, tool_call

_ACCOUNT = {"openai-organization": "OPENAI_ORG_ID", "openai-project": "OPENAI_PROJECT_ID"}


class OpenAI(HostedModel):
    """An OpenAI model. Reads ``OPENAI_API_KEY`` and ``OPENAI_BASE_URL``.

    The server is told to store nothing, so each request carries the earlier reasoning, encrypted.
    """

    _vendor = "openai"
    _path = "/responses"
    _url_variable = "OPENAI_BASE_URL"
    _default_url = "https://api.openai.com/v1"
    _key_variables = ("OPENAI_API_KEY",)

    def _api_headers(self) -> dict[str, str]:
        return {header: os.environ[name] for header, name in _ACCOUNT.items() if os.getenv(name)}

    def _body(self, request: Request) -> dict[str, Any]:
        body = {
            "model": self.name,
            "input": [item for message in sendable(request) for item in _items(message)],
            "max_output_tokens": request.max_tokens,
            "store": False,
            "include": ["reasoning.encrypted_content"],
        }
        if request.system:
            body["instructions"] = request.system
        if request.tools:
            body["tools"] = [
                {
                    "type": "function",
                    "name": tool.name,
                    "description": tool.description,
                    "parameters": tool.parameters,
                    # A strict schema may have no optional argument.
                    "strict": False,
                }
                for tool in request.tools
            ]
        return body

    def _reply(self, answer: dict[str, Any]) -> Reply:
        items = answer["output"]
        parts = [part for item in items if item["type"] == "message" for part in item["content"]]
        refused = (answer.get("incomplete_details") or {}).get("reason") == "content_filter" or any(
            part["type"] == "refusal" for part in parts
        )
        cut_off = answer.get("status") == "incomplete"
        usage = answer.get("usage") or {}
        cache = usage.get("input_tokens_details") or {}
        return Reply(
            text="".join(part.get("text") or part.get("refusal") or "" for part in parts),
            tool_calls=tuple(
                tool_call(item["call_id"], item["name"], item.get("arguments"))
                for item in items
                if item["type"] == "function_call"
            ),
            stop="refused" if refused else "cut_off" if cut_off else "end",
            usage=Usage(
                usage.get("input_tokens") or 0,
                usage.get("output_tokens") or 0,
                cache.get("cached_tokens") or 0,
                cache.get("cache_write_tokens") or 0,
            ),
            raw=items,
        )


def _items(message: Message) -> list[dict[str, Any]]:
    if isinstance(message, Reply):
        return list(message.raw) if message.raw else _rebuilt(message)
    parts = [_part(part) for part in contents(message)]
    if not isinstance(message, ToolResult):
        return [{"role": "user", "content": parts}]
    output = parts if message.picture else message.text
    return [{"type": "function_call_output", "call_id": message.call_id, "output": output}]


def _part(part: str | Image) -> dict[str, Any]:
    if isinstance(part, str):
        return {"type": "input_text", "text": part}
    return {"type": "input_image", "image_url": part.url, "detail": "auto"}


def _rebuilt(reply: Reply) -> list[dict[str, Any]]:
    said = [{"role": "assistant", "content": reply.text}] if reply.text.strip() else []
    return said + [
        {
            "type": "function_call",
            "call_id": call.id,
            "name": call.name,
            "arguments": json.dumps(call.arguments),
        }
        for call in reply.tool_calls
    ]
