"""TOML tables into attrs classes, with nothing coerced and messages that name the key.

A key may be spelled with dashes or underscores, and a list of one may be written as its item.
"""

import difflib
from collections.abc import Iterable
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin

import attrs

_KINDS = {str: "text in quotes", int: "a whole number", float: "a number", bool: "true or false"}


class Mismatch(ValueError):
    """A value is not what its key takes."""


def did_you_mean(name: str, known: Iterable[str]) -> str:
    choices = list(known)
    if close := difflib.get_close_matches(name.lower(), choices, 1):
        return f'Did you mean "{close[0]}"?'
    return f"Choose from: {', '.join(choices)}." if choices else ""


def structure[T](table: Any, kind: type[T], key: str = "") -> T:
    fields = attrs.fields_dict(attrs.resolve_types(kind))  # type: ignore[arg-type,type-var]
    arguments = {}
    for name, value in _table(table, key).items():
        field = fields.get(name.replace("-", "_").lower())
        if field is None:
            advice = did_you_mean(name, (known.replace("_", "-") for known in fields))
            raise Mismatch(f'{key} has no setting "{name}". {advice}')
        checked = value if field.converter else _value(value, field.type, f"{key}.{name}")
        arguments[field.name] = checked
    for field in fields.values():
        if field.default is attrs.NOTHING and field.name not in arguments:
            raise Mismatch(f'{key} needs "{field.name}".')
    try:
        return kind(**arguments)
    except (TypeError, ValueError) as error:
        raise Mismatch(f"in {key}, {error}") from None


def _table(value: Any, key: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise Mismatch(f"{key} is {value!r}, but takes a table: [{key}].")
    return value


def _value(value: Any, kind: Any, key: str) -> Any:
    origin, options = get_origin(kind), [a for a in get_args(kind) if a is not NoneType]
    if origin in (Union, UnionType):
        fitting = (option for option in options if option is type(value))
        return _value(value, next(fitting, options[0]), key)
    if origin is tuple:
        items = value if isinstance(value, list) else [value]
        return tuple(_value(item, options[0], key) for item in items)
    if origin is dict:
        return {k: _value(v, options[1], f"{key}.{k}") for k, v in _table(value, key).items()}
    if origin is Literal:
        if (word := str(value).lower().replace("_", "-")) not in options:
            raise Mismatch(f"{key} is {value!r}. Choose from: {', '.join(options)}.")
        return word
    if attrs.has(kind):
        return structure(value, kind, key)
    if kind is not Any and type(value) is not kind and (kind, type(value)) != (float, int):
        raise Mismatch(f"{key} is {value!r}, but takes {_KINDS[kind]}.")
    return value
