"""Whether what was read can be saved as a step's trajectory. Each fault names its line."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence

from attrs import frozen

from trajcache.authoring.problems import Problem
from trajcache.authoring.references import ID, takes_a_secret
from trajcache.authoring.snippets.read_checks import ORIGIN
from trajcache.authoring.snippets.texts import variable
from trajcache.core import templates
from trajcache.core.actions import LOOKING, Action, names_in
from trajcache.core.macros import MACROS
from trajcache.core.playbook import Trajectory
from trajcache.core.secrets import Redactor, Secret, Value
from trajcache.core.steps import StepKey
from trajcache.core.wording import say_action

_HARMLESS = {*LOOKING, "scroll", "hover", "switch_tab", "judge", "tool"}


@frozen
class Line:
    """An action, its line, and the action of the old trajectory that it was made from."""

    number: int
    action: Action
    source: Action | None = None

    @property
    def is_new(self) -> bool:
        return self.action != self.source


def redactor_of(values: Mapping[str, Value], *, words: bool = True) -> Redactor:
    """Knows the secrets among the values. One that is a plain word may be a label by chance."""
    redactor = Redactor()
    for value in values.values():
        if isinstance(value, Secret) and (words or not value.reveal().isalpha()):
            redactor.add(value)
    return redactor


def _code(name: str) -> str:
    return f'environ["{name[1:]}"]' if name[0] == "$" else variable(name)


def judge_step(
    key: StepKey, first: int, lines: Sequence[Line], pinned: set[str], old: Trajectory | None
) -> Iterator[Problem]:
    """What is wrong with the step as a whole. ``first`` is its line."""
    actions = [line.action for line in lines]
    if not actions:
        yield Problem(first, f'there is no action for "{key.text}"')
        return
    answers = [line for line in lines if line.action.verb == "read" and not line.action.into]
    judged = any(action.verb == "judge" for action in actions)
    checks = [line for line in lines if line.action.verb == "expect"]
    end = lines[-1].number
    if key.kind == "capture" and len(answers) != 1 and not judged:
        yield Problem(end, "a capture must read exactly one answer: return LOCATOR.inner_text()")
    if key.kind != "capture" and answers:
        yield Problem(
            answers[0].number, f"only a capture gives an answer; this is a {key.kind} step"
        )
    required = [action for action in old.actions if action.verb == "expect"] if old else []
    if len(checks) < len(required):
        dropped = next(a for a in required if all(line.source is not a for line in checks))
        yield Problem(end, f"a required check was dropped: {say_action(dropped)}. Put it back")
    elif key.kind == "check" and not checks and not judged:
        yield Problem(end, "a check needs an expect(...)")
    for line in lines:
        if key.kind == "check" and line.is_new and line.action.verb not in _HARMLESS:
            yield Problem(line.number, "a check only looks; move this action to a do step")
    for name in templates.names(key.text):
        if name not in names_in(actions) | pinned and not judged:
            yield Problem(
                first,
                f"{{{name}}} is not used, so a replay would do the same whatever its value. "
                f"Write {_code(name)} where its recorded text stands",
            )


def judge_lines(
    key: StepKey,
    lines: Sequence[Line],
    values: Mapping[str, Value],
    old: Trajectory | None,
    earlier: Collection[str],
) -> Iterator[Problem]:
    """What is wrong with each action that is new or changed."""
    own = templates.names(key.text)
    made = {action.into for action in old.actions} if old else set()
    known = {*own, *(f"@{name}" for name in MACROS), *(names_in(old.actions) - made if old else ())}
    known |= {name if name[0] in "@^" else f"^{name}" for name in (*values, *earlier)}
    redactor = redactor_of(values, words=False)
    secrets = {value.reveal() for value in values.values() if isinstance(value, Secret)}
    for line in lines:
        for name in sorted(names_in([line.action]) - known):
            if name[0] != "$":
                choices = ", ".join(map(_code, own)) or "none"
                yield Problem(
                    line.number, f"unknown variable {_code(name)}; the step has: {choices}"
                )
        if line.is_new and _leaks(line, redactor, secrets):
            advice = 'Make it a value of the step, such as {password}, or write environ["NAME"]'
            yield Problem(line.number, f"a secret is in clear. {advice}")
        elif line.is_new:
            yield from (Problem(line.number, m) for m in _errors(line, known, bool(own)))
            yield from (Problem(line.number, m, "warning") for m in _warnings(line, bool(own)))
        known.add(line.action.into or "")


def _literals(*texts: str) -> list[str]:
    return [part for text in texts for part in templates.parse(text) if isinstance(part, str)]


def _id_in(action: Action) -> str | None:
    places = [action.target.hint, action.target.row_hint] if action.target else []
    found = (re.search(r"(?<![(\d])\d{3,}", hint) for hint in places)
    if action.verb == "goto":
        found = (ID.search(text) for text in _literals(action.argument or ""))
    return next((match[0] for match in found if match), None)


def _leaks(line: Line, redactor: Redactor, secrets: set[str]) -> bool:
    action = line.action
    typed = action.argument or ""
    is_literal = typed and not templates.names(typed)
    is_new = line.source is None or line.source.argument != typed
    literals = _literals(*action.deciding_texts, action.target.hint if action.target else "")
    return bool(
        (takes_a_secret(action) and is_literal and is_new)
        or secrets.intersection(
            _literals(typed, action.condition.expected if action.condition else "")
        )
        or any(map(redactor.finds, literals))
    )


def _errors(line: Line, known: set[str], has_values: bool) -> Iterator[str]:
    action, source, target = line.action, line.source, line.action.target
    literals = _literals(*action.deciding_texts)
    for name in {name for text in literals for name in templates.names(text)} & known:
        yield f'"{{{name}}}" is plain text here; write {_code(name)}, or make this an f-string'
    if action.verb == "judge" and not source:
        yield "needs_trajcache() stands for a recorded action, and cannot be written or changed"
    snapshot = action.pre_check_snapshot
    if target and target.kind == "point" and not (snapshot and snapshot.screenshot):
        yield "a point cannot be checked without its recorded picture; use a locator"
    if (
        target
        and target.kind == "page"
        and action.verb not in (*LOOKING, "scroll", "press", "type", "click")
    ):
        yield "this needs an element, not the whole page"
    if condition := action.condition:
        whole_page = target is not None and target.kind == "page" and condition.test == "visible"
        vacuous = condition.test in ("contains", "url") and not condition.expected.replace(
            "{*}", ""
        ).strip(" /")
        if whole_page or (vacuous and not condition.absent):
            yield "this check cannot fail; expect something that the step brings about"
    if has_values and (found := _new_id(line)):
        yield f"{found} looks like a recorded id; use a variable, or find the record by name"


def _new_id(line: Line) -> str | None:
    found = _id_in(line.action)
    return None if line.source and _id_in(line.source) == found else found


def _warnings(line: Line, has_values: bool) -> Iterator[str]:
    action, source = line.action, line.source
    if not has_values and (found := _new_id(line)):
        yield f"{found} looks like the id of one record, which other runs may not have"
    if action.verb == "goto" and ORIGIN.match(action.argument or ""):
        yield "this address has a host; if it is the app's own, begin it with / instead"
    target = action.target
    if target and not target.among and (target.position is not None or ":nth-" in target.hint):
        yield "this is chosen by its place, not by what it is; prefer a name or a row"
    for anchor in target.anchors if target else ():
        if anchor.loose and anchor.part == "row" and templates.names(anchor.text):
            yield (
                "this also fits a row that merely contains the value, as Mary Ann does Ann; "
                "prefer filter(has=page.get_by_text(value, exact=True))"
            )
    if source is None:
        return
    if source.custom_prompt and not action.custom_prompt:
        yield "an edited action has no screenshot, so its custom prompt is dropped"
    if Trajectory((source,)).pinned and not Trajectory((action,)).pinned:
        yield "this no longer misses when what the agent relied on has changed"
