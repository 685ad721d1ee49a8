"""Authoring and repair: playbooks as Playwright code, and playbooks from what was done before."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

from trajcache.authoring.candidates import author, author_run, author_trace, read_snippet
from trajcache.authoring.drafts import Draft, Sighting, Validation
from trajcache.authoring.editing import choose, commit, replace, restore, show, validate
from trajcache.authoring.problems import Problem, SnippetError
from trajcache.authoring.pruning import Pruned, prune
from trajcache.authoring.snippets.write_steps import action_code, to_snippet
from trajcache.authoring.traces.script import trace_to_snippet

if TYPE_CHECKING:
    from trajcache.authoring.pytest_file import export_pytest

__all__ = [
    "Draft",
    "Problem",
    "Pruned",
    "Sighting",
    "SnippetError",
    "Validation",
    "action_code",
    "author",
    "author_run",
    "author_trace",
    "choose",
    "commit",
    "export_pytest",
    "prune",
    "read_snippet",
    "replace",
    "restore",
    "show",
    "to_snippet",
    "trace_to_snippet",
    "validate",
]

_WITH_FLOWS = {"export_pytest": "pytest_file"}


def __getattr__(name: str) -> Any:
    """What needs flows, and so Playwright, is imported when it is first used."""
    if name not in _WITH_FLOWS:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_WITH_FLOWS[name]}"), name)
