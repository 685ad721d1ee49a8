"""The imports and small functions that make a snippet self-contained.

A snippet carries only those that it uses. Reading knows them by their names, and refuses any
that has been altered.
"""

import ast
import re
from functools import cache

IMPORTS = {
    "re": "import re",
    "ExitStack": "from contextlib import ExitStack",
    "suppress": "from contextlib import suppress",
    "datetime": "from datetime import datetime",
    "environ": "from os import environ",
    "which": "from shutil import which",
    "quote": "from urllib.parse import quote",
    "quote_plus": "from urllib.parse import quote_plus",
    "unquote": "from urllib.parse import unquote",
    "urljoin": "from urllib.parse import urljoin",
    "urlsplit": "from urllib.parse import urlsplit",
    "uuid4": "from uuid import uuid4",
    "pytest": "import pytest",
    "Page": "from playwright.sync_api import Page",
    "expect": "from playwright.sync_api import expect",
    "sync_playwright": "from playwright.sync_api import sync_playwright",
    "PlaywrightTimeout": "from playwright.sync_api import TimeoutError as PlaywrightTimeout",
}

_SOURCE = r'''
def at(path):
    """A test for an address, in whose path * stands for one part."""
    pattern = "[^/]*".join(map(re.escape, path.rstrip("/").split("*")))

    def fits(url):
        route = re.match(r"!?(/[^?]+)|", urlsplit(url).fragment)[1]
        found = urlsplit(url).path.rstrip("/") + ("/#" + route.rstrip("/") if route else "")
        return bool(re.fullmatch(pattern, unquote(found)))

    return fits


def response_to(method, path, status):
    """A test for the app's answer to a write."""
    wanted = (method, int(status[0]), True)
    return lambda sent: (sent.request.method, sent.status // 100, at(path)(sent.url)) == wanted


def inside(target, **place):
    """The target that is in the smallest element with this whole text or label."""
    (text,) = place.values()
    words = re.compile(r"^\W*" + re.escape(text) + r"\W*$") if isinstance(text, str) else text
    body = target.locator("xpath=ancestor::body")
    titles = body.get_by_text(words).or_(body.get_by_label(words)).filter(visible=True)
    holders = target.locator("xpath=ancestor::*").and_(titles.locator("xpath=ancestor-or-self::*"))
    return holders.last.locator("*").and_(target)


def cell(row, column):
    """The row's cell under this header."""
    headers = row.locator("xpath=ancestor::*[self::table or @role='table' or @role='grid'][1]")
    header = headers.locator("th, [role=columnheader]").get_by_text(column, exact=True).first
    place = header.evaluate(
        "e => (e = e.closest('th, [role=columnheader]'), [...e.parentNode.children].indexOf(e))"
    )
    return row.locator("> *").nth(place)


def labelled(scope, label, selector):
    """The first such element that has this label, or that follows it."""
    name = r"^\W*" + re.escape(label)
    text = scope.get_by_text(re.compile(name + r"\s*([:*]|$)")).filter(visible=True)
    after = text.locator("xpath=(. | .//* | following::*)[position() <= 50]")
    after = after.filter(has_not_text=re.compile(name + r"\W*$"))
    spoken = scope.get_by_label(label, exact=True).or_(scope.get_by_placeholder(label, exact=True))
    return scope.locator(selector).and_(spoken.or_(after)).first


def appears(target):
    with suppress(PlaywrightTimeout):
        target.wait_for(timeout=2000)
    return target.is_visible()


def keys_at(page, x, y):
    page.mouse.click(x, y)
    return page.keyboard


def fill_at(page, x, y, text):
    keys_at(page, x, y).press("ControlOrMeta+a")
    page.keyboard.press("Delete")
    page.keyboard.type(text)


def drag_between(page, x, y, to_x, to_y):
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(to_x, to_y, steps=10)
    page.mouse.up()


def named(scope, name):
    """The element with this text or label, but for its ornaments and a count."""
    words = re.compile(r"^\W*" + re.escape(name) + r"(\s+\(?\d+)?\W*$")
    found = scope.get_by_text(words).or_(scope.get_by_label(words)).or_(scope.get_by_title(words))
    return found.or_(scope.get_by_alt_text(words)).filter(visible=True)


def frame_with(page, text):
    """The frame that has this text or label, once one does."""
    for _ in range(100):
        for frame in page.frames[1:]:
            ways = (frame.get_by_text, frame.get_by_label, frame.get_by_placeholder)
            if any(way(text).count() for way in ways):
                return frame
        page.wait_for_timeout(100)
    raise AssertionError(f"No frame has {text!r}")


def as_slug(text):
    return re.sub(r"[\W_]+", "-", text.lower()).strip("-")


def as_digits(text):
    return re.sub(r"\D", "", text)


def as_date(text, layout):
    """An ISO date in another layout."""
    day = datetime.fromisoformat(text)
    return day.strftime(layout.replace("%-d", str(day.day)).replace("%-m", str(day.month)))


def as_number(text, sample):
    """A number written like the sample, which is 1234 in the wanted style."""
    group, point, zeros = re.fullmatch(r"1([,. ]?)234(?:([,.])(0+))?", sample).groups("")
    written = format(float(text.replace(",", "")), ",." + str(len(zeros)) + "f")
    return written.translate({ord(","): group, ord("."): point})


def needs_trajcache(action):
    raise NotImplementedError("Plain Playwright cannot do this: " + action)
'''

FUNCTIONS = {source[4 : source.index("(")]: source for source in _SOURCE.strip().split("\n\n\n")}
NAMES = (*IMPORTS, *FUNCTIONS)


def _names(code: str) -> set[str]:
    return {node.id for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Name)}


def module(code: str, *, title: str = "") -> str:
    """``code`` with the imports that it needs above it, and the functions that it needs below."""
    used = _names(code)
    while more := set().union(*(_names(FUNCTIONS[n]) for n in used & FUNCTIONS.keys())) - used:
        used |= more
    imports = "\n".join(line for name, line in IMPORTS.items() if name in used)
    while (joined := re.sub(r"(from \S+ import )(.*)\n\1", r"\1\2, ", imports)) != imports:
        imports = joined
    imports = re.sub("import pytest|from playwright", r"\n\g<0>", imports, count=1).strip()
    functions = [source for name, source in FUNCTIONS.items() if name in used]
    head = "\n\n".join(filter(None, (title, imports)))
    return "\n\n\n".join(filter(None, (head, code, *functions))) + "\n"


@cache
def _dump(name: str) -> str:
    return ast.dump(ast.parse(FUNCTIONS[name]).body[0])


def is_intact(function: ast.FunctionDef | ast.AsyncFunctionDef) -> bool:
    return ast.dump(function) == _dump(function.name)
