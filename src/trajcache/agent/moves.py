"""From a model's tool call to a ``Move``. Bad arguments raise ``ActionError``, in words for it."""

import re
from contextlib import suppress
from typing import Any, cast, get_args

from trajcache.core.actions import NativeDialog, State, Verb
from trajcache.core.errors import ActionError
from trajcache.core.model import Tool, ToolCall
from trajcache.core.task import Expectation, Move

_REFERENCE = re.compile(r"\[?((?:f\d+)*e\d+)\b")
_POINT = re.compile(r"[(\[]?\s*(\d{1,5}(?:\.\d+)?)\s*,\s*(\d{1,5}(?:\.\d+)?)\s*[)\]]?")
_TEXT_ARGUMENTS = ("text", "label", "key", "path", "url", "tab")


def checked_arguments(call: ToolCall, tool: Tool) -> dict[str, Any]:
    """The arguments of a call to one of our tools, each of its declared type.

    Models send numbers as text and text as numbers, and fill what they do not need with null.
    """
    declared = tool.parameters["properties"]
    given = {name: value for name, value in call.arguments.items() if value is not None}
    if unknown := [name for name in given if name not in declared]:
        raise ActionError(f"{tool.name} takes {', '.join(declared)}; not {', '.join(unknown)}.")
    if missing := [n for n in tool.parameters["required"] if n not in given and n != "intent"]:
        raise ActionError(f"{tool.name} needs {' and '.join(missing)}.")
    return {name: _typed(name, value, declared[name]) for name, value in given.items()}


def _typed(name: str, value: Any, schema: dict[str, Any]) -> Any:
    kind, choices = schema["type"], schema.get("enum")
    if kind == "boolean" and str(value).lower() in ("true", "false"):
        return str(value).lower() == "true"
    if kind in ("integer", "number"):
        with suppress(ValueError):
            if abs(number := float(str(value))) < 1e9:
                return round(number) if kind == "integer" else number
    plain = type(value) in (str, int, float) or name in ("target", "to")
    if kind == "string" and plain and (not choices or value in choices):
        return str(value)
    wanted = f"one of {', '.join(choices)}" if choices else f"of type {kind}"
    raise ActionError(f"{name} must be {wanted}, not {value!r}.")


def own_move(tool: Tool, arguments: dict[str, Any], scale: float) -> Move:
    """The move for checked arguments. Points are on a picture at ``scale`` of the screen."""
    targets = {
        name: _target(arguments[name], scale)
        for name in ("target", "to")
        if arguments.get(name) or name in tool.parameters["required"]
    }
    answer = arguments.get("native_dialog", "none")
    dialog = NativeDialog(answer == "accept", text=arguments.get("prompt_text") or None)
    return Move(
        cast("Verb", tool.name),
        target=targets.get("target"),
        to=targets.get("to"),
        text=_text(tool.name, arguments),
        expectation=_expectation(arguments) if tool.name == "expect" else None,
        native_dialog=None if answer == "none" else dialog,
        thought=arguments.get("intent", ""),
    )


def host_move(call: ToolCall, tool: Tool) -> Move:
    """The move that calls a host's tool."""
    arguments = dict(call.arguments)
    its_own = "intent" in tool.parameters.get("properties", {})
    intent = "" if its_own else arguments.pop("intent", "")
    if missing := [name for name in tool.parameters.get("required", ()) if name not in arguments]:
        raise ActionError(f"{call.name} needs {' and '.join(missing)}.")
    return Move("tool", text=tool.name, arguments=arguments, thought=str(intent or ""))


def _target(text: str, scale: float) -> str | tuple[int, int]:
    if reference := _REFERENCE.match(text.strip()):
        return reference[1]
    if point := _POINT.fullmatch(text.strip()):
        return round(float(point[1]) / scale), round(float(point[2]) / scale)
    raise ActionError(
        f'{text!r} is not a target. Give a reference from the outline, such as "e12", or "x,y".'
    )


def _text(verb: str, arguments: dict[str, Any]) -> str | None:
    if verb == "set_checked":
        return "on" if arguments["checked"] else "off"
    if verb == "scroll":
        return f"{arguments.get('dx', 0)},{arguments['dy']}"
    text = next((str(arguments[name]) for name in _TEXT_ARGUMENTS if name in arguments), None)
    return (text or None) if verb == "read" else text


def _expectation(arguments: dict[str, Any]) -> Expectation:
    test, expected = arguments["test"], arguments.get("expected")
    absent = arguments.get("absent", False)
    if test == "visible" and expected:
        raise ActionError('The test "visible" takes no `expected`. To expect text, use "text".')
    if test == "visible":
        return Expectation(absent=absent)
    if expected is None or (test != "value" and not expected.strip()):
        raise ActionError(f'The test "{test}" needs `expected`.')
    if test == "count":
        if not re.fullmatch(r"\s*[0-9]{1,9}\s*", expected):
            raise ActionError(f"A count is a whole number, not {expected!r}.")
        return Expectation(count=int(expected), absent=absent)
    if test == "state" and expected not in get_args(State):
        raise ActionError(f"A state is one of {', '.join(get_args(State))}, not {expected!r}.")
    return Expectation(absent=absent, **{test: expected})
