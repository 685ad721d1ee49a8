"""A run as it goes: a line for each result, and on a terminal what is being done now."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from trajcache.cli.output import COLOURS
from trajcache.core.events import Noted, StepFinished, StepStarted
from trajcache.exporters import one_line, say_count, say_duration, say_source, say_sources
from trajcache.flows import (
    DeviceAwaited,
    EntryEvent,
    EntryFinished,
    EntryStarted,
    Progress,
    RunStarted,
    Stopping,
)
from trajcache.runs import Result

Listener = Callable[[Progress], None]


def result_lines(result: Result) -> list[str]:
    """Its status, name, time and sources, then the reason unless it passed."""
    facts = filter(None, (say_duration(result.seconds), say_sources(result.totals)))
    head = f"{result.status:<7}  {one_line(result.name)} ({' · '.join(facts)})"
    return [head] if result.status == "PASSED" else [head, f"{'':9}{one_line(result.reason)}"]


def _lines(progress: Progress, verbose: bool) -> list[str]:
    match progress:
        case DeviceAwaited(device):
            return [f'Waiting for the device "{one_line(device)}".']
        case RunStarted(run):
            return [f"Running {say_count(len(run.tests), 'test')}: {one_line(run.name)}"]
        case EntryEvent(entry, StepFinished(step)) if verbose:
            facts = f"{say_source(step)} · {say_duration(step.seconds)}"
            return [f"{'':9}{one_line(f'{entry.name}: {step.instruction} ({facts})')}"]
        case EntryEvent(entry, Noted(level, message)) if level != "info":
            return [f"{level:<7}  {one_line(f'{entry.name}: {message}')}"]
        case EntryFinished(result):
            return result_lines(result)
        case Stopping():
            return ["Stopping after the teardowns. Press Ctrl-C again to abandon them."]
    return []


@contextmanager
def shown(*, as_json: bool, verbose: bool = False, live: bool = True) -> Iterator[Listener]:
    """A Runner's ``on_progress``. It writes to stderr if stdout is kept for JSON."""
    stream = sys.stderr if as_json else sys.stdout

    def write_plainly(progress: Progress) -> None:
        # A reader that has gone must not cost the flows their teardowns.
        with suppress(BrokenPipeError):
            for line in _lines(progress, verbose):
                print(line, file=stream, flush=True)

    if live and stream.isatty():
        with _live(stderr=as_json, verbose=verbose) as listener:
            yield listener
    else:
        yield write_plainly


@contextmanager
def _live(*, stderr: bool, verbose: bool) -> Iterator[Listener]:
    from rich import progress as bars
    from rich.console import Console
    from rich.table import Column
    from rich.text import Text

    what = Column(ratio=1, no_wrap=True, overflow="ellipsis")
    display = bars.Progress(
        bars.SpinnerColumn(),
        bars.TimeElapsedColumn(),
        bars.TextColumn("{task.description}", markup=False, table_column=what),
        console=Console(stderr=stderr),
        transient=True,
        expand=True,
    )
    whole = display.add_task("Starting", total=None)
    rows: dict[str, bars.TaskID] = {}
    done = total = 0

    def update(progress: Progress) -> None:
        nonlocal done, total
        match progress:
            case RunStarted(run):
                done, total = 0, len(run.tests)
            case EntryStarted(entry):
                rows[entry.id] = display.add_task(one_line(entry.name), total=None)
            case EntryEvent(entry, StepStarted(instruction=instruction)):
                display.update(rows[entry.id], description=one_line(f"{entry.name}: {instruction}"))
            case EntryFinished(result):
                display.remove_task(rows.pop(result.id))
                done += result.role == "test"
        display.update(whole, description=f"{done:,} of {say_count(total, 'test')} done")
        for line in _lines(progress, verbose):
            text, first = Text(line), line.split(" ")[0]
            text.stylize(COLOURS.get(first.upper(), ""), 0, len(first) * (first != "Running"))
            display.console.print(text, soft_wrap=True)

    with display:
        yield update
