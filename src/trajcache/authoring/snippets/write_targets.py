"""Targets as Playwright locators."""

import re

from trajcache.authoring.snippets import forms
from trajcache.authoring.snippets.texts import is_wild, quoted, write_match, write_text
from trajcache.core.actions import Anchor, Target
from trajcache.core.templates import names

_ROLES = {selector: role for role, selector in reversed(forms.SELECTORS.items())}
_SCOPED = re.compile(r":is\((.*)\) \*", re.DOTALL)
_UNIQUE = re.compile(r'#[\w-]+|[\w-]*\[[\w-]+="[^"]*"\]')
_ORNAMENT = re.compile(r"^\*|(?<!\{)\*$")
"""A mark that is often hidden from assistive technology, and so from ``get_by_role``."""
_PLAIN_ROLES = {"table", "list", "heading", "dialog", "cell", "option", "checkbox", "radio"}


def _words(template: str, *, exact: bool = True) -> str:
    """The arguments by which Playwright matches this text."""
    return write_match(template, whole=exact) + ", exact=True" * (exact and not is_wild(template))


def by_text(scope: str, template: str) -> str:
    return f"{scope}.get_by_text({_words(template)})"


def _by_css(scope: str, selector: str) -> str:
    if selector in _ROLES:
        return f'{scope}.get_by_role("{_ROLES[selector]}")'
    if test_id := re.fullmatch(r'[\w-]*\[data-testid="([^"\\]*)"\]', selector):
        return f"{scope}.get_by_test_id({quoted(test_id[1])})"
    return f"{scope}.locator({quoted(selector)})"


def write_setting(target: Target | None, prefix: str = "") -> list[str]:
    """The statements that name the target's ``frame`` and ``row``, if it is in any."""
    if target is None or target.kind == "point":
        return []
    lines = []
    root = _root(target, prefix)
    anchors = _rows(target)
    if target.in_frame:
        text = anchors[0].text if anchors else target.name
        search = f"frame_with(page, {write_match(text, whole=False)})"
        lines.append(f"{root} = " + (search if text else 'page.frame_locator("iframe")'))
    if anchors:
        own = target.hint if target.kind == "row" and not _SCOPED.fullmatch(target.hint) else ""
        row = _by_css(root, own or target.row_hint or forms.ROWS)
        if anchors[0].loose and not target.row_hint:
            name = write_match(anchors.pop(0).text, whole=False)
            row = f'{root}.get_by_role("row", name={name})'
        for anchor in anchors:
            if anchor.loose:
                row += f".filter(has_text={write_match(anchor.text, whole=False)})"
            else:
                row += f".filter(has={by_text(root, anchor.text)})"
        lines.append(f"{prefix}row = {row}")
    return lines


def _rows(target: Target) -> list[Anchor]:
    return [anchor for anchor in target.anchors if anchor.part == "row"]


def _root(target: Target, prefix: str) -> str:
    return f"{prefix}frame" if target.in_frame else "page"


def write_target(target: Target, prefix: str = "") -> str:
    """The target's locator, in the setting of the same ``prefix``."""
    root, row = _root(target, prefix), f"{prefix}row"
    scope = row if _rows(target) else root
    landmark = re.fullmatch(r"\((\w+)\)", target.within)
    if scoped := _SCOPED.fullmatch(target.hint):
        scope = _by_css(scope, scoped[1])
    elif scope != row and landmark and (landmark[1] != "main" or target.role == "link"):
        scope = _by_css(scope, landmark[1])
    locator = _own(target, root, scope, "" if scoped else target.hint, in_row=scope == row)
    places = [(a.part, a.text) for a in target.anchors if a.part in ("section", "dialog", "near")]
    for part, text in places:
        locator = f"inside({locator}, {part}={write_match(text, whole=True)})"
    if target.position is not None:
        return f"{locator}.nth({target.position})"
    if target.kind == "text" and not target.name and any(not names(a.text) for a in _rows(target)):
        # In a pair, the row is named by its label, and what is read comes after that.
        return f"{locator}.last"
    # Links of one name that lead to one place are recorded as one target.
    is_recorded_link = target.role == "link" and target.in_dialog is not None
    return locator + ".first" * (is_recorded_link and not target.anchors)


def _own(target: Target, root: str, scope: str, hint: str, *, in_row: bool) -> str:
    kind, name, role = target.kind, target.name, target.role
    if kind == "page":
        return f'{scope}.locator("body")'
    if kind == "row" and in_row:
        return scope
    # A recorded name is whole. One written by hand is shown as it was written.
    words = _words(name, exact=target.exact or target.in_dialog is not None or is_wild(name))
    columns = [anchor.text for anchor in target.anchors if anchor.part == "column"]
    if kind == "cell" and in_row and not role and (name or columns):
        return f"cell({scope}, {write_match(name or columns[0], whole=True)})"
    if not name and in_row and ">" in hint:
        # The selector may begin at the row itself, which a search inside the row would not see.
        return f'{scope}.locator("*").and_({_by_css(root, hint)})'
    if not name:
        return _nameless(target, scope, hint)
    is_recorded = target.in_dialog is not None
    if is_recorded and _ORNAMENT.search(name):
        role = ""
    if role in forms.WAYS or role in forms.KINDS or kind in ("button", "option"):
        if role in forms.WAYS:
            found = f"{scope}.get_by_{role}({words})"
        elif role in forms.KINDS or kind == "option":
            found = f'{scope}.get_by_role("{role if role in forms.KINDS else kind}", name={words})'
        elif is_recorded and not is_wild(name):
            found = f"named({scope}, {write_text(name)})"
        else:
            found = f"{scope}.get_by_text({words})"
        return f"{found}.and_({_by_css(root, hint)})" if hint else found
    selector = hint or forms.CONTROLS.get(kind) or _selector_of(target)
    if in_row or _UNIQUE.fullmatch(hint) or is_wild(name):
        return f"{_by_css(scope, selector)}.describe({write_text(name, wildcard='*')})"
    if kind in ("checkbox", "radio"):
        return f"inside({_by_css(scope, selector)}, label={write_text(name)})"
    return f"labelled({scope}, {write_text(name)}, {quoted(selector)})"


def _nameless(target: Target, scope: str, hint: str) -> str:
    style, _, icon = target.icon.partition(":")
    icon = icon.partition("@")[0]
    pictures = {
        "use": f"svg:has(use[*|href$={quoted('#' + icon)}])",
        "svg": "svg",
        "img": f"[src*={quoted(icon.rpartition('.')[0])}]",
        "class": "".join(f"[class~={quoted(name)}]" for name in icon.split()),
    }
    if style == "font":
        return f"{scope}.get_by_text({quoted(icon)}, exact=True)"
    return _by_css(scope, hint or pictures.get(style) or _selector_of(target))


def _selector_of(target: Target) -> str:
    role = target.role or (target.kind if target.kind in _PLAIN_ROLES else "")
    others = {"row": forms.ROWS, "message": "[role=alert], [role=status], output"}
    return (
        forms.SELECTORS.get(role) or forms.CONTROLS.get(target.kind) or others.get(target.kind, "*")
    )
