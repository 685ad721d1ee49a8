"""Actions as Playwright statements."""

import keyword
import re
from textwrap import indent
from typing import Any

from trajcache.authoring.snippets import forms
from trajcache.authoring.snippets.texts import (
    is_wild,
    quoted,
    variable,
    write_match,
    write_regex,
    write_text,
)
from trajcache.authoring.snippets.write_targets import by_text, write_setting, write_target
from trajcache.core.actions import Action, Condition, NativeDialog, Target
from trajcache.core.wording import say_action

UNWRITABLE = "needs_trajcache("

_WITH_TEXT = {
    "fill": "T.fill(X)",
    "type": "T.press_sequentially(X)",
    "select": "T.select_option(label=X)",
    "press": "T.press(X)",
    "upload": "T.set_input_files(X)",
}
_PLAIN = {
    "back": ["page.go_back()"],
    "reload": ["page.reload()"],
    "close_tab": ["page.close()", "page = page.context.pages[-1]"],
}
_SINGLE = {"text", "heading", "cell"}
"""Kinds whose whole text is compared; in the others, a cell, item or line is looked for."""


def write_action(action: Action) -> list[str]:
    """The lines that do the action and wait for its outcome. A capture's text is ``answer``."""
    lines = _statements(action)
    if lines is None:
        return [write_stand_in(action)]
    outcome = action.outcome
    waits = [
        f"page.expect_response(response_to({quoted(write.method)}, "
        f'{write_text(write.path, wildcard="*")}, "{write.status}xx"))'
        for write in outcome.writes
    ]
    waits += ["page.expect_download()"] * outcome.download
    waits += ["page.context.expect_page() as popup"] * (outcome.tab == "opened")
    if waits:
        lines = [f"with {', '.join(waits)}:", *(indent(line, "    ") for line in lines)]
    lines += ["page = popup.value"] * (outcome.tab == "opened")
    lines += ["page = page.context.pages[-1]"] * (
        outcome.tab == "closed" and action.verb != "close_tab"
    )
    if outcome.path is not None:
        lines.append(f"page.wait_for_url(at({write_text(outcome.path, wildcard='*')}))")
    before = write_setting(action.target) + write_setting(action.to, "to_")
    return before + ([_answer(action.native_dialog)] if action.native_dialog else []) + lines


def write_stand_in(action: Action) -> str:
    """The line for an action that Playwright code cannot say."""
    return f"{UNWRITABLE}{quoted(say_action(action))})"


def _statements(action: Action) -> list[str] | None:
    verb, target, argument = action.verb, action.target, action.argument or ""
    text = write_text(argument)
    if verb in _PLAIN:
        return _PLAIN[verb]
    if verb == "goto":
        return [
            f"page.goto(urljoin(page.url, {text}))" if argument[:1] == "/" else f"page.goto({text})"
        ]
    if verb == "switch_tab":
        return (
            [f"page = page.context.pages[{int(argument)}]"]
            if re.fullmatch("[0-9]{1,3}", argument)
            else None
        )
    if verb == "tool":
        return [_tool(action)]
    if verb == "expect" and action.condition:
        return _expectation(target, action.condition)
    locator = write_target(target) if target and target.kind != "point" else None
    if verb == "scroll" and (by := re.fullmatch(r"(-?[0-9]{1,9}), ?(-?[0-9]{1,9})", argument)):
        x, y = map(int, by.groups())
        if locator is None or locator == "page":
            return [f"page.mouse.wheel({x}, {y})"]
        return [f"{locator}.evaluate({forms.SCROLL}, [{x}, {y}])"]
    if target is None and verb in ("type", "press"):
        return [f"page.keyboard.{verb}({text})"]
    if target is None or locator is None:
        return _at_a_point(action, text)
    if verb in forms.POINTER:
        return [forms.fill_in(forms.POINTER[verb], T=locator)]
    if verb == "fill" and argument and (action.keys or action.last_key):
        return [f"{locator}.clear()", f"{locator}.press_sequentially({text})"]
    if verb == "upload" and target.kind != "file":
        opening = ["with page.expect_file_chooser() as chooser:", f"    {locator}.click()"]
        return [*opening, f"chooser.value.set_files({text})"]
    if verb in _WITH_TEXT:
        return [forms.fill_in(_WITH_TEXT[verb], T=locator, X=text)]
    if verb == "set_checked" and argument in ("on", "off"):
        return [f"{locator}.{'check' if argument == 'on' else 'uncheck'}()"]
    if verb == "drag" and action.to and action.to.kind != "point":
        return [f"{locator}.drag_to({write_target(action.to, 'to_')})"]
    if verb == "depends_on":
        return [f"{locator}.wait_for()"]
    if verb == "read":
        return [_reading(action, target, locator)]
    return None


