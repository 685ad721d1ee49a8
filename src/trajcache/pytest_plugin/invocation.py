"""One pytest invocation as one run."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import pytest

from trajcache.core.errors import TrajcacheError
from trajcache.exporters import (
    ReportQueue,
    append_step_summary,
    say_cost,
    say_count,
    write_run_reports,
)
from trajcache.flows import Settings
from trajcache.flows.flow import shown
from trajcache.flows.settings import AGENT_OPTIONS
from trajcache.models import resolve_model
from trajcache.playbooks import ReadOnlyStore, open_store
from trajcache.runs import Entry, Run, RunError, RunStore, RunWriter
from trajcache.runs.layout import slug


class Invocation:
    """Its settings and its run. Under xdist, the controller starts the run and workers join it."""

    def __init__(self, config: pytest.Config) -> None:
        self.closing_lines: list[str] = []
        self._config = config
        self._settings = settings = Settings.load(config.rootpath)
        self._store = RunStore(self._folder("output") or settings.path(settings.runs))
        self._writer: RunWriter | None = None
        self._is_guest = False

    def arguments(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """For ``CachedAgent``: the command line goes before ``given``, and that before settings."""
        settings, option = self._settings, self._config.option
        typed = {
            "mode": option.trajcache_mode,
            "model": option.trajcache_model,
            "playbooks": self._folder("playbooks"),
        }
        arguments = {name: getattr(settings, name) for name in (*AGENT_OPTIONS, "base_url")}
        arguments["playbooks"] = settings.path(settings.playbooks)
        for layer in (given, typed):
            arguments |= {name: value for name, value in layer.items() if value is not None}
        opened = ReadOnlyStore if option.trajcache_read_only else open_store
        return arguments | {"playbooks": opened(arguments["playbooks"])}

    def start(self, tests: Iterable[str]) -> RunWriter:
        """The run, which the first call starts for these node ids."""
        if self._writer is None:
            self._writer = self._store.start(
                tests=[Entry(test, id=slug(test.partition("::")[2] or test)) for test in tests],
                mode=self._config.option.trajcache_mode or self._settings.mode,
                directory=str(self._config.rootpath),
            )
        return self._writer

    def join(self, controller: Any, tests: Iterable[str]) -> RunWriter:
        """The run, which the first worker to ask has the controller start."""
        if self._writer is None:
            controller.send(list(tests))
            id, refusal = controller.receive()
            if refusal:
                raise RunError(refusal)
            self._writer, self._is_guest = self._store.join(id), True
        return self._writer

    def finish(self) -> None:
        """End the run and write its reports. What goes wrong is said in ``closing_lines``."""
        if self._writer is None:
            return
        try:
            run = self._writer.finish()
            if not self._is_guest:
                self.closing_lines = [_closing_line(run), *_troubles(run)]
                self._write_reports(run)
        except TrajcacheError as error:
            self.closing_lines.append(str(error))

    def _write_reports(self, run: Run) -> None:
        settings = self._settings
        model = resolve_model(settings.report_model) if settings.report_model else None
        with ReportQueue(run.folder, policy=settings.reports or "failed", model=model) as queue:
            for result in run.results:
                queue.add(result)
        write_run_reports(run)
        append_step_summary(run)

    def _folder(self, option: str) -> Path | None:
        given = self._config.getoption(f"--trajcache-{option}")
        return self._config.invocation_params.dir / Path(given).expanduser() if given else None


def _closing_line(run: Run) -> str:
    totals = run.totals
    parts = (
        say_count(totals.replayed, "hit"),
        say_count(totals.repaired, "repair"),
        f"{totals.by_agent:,} by the agent" if totals.by_agent else "",
        say_count(totals.model_calls, "model call"),
        say_cost(totals.cost),
        shown(run.folder),
    )
    return " · ".join(filter(None, parts))


def _troubles(run: Run) -> list[str]:
    """What pytest's own summary does not show, since those tests passed."""
    warned = [f"{r.name}: {r.reason}" for r in run.results if r.status == "WARNING"]
    return [*warned[:10], *filter(None, [run.error])]
