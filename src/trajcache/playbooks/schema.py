"""Playbooks to plain data and back, strictly: nothing is coerced, and no field is ignored."""

import json
import re
from collections.abc import Callable
from itertools import starmap
from typing import Any, Literal, get_args, get_origin

import attrs
import cattrs
from cattrs.v import format_exception

from trajcache.core.pictures import Picture
from trajcache.core.playbook import Playbook

_WORDS = {str: "text", int: "a whole number", bool: "true or false", float: "a number"}
_converter = cattrs.Converter(forbid_extra_keys=True, omit_if_default=True)


class _Wrong(ValueError):
    def __init__(self, expected: str, found: object) -> None:
        super().__init__(f"expected {expected}, found {json.dumps(found, ensure_ascii=False):.60}")


def _is(origin: object) -> Callable[[Any], bool]:
    return lambda wanted: get_origin(wanted) is origin


def _scalar(value: Any, wanted: type) -> Any:
    if type(value) is wanted or (wanted is float and type(value) is int):
        return value
    raise _Wrong(_WORDS[wanted], value)


def _picture(name: Any, _: type) -> Picture:
    # The name becomes a path, so it is a hash and nothing else.
    if isinstance(name, str) and re.fullmatch(r"[0-9a-f]{8,64}\.(png|jpg)", name):
        return Picture(name)
    raise _Wrong("a picture's hash, then .png or .jpg", name)


def _choice(value: Any, wanted: Any) -> Any:
    if value in get_args(wanted):
        return value
    raise _Wrong(f"one of {', '.join(get_args(wanted))}", value)


def _only_from(container: type, word: str, make: Callable[[Any], Any]) -> Callable[[Any], Any]:
    def factory(wanted: Any) -> Callable[[Any, Any], Any]:
        hook = make(wanted)

        def structure(value: Any, _: Any) -> Any:
            if not isinstance(value, container):
                raise _Wrong(word, value)
            return hook(value, wanted)

        return structure

    return factory


def _items(wanted: Any) -> Callable[[Any, Any], Any]:
    """It stops at the first wrong item. cattrs would describe each, of what may be millions."""
    kind = get_args(wanted)[0]
    hook = _converter.get_structure_hook(kind)

    def item(index: int, value: Any) -> Any:
        try:
            return hook(value, kind)
        except Exception as error:
            error.add_note(cattrs.IterableValidationNote("", index, kind))
            raise cattrs.IterableValidationError("", [error], wanted) from None

    return lambda values, _: tuple(starmap(item, enumerate(values)))


for _type in _WORDS:
    _converter.register_structure_hook(_type, _scalar)
_converter.register_structure_hook(Picture, _picture)
_converter.register_unstructure_hook(Picture, lambda picture: picture.name)
_converter.register_structure_hook_func(_is(Literal), _choice)
_converter.register_structure_hook_factory(_is(tuple), _only_from(list, "a list", _items))
_converter.register_structure_hook_factory(
    _is(dict), _only_from(dict, "an object", lambda _: lambda v, _: v)
)
_converter.register_structure_hook_factory(
    attrs.has, _only_from(dict, "an object", _converter.gen_structure_attrs_fromdict)
)
_converter.register_unstructure_hook_func(
    _is(dict), lambda value: json.loads(json.dumps(value, sort_keys=True))
)


def unstructure(playbook: Playbook) -> Any:
    """Plain data, in the order of the classes' fields, without defaults."""
    return _converter.unstructure(playbook)


def structure(data: Any) -> Playbook:
    """The playbook. Raises ``ValueError`` that says which fields are wrong."""

    def say(error: BaseException, wanted: type | None) -> str:
        said = str(error) if isinstance(error, _Wrong) else format_exception(error, wanted)
        return f"{said:.400}"

    try:
        return _converter.structure(data, Playbook)
    except cattrs.BaseValidationError as error:
        faults = cattrs.transform_error(error, format_exception=say)
        raise ValueError("; ".join(faults[:3]).replace(" @ $", " at $")) from None
