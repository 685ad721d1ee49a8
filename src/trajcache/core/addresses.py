"""What is kept of a URL: its origin, and its path with this run's ids left open."""

import ipaddress
import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from urllib.parse import unquote, urlsplit

from trajcache.core import formats
from trajcache.core.templates import ANY_NUMBER, ANY_TEXT, escape

_ID = re.compile(r"\d|^[0-9a-f]{8,}$|^(?=.*[a-z][A-Z].*[a-z][A-Z])[\w-]{10,}$|@")
_VERSION = re.compile(r"v\d{1,2}|(page|step)-?\d{1,2}(\.html)?|[a-z]+\d(\.html)?|oauth2|2fa")
_RECORD = re.compile(
    r"(issue|bug|ticket|task|case|user|customer|order|invoice|item|product|record|post|msg|file|id)\d"
)
"""A word and one digit name a page, as in /form2, unless the word is for a kind of record."""


def origin_of(url: str) -> str | None:
    """Such as ``https://app.example:8443``, or None for a URL that is not HTTP."""
    try:
        parts = urlsplit(url)
    except ValueError:
        return None
    if parts.scheme not in ("http", "https") or not parts.netloc:
        return None
    host = parts.netloc.rpartition("@")[2].lower()
    return f"{parts.scheme}://{host.removesuffix(':80' if parts.scheme == 'http' else ':443')}"


@lru_cache(maxsize=256)
def _site(host: str) -> str:
    try:
        return str(ipaddress.ip_address(host))
    except ValueError:
        labels = host.split(".")
    two_part_suffix = len(labels) > 2 and len(labels[-1]) == 2 and len(labels[-2]) <= 3
    return ".".join(labels[-3 if two_part_suffix else -2 :])


def same_site(one: str, other: str) -> bool:
    """Whether two URLs are one app's: its API may be on another port or subdomain."""
    return _site(urlsplit(one).hostname or "") == _site(urlsplit(other).hostname or "")


@lru_cache(maxsize=1024)
def _segments(url: str) -> tuple[str, ...]:
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https", "file"):
        return ()
    route = parts.fragment.removeprefix("!").partition("?")[0]
    path = f"{parts.path}/#{route}" if route.startswith("/") and route != "/" else parts.path
    return tuple(unquote(s.partition(";")[0]).replace("/", "%2F") for s in path.split("/") if s)


def path_of(url: str) -> str:
    """The path, with a ``#/route``, and with no query or trailing slash."""
    return "/" + "/".join(_segments(url))


def path_pattern(url: str, data: Iterable[str] = (), kept: Mapping[str, str] | None = None) -> str:
    """The path as a template: ``{#}`` for a number, ``{*}`` for other ids and for ``data``.

    ``kept`` gives the templates of the segments that must be the same next time.
    """
    slugs = {slug for text in data if (slug := formats.apply(text, "slug"))}

    def is_data(segment: str) -> bool:
        slug = formats.apply(segment, "slug")
        return slug in slugs or any(len(each) > 5 and each in slug for each in slugs)

    def opened(segment: str) -> str:
        if kept and segment in kept:
            return kept[segment]
        if record := _RECORD.fullmatch(segment):
            return f"{record[1]}{{#}}"
        is_id = _ID.search(segment) and not _VERSION.fullmatch(segment)
        return (
            "{#}" if segment.isdigit() else "{*}" if is_id or is_data(segment) else escape(segment)
        )

    return "/" + "/".join(map(opened, _segments(url)))


def path_fits(rendered: str, url: str) -> bool:
    """Whether a URL's path fits a rendered pattern, segment by segment."""
    wanted = [segment for segment in rendered.split("/") if segment]
    found = _segments(url)
    return len(wanted) == len(found) and all(map(_segment_fits, wanted, found, strict=True))


def _segment_fits(want: str, have: str) -> bool:
    if want == ANY_NUMBER:
        return bool(_ID.search(have))
    return ANY_TEXT in want or want in (have, re.sub(r"\d+$", ANY_NUMBER, have))
