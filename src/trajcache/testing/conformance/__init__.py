"""Tests that a host runs on its own model, agent, browser, detector, store, exporter or hooks.

Each is a plain function, for any test runner. It raises ``AssertionError`` with the rule that was
broken, and lets through whatever the host's code raises.
"""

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

__all__ = [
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
]
