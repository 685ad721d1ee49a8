"""Other spellings of a value: the formats that may follow ``|`` in a placeholder."""

import re
from collections.abc import Callable, Iterator
from datetime import datetime
from decimal import Decimal
from urllib.parse import quote, quote_plus

from trajcache.core.errors import TemplateError

_PLAIN: dict[str, Callable[[str], str]] = {
    "upper": str.upper,
    "lower": str.lower,
    "title": str.title,
    "trim": str.strip,
    "url": lambda text: quote(text, safe=""),
    "query": quote_plus,
    "slug": lambda text: re.sub(r"[\W_]+", "-", text.lower()).strip("-"),
    "digits": lambda text: re.sub(r"\D", "", text),
}
NAMES = (*_PLAIN, "date", "number")

_WORDED_DATES = ("%d %B %Y", "%d %b %Y", "%B %d, %Y", "%b %d, %Y", "%B %d %Y", "%Y/%m/%d")
_NUMERIC_DATES = tuple(
    mark.join(order)
    for mark in "/.-"
    for order in (
        ("%d", "%m", "%Y"), ("%m", "%d", "%Y"), ("%Y", "%m", "%d"),
        ("%-d", "%-m", "%Y"), ("%-m", "%-d", "%Y"), ("%d", "%m", "%y"), ("%m", "%d", "%y"),
    )
)  # fmt: skip
_DATES = (
    *_NUMERIC_DATES,
    *("%-d %B %Y", "%-d %b %Y", "%B %-d, %Y", "%b %-d, %Y", "%b. %-d, %Y", "%A, %B %-d, %Y"),
    *("%d %B %Y", "%d %b %Y", "%B %d, %Y", "%b %d, %Y", "%d%m%Y", "%m%d%Y", "%Y%m%d"),
)
_NUMBERS = ("1234.00", "1,234.00", "1,234", "1234,00", "1.234,00", "1234.0", "1234")
_NUMBER = re.compile(r"-?(\d+|\d{1,3}(,\d{3})+)(\.\d+)?")


def as_date(text: str) -> datetime | None:
    """The date that ``text`` spells, if only one reading is possible."""
    if not 8 <= len(text) <= 40 or not re.search(r"\d{4}", text):
        return None
    try:
        if re.match(r"\d{4}-\d\d-\d\d", text):
            return datetime.fromisoformat(text)
    except ValueError:
        return None
    for layout in _WORDED_DATES:
        try:
            return datetime.strptime(text, layout)
        except ValueError:
            continue
    return None


def _date(text: str, layout: str) -> str | None:
    if (date := as_date(text)) is None:
        return None
    # Windows has no %-d.
    return date.strftime(layout.replace("%-d", str(date.day)).replace("%-m", str(date.month)))


def _number(text: str, sample: str) -> str | None:
    """``text`` written like ``sample``, which is 1234 in the wanted style. It never rounds."""
    if not sample and _NUMBER.fullmatch(text):
        return str(Decimal(text.replace(",", "")))
    style = re.fullmatch(r"1([,. ]?)234(?:([,.])(0+))?", sample)
    if style is None or len(text) > 25 or not _NUMBER.fullmatch(text):
        return None
    group, point, zeros = style.groups("")
    number = Decimal(text.replace(",", ""))
    written = f"{number:,.{len(zeros)}f}"
    if Decimal(written.replace(",", "")) != number:
        return None
    return written.translate({ord(","): group, ord("."): point})


def apply(text: str, spec: str) -> str:
    """``text`` in the format ``spec``, such as ``upper`` or ``date:%d/%m/%Y``."""
    name, _, argument = spec.partition(":")
    if name in _PLAIN:
        return _PLAIN[name](text)
    written = (_date if name == "date" else _number)(text, argument)
    if written is None:
        raise TemplateError(f"{text!r} cannot be written as {spec}")
    return written


def spellings(text: str) -> Iterator[tuple[str, str]]:
    """Each (format, spelling) that an agent or app may have made of ``text``, likeliest first."""
    for name in ("trim", "upper", "lower", "title"):
        yield name, _PLAIN[name](text)
    if as_date(text):
        for layout in _DATES:
            yield f"date:{layout}", _date(text, layout) or ""
    elif _NUMBER.fullmatch(text):
        for sample in _NUMBERS:
            if written := _number(text, sample):
                yield f"number:{sample}", written
    elif re.fullmatch(r"[\d ()+./-]{7,}", text):
        yield "digits", _PLAIN["digits"](text)
