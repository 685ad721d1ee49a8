"""How a run ended, and what to do about it."""

import json
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click
from attrs import asdict

from trajcache.authoring import KeptMiss, misses
from trajcache.cli import progress
from trajcache.cli.failures import INTERRUPTED, exit_unless
from trajcache.cli.options import Project, pairs
from trajcache.cli.output import say, say_fields, say_json
from trajcache.core.errors import TrajcacheError
from trajcache.exporters import (
    Format,
    JsonExporter,
    append_step_summary,
    find_format,
    format_for,
    say_cost,
    say_count,
    say_duration,
    say_sources,
)
from trajcache.flows import RunInterrupted, Runner
from trajcache.flows.flow import shown
from trajcache.playbooks import file_name
from trajcache.runs import Run

Export = tuple[Format, Path]

_MISSES_SHOWN = 5


def _exports(context: click.Context, option: click.Parameter, given: tuple[str, ...]) -> Any:
    """A wrong format is refused now, and not after the run."""
    exports = []
    for each in given:
        name, path = pairs(context, option, (each,)).popitem() if "=" in each else ("", each)
        if not path.strip():
            raise click.BadParameter(f"write it as {option.metavar}.")
        exports.append((find_format(name) if name else format_for(path), Path(path).expanduser()))
    return exports


export_option = click.option(
    "--export",
    "exports",
    multiple=True,
    metavar="FORMAT=PATH",
    callback=_exports,
    help="Also write the run as junit, json, html, markdown, pdf or zip.",
)
verbose_option = click.option("-v", "--verbose", is_flag=True, help="Print a line for each step.")


def see_through(
    project: Project,
    start: Callable[[Runner], Run],
    exports: Sequence[Export] = (),
    *,
    verbose: bool = False,
    live: bool = True,
) -> None:
    """Show a run as it goes, then its outcome, and exit with its status."""
    interrupted = False
    try:
        with progress.shown(as_json=project.as_json, verbose=verbose, live=live) as listener:
            run = start(project.runner.replace(on_progress=listener))
    except RunInterrupted as interruption:
        run, interrupted = interruption.run, True
    exported = _export(run, exports)
    say_outcome(project, run)
    if interrupted:
        raise click.exceptions.Exit(INTERRUPTED)
    exit_unless(run.passed and exported)


def _export(run: Run, exports: Sequence[Export]) -> bool:
    """One that cannot be written stops neither the others nor the outcome."""
    writers: list[Callable[[], object]] = [lambda: append_step_summary(run)]
    writers += [partial(format.export, run, path) for format, path in exports]
    written = True
    for write in writers:
        try:
            write()
        except TrajcacheError as error:
            say(f"Error: {error}", err=True)
            written = False
    return written


def say_outcome(project: Project, run: Run) -> None:
    """Each step that missed, once, and then the result line."""
    if project.as_json:
        say_json(run_as_json(project, run))
        return
    say_misses(project, run)
    totals = run.totals
    facts = (
        say_duration(run.seconds),
        say_sources(totals),
        say_count(totals.model_calls, "model call"),
        say_cost(run.cost, run.cost_with_reports) if run.cost_with_reports != 0 else "",
    )
    say(f"\n{run.result_line}", colour="green" if run.passed else "red")
    say(" · ".join(filter(None, facts)))
    say(f"Run: {shown(run.folder)}")


def say_misses(project: Project, run: Run) -> None:
    steps: dict[object, KeptMiss] = {}
    for kept in misses(run):
        steps.setdefault(kept.key, kept)
    for number, kept in enumerate([*steps.values()][:_MISSES_SHOWN]):
        miss = kept.miss
        say(f'\n{"Another" if number else "First"} miss, in "{kept.test}":', colour="red")
        say_fields(
            [
                ("step", miss.step),
                ("action", miss.action),
                ("expected", miss.expected),
                ("found", miss.found),
                ("nearest", miss.nearest),
                ("page", kept.url),
                ("picture", kept.picture and shown(kept.picture)),
                ("edit", _edit_command(project, run, kept)),
                ("next", not miss.trajectory and _advice(kept)),
            ]
        )
    if (more := len(steps) - _MISSES_SHOWN) > 0:
        say(f"\n{say_count(more, 'more step')} missed. --json lists them all.")


def _edit_command(project: Project, run: Run, kept: KeptMiss) -> str | None:
    if not project.playbooks.path_of(kept.key).exists():
        return None
    words = ["playbooks", "edit", file_name(kept.key), "--against", shown(run.folder)]
    playbook = project.playbooks.get(kept.key)
    known = [t.digest for t in playbook.trajectories if t.status != "stale"] if playbook else []
    if kept.miss.trajectory in known[1:]:
        words += ["--trajectory", kept.miss.trajectory or ""]
    return project.command(*words)


def _advice(kept: KeptMiss) -> str:
    """The engine's own advice is worded for Python."""
    if "always_agent" in kept.miss.advice:
        return 'begin its line with "Agent:", or reword it as something that the page shows'
    learn = "run with --model and without --cache-only, or use `trajcache record`"
    if kept.miss.nearest:
        return (
            f"word it as the nearest is worded, with a {{placeholder}} for each value; or {learn}"
        )
    return f"to learn it, {learn}"


def run_as_json(project: Project, run: Run) -> dict[str, Any]:
    """The JSON export, with the run's folder and its misses."""
    with TemporaryDirectory() as scratch:
        exported: dict[str, Any] = json.loads(
            JsonExporter().export(run, Path(scratch, "run.json")).read_bytes()
        )
    missed = [
        {
            "test": kept.test,
            **asdict(kept.miss),
            "url": kept.url,
            "picture": kept.picture,
            "playbook": file_name(kept.key),
            "edit": _edit_command(project, run, kept),
        }
        for kept in misses(run)
    ]
    return exported | {"folder": run.folder, "misses": missed}
