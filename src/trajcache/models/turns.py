"""The parts of a conversation that every wire format treats alike."""

import base64
import json
from collections.abc import Iterator
from typing import Any

from attrs import frozen

from trajcache.core.model import Message, Reply, Request, ToolCall, ToolResult, UserMessage
from trajcache.core.pictures import Picture


@frozen
class Image:
    """A picture, ready to be sent. ``data`` is base64."""

    media_type: str
    data: str

    @property
    def url(self) -> str:
        return f"data:{self.media_type};base64,{self.data}"


def sendable(request: Request) -> Iterator[Message]:
    """The messages, less each turn that said and called nothing: servers refuse those."""
    for message in request.messages:
        if not isinstance(message, Reply) or message.text.strip() or message.tool_calls:
            yield message


def contents(message: UserMessage | ToolResult) -> list[str | Image]:
    """A message's texts and images, none of them blank, and at least one."""
    parts = message.parts if isinstance(message, UserMessage) else (message.text, message.picture)
    found = [_image(part) if isinstance(part, Picture) else part for part in parts if part]
    return [part for part in found if isinstance(part, Image) or part.strip()] or ["(nothing)"]


def _image(picture: Picture) -> Image | str:
    if (data := picture.read()) is None:
        return "(The picture that belongs here is missing.)"
    return Image(picture.media_type, base64.b64encode(data).decode())


def tool_call(call_id: str, name: str, arguments: Any) -> ToolCall:
    """A call whose ``arguments`` came as JSON text or as an object. Bad ones set its ``error``."""
    if isinstance(arguments, str):
        try:
            arguments = json.loads(arguments.strip() or "{}")
        except (ValueError, RecursionError) as error:
            return ToolCall(call_id, name, error=f"the arguments are not valid JSON ({error})")
    if not isinstance(arguments, dict | None):
        return ToolCall(call_id, name, error="the arguments are not a JSON object")
    return ToolCall(call_id, name, arguments or {})
