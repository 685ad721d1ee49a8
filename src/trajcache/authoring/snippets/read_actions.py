"""Statements as actions."""

import ast
import re
from typing import Any

from attrs import define, evolve, field

from trajcache.authoring.snippets import forms
from trajcache.authoring.snippets.read_checks import ORIGIN, presence, read_check, without_origin
from trajcache.authoring.snippets.read_targets import Located, read_locator
from trajcache.authoring.snippets.syntax import (
    arguments,
    constant,
    match,
    method_of,
    outside,
    refusal,
)
from trajcache.authoring.snippets.texts import Constants, read_regex, read_text
from trajcache.core.actions import Action, Kind, NativeDialog, Snapshot, Target, Verb
from trajcache.core.pictures import Point

_WITH_TEXT: dict[str, tuple[Verb, Kind, str]] = {
    "fill": ("fill", "field", "value"),
    "press_sequentially": ("type", "field", "text"),
    "type": ("type", "field", "text"),
    "press": ("press", "field", "key"),
    "set_input_files": ("upload", "file", "files"),
}
_READS: dict[str, Kind] = {"inner_text": "text", "text_content": "text", "input_value": "field"}
_SLEEP = "a fixed sleep is not replayed: a replay waits for its next target. Delete this line"


@define
class Scope:
    """The names that a snippet has given so far, and the origin that it began on."""

    locators: dict[str, Located] = field(factory=lambda: {"page": Located(0, 0)})
    constants: Constants = field(factory=Constants)
    origin: str | None = None

    def locate(self, node: ast.expr) -> Located:
        return read_locator(node, self.locators, self.constants)

    def text(self, node: ast.expr) -> str:
        return read_text(node, self.constants)


def read_action(node: ast.expr, scope: Scope) -> tuple[Action, int | None]:
    """The action that a call stands for, and the tab that it acts in."""
    if any(match(form, node) for form in ("time.sleep(X)", "sleep(X)", "asyncio.sleep(X)")):
        raise refusal(node, _SLEEP)
    if holes := match("needs_trajcache(X)", node):
        return Action("judge", argument=constant(holes["X"], str)), None
    if isinstance(node, ast.Call) and (holes := match("tools[X]", node.func)):
        return _tool(constant(holes["X"], str), node, scope), None
    if at_a_point := _at_a_point(node, scope):
        return at_a_point
    if holes := match("X.strip()", node):
        return _reading(holes["X"], scope)
    if isinstance(node, ast.Subscript):
        return _reading(node, scope)
    if (method := method_of(node)) is None:
        raise outside(node)
    receiver, name, call = method
    if holes := match("expect(X)", receiver) or match("expect(X, Y)", receiver):
        constant(holes.get("Y"), str)
        subject = scope.locate(holes["X"])
        return read_check(subject, name, call, scope.constants), subject.tab
    if holes := match("P.keyboard", receiver):
        if name not in ("press", "type", "insert_text"):
            raise outside(call)
        text = scope.text(arguments(call, "text", required=1)["text"])
        verb: Verb = "press" if name == "press" else "type"
        return Action(verb, argument=text), scope.locate(holes["P"]).tab
    if name in _READS:
        return _reading(node, scope)
    subject = scope.locate(receiver)
    act = _on_element if subject.how else _on_page
    return act(subject, name, call, scope), subject.tab


def _on_page(_: Located, name: str, call: ast.Call, scope: Scope) -> Action:
    if name == "goto":
        node = arguments(call, "url", required=1)["url"]
        address = scope.text((match("urljoin(P.url, X)", node) or {"X": node})["X"])
        origin = ORIGIN.match(address)
        if scope.origin is None:
            scope.origin = origin[0] if origin else ""
        if origin and origin[0] == scope.origin:
            address = without_origin(address)
        if not re.match(r"https?://|/|\{[^{]", address):
            raise refusal(node, "an address starts with / or with http:// or https://")
        return Action("goto", argument=address)
    if name == "wait_for_timeout":
        raise refusal(call, _SLEEP)
    verbs: dict[str, Verb] = {"go_back": "back", "reload": "reload", "close": "close_tab"}
    if name not in verbs:
        raise outside(call, "act on a locator, such as page.get_by_role(...)")
    arguments(call)
    return Action(verbs[name])


