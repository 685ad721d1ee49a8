"""A flow's values: checked before the browser starts, and handed to the steps that name them.

A variable's name is the same in any letter case.
"""

import difflib
import os
import re
from collections.abc import Callable, Collection, Iterable, Mapping

from trajcache.core import templates
from trajcache.core.errors import MissingValue
from trajcache.core.secrets import Secret, Value
from trajcache.flows.errors import FlowError
from trajcache.flows.flow import Flow

_DEEPEST = 50
_LONGEST = 1_000_000
_ALMOST_A_PLACEHOLDER = re.compile(
    r"(?<!\{)\{ ?[@$]?[^\W\d][\w \\.-]{0,60}(\|[^{}]{0,40})?\}(?!\})"
)


def _key(name: str) -> str:
    return name if name.startswith("$") else name.casefold()


def folded(values: Mapping[str, Value]) -> dict[str, Value]:
    return {_key(name): value for name, value in values.items()}


def defined_by(flow: Flow) -> set[str]:
    """The names that a setup hands on to the flows of its folder."""
    return {name.casefold() for name in (*flow.variables, *(s.into for s in flow.steps)) if name}


def named_by(flow: Flow) -> set[str]:
    """The variables that a flow's text refers to."""
    texts = (*flow.variables.values(), *(step.text for step in (*flow.steps, *flow.teardown)))
    return {_key(name) for text in texts if isinstance(text, str) for name in templates.names(text)}


def check_values(
    flow: Flow, given: Mapping[str, Value], inherited: Iterable[str], macros: Collection[str]
) -> dict[str, Value]:
    """The secrets that a flow needs. Raises ``FlowError`` if a placeholder will have no value."""
    lets = {
        name.casefold(): (value, flow.lines.get(name, 0))
        for name, value in flow.variables.items()
        if name.casefold() not in given
    }
    known = {*given, *inherited} - lets.keys()
    captures = {step.into.casefold() for step in (*flow.steps, *flow.teardown) if step.into}
    secrets: dict[str, Value] = {}

    def check(template: Value, line: int, within: tuple[str, ...] = ()) -> None:
        if isinstance(template, Secret):
            return
        for name in _names(template, flow, line):
            key = name.casefold()
            if name[0] == "$":
                secrets[name] = _secret(name, given, flow, line)
            elif key in within or len(within) > _DEEPEST:
                cause = f"{{{name}}} is made from itself, or through over {_DEEPEST} variables."
                raise FlowError.at(flow.source, line, cause)
            elif key in lets and key not in known:
                check(*lets[key], (*within, key))
                known.add(key)
            elif key not in known and not (name[0] == "@" and name[1:] in macros):
                choices = [*known, *lets, *(f"@{macro}" for macro in macros)]
                raise FlowError.at(flow.source, line, _unknown(name, choices, key in captures))

    for step in (*flow.steps, *flow.teardown):
        check(step.text, step.line)
        if step.into and step.into.casefold() in lets:
            cause = f'"{step.into}" is set by Let and captured too. Give one of them another name.'
            raise FlowError.at(flow.source, step.line, cause)
        known.add((step.into or "").casefold())
    for key, (template, line) in lets.items():
        check(template, line, (key,))
    return secrets


def _names(template: str, flow: Flow, line: int) -> tuple[str, ...]:
    for almost in _ALMOST_A_PLACEHOLDER.finditer(template):
        if not templates.names(almost[0]):
            cause = f"{almost[0]} is no placeholder. Use one word and a known format, such as"
            advice = "{first_name} or {first_name|upper}, or double the braces to keep them."
            raise FlowError.at(flow.source, line, f"{cause} {advice}")
    return templates.names(template)


def _secret(name: str, given: Mapping[str, Value], flow: Flow, line: int) -> Secret:
    value = given.get(name, os.environ.get(name[1:], os.environ.get(name[1:].upper())))
    if not value:
        cause = f"{{{name}}} is a secret from the environment, where {name[1:]} is not set."
        raise FlowError.at(flow.source, line, f"{cause} Set it and run again.")
    return Secret(value)


def _unknown(name: str, choices: list[str], captured_later: bool) -> str:
    if captured_later:
        return f"{{{name}}} is used before the step that captures it."
    close = difflib.get_close_matches(name.casefold(), choices, 1)
    guess = f" Did you mean {{{close[0]}}}?" if close else ""
    if name[0] == "@":
        return f"there is no macro {{{name}}}.{guess}"
    return f'unknown variable {{{name}}}.{guess} Set it with "Let {name} = ..." or capture it.'


class Values:
    """The values of one execution of a flow. A variable is worked out when it is first needed.

    The caller's values go before the flow's own, and those before the ones that a setup left.
    """

    def __init__(
        self,
        flow: Flow,
        given: Mapping[str, Value],
        inherited: Mapping[str, Value],
        macro: Callable[[str], Value],
    ) -> None:
        self._lets = folded(flow.variables)
        self._known = {k: v for k, v in inherited.items() if k not in self._lets} | dict(given)
        self._macro = macro

    def capture(self, name: str, text: str) -> None:
        self._known[name.casefold()] = text

    def of_step(self, template: str) -> dict[str, Value]:
        """Only what the step names, since a value that it does not use would pin its trajectory.

        Raises ``MissingValue`` for one whose capture was never reached.
        """
        return {name: self._get(name) for name in templates.names(template) if name[0] != "@"}

    def render(self, template: str) -> Value:
        """A text that has a secret in it is a secret."""
        values = {name: self._get(name) for name in templates.names(template)}
        text = templates.render(template, values)
        if len(text) > _LONGEST:
            raise FlowError(f'"{template[:60]}" comes to over {_LONGEST:,} characters.')
        return Secret(text) if any(isinstance(v, Secret) for v in values.values()) else text

    def handed_on(self) -> dict[str, Value]:
        """All that has a value by now."""
        for name in self._lets:
            try:
                self._get(name)
            except MissingValue:
                continue
        return dict(self._known)

    def _get(self, name: str) -> Value:
        if name[0] == "@":
            return self._macro(name[1:])
        key = _key(name)
        if key not in self._known:
            if (template := self._lets.get(key)) is None:
                raise MissingValue(f"{{{name}}} was never captured")
            self._known[key] = template if isinstance(template, Secret) else self.render(template)
        return self._known[key]
