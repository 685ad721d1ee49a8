"""Playwright locators as descriptions of targets."""

import ast
import json
import re
from collections.abc import Mapping
from typing import cast

from attrs import evolve, frozen

from trajcache.authoring.snippets import forms
from trajcache.authoring.snippets.syntax import (
    arguments,
    constant,
    method_of,
    outside,
    refusal,
)
from trajcache.authoring.snippets.texts import Constants, read_glob, read_match, read_parts
from trajcache.core.actions import Anchor, Kind, Part, Target

MAX_LINKS = 40

_NOT_CSS = re.compile(
    r"^\s*(\(*\.*/|\.\.|[\w:-]+=|[\"']|$)|>>|:(has-text|text|text-is|text-matches|visible|nth-match|"
    r"near|above|below|left-of|right-of)\b"
)
_ROW_CSS = re.compile(r"\b(tr|li|article)\b[^ ]*$|row|item|card")
_PLACES = ("section", "dialog", "near", "row", "label")


@frozen
class Located:
    """A locator: its last link, and in ``parent`` the links before it. A page has no ``how``.

    ``how`` is "role", "text", "css", "frame", "cell", or one of ``forms.WAYS``. ``texts`` are what
    it was filtered by, each with whether it is a whole text; ``holds`` says that one is a child's.
    """

    line: int
    tab: int
    parent: Located | None = None
    how: str = ""
    role: str = ""
    name: str = ""
    exact: bool = False
    css: str = ""
    texts: tuple[tuple[str, bool], ...] = ()
    holds: bool = False
    lacks: tuple[str, bool] | None = None
    places: tuple[Anchor, ...] = ()
    position: int | None = None
    links: int = 0

    def then(self, how: str, **fields: object) -> Located:
        return Located(self.line, self.tab, self, how, links=self.links, **fields)  # type: ignore[arg-type]

    def holder_of(self, *items: str) -> Located | None:
        """The parent, if this is nothing but one of these selectors or roles in it."""
        plain = not (self.name or self.texts or self.places or self.position is not None)
        inner = self.parent if self.parent and self.parent.how not in ("", "frame") else None
        return inner if plain and (self.css or self.role) in items else None

    def read(self) -> Target:
        """The target of something that is read, or whose text is checked."""
        return self.target("text")

    def target(self, kind: Kind) -> Target:
        """The description. ``kind`` is what the use implies, where the locator does not say."""
        if self.lacks:
            raise refusal(
                self.line, "has_not= describes no target; name what the element does have"
            )
        around = self.parent._context() if self.parent else Target("page")
        if self.how in ("", "frame") or (self.css in ("body", "html") and not self.texts):
            return Target("page", in_frame=around.in_frame or self.how == "frame")
        if self._is_row():
            own = evolve(self, position=None)._context()
            hint = self.css or ("" if own.anchors else forms.SELECTORS.get(self.role, ""))
            hint = _joined(around.hint, "" if own.anchors else hint)
            return evolve(own, kind="row", hint=hint, position=self.position)
        kind = self._kind(kind)
        if self.texts and (self.name or len(self.texts) > 1):
            raise refusal(self.line, "give a control one name: name= or a single filter")
        name, exact = self.texts[0] if self.texts else (self.name, self.exact)
        if (self.how == "text" and kind == "text") or (
            self.texts and self.how == "css" and kind == "text"
        ):
            raise refusal(
                self.line,
                "what is read is known by its label, role or selector, never by its own text",
            )
        css = self.css or ("" if name else forms.SELECTORS.get(self.role, ""))
        if css in forms.CONTROLS.values() and name:
            css = ""
        return evolve(
            around,
            kind=kind,
            name=name,
            exact=exact and self.how != "css",
            role=self.role or (self.how if self.how in forms.WAYS else ""),
            anchors=around.anchors + self.places,
            hint=_joined(around.hint, css),
            position=self.position,
        )

    def _is_row(self) -> bool:
        if self.how == "role":
            return forms.KINDS[self.role] == "row"
        is_item = self.holds or len(self.texts) > 1 or _ROW_CSS.search(self.css)
        return self.how == "css" and not self.name and bool(self.texts and is_item)

    def _kind(self, implied: Kind) -> Kind:
        if self.how == "cell":
            return "cell"
        if self.how == "text" and implied != "text":
            return "button"
        kind = forms.KINDS.get(self.role, implied)
        if implied == "file" or (implied, self.role) == ("field", "combobox"):
            return implied
        if (
            kind in ("cell", "heading", "text")
            and implied == "button"
            and (self.name or self.texts)
        ):
            return "button"
        return "checkbox" if implied == "checkbox" and kind == "button" else kind

    def _context(self) -> Target:
        """What is known of whatever lies inside this element."""
        around = self.parent._context() if self.parent else Target("page")
        if self.how in ("", "frame"):
            return Target("page", in_frame=True) if self.how else around
        # The first with a text is the only one with it, or else the replay misses.
        is_named = self.position in (0, -1) and (self.name or self.texts)
        if (self.position is not None and not is_named) or self.lacks:
            raise refusal(
                self.line, "choose what holds the target by its text, not by its place or lack"
            )
        texts = ((self.name, self.exact and self.how != "role"),) * bool(self.name) + self.texts
        kind = forms.KINDS.get(self.role)
        part: Part = "dialog" if kind == "dialog" else "section"
        if kind in ("row", "cell") or (self.how == "css" and not self.name):
            part = "row"
        anchors = tuple(Anchor(part, text, loose=not whole) for text, whole in texts)
        around = evolve(around, anchors=around.anchors + anchors + self.places)
        css = self.css or forms.SELECTORS.get(self.role, "")
        if anchors and part == "row":
            return evolve(
                around,
                row_hint=""
                if css == forms.ROWS or kind == "cell" or (self.role == "row" and self.name)
                else css,
            )
        return (
            around
            if anchors or not css
            else evolve(around, hint=f":is({_joined(around.hint, css)}) *")
        )