def _at_a_point(action: Action, text: str) -> list[str] | None:
    point = action.pre_check_snapshot.coordinates if action.pre_check_snapshot else None
    if point is None:
        return None
    if action.verb in forms.MOUSE:
        return [forms.fill_in(forms.MOUSE[action.verb], P="page", X=point.x, Y=point.y)]
    if action.verb in ("type", "press"):
        return [f"keys_at(page, {point.x}, {point.y}).{action.verb}({text})"]
    if action.verb == "fill":
        return [f"fill_at(page, {point.x}, {point.y}, {text})"]
    if action.verb == "drag" and (to := action.to_point):
        return [f"drag_between(page, {point.x}, {point.y}, {to.x}, {to.y})"]
    return None


def _answer(dialog: NativeDialog) -> str:
    reply = f"dialog.accept({'' if dialog.text is None else write_text(dialog.text)})"
    if not dialog.accept:
        reply = "dialog.dismiss()"
    elif dialog.question is not None:
        asked = f"dialog.message == {write_text(dialog.question)}"
        if is_wild(dialog.question):
            asked = f"re.search({write_regex(dialog.question, whole=True)}, dialog.message)"
        reply += f" if {asked} else dialog.dismiss()"
    return f'page.once("dialog", lambda dialog: {reply})'


def _reading(action: Action, target: Target, locator: str) -> str:
    text = f"{locator}.input_value()" if target.kind == "field" else f"{locator}.inner_text()"
    if target.kind == "select":
        text = f'{locator}.locator("{forms.CHOSEN}").inner_text()'
    if action.argument and "{*}" in action.argument:
        text = f"re.search({write_regex(action.argument, whole=False, group=True)}, {text})[1]"
    return f"{variable(action.into) if action.into else 'answer'} = {text}.strip()"


def _tool(action: Action) -> str:
    def data(value: Any) -> str:
        if isinstance(value, str):
            return write_text(value)
        if isinstance(value, dict):
            return "{" + ", ".join(f"{quoted(k)}: {data(v)}" for k, v in value.items()) + "}"
        return f"[{', '.join(map(data, value))}]" if isinstance(value, list) else repr(value)

    given = ", ".join(f"{name}={data(value)}" for name, value in action.arguments.items())
    if not all(
        re.fullmatch(r"[A-Za-z]\w*", n, re.ASCII) and not keyword.iskeyword(n)
        for n in action.arguments
    ):
        given = f"**{data(action.arguments)}"
    call = f"tools[{quoted(action.argument or '')}]({given})"
    return f"{variable(action.into)} = {call}" if action.into else call


def _expectation(target: Target | None, condition: Condition) -> list[str] | None:
    test, expected, absent = condition.test, condition.expected, condition.absent
    is_not = "not_" * absent
    if test == "url":
        return [
            f"expect(page).{is_not}to_have_url(re.compile({write_regex(expected, whole=False)}))"
        ]
    target = target or Target("page")
    if target.kind == "point":
        return None
    locator = write_target(target)
    if test == "shows" and target.kind not in _SINGLE:
        if absent:
            root = "frame" if target.in_frame else "page"
            return [f"expect({locator}.filter(has_not={by_text(root, expected)})).to_be_visible()"]
        return [f"expect({by_text(locator, expected)}.filter(visible=True).first).to_be_visible()"]
    if test == "visible":
        assertion = "to_be_visible()"
    elif test == "contains":
        assertion = f"to_contain_text({write_match(expected, whole=False)}, use_inner_text=True)"
    elif test == "shows":
        assertion = f"to_have_text({write_match(expected, whole=True)})"
    elif test == "value" and target.kind == "select":
        locator += f'.locator("{forms.CHOSEN}")'
        assertion = f"to_have_text({write_match(expected, whole=True)})"
    elif test == "value":
        assertion = f"to_have_value({write_match(expected, whole=True)})"
    elif test == "count":
        locator += f'.locator("{forms.ITEMS.get(target.kind, forms.ITEMS["list"])}")'
        number = re.fullmatch("0|[1-9][0-9]{0,8}", expected)
        assertion = f"to_have_count({expected if number else f'int({write_text(expected)})'})"
    elif test == "state" and expected in forms.STATES:
        assertion = forms.STATES[expected]
    else:
        return None
    return [f"expect({locator}).{is_not}{assertion}"]
