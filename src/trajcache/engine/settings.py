"""How a host wants its flow run."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

from attrs import field, frozen

from trajcache.core.model import Model
from trajcache.core.playbook import PlaybookStore
from trajcache.core.steps import Budget, Mode, Step
from trajcache.detectors import CacheDetector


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