def _on_element(subject: Located, name: str, call: ast.Call, scope: Scope) -> Action:
    if name in ("click", "dblclick", "hover", "tap"):
        button = constant(arguments(call, "button").get("button"), str, "left")
        verbs: dict[str, Verb] = {"dblclick": "double_click", "hover": "hover"}
        if button != "left" and (name, button) != ("click", "right"):
            raise refusal(call, f"{name}() cannot be replayed with that button")
        verb = "right_click" if button == "right" else verbs.get(name, "click")
        return Action(verb, subject.target("button"))
    if name in _WITH_TEXT:
        verb, kind, parameter = _WITH_TEXT[name]
        node = arguments(call, parameter, required=1)[parameter]
        return Action(
            verb, subject.target(kind), scope.text((match("[X]", node) or {"X": node})["X"])
        )
    if name == "clear":
        arguments(call)
        return Action("fill", subject.target("field"), "", keys=True)
    if name == "select_option":
        given = list(arguments(call, "value", "label").values())
        if len(given) != 1:
            raise refusal(call, "select_option() takes one label")
        node = (match("[X]", given[0]) or {"X": given[0]})["X"]
        return Action("select", subject.target("select"), scope.text(node))
    if name in ("check", "uncheck", "set_checked"):
        given_state = (
            arguments(call, "checked", required=1) if name == "set_checked" else arguments(call)
        )
        on = constant(given_state.get("checked"), bool, name == "check")
        return Action("set_checked", subject.target("checkbox"), "on" if on else "off")
    if name == "drag_to":
        to = scope.locate(arguments(call, "target", required=1)["target"])
        return Action("drag", subject.target("button"), to=to.target("button"))
    if name == "wait_for":
        state = constant(arguments(call, "state").get("state"), str, "visible")
        return presence(subject, absent=state in ("hidden", "detached"))
    if holes := match(f"T.evaluate({forms.SCROLL}, [X, Y])", call):
        return Action("scroll", subject.target("region"), _pair(holes))
    raise outside(call)


def _pair(holes: dict[str, ast.expr]) -> str:
    return f"{constant(holes['X'], int)},{constant(holes['Y'], int)}"


def _at_a_point(node: ast.expr, scope: Scope) -> tuple[Action, int] | None:
    if holes := match("P.mouse.wheel(X, Y)", node):
        return Action("scroll", argument=_pair(holes)), scope.locate(holes["P"]).tab
    others: dict[Verb, str] = {
        "fill": "fill_at(P, X, Y, T)",
        "type": "keys_at(P, X, Y).type(T)",
        "press": "keys_at(P, X, Y).press(T)",
        "drag": "drag_between(P, X, Y, V, W)",
    }
    for verb, form in (forms.MOUSE | others).items():
        if holes := match(form, node):
            x, y, to_x, to_y = (constant(holes.get(hole), int) for hole in "XYVW")
            action = Action(
                verb,
                Target("point"),
                scope.text(holes["T"]) if "T" in holes else None,
                to_point=Point(to_x, to_y) if "V" in holes else None,
                pre_check_snapshot=Snapshot(coordinates=Point(x, y)),
            )
            return action, scope.locate(holes["P"]).tab
    return None


def _reading(node: ast.expr, scope: Scope) -> tuple[Action, int]:
    around = None
    if holes := match("re.search(R, X)[1]", node):
        around, node = read_regex(holes["R"], scope.constants)[0], holes["X"]
        if "{*}" not in around:
            raise refusal(node, "mark the wanted part of the text with (.+)")
    method = method_of(node)
    if method is None or method[1] not in _READS:
        raise outside(node)
    arguments(method[2])
    subject = scope.locate(method[0])
    chosen = subject.holder_of(forms.CHOSEN)
    target = chosen.target("select") if chosen else subject.target(_READS[method[1]])
    return Action("read", target, around), subject.tab


def _tool(name: str, call: ast.Call, scope: Scope) -> Action:
    def data(node: ast.expr) -> Any:
        if isinstance(node, ast.List):
            return [data(item) for item in node.elts]
        if isinstance(node, ast.Dict):
            pairs = zip(node.keys, node.values, strict=True)
            return {constant(key or node, str): data(value) for key, value in pairs}
        literal = (match("-X", node) or {"X": node})["X"]
        if isinstance(literal, ast.Constant) and isinstance(literal.value, int | float):
            return literal.value if literal is node else -literal.value
        return None if match("None", node) else scope.text(node)

    if call.args:
        raise refusal(call, "a tool's arguments are given by name")
    given: dict[str, Any] = {}
    for keyword in call.keywords:
        if keyword.arg is None and not isinstance(keyword.value, ast.Dict):
            raise outside(keyword.value)
        given |= {keyword.arg: data(keyword.value)} if keyword.arg else data(keyword.value)
    return Action("tool", argument=name, arguments=given)


def read_answer(handler: ast.expr, scope: Scope) -> NativeDialog:
    """The answer that a ``dialog`` handler gives."""
    if not isinstance(handler, ast.Lambda) or len(handler.args.args) != 1 or handler.args.defaults:
        raise refusal(handler, "write the handler as lambda dialog: dialog.accept()")
    it, body, answer = handler.args.args[0].arg, handler.body, NativeDialog()
    if match(f"{it}.dismiss()", body):
        return NativeDialog(accept=False)
    if holes := match(f"X if {it}.message == Q else {it}.dismiss()", body):
        body, answer = holes["X"], NativeDialog(question=scope.text(holes["Q"]))
    elif holes := match(f"X if re.search(Q, {it}.message) else {it}.dismiss()", body):
        body, answer = holes["X"], NativeDialog(question=read_regex(holes["Q"], scope.constants)[0])
    if holes := match(f"{it}.accept(X)", body):
        return evolve(answer, text=scope.text(holes["X"]))
    if not match(f"{it}.accept()", body):
        raise outside(body, "a handler accepts or dismisses the dialog")
    return answer
