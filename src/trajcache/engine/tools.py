"""A host's own functions, which an agent may call and a replay calls again."""

import inspect
import json
import typing
from annotationlib import Format
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from trajcache.core import templates
from trajcache.core.calls import Caller
from trajcache.core.errors import ActionError, TrajcacheError
from trajcache.core.model import Tool
from trajcache.core.secrets import Secret, Value

AS_A_NUMBER = "number"
"""The format of a reference that a tool takes as a number, not as text."""
_TYPES = {
    str: "string",
    int: "integer",
    float: "number",
    bool: "boolean",
    list: "array",
    dict: "object",
}


# An annotation may name what is imported only for a type checker.
_signature = partial(inspect.signature, annotation_format=Format.FORWARDREF)


def _hints(function: Callable[..., Any]) -> dict[str, Any]:
    try:
        return typing.get_type_hints(function, format=Format.FORWARDREF)
    except TypeError:
        return {}


def as_tool(name: str, function: Callable[..., Any]) -> Tool:
    """What a model is told of a function: its docstring and its annotated parameters."""
    hints = _hints(function)
    parameters = [
        each
        for each in _signature(function).parameters.values()
        if each.kind in (each.POSITIONAL_OR_KEYWORD, each.KEYWORD_ONLY)
    ]

    def schema(hint: Any) -> dict[str, Any]:
        if typing.get_origin(hint) is typing.Literal:
            return {"enum": list(typing.get_args(hint))}
        kind = _TYPES.get(typing.get_origin(hint) or hint, "string")
        items = {"items": schema(next(iter(typing.get_args(hint)), str))} if kind == "array" else {}
        return {"type": kind, **items}

    return Tool(
        name,
        inspect.getdoc(function) or name.replace("_", " "),
        {
            "type": "object",
            "properties": {each.name: schema(hints.get(each.name, str)) for each in parameters},
            "required": [each.name for each in parameters if each.default is each.empty],
        },
    )


def map_leaves(arguments: Any, change: Callable[[Any], Any]) -> Any:
    if isinstance(arguments, dict):
        return {key: map_leaves(item, change) for key, item in arguments.items()}
    if isinstance(arguments, list | tuple):
        return [map_leaves(item, change) for item in arguments]
    return change(arguments)


def rendered(stored: Any, values: Mapping[str, Value]) -> Any:
    """A stored argument with this run's values."""
    if not isinstance(stored, str):
        return stored
    text = templates.render(stored, values)
    return (
        json.loads(text)
        if stored.endswith(f"|{AS_A_NUMBER}}}") and len(templates.parse(stored)) == 1
        else text
    )


async def call_tool(
    tools: Mapping[str, Callable[..., Any]], name: str, arguments: dict[str, Any], call: Caller
) -> Any:
    if name not in tools:
        raise ActionError(f"there is no tool called {name}: pass it in tools=")
    function, hints = tools[name], _hints(tools[name])
    try:
        typed = {
            key: hints[key](value) if hints.get(key) in (int, float) else value
            for key, value in arguments.items()
        }
        _signature(function).bind(**typed)
    except (TypeError, ValueError) as error:
        raise ActionError(f"the tool {name} cannot be called like that: {error}") from None
    try:
        return await call(partial(function, **typed))
    except TrajcacheError:
        raise
    except Exception as error:
        raise ActionError(f"the tool {name} raised {type(error).__name__}: {error}") from error


def values_from(name: str, result: object) -> dict[str, Value]:
    """What later actions can refer to: a tool's result, or each entry of a mapping."""
    entries = (
        {f"{name}_{key}": item for key, item in result.items()}
        if isinstance(result, Mapping)
        else {name: result}
    )
    return {
        key: item if isinstance(item, Secret) else str(item)
        for key, item in entries.items()
        if key.isidentifier()
        and isinstance(item, str | int | float | Secret)
        and not isinstance(item, bool)
    }
