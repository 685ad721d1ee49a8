"""Anthropic's Messages API."""

from itertools import groupby
from typing import Any, Literal

from trajcache.core.model import Message, Reply, Request, ToolResult, Usage
from trajcache.models.hosted import HostedModel
from trajcache.models.turns import Image, contents, sendable, tool_call

API_VERSION = "2026-10-21"
_CACHED = {"cache_control": {"type": "ephemeral"}}
_STOPS: dict[str | None, Literal["end", "cut_off", "refused"]] = {
    "max_tokens": "cut_off",
    "model_context_window_exceeded": "cut_off",
    "pause_turn": "cut_off",
    "refusal": "refused",
}


class Anthropic(HostedModel):
    """A Claude model. Reads ``ANTHROPIC_API_KEY`` and ``ANTHROPIC_BASE_URL``."""

    _vendor = "anthropic"
    _path = "/v1/messages"
    _url_variable = "ANTHROPIC_BASE_URL"
    _default_url = "https://api.anthropic.com"
    _key_variables = ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN")

    def _checked_url(self, url: str) -> str:
        return super()._checked_url(url).removesuffix("/v1")

    def _api_headers(self) -> dict[str, str]:
        return {"anthropic-version": API_VERSION}

    def _body(self, request: Request) -> dict[str, Any]:
        messages: list[dict[str, Any]] = [
            {"role": role, "content": [block for message in run for block in _blocks(message)]}
            for role, run in groupby(sendable(request), _role)
        ]
        # Only an agent's conversation is sent again, so only that repays a write to the cache.
        if request.purpose == "agent" and messages and messages[-1]["role"] == "user":
            messages[-1]["content"][-1] |= _CACHED
        body = {"model": self.name, "max_tokens": request.max_tokens, "messages": messages}
        if request.system:
            body["system"] = [{"type": "text", "text": request.system} | _CACHED]
        if request.tools:
            body["tools"] = [
                {"name": t.name, "description": t.description, "input_schema": t.parameters}
                for t in request.tools
            ]
        return body

    def _reply(self, answer: dict[str, Any]) -> Reply:
        blocks = answer["content"]
        usage = answer.get("usage") or {}
        read = usage.get("cache_read_input_tokens") or 0
        written = usage.get("cache_creation_input_tokens") or 0
        text = "".join(block["text"] for block in blocks if block["type"] == "text")
        return Reply(
            text=text or (answer.get("stop_details") or {}).get("explanation") or "",
            tool_calls=tuple(
                tool_call(block["id"], block["name"], block.get("input"))
                for block in blocks
                if block["type"] == "tool_use"
            ),
            stop=_STOPS.get(answer.get("stop_reason"), "end"),
            usage=Usage(
                (usage.get("input_tokens") or 0) + read + written,
                usage.get("output_tokens") or 0,
                read,
                written,
            ),
            raw=blocks,
        )


def _role(message: Message) -> str:
    return "assistant" if isinstance(message, Reply) else "user"


def _blocks(message: Message) -> list[dict[str, Any]]:
    if isinstance(message, Reply):
        return list(message.raw) if message.raw else _rebuilt(message)
    blocks = [_block(part) for part in contents(message)]
    if not isinstance(message, ToolResult):
        return blocks
    return [
        {
            "type": "tool_result",
            "tool_use_id": message.call_id,
            "content": blocks,
            "is_error": message.is_error,
        }
    ]


def _block(part: str | Image) -> dict[str, Any]:
    if isinstance(part, str):
        return {"type": "text", "text": part}
    source = {"type": "base64", "media_type": part.media_type, "data": part.data}
    return {"type": "image", "source": source}


def _rebuilt(reply: Reply) -> list[dict[str, Any]]:
    said = [_block(reply.text)] if reply.text.strip() else []
    return said + [
        {"type": "tool_use", "id": call.id, "name": call.name, "input": call.arguments}
        for call in reply.tool_calls
    ]
