"""The fixed forms that writing and reading share."""

import re

from trajcache.core.actions import Kind, Verb

POINTER: dict[Verb, str] = {
    "click": "T.click()",
    "double_click": "T.dblclick()",
    "right_click": 'T.click(button="right")',
    "hover": "T.hover()",
}
MOUSE: dict[Verb, str] = {
    "click": "P.mouse.click(X, Y)",
    "double_click": "P.mouse.dblclick(X, Y)",
    "right_click": 'P.mouse.click(X, Y, button="right")',
    "hover": "P.mouse.move(X, Y)",
}
SCROLL = '"(e, [x, y]) => e.scrollBy(x, y)"'

STATES = {
    "checked": "to_be_checked()",
    "unchecked": "to_be_checked(checked=False)",
    "enabled": "to_be_enabled()",
    "disabled": "to_be_disabled()",
    "focused": "to_be_focused()",
    "selected": 'to_have_attribute("aria-selected", "true")',
    "expanded": 'to_have_attribute("aria-expanded", "true")',
    "collapsed": 'to_have_attribute("aria-expanded", "false")',
}

ITEMS: dict[Kind, str] = {"table": "tr:has(td)", "select": "option", "list": "> *"}
"""What is counted in a target of each kind."""
CHOSEN = "option:checked"
ROWS = "tr, li, article, [role=row], [role=listitem]"
WAYS = ("label", "placeholder", "title", "alt_text")
"""What follows ``get_by_``. A hand-written target keeps it in the place of a role."""
CONTROLS: dict[Kind, str] = {
    "button": "button, a, [role=button]",
    "field": "input, textarea, [contenteditable]",
    "select": "select, [role=combobox]",
    "checkbox": "[type=checkbox], [role=checkbox], [role=switch]",
    "radio": "[type=radio], [role=radio]",
    "file": "[type=file]",
}
"""Selectors for a control that is known only by the loose text before it."""

ROLES: dict[Kind, tuple[str, ...]] = {
    "button": (
        "button", "link", "tab", "menuitem", "menuitemcheckbox", "menuitemradio", "treeitem", "img",
    ),
    "field": ("textbox", "searchbox", "spinbutton", "slider"),
    "select": ("combobox", "listbox"),
    "checkbox": ("checkbox", "switch"),
    "radio": ("radio",),
    "option": ("option",),
    "text": ("paragraph", "definition", "term", "caption", "code", "strong", "time", "tooltip"),
    "heading": ("heading",),
    "cell": ("cell", "gridcell", "columnheader", "rowheader"),
    "row": ("row", "listitem", "article"),
    "list": ("list", "menu", "tree", "tablist", "feed"),
    "table": ("table", "grid", "treegrid"),
    "message": ("alert", "status", "log"),
    "dialog": ("dialog", "alertdialog"),
    "region": (
        "region", "main", "form", "group", "radiogroup", "navigation", "banner", "contentinfo",
        "complementary", "search", "tabpanel", "toolbar", "menubar", "rowgroup", "figure",
    ),
}  # fmt: skip
KINDS = {role: kind for kind, roles in ROLES.items() for role in roles}

_TAGS = {
    "button": "button, [type=submit], [type=button]", "link": "a[href]", "img": "img",
    "textbox": "textarea, input:not([type]), [type=text], [type=email], [type=password], "
    "[type=tel], [type=url]",
    "searchbox": "[type=search]", "spinbutton": "[type=number]", "slider": "[type=range]",
    "combobox": "select", "listbox": "select[multiple]", "checkbox": "[type=checkbox]",
    "radio": "[type=radio]", "paragraph": "p", "definition": "dd", "term": "dt",
    "caption": "caption", "code": "code", "strong": "strong", "time": "time",
    "heading": "h1, h2, h3, h4, h5, h6", "cell": "td", "columnheader": "th", "rowheader": "th",
    "row": "tr", "listitem": "li", "article": "article", "list": "ul, ol", "table": "table",
    "status": "output", "dialog": "dialog", "region": "section", "main": "main", "form": "form",
    "group": "fieldset, details", "navigation": "nav", "banner": "header", "contentinfo": "footer",
    "complementary": "aside", "search": "search", "rowgroup": "thead, tbody, tfoot",
    "figure": "figure",
}  # fmt: skip
SELECTORS = {role: ", ".join(filter(None, (_TAGS.get(role), f"[role={role}]"))) for role in KINDS}
"""CSS for the elements of each role, for a locator that gives a role and no name."""


def fill_in(form: str, **holes: object) -> str:
    """The form with code in the place of its one-letter capitals."""
    return re.sub(r"\b[A-Z]\b", lambda hole: str(holes[hole[0]]), form)
