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
    from trajcache.authoring.bundles.archive import Bundle, BundleError
    from trajcache.authoring.bundles.transfer import Imported, export_bundle, import_bundle
    from trajcache.authoring.forks import Revision
    from trajcache.authoring.kept_misses import KeptMiss, misses
    from trajcache.authoring.optimisation.optimiser import Optimization, optimize
    from trajcache.authoring.optimisation.suggestions import Suggestion, what_to_optimize
    from trajcache.authoring.pytest_file import export_pytest
    from trajcache.authoring.starter import init_project
    from trajcache.authoring.watching.recording import record

__all__ = [
    "Bundle",
    "BundleError",
    "Draft",
    "Imported",
    "KeptMiss",
    "Optimization",
    "Problem",
    "Pruned",
    "Revision",
    "Sighting",
    "SnippetError",
    "Suggestion",
    "Validation",
    "action_code",
    "author",
    "author_run",
    "author_trace",
    "choose",
    "commit",
    "export_bundle",
    "export_pytest",
    "import_bundle",
    "init_project",
    "misses",
    "optimize",
    "prune",
    "read_snippet",
    "record",
    "replace",
    "restore",
    "show",
    "to_snippet",
    "trace_to_snippet",
    "validate",
    "what_to_optimize",
]

_WITH_FLOWS = {
    "Bundle": "bundles.archive",
    "BundleError": "bundles.archive",
    "Imported": "bundles.transfer",
    "export_bundle": "bundles.transfer",
    "import_bundle": "bundles.transfer",
    "Revision": "forks",
    "KeptMiss": "kept_misses",
    "misses": "kept_misses",
    "Optimization": "optimisation.optimiser",
    "optimize": "optimisation.optimiser",
    "Suggestion": "optimisation.suggestions",
    "what_to_optimize": "optimisation.suggestions",
    "init_project": "starter",
    "record": "watching.recording",
    "export_pytest": "pytest_file",
}


def __getattr__(name: str) -> Any:
    """What needs flows, and so Playwright, is imported when it is first used."""
    if name not in _WITH_FLOWS:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_WITH_FLOWS[name]}"), name)
