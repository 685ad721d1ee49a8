"""The browser backends, and the seam that a host's own backend fills."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from trajcache.browsers.screen import Screen
from trajcache.core.browser import Browser, Command, Found, NotFound, Observation, Search, Wanted

if TYPE_CHECKING:
    from trajcache.browsers.playwright_browser import PlaywrightBrowser

__all__ = [
    "Browser",
    "Command",
    "Found",
    "NotFound",
    "Observation",
    "PlaywrightBrowser",
    "Screen",
    "Search",
    "Wanted",
]


def __getattr__(name: str) -> Any:
    """Playwright is imported when a page is first used: reading runs and playbooks needs none."""
    if name == "PlaywrightBrowser":
        from trajcache.browsers.playwright_browser import PlaywrightBrowser

        return PlaywrightBrowser
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
