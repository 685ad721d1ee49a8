"""How a host wants its flow run."""

import inspect
from collections.abc import Callable, Iterable, Mapping
from typing import Any, cast, get_args

from attrs import field, frozen

from trajcache.core.errors import UsageError
from trajcache.core.model import Model
from trajcache.core.playbook import PlaybookStore
from trajcache.core.steps import Budget, Mode, Step
from trajcache.detectors import CacheDetector

TaskMaker = Callable[..., Any]
"""Makes the kind of task that the host's own agent takes."""


@frozen(kw_only=True)
class Settings:
    """``CachedAgent``'s options, checked and resolved. ``evidence`` says that a run is kept."""

    store: PlaybookStore
    name: str = ""
    mode: Mode = "auto"
    model: Model | None = None
    agent: Callable[[Any], object] | None = None
    detector: CacheDetector | None = None
    timeout: float = 10.0
    tools: Mapping[str, Callable[..., Any]] = field(factory=dict)
    macros: Mapping[str, Callable[[], object]] = field(factory=dict)
    interruptions: tuple[Step, ...] = ()
    allowed_origins: tuple[str, ...] = ()
    base_url: str | None = None
    budget: Budget = Budget()
    pictures: bool = True
    evidence: bool = False
    rules: str = ""


def tools_by_name(
    tools: Iterable[Callable[..., Any]] | Mapping[str, Callable[..., Any]],
) -> dict[str, Callable[..., Any]]:
    named = (
        dict(tools)
        if isinstance(tools, Mapping)
        else {getattr(t, "__name__", ""): t for t in tools}
    )
    if not all(name.isidentifier() and callable(tool) for name, tool in named.items()):
        raise UsageError(
            "A tool is a function with a name. Name any other as tools={'name': tool}."
        )
    return named


def several[T](given: Iterable[T]) -> Iterable[T]:
    """One text or step where several may be given is one, not a row of letters."""
    return [cast("T", given)] if isinstance(given, str | Step) else given


def check_options(
    mode: object, timeout: object, agent: object, detector: object, is_async: bool
) -> None:
    if mode not in get_args(Mode):
        raise UsageError(f"mode is one of {', '.join(map(repr, get_args(Mode)))}, not {mode!r}.")
    if not isinstance(timeout, int | float) or not 0 <= timeout <= 3600:
        raise UsageError(f"timeout is in seconds, from 0 to 3600, not {timeout!r}.")
    if agent is not None and not callable(agent):
        raise UsageError("agent is a function that takes a Task.")
    if inspect.iscoroutinefunction(agent) and not is_async:
        raise UsageError("That agent is async. Use AsyncCachedAgent with an async page.")
    if detector is not None and not isinstance(detector, CacheDetector):
        raise UsageError(
            "detector is an instance of a CacheDetector subclass, such as ElementDetector()."
        )
