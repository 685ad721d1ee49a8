"""Learn a browser step once with an agent, then replay it with no model.

Each name is imported when it is first used, so that importing the package costs next to nothing.
"""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from trajcache.cached_agent import AsyncCachedAgent as AsyncCachedAgent
    from trajcache.cached_agent import CachedAgent as CachedAgent
    from trajcache.core.comparison import Comparison as Comparison
    from trajcache.core.comparison import Verdict as Verdict
    from trajcache.core.errors import ActionError as ActionError
    from trajcache.core.errors import BrowserError as BrowserError
    from trajcache.core.errors import BudgetExceeded as BudgetExceeded
    from trajcache.core.errors import CacheMiss as CacheMiss
    from trajcache.core.errors import CheckFailed as CheckFailed
    from trajcache.core.errors import MissingValue as MissingValue
    from trajcache.core.errors import ModelError as ModelError
    from trajcache.core.errors import OutcomeUnknown as OutcomeUnknown
    from trajcache.core.errors import PlaybookError as PlaybookError
    from trajcache.core.errors import StepFailed as StepFailed
    from trajcache.core.errors import TrajcacheError as TrajcacheError
    from trajcache.core.errors import UsageError as UsageError
    from trajcache.core.playbook import Playbook as Playbook
    from trajcache.core.playbook import Trajectory as Trajectory
    from trajcache.core.secrets import Secret as Secret
    from trajcache.core.steps import Budget as Budget
    from trajcache.core.steps import Step as Step
    from trajcache.core.steps import StepResult as StepResult
    from trajcache.detectors import CacheDetector as CacheDetector
    from trajcache.engine.task import AsyncTask as AsyncTask
    from trajcache.engine.task import Task as Task
    from trajcache.flows import Flow as Flow
    from trajcache.flows import Runner as Runner
    from trajcache.runs import RunStore as RunStore

_NAMES = {
    "cached_agent": "AsyncCachedAgent CachedAgent",
    "core.comparison": "Comparison Verdict",
    "core.errors": (
        "ActionError BrowserError BudgetExceeded CacheMiss CheckFailed MissingValue ModelError "
        "OutcomeUnknown PlaybookError StepFailed TrajcacheError UsageError"
    ),
    "core.playbook": "Playbook Trajectory",
    "core.secrets": "Secret",
    "core.steps": "Budget Step StepResult",
    "detectors": "CacheDetector",
    "engine.task": "AsyncTask Task",
    "flows": "Flow Runner",
    "runs": "RunStore",
}
_HOMES = {name: module for module, names in _NAMES.items() for name in names.split()}
_PACKAGES = (
    "authoring browsers detectors events exporters flows models playbooks runs testing".split()
)

__all__ = sorted(_HOMES)  # noqa: PLE0605


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        globals()[name] = getattr(import_module(f"trajcache.{_HOMES[name]}"), name)
        return globals()[name]
    if name in _PACKAGES:
        return import_module(f"trajcache.{name}")
    if name == "__version__":
        return import_module("importlib.metadata").version("trajcache")
    raise AttributeError(f"module 'trajcache' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, *_PACKAGES]
