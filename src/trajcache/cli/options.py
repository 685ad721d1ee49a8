"""The options that commands share, and the project that they come to."""

import os
import pkgutil
import shlex
import sys
from collections.abc import Callable
from functools import cached_property, wraps
from pathlib import Path
from typing import Any

import click

from trajcache.core.errors import UsageError
from trajcache.core.secrets import Secret, Value
from trajcache.flows import Runner, Settings
from trajcache.playbooks import FolderStore
from trajcache.runs import Run, RunNotFound, RunStore

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]

FOLDER = click.Path(file_okay=False, path_type=Path)
FILE = click.Path(dir_okay=False, path_type=Path)


def pairs(
    context: click.Context, option: click.Parameter, given: tuple[str, ...]
) -> dict[str, str]:
    """``NAME=VALUE`` options. A wrong one is not repeated, since it may be a password."""
    split = [each.partition("=") for each in given]
    if not all(name.strip() and equals for name, equals, _ in split):
        raise click.BadParameter(f"write it as {option.metavar}.")
    return {name.strip(): value for name, _, value in split}


def _secrets(_: click.Context, __: click.Parameter, given: tuple[str, ...]) -> dict[str, Secret]:
    secrets = {}
    for name, _equals, variable in (each.partition("=") for each in given):
        if not (value := os.environ.get(variable or name)):
            raise click.BadParameter(
                f"the environment has no value for {name}. Write NAME=VARIABLE, where VARIABLE is "
                "the environment variable that holds the secret."
            )
        secrets[name] = Secret(value)
    return secrets


def _agent(_: click.Context, __: click.Parameter, given: str | None) -> Any:
    if given is None:
        return None
    module, colon, function = given.rpartition(":")
    if not (module and colon and function):
        raise click.BadParameter("write it as module:function, such as my_agent:act.")
    folder = Path.cwd()
    if module.endswith(".py"):
        folder, module = Path(module).absolute().parent, Path(module).stem
    sys.path.insert(0, str(folder))
    try:
        agent = pkgutil.resolve_name(f"{module}:{function}")
    except Exception as error:
        raise click.BadParameter(
            f"{given} cannot be loaded: {type(error).__name__}: {error}"
        ) from None
    if not callable(agent):
        raise click.BadParameter(f"{given} is not a function that takes a Task.")
    return agent


_OPTIONS: dict[str, Decorator] = {
    "model": click.option("--model", metavar="PROVIDER:NAME", help="The model to ask."),
    "agent": click.option(
        "--agent", metavar="MODULE:FUNCTION", callback=_agent, help="Your own agent."
    ),
    "base_url": click.option("--base-url", metavar="URL", help="Where the app is."),
    "var": click.option(
        "--var", multiple=True, metavar="NAME=VALUE", callback=pairs, help="A variable's value."
    ),
    "secret": click.option(
        "--secret",
        multiple=True,
        metavar="NAME=VARIABLE",
        callback=_secrets,
        help="A secret value, from an environment variable.",
    ),
    "device": click.option("--device", metavar="NAME", help="A device in the settings."),
    "timeout": click.option(
        "--timeout",
        type=click.FloatRange(0, 3600, min_open=True),
        metavar="SECONDS",
        help="Patience per action. Default: 10.",
    ),
    "workers": click.option(
        "--workers", type=click.IntRange(0), metavar="N", help="How many flows run at once."
    ),
    "headed": click.option("--headed", is_flag=True, help="Show the browser."),
    "playbooks": click.option(
        "--playbooks", type=FOLDER, metavar="DIR", help="Default: playbooks."
    ),
    "output": click.option(
        "--output", type=FOLDER, metavar="DIR", help="Where runs are kept. Default: runs."
    ),
    "json": click.option("--json", is_flag=True, help="Print one JSON value."),
}
RUNNING = "model agent base_url var secret device timeout workers headed playbooks output"


class Project:
    """The settings, with what the command line says in their place."""

    def __init__(self, given: dict[str, Any]) -> None:
        self._given = given
        self.as_json: bool = given["json"]
        self.device: str | None = given.get("device")
        self.values: dict[str, Value] = given.get("var", {}) | given.get("secret", {})

    @cached_property
    def settings(self) -> Settings:
        return Settings.load()

    @cached_property
    def playbooks(self) -> FolderStore:
        settings = self.settings
        return FolderStore(self._given.get("playbooks") or settings.path(settings.playbooks))

    @cached_property
    def runs(self) -> RunStore:
        return RunStore(self._given.get("output") or self.settings.path(self.settings.runs))

    @cached_property
    def runner(self) -> Runner:
        names = ("model", "agent", "base_url", "timeout", "workers", "headed")
        return Runner(
            settings=self.settings,
            playbooks=self.playbooks,
            runs=self.runs,
            variables=self.values,
            **{name: self._given[name] for name in names if name in self._given},
        )

    def run(self, reference: str) -> Run:
        """A run by its id, its folder, or the word ``latest``."""
        if reference.casefold() in ("latest", "last"):
            if not (found := self.runs.search(limit=1)):
                raise RunNotFound(f"There are no runs in {self.runs.folder}.")
            return self.runs.get(found[0].id)
        if Path(reference, "run.json").is_file():
            return Run(Path(reference).absolute())
        try:
            return self.runs.get(reference)
        except RunNotFound as error:
            raise UsageError(f"{error} `trajcache runs list` shows them all.") from None

    def command(self, *words: str, needing: str = "playbooks") -> str:
        """A command line to copy, with the folders that this one was given."""
        folders = ((f"--{n}", str(self._given[n])) for n in needing.split() if self._given.get(n))
        return shlex.join(("trajcache", *words, *(word for pair in folders for word in pair)))


def with_project(names: str = "") -> Decorator:
    """Add these shared options and ``--json``. The command gets a ``Project`` in their place."""
    wanted = [*names.split(), "json"]

    def decorate(command: Callable[..., Any]) -> Callable[..., Any]:
        @wraps(command)
        def given_a_project(**arguments: Any) -> Any:
            return command(Project({name: arguments.pop(name) for name in wanted}), **arguments)

        decorated: Callable[..., Any] = given_a_project
        for name in reversed(wanted):
            decorated = _OPTIONS[name](decorated)
        return decorated

    return decorate


def examples(*lines: str) -> str:
    """An epilog. Click leaves a paragraph as it is after ``\\b``."""
    return "\n  ".join(("\b\nExamples:", *(f"trajcache {line}" for line in lines)))
