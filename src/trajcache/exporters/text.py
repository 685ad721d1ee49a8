"""Keeping names, reasons and page text as text."""

import re

_UNPRINTABLE = re.compile(
    r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff\u202a-\u202e\u2066-\u2069]"
)
_MARKDOWN = re.compile(
    r"""[\\`*\[\]|~]
    | (?<![^\W_])_ | _(?![^\W_])    # Inside a word, an underscore is only an underscore.
    | \#(?=\#*(?:\ |$))
    | ^[-+=:]
    | !$
    | \$(?=[^$]*\$)                 # GitHub reads what is between two of them as mathematics.
    | &(?=[\w\#])
    """,
    re.VERBOSE,
)
_LIST_NUMBER = re.compile(r"^(\d+)([.)](?: |$))")


def _stand_in(match: re.Match[str]) -> str:
    code = ord(match[0])
    if code < 0x20:
        return chr(0x2400 + code)
    # Marks that turn the direction of writing would also turn the words around the text.
    return "" if 0x202A <= code <= 0x2069 else "\ufffd"


def printable(text: str) -> str:
    """``text`` with a visible sign, such as ␛, for each control character. XML can hold it."""
    return text if text.isprintable() else _UNPRINTABLE.sub(_stand_in, text)


def one_line(text: str) -> str:
    """``printable``, with each run of spaces and line breaks as one space."""
    return " ".join(printable(text).split())


def as_markdown(text: str) -> str:
    """Markdown that reads as ``text`` does, on one line: in a heading, a cell or a paragraph."""
    escaped = _LIST_NUMBER.sub(r"\1\\\2", _MARKDOWN.sub(r"\\\g<0>", one_line(text)))
    return escaped.replace("<", "&lt;").replace(">", "&gt;")