def _joined(scope: str, css: str) -> str:
    """One selector for ``css`` in a scope that ends in " *"."""
    return f"{scope[:-1]}:is({css})" if scope and css else scope or css


def read_locator(node: ast.expr, known: Mapping[str, Located], constants: Constants) -> Located:
    """What an expression locates. ``known`` holds the pages and locators that have names."""
    found = _Reader(known, constants).read(node)
    return evolve(found, line=node.lineno)


@frozen
class _Reader:
    known: Mapping[str, Located]
    constants: Constants

    def read(self, node: ast.expr) -> Located:
        if isinstance(node, ast.Name):
            if node.id not in self.known:
                raise refusal(node, f"{node.id:.40} is not a page or a locator")
            return _on_line(self.known[node.id], node.lineno)
        found = self._link(node)
        if found.links >= MAX_LINKS:
            raise refusal(node, f"a locator may have {MAX_LINKS} links at most")
        return evolve(found, links=found.links + 1)

    def _link(self, node: ast.expr) -> Located:
        if isinstance(node, ast.Attribute):
            if node.attr == "content_frame":
                inner = self.read(node.value)
                return Located(inner.line, inner.tab, how="frame")
            if node.attr in ("first", "last"):
                return evolve(self.read(node.value), position=0 if node.attr == "first" else -1)
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Name):
            return self._function(node.func.id, node)
        if (method := method_of(node)) is None:
            raise outside(node)
        receiver, name, call = method
        base = self.read(receiver)
        if name == "frame_locator":
            constant(arguments(call, "selector").get("selector"), str)
            return Located(base.line, base.tab, how="frame")
        if name.startswith("get_by_") or name == "locator":
            return self._descend(base, name.removeprefix("get_by_"), call)
        if base.how in ("", "frame"):
            raise outside(call)
        if name == "filter":
            return self._filtered(base, arguments(call, "has_text", "has", "has_not", "visible"))
        if name == "nth":
            return evolve(
                base, position=constant(arguments(call, "index", required=1)["index"], int)
            )
        if name == "describe":
            words = read_glob(
                arguments(call, "description", required=1)["description"], self.constants
            )
            return evolve(base, name=words) if base.how == "css" or not base.name else base
        if name == "and_":
            other = self.read(arguments(call, "locator", required=1)["locator"])
            if not other.name and not other.texts and base.css in ("", "*"):
                return evolve(base, css=other.target("button").hint, links=base.links + other.links)
        raise outside(call)

    def _function(self, name: str, call: ast.Call) -> Located:
        if name == "cell":
            given = arguments(call, "row", "column", required=2)
            return self.read(given["row"]).then("cell", name=self._text(given["column"]))
        if name == "frame_with":
            given = arguments(call, "page", "text", required=2)
            self._text(given["text"])
            page = self.read(given["page"])
            return Located(page.line, page.tab, how="frame")
        if name == "named":
            given = arguments(call, "scope", "name", required=2)
            return self.read(given["scope"]).then(
                "text", name=self._text(given["name"]), exact=False
            )
        if name == "labelled":
            given = arguments(call, "scope", "label", "selector", required=3)
            css, label = self._css(given["selector"]), self._text(given["label"])
            return self.read(given["scope"]).then("css", css=css, name=label)
        if name != "inside":
            raise outside(call)
        given = arguments(call, "target", *_PLACES, required=1)
        found = self.read(given.pop("target"))
        for part, node in given.items():
            if part == "label":
                found = evolve(found, name=self._text(node))
            else:
                anchor = Anchor(cast("Part", part), read_match(node, self.constants)[0])
                found = evolve(found, places=(*found.places, anchor))
        return found

    def _descend(self, base: Located, how: str, call: ast.Call) -> Located:
        if how == "locator":
            given = arguments(call, "selector", "has_text", "has", "has_not", required=1)
            selector = given.pop("selector")
            return self._filtered(base.then("css", css=self._css(selector)), given)
        if how == "test_id":
            test_id = self._literal(arguments(call, "test_id", required=1)["test_id"])
            return base.then("css", css=f"[data-testid={json.dumps(test_id, ensure_ascii=False)}]")
        role = ""
        if how == "role":
            given = arguments(call, "role", "name", "exact", "level", required=1)
            constant(given.get("level"), int)
            if (role := constant(given["role"], str)) not in forms.KINDS:
                raise refusal(call, f"the role {role!r:.40} is not one that a replay can look for")
        elif how == "text" or how in forms.WAYS:
            given = arguments(call, "name", "exact", required=1)
        else:
            raise outside(call)
        exact = constant(given.get("exact"), bool, False)
        if "name" not in given:
            return base.then(how, role=role)
        is_row = forms.KINDS.get(role) == "row"
        name, whole = read_match(given["name"], self.constants, pad=not is_row)
        if not name.strip():
            raise refusal(call, "a name cannot be empty")
        exact = exact or (how == "text" and whole is not None)
        return base.then(
            how, role=role, name=name, exact=exact and (whole is None or how == "text")
        )

    def _filtered(self, base: Located, given: Mapping[str, ast.expr]) -> Located:
        for option, node in given.items():
            if option == "visible":
                if not constant(node, bool):
                    raise refusal(node, "a replay acts only on what is visible")
            elif option == "has_text":
                text, whole = read_match(node, self.constants)
                base = evolve(base, texts=(*base.texts, (text, bool(whole))))
            elif (inner := self.read(node)).name:
                words = (inner.name, inner.exact)
                base = (
                    evolve(base, texts=(*base.texts, words), holds=True)
                    if option == "has"
                    else evolve(base, lacks=words)
                )
            else:
                raise refusal(node, f"{option}= takes a locator with a text or a name")
        return base

    def _text(self, node: ast.expr) -> str:
        return read_match(node, self.constants, pad=True)[0]

    def _literal(self, node: ast.expr) -> str:
        parts = read_parts(node, self.constants)
        if not all(isinstance(part, str) for part in parts):
            raise refusal(
                node, "a selector cannot hold a value; find the element by name= or has_text="
            )
        return "".join(map(str, parts))

    def _css(self, node: ast.expr) -> str:
        css = self._literal(node).removeprefix("css=")
        if _NOT_CSS.search(re.sub(r'(?<==)("(\\.|[^"\\])*"|\'[^\']*\')', "", css)):
            raise refusal(
                node, "a selector must be plain CSS; for text, use get_by_text or has_text="
            )
        return css


def _on_line(found: Located, line: int) -> Located:
    return evolve(found, line=line, parent=found.parent and _on_line(found.parent, line))
