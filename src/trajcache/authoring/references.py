"""Turning one run's literal values into references, so that a trajectory replays with others."""

import re
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, Literal

from attrs import evolve

from trajcache.core import formats, templates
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

_SECRET_FIELD = re.compile(
    r"pass(word|wort|phrase|code|wd)|mot de passe|contraseña|senha|пароль|密码|パスワード|secret"
    r"|api.?key|(access|api|auth).?token|\b(pwd|pin|otp|cvc|cvv)\b",
    re.IGNORECASE,
)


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
    slugs = (formats.apply(reveal(value), "slug") for value in values.values())
    data = [slug for slug in slugs if slug and f"-{slug}-" in f"-{formats.apply(part, 'slug')}-"]
    pattern = path_pattern(f"http://app/{part}", data).removeprefix("/")
    return pattern if data and pattern in ("{*}", "{#}") and not templates.names(part) else part


def takes_a_secret(action: Action) -> bool:
    """Whether it types into something that is meant for a password or the like."""
    words = f"{action.target.name} {action.target.hint}" if action.target else ""
    return action.verb in ("fill", "type") and (action.secret or bool(_SECRET_FIELD.search(words)))


class Referrer:
    """Gives a step's actions, in order, references in the place of their literal values.

    A value of an earlier step, ``^name``, counts only where it is a whole text.
    """

    def __init__(self, values: Mapping[str, Value]) -> None:
        self._values = values
        self._typed: set[str] = set()

    def __call__(self, action: Action) -> Action:
        """Raises ``UsageError`` where a text may or may not stand for a value."""
        new = rewritten(action, partial(self._rewrite, takes_a_secret(action)))
        if action.target and new.target and new.target.name != action.target.name:
            is_fixture = new.target.role == "button" or new.target.kind in ("field", "select")
            if is_fixture and new.target.name in self._typed:
                raise UsageError(
                    f"This control is named like the text typed as {new.target.name}, perhaps by "
                    "chance. Record with another value, or write the variable into the code."
                )
        if new.verb in ("fill", "type"):
            self._typed.add(new.argument or "")
        target, to = _named_row(action.target, new.target), _named_row(action.to, new.to)
        return evolve(new, target=target, to=to)

    def _rewrite(self, is_password: bool, text: str, use: Use) -> str:
        if use == "path":
            return refer(text, self._values, use)
        plain = {n: v for n, v in self._values.items() if isinstance(v, str)}
        secrets = {n: v for n, v in self._values.items() if n not in plain and use != "matched"}
        # The user "admin" may have the password "admin": the field says which is meant.
        first, second = (secrets, plain) if is_password else (plain, secrets)
        taken = set(map(reveal, first.values()))
        usable = {**{n: v for n, v in second.items() if reveal(v) not in taken}, **first}
        # The first part of a longer path names a part of the app, whatever the user is called.
        part = re.match(r"/[^/?#]*(?=/)" if use == "address" else "", text)
        head = part[0] if part else ""
        new = head + refer(text[len(head) :], {n: v for n, v in usable.items() if n[0] != "^"}, use)
        earlier = {
            templates.escape(reveal(v)): f"{{{n}}}" for n, v in usable.items() if n[0] == "^"
        }
        return earlier.get(new, new) if new and use != "address" else new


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
