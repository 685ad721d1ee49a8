"""The tools that the model is offered."""

from collections.abc import Sequence
from typing import Any, get_args

from attrs import evolve

from trajcache.core.actions import State
from trajcache.core.model import Tool
from trajcache.core.steps import StepKind

Schema = dict[str, Any]


def _text(description: str, *choices: str) -> Schema:
    return {"type": "string", "description": description} | (
        {"enum": [*choices]} if choices else {}
    )


_INTENT = _text("What this call is for, in a short sentence.")
_TARGET = _text('A reference such as "e12", or a point "x,y".')
_DIALOG = {
    "native_dialog": _text(
        "The answer to a native confirm or prompt that this opens.", "none", "accept", "dismiss"
    ),
    "prompt_text": _text("What to enter in a native prompt."),
}
_TYPED = _text("The text as it is to be typed; for a secret, its {placeholder}.")


def _tool(name: str, description: str, optional: Schema | None = None, **required: Schema) -> Tool:
    properties = {"intent": _INTENT, **required, **(optional or {})}
    parameters = {"type": "object", "properties": properties, "required": ["intent", *required]}
    return Tool(name, description, parameters)


_INPUT = (
    _tool("click", "Click the target.", _DIALOG, target=_TARGET),
    _tool("double_click", "Double-click the target.", _DIALOG, target=_TARGET),
    _tool("right_click", "Open the target's context menu.", target=_TARGET),
    _tool("fill", "Replace a field's text. Empty text clears it.", target=_TARGET, text=_TYPED),
    _tool(
        "type",
        "Type key by key without clearing, into the target or else wherever the focus is.",
        {"target": _TARGET},
        text=_TYPED,
    ),
    _tool(
        "press",
        "Press a key, on the target or else wherever the focus is.",
        {"target": _TARGET, **_DIALOG},
        key=_text('Such as "Enter", "Escape", "Tab", "ArrowDown" or "Control+a".'),
    ),
    _tool("drag", "Drag the target and drop it on another.", _DIALOG, target=_TARGET, to=_TARGET),
)
_BROWSER_INPUT = (
    _tool(
        "select",
        "Choose an option of a select.",
        _DIALOG,
        target=_TARGET,
        label=_text("The option as it is listed."),
    ),
    _tool(
        "set_checked",
        "Leave a checkbox, switch or radio on or off, whatever it is now.",
        _DIALOG,
        target=_TARGET,
        checked={"type": "boolean"},
    ),
    _tool(
        "upload",
        "Give a file to a file field, or to the button that opens the file chooser.",
        target=_TARGET,
        path=_text("The path that the step gives."),
    ),
    _tool("goto", "Open an address.", url=_text('A URL, or a path that starts with "/".')),
    _tool("back", "Go back one page.", _DIALOG),
    _tool("reload", "Load the page again.", _DIALOG),
    _tool("switch_tab", "Switch to the tab with this number.", tab={"type": "integer"}),
    _tool("close_tab", "Close the current tab."),
)
_MOVING = (
    _tool("hover", "Move the pointer over the target, to show what it hides.", target=_TARGET),
    _tool(
        "scroll",
        "Scroll the target, or else the page, to see or load more.",
        {"target": _TARGET, "dx": {"type": "integer", "description": "Pixels to the right."}},
        dy={"type": "integer", "description": "Pixels down; negative for up."},
    ),
)
_EXPECT = _tool(
    "expect",
    "Assert something of the target. If it is false, the step fails.",
    {
        "target": _text(f'{_TARGET["description"]} Not needed for "url".'),
        "expected": _text("What the test compares with."),
        "absent": {"type": "boolean", "description": "True asserts the opposite."},
    },
    test=_text(
        "visible: it is there. text: it shows `expected`. value: a field's or select's value is "
        "`expected`. count: a table or list has `expected` rows or items. url: the address "
        f"contains `expected`. state: `expected` is one of {', '.join(get_args(State))}.",
        *("visible", "text", "value", "count", "url", "state"),
    ),
)
_READ = _tool(
    "read",
    "Return the target's text, or a field's value.",
    {"text": _text("The part of it that is wanted, exactly as shown, if not all of it.")},
    target=_TARGET,
)
_DEPENDS_ON = _tool(
    "depends_on",
    "Declare that a decision rests on what the target shows. A replay stops if that changes.",
    target=_TARGET,
)
_JUDGE = _tool(
    "judge",
    "The last resort: answer by your own judgement.",
    text=_text("For a check, why it holds. For a capture, the bare answer."),
)
_CONTROL = (
    _tool(
        "look",
        "See the page again. This is not recorded.",
        {
            "find": _text("Show only the parts of a long page that have this text."),
            "picture": {"type": "boolean", "description": "Add a screenshot."},
        },
    ),
    _tool("wait", "Let the page work, then see it again.", seconds={"type": "number"}),
    _tool("done", "End the step as complete."),
    _tool(
        "fail", "End the step as failed.", reason=_text("What stands in the way, as you saw it.")
    ),
)
_BY_KIND: dict[StepKind, tuple[Tool, ...]] = {
    "do": (*_INPUT, *_BROWSER_INPUT, *_MOVING, _READ, _DEPENDS_ON, _EXPECT, *_CONTROL),
    "check": (_EXPECT, _JUDGE, *_MOVING, *_CONTROL),
    "capture": (_READ, _JUDGE, *_MOVING, *_CONTROL),
}
_NEED_ELEMENTS = (*_BROWSER_INPUT, _READ)
_OUR_NAMES = {tool.name for tools in _BY_KIND.values() for tool in tools}


def own_tools(kind: StepKind, *, pixels_only: bool) -> tuple[Tool, ...]:
    """The tools that fit a kind of step, on a page or on a bare screen."""
    return tuple(tool for tool in _BY_KIND[kind] if not (pixels_only and tool in _NEED_ELEMENTS))


def host_tools(tools: Sequence[Tool]) -> dict[str, Tool]:
    """The host's tools by the names that the model knows them by, which are never one of ours."""
    return {f"host_{tool.name}" if tool.name in _OUR_NAMES else tool.name: tool for tool in tools}


def offered(name: str, tool: Tool) -> Tool:
    """A host's tool under ``name``, with an ``intent`` unless it has an argument of that name."""
    properties = {"intent": _INTENT} | tool.parameters.get("properties", {})
    parameters = {"type": "object"} | tool.parameters | {"properties": properties}
    return evolve(tool, name=name, parameters=parameters)
