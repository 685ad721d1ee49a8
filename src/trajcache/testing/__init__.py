"""Testing with no hosted model: a scripted one, and conformance tests for a host's own seams."""

from trajcache.testing import script
from trajcache.testing.conformance.agent import (
    check_agent,
    check_async_agent,
    check_async_tool,
    check_tool,
)
from trajcache.testing.conformance.browser import check_async_browser, check_browser
from trajcache.testing.conformance.detector import check_detector
from trajcache.testing.conformance.exporter import check_exporter
from trajcache.testing.conformance.hooks import check_on_event
from trajcache.testing.conformance.model import check_model
from trajcache.testing.conformance.store import check_store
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
