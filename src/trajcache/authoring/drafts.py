"""From code to trajectories that are ready to be saved."""

import os
from collections.abc import Collection, Mapping, Sequence
from typing import Literal

from attrs import evolve, frozen

from trajcache.authoring.problems import Problem, SnippetError
from trajcache.authoring.references import Referrer, refer, takes_a_secret
from trajcache.authoring.snippets import notes
from trajcache.authoring.snippets.merging import merge
from trajcache.authoring.snippets.read_steps import Section
from trajcache.authoring.validation import Line, judge_lines, judge_step
from trajcache.core import templates
from trajcache.core.actions import Action, names_in
from trajcache.core.errors import UsageError
from trajcache.core.playbook import Place, Trajectory
from trajcache.core.secrets import Secret, Value
from trajcache.core.steps import StepKey, StepKind
from trajcache.engine.values import as_value


@frozen
class Draft:
    """A step's new trajectory. ``lines`` has the line of each action, if it came from code."""

    key: StepKey
    trajectory: Trajectory
    lines: tuple[int, ...] = ()


@frozen
class Sighting:
    """How many elements a target finds on the page that a miss kept. A replay needs exactly one."""

    line: int
    target: str
    count: int

    def __str__(self) -> str:
        found = "1 element" if self.count == 1 else f"{self.count} elements"
        return f"line {self.line}: {self.target} finds {found} on the kept page"


@frozen
class Validation:
    """What some code comes to. It can be saved if it is ``ok``, which warnings do not prevent."""

    drafts: tuple[Draft, ...] = ()
    problems: tuple[Problem, ...] = ()
    sightings: tuple[Sighting, ...] = ()

    @property
    def ok(self) -> bool:
        return all(problem.level == "warning" for problem in self.problems)

    def __bool__(self) -> bool:
        return self.ok

    def __add__(self, other: Validation) -> Validation:
        problems = tuple(sorted({*self.problems, *other.problems}))
        return Validation(self.drafts + other.drafts, problems, self.sightings + other.sightings)

    def __str__(self) -> str:
        return "\n".join(map(str, (*self.problems, *self.sightings)))

    def accepted(self) -> Validation:
        """Itself, or ``SnippetError`` if it is not ``ok``."""
        if not self.ok:
            raise SnippetError(self.problems)
        return self


Values = Mapping[str, object] | None


def as_values(given: Values) -> dict[str, Value]:
    return {n: as_value(n, v) for n, v in (given or {}).items()}


def kind_of(actions: Sequence[Action]) -> StepKind:
    """The kind of step that these actions make."""
    if any(action.verb == "read" and not action.into for action in actions):
        return "capture"
    return "check" if actions and all(action.verb == "expect" for action in actions) else "do"


def generalised(key: StepKey, values: Mapping[str, Value]) -> StepKey:
    """The key with placeholders for the values that were written into its text."""
    absent = {n: v for n, v in values.items() if n not in templates.names(key.text)}
    text = refer(key.text, absent, "typed")
    return key if templates.parse(text) == templates.parse(key.text) else StepKey.of(key.kind, text)


def values_of(
    key: StepKey, values: Mapping[str, Value], earlier: Collection[str]
) -> dict[str, Value]:
    """The values that a step may refer to, by the names that it has for them."""
    own = templates.names(key.text)
    usable: dict[str, Value] = {
        n: Secret(os.environ[n[1:]]) for n in own if n[0] == "$" and n[1:] in os.environ
    }
    usable |= {n: v for n, v in values.items() if n in own or n[0] in "@$"}
    return usable | {f"^{n}": v for n, v in values.items() if n in earlier and n not in usable}


def draft(
    key: StepKey,
    section: Section,
    old: Trajectory | None,
    values: Mapping[str, Value],
    literals: Literal["refer", "refuse"],
    earlier: Collection[str] = (),
    *,
    keep_checks: bool = True,
) -> Validation:
    """The section as a trajectory of the step, laid over ``old`` if it is an edit of that.

    ``earlier`` are the names of earlier steps' values. ``literals`` says what becomes of a value
    that stands in the code as text.
    """
    pairs = merge(key, old, section.actions) if old else [(w.action, None) for w in section.actions]
    lines = [Line(w.line, *pair) for w, pair in zip(section.actions, pairs, strict=True)]
    referring = Referrer(values_of(key, values, earlier))
    problems = []
    for at, line in enumerate(lines):
        if not line.is_new:
            continue
        try:
            action = referring(line.action)
        except UsageError as doubt:
            problems.append(Problem(line.number, str(doubt)))
            continue
        if literals == "refuse" and (found := names_in([action]) - names_in([line.action])):
            names = ", ".join(f"{{{name}}}" for name in sorted(found))
            problems.append(
                Problem(
                    line.number, f"the recorded value of {names} stands where its variable belongs"
                )
            )
        lines[at] = evolve(
            line, action=evolve(action, secret=action.secret or _is_password(action))
        )
    actions = tuple(line.action for line in lines)
    trajectory = Trajectory(actions, Place(section.start and refer(section.start, values, "path")))
    if old:
        kept = notes.as_left(old, notes.of_trajectory(old), section.comments)
        newly_used = names_in(actions) - names_in(old.actions)
        trajectory = evolve(
            kept,
            actions=actions,
            start=kept.start if section.start is None else evolve(kept.start, path=section.start),
            pins=tuple(pin for pin in kept.pins if pin.name not in newly_used),
        )
        if trajectory.digest != old.digest:
            recording = evolve(old.recording, origin="hand")
            trajectory = evolve(trajectory, recording=recording, proof=None, stale=None)
    problems += judge_lines(key, lines, values, old, earlier)
    problems += judge_step(
        key,
        section.line,
        lines,
        {pin.name for pin in trajectory.pins},
        old if keep_checks else None,
    )
    made = Draft(key, trajectory, tuple(line.number for line in lines))
    return Validation((made,), tuple(sorted(set(problems))))


def _is_password(action: Action) -> bool:
    return takes_a_secret(action) and bool(action.argument)
