"""``expect(...)`` statements as conditions."""

import ast
import re

from attrs import evolve

from trajcache.authoring.snippets import forms
from trajcache.authoring.snippets.read_targets import Located
from trajcache.authoring.snippets.syntax import arguments, constant, match, outside, refusal
from trajcache.authoring.snippets.texts import Constants, read_match, read_text
from trajcache.core.actions import Action, Condition, Kind, Target

ORIGIN = re.compile(r"^https?://[^/?#]*")

_STATE_KINDS: dict[str, Kind] = {"checked": "checkbox", "unchecked": "checkbox", "focused": "field"}


def read_check(subject: Located, method: str, call: ast.Call, constants: Constants) -> Action:
    """The action for ``expect(subject).method(...)``."""
    absent = method.startswith("not_")
    method = method.removeprefix("not_")
    if method == "to_have_url":
        address, _ = read_match(arguments(call, "url", required=1)["url"], constants)
        return _expect(None, Condition("url", without_origin(address), absent))
    if method in ("to_be_visible", "to_be_hidden"):
        arguments(call)
        return presence(subject, absent=absent != (method == "to_be_hidden"))
    if method in ("to_contain_text", "to_have_text", "to_have_value"):
        given = arguments(call, "expected", "use_inner_text", "ignore_case", required=1)
        for option in given.keys() - {"expected"}:
            constant(given[option], bool)
        text, whole = read_match(given["expected"], constants)
        if chosen := subject.holder_of(forms.CHOSEN):
            return _expect(chosen.target("select"), Condition("value", text, absent))
        if method == "to_have_value":
            text, _ = read_match(given["expected"], constants, pad=True)
            return _expect(subject.target("field"), Condition("value", text, absent))
        whole = method == "to_have_text" if whole is None else whole
        return _expect(subject.read(), Condition("shows" if whole else "contains", text, absent))
    if method == "to_have_count":
        return _count(subject, arguments(call, "count", required=1)["count"], absent, constants)
    plain = ast.Call(
        ast.Name(method, ast.Load()), call.args, [k for k in call.keywords if k.arg != "timeout"]
    )
    if method == "to_be_empty":
        arguments(call)
        return _expect(subject.target("field"), Condition("value", "", absent))
    for state, form in forms.STATES.items():
        if match(form, plain):
            target = subject.target(_STATE_KINDS.get(state, "button"))
            return _expect(target, Condition("state", state, absent))
    raise outside(call, "check visibility, text, a value, a count, a state or the URL")


def presence(subject: Located, *, absent: bool) -> Action:
    """That something is there. A text is looked for in what holds it, never by itself."""
    if subject.lacks:
        if absent:
            raise refusal(subject.line, "has_not= can only be expected to be visible")
        text, whole = subject.lacks
        holder = evolve(subject, lacks=None).read()
        return _expect(holder, Condition("shows" if whole else "contains", text, absent=True))
    if subject.how == "text" and subject.parent:
        condition = Condition("shows" if subject.exact else "contains", subject.name, absent)
        return _expect(subject.parent.read(), condition)
    return _expect(subject.target("text"), Condition("visible", absent=absent))


def _count(subject: Located, node: ast.expr, absent: bool, constants: Constants) -> Action:
    number = match("int(X)", node)
    count = read_text(number["X"], constants) if number else str(constant(node, int))
    holder = subject.holder_of(*forms.ITEMS.values(), "li", "tbody tr", "listitem")
    if holder:
        return _expect(holder.target("list"), Condition("count", count, absent))
    if count != "0":
        raise refusal(
            node,
            'count the items of one list or table: LIST.get_by_role("listitem"), or '
            'TABLE.locator("tbody tr")',
        )
    return presence(subject, absent=not absent)


def without_origin(address: str) -> str:
    """An address as a playbook holds it, so that it replays on any host."""
    return ORIGIN.sub("", address) or "/" if ORIGIN.match(address) else address


def _expect(target: Target | None, condition: Condition) -> Action:
    return Action("expect", target, condition=condition)
