"""Text with placeholders.

``{name}`` is a value of the step, ``{@name}`` a macro, ``{$NAME}`` a secret from the environment,
and ``{^name}`` a value of an earlier step of the flow. A format may follow: ``{day|date:%d/%m}``.
In text that is matched and not typed, ``{*}`` stands for any text and ``{#}`` for any number.
``{{`` and ``}}`` are braces, and so is any brace that is not part of a placeholder.
"""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache

from attrs import frozen

from trajcache.core import formats
from trajcache.core.errors import MissingValue
from trajcache.core.secrets import MASK, Secret, Value, reveal

ANY_TEXT = "\ue000"
ANY_NUMBER = "\ue001"
"""What the wildcards become in a rendered pattern: private-use characters."""

_WILDCARDS = {"*": ANY_TEXT, "#": ANY_NUMBER}
_NO_WILDCARDS = {ord(ANY_TEXT): " ", ord(ANY_NUMBER): " "}
_FORMAT = rf"(?:{'|'.join(formats.NAMES)})(?::[^{{}}]{{1,40}})?"
_TOKEN = re.compile(rf"\{{\{{|\}}\}}|\{{([*#]|[@$^]?[^\W\d]\w{{0,99}})(?:\|({_FORMAT}))?\}}")


@frozen
class Placeholder:
    """A reference in a template. ``name`` includes its sign: ``@unique``."""

    name: str
    format: str = ""

    def __str__(self) -> str:
        return f"{{{self.name}|{self.format}}}" if self.format else f"{{{self.name}}}"


Part = str | Placeholder


@lru_cache(maxsize=4096)
def parse(template: str) -> tuple[Part, ...]:
    """The template's literal texts and placeholders, in order. Any text is a valid template."""
    parts: list[Part] = []
    literal: list[str] = []
    end = 0
    for token in _TOKEN.finditer(template):
        literal.append(template[end : token.start()])
        end = token.end()
        if token[1] is None:
            literal.append(token[0][0])
        else:
            parts += ["".join(literal), Placeholder(token[1], token[2] or "")]
            literal = []
    parts.append("".join(literal) + template[end:])
    return tuple(part for part in parts if part != "")


def escape(text: str) -> str:
    """The template that renders as ``text``."""
    return text.replace("{", "{{").replace("}", "}}")


def join(parts: Iterable[Part]) -> str:
    """The template that parses as ``parts``."""
    return "".join(escape(part) if isinstance(part, str) else str(part) for part in parts)


def names(template: str) -> tuple[str, ...]:
    """The names that a template needs values for, once each, signs included."""
    found = (p.name for p in parse(template) if not isinstance(p, str))
    return tuple(dict.fromkeys(name for name in found if name not in _WILDCARDS))


def _fill(part: Placeholder, values: Mapping[str, Value]) -> str:
    if part.name in _WILDCARDS:
        return str(part)
    if part.name not in values:
        raise MissingValue(f"{part} has no value")
    text = reveal(values[part.name])
    return formats.apply(text, part.format) if part.format else text


def render(template: str, values: Mapping[str, Value]) -> str:
    """The text itself, secrets included. Values are data: they are never expanded."""
    return "".join(p if isinstance(p, str) else _fill(p, values) for p in parse(template))


def show(template: str, values: Mapping[str, Value]) -> str:
    """The text for people and models: secrets and unknown names stay as placeholders."""

    def shown(part: Placeholder) -> str:
        if part.name in _WILDCARDS:
            return "…"
        if not isinstance(values.get(part.name), str):
            return str(part)
        try:
            return _fill(part, values)
        except ValueError:
            return str(part)

    return "".join(p if isinstance(p, str) else shown(p) for p in parse(template))


def pattern(template: str, values: Mapping[str, Value]) -> str:
    """The text to match a page against. A secret is never sent along: it matches any text."""

    def matched(part: Part) -> str:
        if isinstance(part, str):
            return part.translate(_NO_WILDCARDS).replace(MASK, ANY_TEXT)
        if isinstance(values.get(part.name), Secret):
            return ANY_TEXT
        return _WILDCARDS.get(part.name) or _fill(part, values).translate(_NO_WILDCARDS)

    return "".join(map(matched, parse(template)))


def fits(rendered: str, text: str) -> bool:
    """Whether ``text`` is all of a rendered pattern, letter for letter."""
    first, *rest = re.escape(rendered).replace(ANY_NUMBER, r"\d[\d.,:]*").split(ANY_TEXT)
    # Each stretch is taken at its first place and never given back, which keeps this linear.
    regex = (
        first
        + "".join(f"(?>.*?{each})" for each in rest[:-1])
        + "".join(f".*{each}" for each in rest[-1:])
    )
    return re.fullmatch(regex, text, re.DOTALL) is not None
