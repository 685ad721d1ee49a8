"""``[tool.trajcache]`` in ``pyproject.toml``: defaults for the Runner, devices and plans."""

import os
import re
import tomllib
from collections.abc import Mapping
from glob import iglob
from pathlib import Path
from typing import Any, Literal

import attrs
from attrs import field, frozen

from trajcache.core.steps import Budget, Mode
from trajcache.flows.errors import SettingsError
from trajcache.flows.flow import read_text, shown
from trajcache.flows.strict import Mismatch, did_you_mean, structure
from trajcache.runs import ReportPolicy

AGENT_OPTIONS = "model mode timeout interruptions allowed_origins budget pictures".split()
"""The settings that ``CachedAgent`` takes under the same names."""


@frozen
class Viewport:
    width: int = field(validator=attrs.validators.gt(0))
    height: int = field(validator=attrs.validators.gt(0))


def _viewport(given: Any) -> Viewport | None:
    if given is None or isinstance(given, Viewport):
        return given
    if isinstance(given, Mapping):
        return structure(given, Viewport)
    sides = re.split(r"\s*[x×X]\s*", given) if isinstance(given, str) else given
    try:
        return Viewport(*map(int, sides))
    except TypeError, ValueError:
        raise ValueError(f'the viewport is {given!r}. Write it as "1280x720"') from None


@frozen(kw_only=True)
class Device:
    """A named browser configuration.

    ``emulate`` is one of Playwright's device names, and ``context`` holds more arguments for its
    ``new_context``. ``endpoint`` is a Playwright server (``ws://``) or Chromium's debugging address
    (``http://``); ``{$NAME}`` in it is a secret. An ``exclusive`` device takes one run at a time.
    """

    engine: Literal["chromium", "firefox", "webkit"] = "chromium"
    viewport: Viewport | None = field(default=None, converter=_viewport)
    base_url: str | None = None
    storage_state: str | None = None
    endpoint: str | None = field(default=None, repr=False)
    exclusive: bool = False
    emulate: str | None = None
    context: dict[str, Any] = field(factory=dict, hash=False, repr=False)


@frozen(kw_only=True)
class Plan:
    """Flows (files, folders or glob patterns), each run on each of the devices."""

    flows: tuple[str, ...]
    devices: tuple[str, ...] = ()
    reports: ReportPolicy | None = None


@frozen(kw_only=True)
class Settings:
    """A project's settings. Paths in them are relative to ``directory``."""

    directory: Path = field(factory=Path.cwd, converter=Path)
    flows: tuple[str, ...] = ("flows",)
    playbooks: str = "playbooks"
    runs: str = "runs"
    model: str | None = None
    mode: Mode = "auto"
    base_url: str | None = None
    timeout: float = field(default=10.0, validator=attrs.validators.gt(0))
    workers: int | None = None
    reports: ReportPolicy | None = None
    report_model: str | None = None
    pictures: bool = True
    budget: Budget = Budget()
    allowed_origins: tuple[str, ...] = ()
    interruptions: tuple[str, ...] = ()
    variables: dict[str, str | int | float] = field(factory=dict, hash=False)
    device: str | None = None
    devices: dict[str, Device] = field(factory=dict, hash=False)
    plans: dict[str, Plan] = field(factory=dict, hash=False)

    @classmethod
    def load(cls, start: str | os.PathLike[str] = ".") -> Settings:
        """The settings in the nearest ``pyproject.toml``, in ``start`` or above it.

        Without ``[tool.trajcache]`` there, they are the defaults. Raises ``SettingsError``.
        """
        here = Path(os.path.abspath(start))  # noqa: PTH100
        above = (here, *(folder / "pyproject.toml" for folder in (here, *here.parents)))
        file = next((path for path in above if path.is_file()), None)
        if file is None:
            return cls(directory=here)
        try:
            table = tomllib.loads(read_text(file)).get("tool", {}).get("trajcache")
            if table is None:
                return cls(directory=file.parent if here == file else here)
            return attrs.evolve(structure(table, cls, "tool.trajcache"), directory=file.parent)
        except (tomllib.TOMLDecodeError, Mismatch) as error:
            raise SettingsError(f"{shown(file)}: {error}") from None

    def path(self, setting: str) -> Path:
        """Where a path in the settings points."""
        return self.directory / Path(setting).expanduser()

    def device_named(self, name: str | None) -> Device:
        """None is the default device: Chromium on this machine."""
        return Device() if name is None else _named(self.devices, name, "device")

    def plan_named(self, name: str) -> Plan:
        return _named(self.plans, name, "plan")

    def paths(self, patterns: tuple[str, ...]) -> list[Path]:
        """The files and folders that some patterns mean. One that finds nothing stays as it is."""
        found: list[Path] = []
        for pattern in patterns:
            matches = iglob(pattern, root_dir=self.directory, recursive=True)  # noqa: PTH207
            names = [] if self.path(pattern).exists() else sorted(matches)
            found += map(self.path, names or [pattern])
        return found


def _named[T](known: Mapping[str, T], name: str, what: str) -> T:
    if name not in known:
        advice = (
            did_you_mean(name, known) or f"Add [tool.trajcache.{what}s.{name}] to pyproject.toml."
        )
        raise SettingsError(f'There is no {what} "{name}". {advice}')
    return known[name]
