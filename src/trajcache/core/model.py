"""The model seam: a request, a reply, and what they cost."""

from collections.abc import Awaitable
from typing import Any, Literal, Protocol

from attrs import field, frozen

from trajcache.core.pictures import Picture

Purpose = Literal["agent", "review", "detector", "report"]


@frozen
class Tool:
    """Something that the model may call. ``parameters`` is a JSON Schema."""

    name: str
    description: str
    parameters: dict[str, Any]


@frozen
class ToolCall:
    """A call that the model made. ``error`` says why its arguments could not be read."""

    id: str
    name: str
    arguments: dict[str, Any] = field(factory=dict)
    error: str | None = None


@frozen
class Usage:
    """Tokens of one call. ``input_tokens`` includes those read from and written to a cache."""

    input_tokens: int = 0
    output_tokens: int = 0
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0


@frozen
class Reply:
    """One turn of the model. ``cost`` is in US dollars, and None when unknown.

    ``raw`` is the turn as the provider sent it, which its backend sends back unchanged.
    """

    text: str = ""
    tool_calls: tuple[ToolCall, ...] = ()
    stop: Literal["end", "cut_off", "refused"] = "end"
    usage: Usage = Usage()
    cost: float | None = None
    model: str = ""
    raw: Any = field(default=None, repr=False)


@frozen
class UserMessage:
    """Text and pictures for the model, in order."""

    parts: tuple[str | Picture, ...]


@frozen
class ToolResult:
    """The answer to one ``ToolCall``."""

    call_id: str
    text: str
    picture: Picture | None = None
    is_error: bool = False


Message = UserMessage | Reply | ToolResult


@frozen
class Request:
    """A conversation so far. ``purpose`` says which part of trajcache is asking."""

    system: str
    messages: tuple[Message, ...]
    tools: tuple[Tool, ...] = ()
    max_tokens: int = 8192
    purpose: Purpose = "agent"


class Model(Protocol):
    """A language model. With an async host, ``complete`` may be a coroutine function."""

    def complete(self, request: Request) -> Reply | Awaitable[Reply]:
        """The model's next turn. Raises ``ModelError`` if it cannot be had."""
