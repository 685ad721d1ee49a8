"""Checks and captures: what their conditions are, and what follows from evaluating them."""

import re
from collections.abc import Mapping
from typing import get_args

from trajcache.core import templates
from trajcache.core.actions import Action, Condition, State, Test
from trajcache.core.browser import Found
from trajcache.core.errors import ActionError, CheckFailed
from trajcache.core.events import CheckEvaluated
from trajcache.core.pictures import Picture
from trajcache.core.secrets import Secret, Value
from trajcache.core.task import Expectation
from trajcache.core.templates import ANY_NUMBER, ANY_TEXT, Placeholder
from trajcache.core.wording import say_condition, say_target
from trajcache.engine.context import StepContext
from trajcache.engine.sources import Sources

CANNOT_FAIL = "That expectation cannot fail, so it checks nothing."


def conditions_of(expectation: Expectation) -> list[Condition]:
    """The conditions that an agent asked for, with this run's text in them."""
    asked: dict[Test, object] = {
        "contains": expectation.text,
        "value": expectation.value,
        "count": expectation.count,
        "state": expectation.state,
        "url": expectation.url,
    }
    conditions = [
        Condition(
            test, given.reveal() if isinstance(given, Secret) else str(given), expectation.absent
        )
        for test, given in asked.items()
        if given is not None
    ]
    for condition in conditions:
        if condition.test in ("contains", "url") and not condition.expected.strip(" /"):
            raise ActionError(f"{CANNOT_FAIL} Give the text to expect.")
        if condition.test == "state" and condition.expected not in get_args(State):
            raise ActionError(f"A state is one of {', '.join(get_args(State))}.")
        if condition.test == "count" and not condition.expected.isdigit():
            raise ActionError("A count is a whole number.")
    if not conditions and expectation.absent:
        raise ActionError(
            "To expect absence, give the place where the thing would be, and its text."
        )
    return conditions or [Condition("visible")]


def conclude(context: StepContext, action: Action, found: Found, picture: Picture | None) -> None:
    """Report an evaluated condition. One that is false ends the step, in every mode."""
    assert action.condition
    context.checks += 1
    if found.held and not context.flow.is_heard:
        return
    values = context.values
    said = f"{say_target(action.target, values)} {say_condition(action.condition, values)}"
    context.flow.emit(CheckEvaluated(said, found.held, found.text, picture=picture))
    if not found.held:
        seen = f"found '{found.text}'" if found.text else "it is empty"
        raise CheckFailed(f'"{context.instruction}" does not hold: expected that {said}; {seen}')


def surroundings(text: str, part: str, sources: Sources) -> str:
    """A template for ``text`` in which ``{*}`` is the ``part`` that a capture wants."""
    before, found, after = text.partition(part)
    if not found:
        raise ActionError(f"That element reads '{text[:200]}', which does not have '{part}' in it.")

    def fixed(side: str) -> list[templates.Part]:
        parts = templates.parse(sources.of_page_text(side))
        opened = [
            templates.parse(re.sub(r"\d+", "{#}", templates.escape(p)))
            if isinstance(p, str)
            else (p,)
            for p in parts
        ]
        return [each for group in opened for each in group]

    return templates.join([*fixed(before), Placeholder("*"), *fixed(after)])


def extract(action: Action, text: str, values: Mapping[str, Value]) -> str | None:
    """What a ``read`` takes from its target's text, or None if that no longer has its shape."""
    if action.argument is None:
        return text
    regex = re.escape(templates.pattern(action.argument, values))
    regex = regex.replace(ANY_TEXT, "(.+?)", 1).replace(ANY_TEXT, ".*?").replace(ANY_NUMBER, r"\d+")
    found = re.fullmatch(regex, text, re.DOTALL | re.IGNORECASE)
    return found[found.lastindex or 0] if found else None
