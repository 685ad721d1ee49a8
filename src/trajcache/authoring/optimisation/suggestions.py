"""Which flows are worth optimising, going by their runs. Nothing here starts a browser."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from statistics import median
from typing import Literal

from attrs import frozen

from trajcache.authoring.forks import store_of
from trajcache.authoring.optimisation.optimiser import TRIGGER
from trajcache.authoring.usage import cached_steps, not_learned, with_their_folders
from trajcache.core.events import Missed
from trajcache.core.playbook import PlaybookStore
from trajcache.core.steps import StepKey
from trajcache.exporters import say_duration
from trajcache.flows import Flow, Runner, find_flows, source_of
from trajcache.flows.folders import FlowLike
from trajcache.runs import Result, Run, RunError

Cause = Literal["uncached", "missing", "edited", "flaky", "slow"]

_RUNS = 500
_RESULTS = 10
"""How far back the history is read: so many runs in all, and so many results of one flow."""


@frozen
class Suggestion:
    """A flow, one reason to optimise it, and that reason in words."""

    flow: Flow
    cause: Cause
    detail: str


@frozen
class _Past:
    run: Run
    result: Result


def what_to_optimize(
    flows: FlowLike | Iterable[FlowLike] | None = None,
    runner: Runner | None = None,
    *,
    slow: float = 60.0,
) -> list[Suggestion]:
    """Each reason to optimise one of these flows, or of the project's. ``slow`` is in seconds.

    Runs from before a flow was last optimised do not count against it.
    """
    runner = runner or Runner()
    settings, store = runner.settings, store_of(runner)
    history = _history(runner)
    suggestions = []
    for flow in find_flows(settings.paths(settings.flows) if flows is None else flows):
        past = history[flow.file.resolve() if flow.file else flow.name]
        modes = (runner.mode or settings.mode, *(each.run.header.mode for each in past[:1]))
        since = next((at for at, p in enumerate(past) if p.run.trigger == TRIGGER), len(past))
        causes = (
            *(_uncached(flow, store) if "cache-only" in modes else ()),
            *_edited(flow, store, past),
            *(_unwell(past[:since], slow) if since else ()),
        )
        suggestions += [Suggestion(flow, cause, detail) for cause, detail in causes]
    return suggestions


def _history(runner: Runner) -> dict[Path | str, list[_Past]]:
    """Each flow's results, newest first, by its file or else its name."""
    history: dict[Path | str, list[_Past]] = defaultdict(list)
    for run in runner.store.search(limit=_RUNS):
        try:
            results = run.results if run.state == "finished" else ()
        except RunError:
            continue
        for result in reversed(results):
            file = source_of(run, result, runner.settings.directory)
            past = history[file.resolve() if file else result.name]
            if len(past) < _RESULTS and result.status != "SKIPPED":
                past.append(_Past(run, result))
    return history


def _uncached(flow: Flow, store: PlaybookStore) -> Iterator[tuple[Cause, str]]:
    if lacking := not_learned(with_their_folders([flow]), store):
        yield "uncached", f'It runs cache-only, and "{lacking[0].text}" has not been learned.'


def _edited(flow: Flow, store: PlaybookStore, past: Sequence[_Past]) -> Iterator[tuple[Cause, str]]:
    keys = [step.key for step in cached_steps([flow])]
    if passed := next((each.result for each in past if each.result.status.is_pass), None):
        then = {StepKey.of(step.kind, step.text) for step in passed.steps}
        if new := [key for key in keys if key not in then]:
            yield "edited", f'The step "{new[0].text}" is new since the flow last passed.'
            return
    for playbook in filter(None, map(store.get, keys)):
        for newest in playbook.trajectories[:1]:
            if newest.status == "candidate" and newest.recording.origin == "hand":
                yield "edited", f'The playbook of "{playbook.step}" has an edit that is not proven.'
                return


def _unwell(past: Sequence[_Past], slow: float) -> Iterator[tuple[Cause, str]]:
    last = past[0]
    for event in last.run.only(last.result).events(Missed):
        if isinstance(event, Missed) and event.miss.trajectory:
            yield "missing", f'"{event.miss.step}" missed in its last run: {event.miss.found}'
            break
    # Results on other devices may differ for good reason.
    alike = [each.result for each in past if each.result.device == last.result.device]
    flips = sum(a.status.is_pass != b.status.is_pass for a, b in pairwise(alike))
    # Two flips are a break and its fix.
    if flips > 2:
        yield "flaky", f"Its result changed {flips} times in its last {len(alike)} runs."
    seconds, *before = [result.seconds for result in alike if result.status.is_pass] or [0.0]
    usual = median(before) if len(before) > 1 else seconds
    if seconds > slow:
        yield "slow", f"It took {say_duration(seconds)}."
    elif seconds > max(usual * 1.5, usual + 2):
        yield "slow", f"It took {say_duration(seconds)}, and usually takes {say_duration(usual)}."
