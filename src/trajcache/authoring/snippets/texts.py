"""Templates as Python expressions, and back."""

import ast
import keyword
import re
import unicodedata
from collections.abc import Iterable

from attrs import define, field

from trajcache.authoring.snippets import preamble
from trajcache.authoring.snippets.syntax import arguments, constant, match, outside, refusal
from trajcache.core import templates
from trajcache.core.templates import Part, Placeholder

MAX_TEXT = 200_000
MAX_WRITTEN_OUT = 2_000_000

_PREFIXES = {"@": "macro_", "^": "earlier_", "": "value_"}
_RESERVED = {
    "page",
    "row",
    "frame",
    "to_row",
    "to_frame",
    "answer",
    "tools",
    "popup",
    "chooser",
    "int",
    "str",
    "dialog",
    *preamble.NAMES,
}
_FORMATS = {
    "upper": "X.upper()",
    "lower": "X.lower()",
    "title": "X.title()",
    "trim": "X.strip()",
    "url": 'quote(X, safe="")',
    "query": "quote_plus(X)",
    "slug": "as_slug(X)",
    "digits": "as_digits(X)",
    "date": "as_date(X, Y)",
    "number": "as_number(X, Y)",
}
_WILD = {"*": ".*", "#": r"\d[\d.,:]*"}
_REGEX_TOKEN = re.compile(
    r"(?P<any>\(\.[*+]\??\)|\.[*+]\??)|(?P<number>\\d\[\\d\.,:\]\*|\\d\+)|(?P<space>\\s[*+]?)"
    r"|\\(?P<escaped>\W)|(?P<plain>[^\\.^$*+?()\[\]{}|])|(?P<other>.)",
    re.DOTALL,
)
_ANY = Placeholder("*")


@define
class Constants:
    """The texts that a snippet has given names to, and how long all uses of names have come to."""

    named: dict[str, tuple[Part, ...]] = field(factory=dict)
    written_out: int = 0

    def count(self, node: ast.AST, parts: Iterable[Part]) -> None:
        """A few lines that use a long text over and over could otherwise fill the memory."""
        self.written_out += _length(parts)
        if self.written_out > MAX_WRITTEN_OUT:
            raise refusal(
                node,
                f"with its variables written out, the snippet is over {MAX_WRITTEN_OUT:,} "
                "characters; split it",
            )


def _length(parts: Iterable[Part]) -> int:
    return sum(len(str(part)) + 1 for part in parts)


def variable(name: str) -> str:
    """The Python name of a value: ``macro_unique`` for ``@unique``. No two values share one."""
    sign, bare = (name[0], name[1:]) if name[0] in "@^" else ("", name)
    if not bare.isidentifier() or unicodedata.normalize("NFKC", bare) != bare:
        return f"value_0{name.encode(errors='surrogatepass').hex()}"
    taken = keyword.iskeyword(bare) or bare in _RESERVED
    return (
        _PREFIXES[sign] + bare
        if sign or taken or bare.startswith(("_", *_PREFIXES.values()))
        else bare
    )


def value_name(identifier: str) -> str:
    """The inverse of ``variable``."""
    if coded := re.fullmatch(r"value_0((?:[0-9a-f]{2})+)", identifier):
        return bytes.fromhex(coded[1]).decode(errors="replace")
    for sign, prefix in _PREFIXES.items():
        if identifier.startswith(prefix) and identifier != prefix:
            return sign + identifier.removeprefix(prefix)
    return identifier


def quoted(text: str) -> str:
    """A string literal on one line."""
    return '"' + "".join('\\"' if c == '"' else repr(c)[1:-1] for c in text) + '"'


def one_line(text: str) -> str:
    """The text as it can stand in a comment."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def _reference(part: Placeholder) -> str:
    code = f'environ["{part.name[1:]}"]' if part.name[0] == "$" else variable(part.name)
    if not part.format:
        return code
    name, _, argument = part.format.partition(":")
    return re.sub("[XY]", lambda hole: code if hole[0] == "X" else quoted(argument), _FORMATS[name])


def _compose(pieces: Iterable[tuple[bool, str]], *, raw: bool = False) -> str:
    """One expression from (is it code, text) pieces: a literal, an f-string, or else a sum."""
    merged: list[tuple[bool, str]] = []
    for is_code, text in pieces:
        if merged and not is_code and not merged[-1][0]:
            text = merged.pop()[1] + text
        merged.append((is_code, text))
    codes = [text for is_code, text in merged if is_code]
    if len(merged) == len(codes) == 1 or any('"' in code for code in codes):
        return " + ".join(text if is_code else quoted(text) for is_code, text in merged)
    body = "".join(
        f"{{{text}}}" if is_code else templates.escape(text) if codes else text
        for is_code, text in merged
    )
    prefix = "f" if codes else ""
    if raw and "\\" in body and body.isprintable() and not re.search(r'"|\\[{}]', body):
        return f'r{prefix}"{body}"'
    return prefix + quoted(body)


def is_wild(template: str) -> bool:
    return any(isinstance(p, Placeholder) and p.name in _WILD for p in templates.parse(template))


def write_text(template: str, *, wildcard: str = "") -> str:
    """An expression for the text. A wildcard is written as ``wildcard``, or else as it stands."""

    def piece(part: Part) -> tuple[bool, str]:
        if isinstance(part, str):
            return False, part
        return (False, wildcard or str(part)) if part.name in _WILD else (True, _reference(part))

    return _compose(map(piece, templates.parse(template)))


def write_regex(template: str, *, whole: bool, group: bool = False) -> str:
    """An expression for a pattern's source. With ``group``, the first ``{*}`` is a group."""
    pieces = [(False, "^")] * whole
    for part in templates.parse(template):
        if isinstance(part, str):
            pieces.append((False, re.sub(r"[\\.^$*+?()\[\]{}|]", r"\\\g<0>", part)))
        elif group and part == _ANY:
            pieces.append((False, "(.+)"))
            group = False
        elif part.name in _WILD:
            pieces.append((False, _WILD[part.name]))
        else:
            pieces.append((True, f"re.escape({_reference(part)})"))
    return _compose(pieces + [(False, "$")] * whole, raw=True)


