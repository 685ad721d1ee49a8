"""Language models: three backends over HTTP, and what a host needs to write its own."""

from trajcache.core.model import (
    Message,
    Model,
    Reply,
    Request,
    Tool,
    ToolCall,
    ToolResult,
    Usage,
    UserMessage,
)
from trajcache.core.pictures import Picture
from trajcache.core.steps import Budget
from trajcache.models.anthropic import Anthropic
from trajcache.models.compatible import OpenAICompatible
from trajcache.models.openai import OpenAI
from trajcache.models.prices import Price
from trajcache.models.specs import resolve_model

__all__ = [
    "Anthropic",
    "Budget",
    "Message",
    "Model",
    "OpenAI",
    "OpenAICompatible",
    "Picture",
    "Price",
    "Reply",
    "Request",
    "Tool",
    "ToolCall",
    "ToolResult",
    "Usage",
    "UserMessage",
    "resolve_model",
]
