"""Turning one run's literal values into references, so that a trajectory replays with others."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal

from attrs import evolve

from trajcache.core import templates
from trajcache.core.actions import Action, Anchor, Target
from trajcache.core.addresses import path_pattern
from trajcache.core.errors import UsageError
from trajcache.core.secrets import Redactor, Value, reveal
from trajcache.engine.sources import Sources

ID = re.compile(
    r"(?<=[/=])(\d+|[0-9a-f]{8}(-?[0-9a-f]{4}){3}-?[0-9a-f]{12}|[0-9a-f]{16,})(?=[/?&#]|$)"
)
"""What looks like the id of a record in an address."""

Use = Literal["typed", "address", "path", "matched"]
Rewrite = Callable[[str, Use], str]


def rewritten(action: Action, rewrite: Rewrite) -> Action:
    """The action with each of its templates passed through ``rewrite``."""

    def texts(thing: Any, use: Use, *fields: str) -> Any:
        given = {name: getattr(thing, name, None) for name in fields}
        return thing and evolve(
            thing, **{n: rewrite(text, use) for n, text in given.items() if text}
        )

    def target(old: Target | None) -> Target | None:
        anchors = tuple(texts(anchor, "matched", "text") for anchor in old.anchors) if old else ()
        return old and evolve(texts(old, "matched", "name", "within"), anchors=anchors)

    def data(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: data(item) for key, item in value.items()}
        if isinstance(value, list):
            return [data(item) for item in value]
        return rewrite(value, "typed") if isinstance(value, str) else value

    uses: dict[str, Use] = dict.fromkeys(("fill", "type", "select", "upload"), "typed")
    uses |= {"goto": "address", "read": "matched"}
    if action.verb in uses:
        action = texts(action, uses[action.verb], "argument")
    elif action.verb in ("press", "set_checked", "scroll", "switch_tab") and templates.names(
        action.argument or ""
    ):
        action = texts(action, "typed", "argument")
    is_url = action.condition is not None and action.condition.test == "url"
    is_state = action.condition is not None and action.condition.test == "state"
    return evolve(
        action,
        target=target(action.target),
        to=target(action.to),
        arguments=data(action.arguments),
        condition=action.condition
        if is_state
        else texts(action.condition, "address" if is_url else "matched", "expected"),
        native_dialog=texts(texts(action.native_dialog, "matched", "question"), "typed", "text"),
        outcome=evolve(
            texts(action.outcome, "path", "path"),
            writes=tuple(texts(write, "path", "path") for write in action.outcome.writes),
            shows=tuple(rewrite(text, "matched") for text in action.outcome.shows),
            hides=tuple(rewrite(text, "matched") for text in action.outcome.hides),
        ),
    )


def refer(template: str, values: Mapping[str, Value], use: Use = "matched") -> str:
    """The template with a reference wherever a recording would have put one.

    Raises ``UsageError`` for a text that could stand for either of two values or formats.
    """
    if use == "path":
        return "/".join(_opened(part, values) for part in template.split("/"))
    sources = Sources("", {n: v for n, v in values.items() if reveal(v).strip()}, {}, Redactor())

    def referring(text: str) -> str:
        if use == "matched":
            return sources.of_page_text(text)
        return (sources.of_typed_text(text) if use == "typed" else sources.of_address(text))[0]

    old = templates.parse(template)
    new = "".join(referring(part) if isinstance(part, str) else str(part) for part in old)
    if sources.ambiguous:
        raise UsageError(
            f"A text reads as {' or '.join(sorted(sources.ambiguous))} in more than one way. "
            "Record with values that differ, or write the variables into the code."
        )
    return template if templates.parse(new) == old else new


def _opened(part: str, values: Mapping[str, Value]) -> str:
    """A part of a path that is made from a value is left open, as in a recording."""
    pattern = path_pattern(f"http://app/{part}", map(reveal, values.values()), named=[part])
    return "{*}" if pattern == "/{*}" and not templates.names(part) else part


def with_references(actions: Sequence[Action], values: Mapping[str, Value]) -> list[Action]:
    """The actions with their literal values as references.

    A value that is typed names nothing that came before its typing (rule 7). One of an earlier
    step, ``^name``, counts only where it is a whole text.
    """
    own = {name: value for name, value in values.items() if name[0] != "^"}
    earlier = {templates.escape(reveal(v)): f"{{{n}}}" for n, v in values.items() if n not in own}
    typing = [
        set(templates.names(refer(action.argument or "", own, "typed")))
        if action.verb in ("fill", "type")
        else set()
        for action in actions
    ]
    typed = set().union(*typing)
    results = []
    for at, action in enumerate(actions):
        to_come = typed.difference(*typing[:at])

        def rewrite(text: str, use: Use, to_come: set[str] = to_come) -> str:
            if use == "path":
                return refer(text, values, use)
            usable = {n: v for n, v in own.items() if use == "typed" or n not in to_come}
            # The first part of a path names a part of the app: /admin/ is not the user "admin".
            part = re.match(r"/[^/?#]*" if use == "address" and typed else "", text)
            head = part[0] if part else ""
            new = head + refer(text[len(head) :], usable, use)
            return earlier.get(new, new) if new and use != "address" else new

        new = rewritten(action, rewrite)
        results.append(
            evolve(
                new, target=_named_row(action.target, new.target), to=_named_row(action.to, new.to)
            )
        )
    return results


def _named_row(old: Target | None, new: Target | None) -> Target | None:
    """A value that picks a row becomes a whole text of it (rule 3).

    A row's accessible name, which has no ``row_hint``, is all its cells in one. The other cells
    are that one row's data, so they go.
    """
    if old is None or new is None:
        return new
    anchors: list[Anchor] = []
    for before, anchor in zip(old.anchors, new.anchors, strict=True):
        words = re.findall(r"(?:\{\{|\}\}|\{[^{}]*\}|\S)+", anchor.text)
        valued = [at for at, word in enumerate(words) if templates.names(word)]
        if (
            anchor.part != "row"
            or not anchor.loose
            or anchor == before
            or (new.row_hint and len(words) > 1)
        ):
            anchors.append(anchor)
            continue
        for at in valued:
            alone = len(templates.parse(words[at])) == 1 or len(words) == 1
            anchors.append(Anchor("row", words[at], loose=not alone))
    return evolve(new, anchors=tuple(anchors))
