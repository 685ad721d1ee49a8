"""New candidates from a script, a Playwright trace or a past run."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, cast

from attrs import evolve

from trajcache.authoring.drafts import (
    Draft,
    Validation,
    Values,
    as_values,
    draft,
    generalised,
    kind_of,
    values_of,
)
from trajcache.authoring.problems import Problem, SnippetError
from trajcache.authoring.references import Referrer, refer
from trajcache.authoring.snippets.read_steps import Section, read_sections
from trajcache.authoring.traces.script import trace_to_snippet
from trajcache.authoring.validation import redactor_of
from trajcache.core import templates
from trajcache.core.actions import Action, names_in
from trajcache.core.errors import UsageError
from trajcache.core.events import StepFinished
from trajcache.core.playbook import Lesson, Trajectory, ValuePin, digest
from trajcache.core.secrets import Value, reveal
from trajcache.core.steps import StepKey, StepKind
from trajcache.playbooks import StoreLike, open_store, revise

if TYPE_CHECKING:
    from trajcache.runs import Run


def read_snippet(
    code: str, step: str | StepKey | None = None, *, values: Values = None
) -> Validation:
    """What ``author`` would make of the code, and each problem with its line. Nothing is saved."""
    try:
        sections = read_sections(code)
    except SnippetError as error:
        return Validation(problems=error.problems)
    if (
        step is None
        and len(sections) > 1
        and sections[0].key is None
        and all(w.action.verb == "goto" for w in sections[0].actions)
    ):
        del sections[0]
    given, earlier = as_values(values), set[str]()
    validation = Validation()
    for at, section in enumerate(sections):
        named = step if at == 0 and (section.key is None or len(sections) == 1) else None
        key = generalised(_key(named, section), given)
        validation += draft(key, section, None, given, "refer", earlier)
        earlier |= set(templates.names(key.text))
    return validation


def _key(step: str | StepKey | None, section: Section) -> StepKey:
    if isinstance(step, StepKey):
        return StepKey.of(step.kind, step.text)
    if step and step.strip():
        said = re.match(r"\s*(do|check|capture):", step)
        kind = cast("StepKind", said[1]) if said else kind_of([w.action for w in section.actions])
        return StepKey.of(kind, step[said.end() if said else 0 :])
    if section.key is None:
        raise UsageError(
            "It is not said which step this is. Name the step, or put a comment such as "
            "# do: Sign in as {user} above each step's code (in a trace, use tracing.group)."
        )
    return section.key


def author(
    store: StoreLike, code: str, step: str | StepKey | None = None, *, values: Values = None
) -> Validation:
    """Save Playwright code, such as ``playwright codegen`` writes, as candidates.

    The code is one ``step``, or has a comment such as ``# do: Sign in as {user}`` above each.
    ``values`` are those that it was written with: they become references. If any step is not
    valid, this raises ``SnippetError`` and saves none.
    """
    validation = read_snippet(code, step, values=values).accepted()
    _save(store, validation.drafts)
    return validation


def author_trace(
    store: StoreLike,
    trace: str | os.PathLike[str],
    step: str | StepKey | None = None,
    *,
    values: Values = None,
) -> Validation:
    """Save a Playwright ``trace.zip`` as candidates: as one ``step``, or one for each group.

    A problem's line is in ``trace_to_snippet(trace)``, which ``author`` takes once corrected.
    """
    code = trace_to_snippet(trace, groups=step is None)
    try:
        return author(store, code, step, values=values)
    except SnippetError as error:
        lines = redactor_of(as_values(values)).text(code).split("\n")
        raise SnippetError(_with_call(problem, lines) for problem in error.problems) from None


def _with_call(problem: Problem, lines: list[str]) -> Problem:
    """Says which call is meant, less the text that it types, which may be a secret."""
    call = re.sub(
        r"\.(fill|press_sequentially|type|insert_text)\(.*",
        r".\1(...)",
        lines[problem.line - 1].strip(),
    )
    return evolve(problem, message=f"{problem.message} (in the trace: {call:.200})")


def author_run(store: StoreLike, run: Run, *, values: Values = None) -> Validation:
    """Save what the passed tests of a past run did as candidates. ``run.only(test)`` narrows it.

    With ``values``, steps that had them written into their text get placeholders for them.
    """
    given = as_values(values)
    drafts: dict[tuple[StepKey, str], Draft] = {}
    for phase in run.phases:
        for event in phase.events(StepFinished) if phase.status and phase.status.is_pass else ():
            if isinstance(event, StepFinished) and event.trajectory and event.trajectory.actions:
                made = _from_run(
                    StepKey.of(event.result.kind, event.result.text), event.trajectory, given
                )
                drafts[made.key, made.trajectory.digest] = made
    if not drafts:
        raise UsageError(f"The run {run.id} has no passed test with a step that can be cached.")
    _save(store, drafts.values())
    return Validation(tuple(drafts.values()))


def _from_run(key: StepKey, trajectory: Trajectory, given: Mapping[str, Value]) -> Draft:
    trajectory = evolve(trajectory, proof=None, stale=None)
    general = generalised(key, given)
    new = {
        n: v
        for n, v in values_of(general, given, set()).items()
        if n not in templates.names(key.text)
    }
    if general == key:
        return Draft(key, trajectory)
    actions = tuple(_thinking(action, new) for action in map(Referrer(new), trajectory.actions))
    unused = sorted(set(templates.names(general.text)) & new.keys() - names_in(actions))
    start = trajectory.start
    return Draft(
        general,
        evolve(
            trajectory,
            actions=actions,
            start=evolve(
                start,
                path=start.path and refer(start.path, new, "path"),
                dialog=start.dialog and refer(start.dialog, new),
            ),
            pins=(
                *trajectory.pins,
                *(ValuePin(name, digest(reveal(new[name]))) for name in unused),
            ),
        ),
    )


def _thinking(action: Action, values: Mapping[str, Value]) -> Action:
    """A playbook holds references and not one run's data, in the agent's thoughts too."""
    if (snapshot := action.pre_check_snapshot) is None:
        return action
    title, thought = refer(snapshot.title, values), refer(snapshot.last_agent_thought, values)
    snapshot = evolve(snapshot, title=title, last_agent_thought=thought)
    return evolve(action, pre_check_snapshot=snapshot)


def _save(store: StoreLike, drafts: Iterable[Draft]) -> None:
    store, listed = open_store(store), list(drafts)
    for each in listed:
        # A damaged playbook stops this before anything is written.
        store.get(each.key)
    for each in listed:
        revise(store, each.key, Lesson(each.key, (each.trajectory,)).apply)
