"""Testing with no hosted model: a scripted one, and conformance tests for a host's own seams."""

from trajcache.testing import script
from trajcache.testing.conformance import (
    check_agent,
    check_async_agent,
    check_async_browser,
    check_async_tool,
    check_browser,
    check_detector,
    check_exporter,
    check_model,
    check_on_event,
    check_store,
    check_tool,
)
from trajcache.testing.model_server import ModelServer, serve_model
from trajcache.testing.scripted import ScriptedModel

__all__ = [
    "ModelServer",
    "ScriptedModel",
    "check_agent",
    "check_async_agent",
    "check_async_browser",
    "check_async_tool",
    "check_browser",
    "check_detector",
    "check_exporter",
    "check_model",
    "check_on_event",
    "check_store",
    "check_tool",
    "script",
    "serve_model",
]