def write_match(template: str, *, whole: bool) -> str:
    """A text, or a compiled pattern if the template has a wildcard."""
    if is_wild(template):
        return f"re.compile({write_regex(template, whole=whole)})"
    return write_text(template)


def read_parts(node: ast.expr, constants: Constants, *, regex: bool = False) -> tuple[Part, ...]:
    """The literal texts and references that an expression is made of."""
    parts: tuple[Part, ...]
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        parts = (node.value,)
    elif isinstance(node, ast.JoinedStr):
        parts = tuple(p for value in node.values for p in read_parts(value, constants, regex=regex))
    elif isinstance(node, ast.FormattedValue) and node.conversion < 0 and not node.format_spec:
        parts = read_parts(node.value, constants, regex=regex)
    elif both := match("X + Y", node):
        parts = tuple(p for side in "XY" for p in read_parts(both[side], constants, regex=regex))
    elif regex and (escaped := match("re.escape(X)", node)):
        inner = read_parts(escaped["X"], constants)
        parts = tuple(re.escape(part) if isinstance(part, str) else part for part in inner)
    elif isinstance(node, ast.Name) and node.id in constants.named:
        parts = constants.named[node.id]
        constants.count(node, parts)
    else:
        parts = (_read_reference(node, constants),)
    if _length(parts) > MAX_TEXT:
        raise refusal(node, f"this text is longer than {MAX_TEXT:,} characters; pass it as a value")
    return parts


def _read_reference(node: ast.expr, constants: Constants) -> Placeholder:
    if isinstance(node, ast.Name):
        part = Placeholder(value_name(node.id))
    elif secret := match("environ[X]", node):
        part = Placeholder("$" + constant(secret["X"], str))
    else:
        for name, form in _FORMATS.items():
            if holes := match(form, node):
                inner, *more = read_parts(holes["X"], constants) or ("",)
                if more or isinstance(inner, str) or inner.format:
                    raise refusal(node, "a format applies once, to one variable")
                argument = constant(holes.get("Y"), str, "")
                part = Placeholder(inner.name, f"{name}:{argument}" if argument else name)
                break
        else:
            raise outside(node, "a text is a string, a variable, an f-string or a sum of them")
    if templates.parse(str(part)) != (part,):
        raise refusal(node, "this is not a usable name or format for a value")
    return part


def read_text(node: ast.expr, constants: Constants) -> str:
    """The template for an expression."""
    return templates.join(read_parts(node, constants))


def read_glob(node: ast.expr, constants: Constants) -> str:
    """The template for a path in which ``*`` stands for any text."""
    return "".join(
        re.sub(r"\*+", "{*}", templates.escape(part)) if isinstance(part, str) else str(part)
        for part in read_parts(node, constants)
    )


def read_regex(node: ast.expr, constants: Constants) -> tuple[str, bool, bool]:
    """A simple pattern's template, and whether it is tied to the start and to the end."""
    parts: list[Part] = []
    for part in read_parts(node, constants, regex=True):
        if isinstance(part, Placeholder):
            parts.append(part)
            continue
        for token in _REGEX_TOKEN.finditer(part):
            words: dict[str, Part] = {
                "any": _ANY,
                "number": Placeholder("#"),
                "space": " ",
                "other": Placeholder(token[0], "mark"),
            }
            group = token.lastgroup or ""
            parts.append(words.get(group, token[group]))
    start, end = parts[:1] == [Placeholder("^", "mark")], parts[-1:] == [Placeholder("$", "mark")]
    parts = parts[start : len(parts) - end]
    if any(isinstance(part, Placeholder) and part.format == "mark" for part in parts):
        raise refusal(
            node, r"a pattern may hold plain text, re.escape(value), ^, $, .* and \d+ only"
        )
    return templates.join(parts), start, end


def read_match(
    node: ast.expr, constants: Constants, *, pad: bool = False
) -> tuple[str, bool | None]:
    """The template for a text or a compiled pattern, and whether a pattern is of the whole text.

    With ``pad``, a pattern's open ends become wildcards.
    """
    if not (isinstance(node, ast.Call) and match("re.compile", node.func)):
        return read_text(node, constants), None
    given = arguments(node, "pattern", "flags", required=1)
    if "flags" in given and ast.unparse(given["flags"]) not in ("re.I", "re.IGNORECASE"):
        raise refusal(node, "the only flag that a pattern may have is re.IGNORECASE")
    template, start, end = read_regex(given["pattern"], constants)
    if pad:
        template = "{*}" * (not start) + template + "{*}" * (not end)
    return template, start and end
