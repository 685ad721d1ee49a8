"""What one viewer serves, and the means that it has to act."""

import os
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from flask import current_app
from werkzeug.exceptions import NotFound

from trajcache.core.model import Model
from trajcache.exporters import Format, formats
from trajcache.flows import Runner, Settings
from trajcache.models import resolve_model
from trajcache.playbooks import Playbook, StepKey, StoreLike, file_name, open_store, problems
from trajcache.runs import RunError, RunStore
from trajcache.viewer.reruns import Rerun

_PATIENCE = 0.5
"""Seconds to wait at the start for the store's index."""


def name_of(key: StepKey) -> str:
    """What a playbook is called in addresses."""
    return file_name(key).removesuffix(".json")


class Workspace:
    """The project's settings are read each time they are needed, so an edit needs no restart."""

    def __init__(
        self,
        runs: RunStore | str | os.PathLike[str],
        playbooks: StoreLike,
        model: Model | str | None,
        runner: Runner | None,
        reveal: Callable[[Path], object] | None,
    ) -> None:
        self.runs = runs if isinstance(runs, RunStore) else RunStore(runs)
        self.playbooks = open_store(playbooks)
        self.reveal = reveal
        self.directory = Path.cwd()
        self.reruns: dict[str, Rerun] = {}
        self._model = model
        self._runner = runner
        self._keys: dict[str, StepKey] = {}
        self._reader: threading.Thread | None = None

    def read_ahead(self) -> None:
        """Load the store's index. Building one reads every run, which goes on in the background."""

        def read() -> None:
            with suppress(RunError):
                self.runs.search()

        self._reader = threading.Thread(target=read, daemon=True)
        self._reader.start()
        self._reader.join(_PATIENCE)

    @property
    def is_reading(self) -> bool:
        """Whether ``read_ahead`` is still at work."""
        return self._reader is not None and self._reader.is_alive()

    @cached_property
    def formats(self) -> list[Format]:
        return list(formats().values())

    def runner(self) -> Runner:
        """Its reruns go where the viewer looks, and use the playbooks that the viewer edits."""
        given = self._runner or Runner(settings=Settings.load(self.directory))
        return given.replace(
            runs=self.runs,
            playbooks=self.playbooks,
            model=self._model or given.model,
        )

    def model(self) -> Model | None:
        """The model that prompts are tried on: the viewer's own, or else the project's."""
        runner = self.runner()
        chosen = runner.model or runner.settings.model
        return resolve_model(chosen) if chosen else None

    def report_model(self) -> Model | None:
        """None if reports are written from the template."""
        runner = self.runner()
        chosen = runner.report_model or runner.settings.report_model
        return resolve_model(chosen) if chosen else None

    def playbook(self, name: str) -> Playbook:
        """The playbook with this name. Without one the request ends, with the reason."""
        if name not in self._keys:
            self._keys = {name_of(p.key): p.key for p in self.playbooks.list()}
        if name in self._keys and (found := self.playbooks.get(self._keys[name])):
            return found
        damage = (str(error) for error in problems(self.playbooks) if f"{name}.json" in str(error))
        raise NotFound(next(damage, "There is no such playbook. It may have been deleted."))

    def unfinished_reruns(self) -> list[Rerun]:
        return [rerun for rerun in self.reruns.values() if not rerun.ended.is_set()]


def workspace() -> Workspace:
    """That of the viewer which is answering this request."""
    current: Workspace = current_app.extensions["trajcache"]
    return current
