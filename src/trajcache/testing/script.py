"""What a ``ScriptedModel`` can be told to do: ``click("Save")``, ``fill("Email", "{email}")``.

A target is a name as the page shows it, whatever its case; a tuple of names to try in order; or
None, with keywords alone. The keywords are those of ``Where``, and ``at=(x, y)`` gives a point.
With ``optional=True`` a call whose target is not there is passed over. Every text is a template
over the values of the script's step.
"""

from typing import Any, Unpack, cast

from attrs import field, frozen

from trajcache.core.actions import State
from trajcache.testing.outline import Where

Name = str | tuple[str, ...] | None


class Options(Where, total=False):
    at: tuple[int, int]
    optional: bool
    intent: str
    native_dialog: str
    prompt_text: str


@frozen
class Place:
    """Where to aim. ``likely_kinds`` settle a name that several kinds of thing have."""

    names: tuple[str, ...]
    likely_kinds: tuple[str, ...]
    where: Where
    at: tuple[int, int] | None

    def __str__(self) -> str:
        narrowed = (f"{key}={value!r}" for key, value in self.where.items())
        return ", ".join((*map(repr, self.names), *narrowed)) or str(self.at)


@frozen
class Call:
    """One tool call of a script. Its result becomes the value ``into``."""

    tool: str
    arguments: dict[str, Any] = field(factory=dict)
    places: dict[str, Place] = field(factory=dict)
    optional: bool = False
    into: str | None = None


_CONTROLS = ("button", "link", "option", "checkbox", "radio", "tab", "menuitem", "select", "field")


def place(name: Name = None, **options: Unpack[Options]) -> Place:
    """A target on its own, for the end of a ``drag``."""
    return _place(name, (), options)


def _place(name: Name, likely_kinds: tuple[str, ...], options: Options) -> Place:
    where = {key: value for key, value in options.items() if key in Where.__optional_keys__}
    names = (name,) if isinstance(name, str) else name or ()
    return Place(names, likely_kinds, cast("Where", where), options.get("at"))


def _aimed(
    tool: str,
    name: Name,
    likely_kinds: tuple[str, ...],
    options: Options,
    into: str | None = None,
    to: Place | None = None,
    **arguments: Any,
) -> Call:
    target = _place(name, likely_kinds, options)
    places = {"target": target} if target.names or target.where or target.at else {}
    ours = (*Where.__optional_keys__, "at", "optional")
    given = arguments | {key: value for key, value in options.items() if key not in ours}
    return Call(
        tool,
        {key: value for key, value in given.items() if value is not None},
        places | ({"to": to} if to else {}),
        options.get("optional", False),
        into,
    )


def click(name: Name = None, **options: Unpack[Options]) -> Call:
    return _aimed("click", name, _CONTROLS, options)


def double_click(name: Name = None, **options: Unpack[Options]) -> Call:
    return _aimed("double_click", name, _CONTROLS, options)


def right_click(name: Name = None, **options: Unpack[Options]) -> Call:
    return _aimed("right_click", name, _CONTROLS, options)


def hover(name: Name = None, **options: Unpack[Options]) -> Call:
    return _aimed("hover", name, _CONTROLS, options)


def fill(name: Name, text: str, **options: Unpack[Options]) -> Call:
    return _aimed("fill", name, ("field",), options, text=text)


def type_keys(name: Name, text: str, **options: Unpack[Options]) -> Call:
    """Type key by key, without clearing. With no target, wherever the focus is."""
    return _aimed("type", name, ("field",), options, text=text)


def select(name: Name, label: str, **options: Unpack[Options]) -> Call:
    return _aimed("select", name, ("select",), options, label=label)


def set_checked(name: Name, on: bool = True, **options: Unpack[Options]) -> Call:
    return _aimed("set_checked", name, ("checkbox", "radio"), options, checked=on)


def press(key: str, name: Name = None, **options: Unpack[Options]) -> Call:
    return _aimed("press", name, ("field",), options, key=key)


def drag(name: Name, to: str | Place, **options: Unpack[Options]) -> Call:
    return _aimed("drag", name, (), options, to=place(to) if isinstance(to, str) else to)


def upload(name: Name, path: str, **options: Unpack[Options]) -> Call:
    return _aimed("upload", name, ("file", "button"), options, path=path)


def scroll(dy: int, name: Name = None, **options: Unpack[Options]) -> Call:
    return _aimed("scroll", name, (), options, dy=dy)


def goto(url: str) -> Call:
    return call("goto", url=url)


def expect(
    name: Name = None,
    text: str | None = None,
    *,
    absent: bool = False,
    count: int | str | None = None,
    value: str | None = None,
    state: State | None = None,
    url: str | None = None,
    **options: Unpack[Options],
) -> Call:
    """Expect one thing of the target; with none given, that it is visible."""
    tests = {"text": text, "count": count, "value": value, "state": state, "url": url}
    test = next((test for test, expected in tests.items() if expected is not None), "visible")
    expected = str(tests[test]) if test in tests else None
    likely = ("field", "select", "checkbox", "radio") if test in ("value", "state") else ()
    return _aimed("expect", name, likely, options, test=test, expected=expected, absent=absent)


def read(
    name: Name = None, text: str | None = None, into: str | None = None, **options: Unpack[Options]
) -> Call:
    """Read the target, or the part ``text`` of it. Later calls may use the result as ``{into}``."""
    return _aimed("read", name, (), options, into, text=text)


def depends_on(name: Name = None, **options: Unpack[Options]) -> Call:
    return _aimed("depends_on", name, (), options)


def judge(text: str) -> Call:
    return call("judge", text=text)


def fail(reason: str) -> Call:
    return call("fail", reason=reason)


def call(tool: str, /, *, into: str | None = None, **arguments: Any) -> Call:
    """Any tool by name: a host's own, or one such as ``back``, ``switch_tab`` or ``look``."""
    return Call(tool, arguments, into=into)
