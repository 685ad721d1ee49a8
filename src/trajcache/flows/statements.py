"""One line of a flow, whether it comes from Markdown, a spreadsheet or Python."""

import re
from typing import Literal

from attrs import field, frozen

from trajcache.core.steps import Step, StepKey

_EMPHASIS = r"[*_]{0,2}"
_COLON = rf"{_EMPHASIS} ?[:：](?:\*\*|__|[*_](?= ))? ?"
_EXPECT = r"expect(?:ed|s)?(?: (?:results?|outcomes?))?"
_FLAG = re.compile(rf"{_EMPHASIS}(optional|agent){_COLON}", re.I)
_DO = re.compile(rf"{_EMPHASIS}do{_COLON}", re.I)
_CHECK = re.compile(
    rf"{_EMPHASIS}(?:(?:{_EXPECT}|check|verify|assert){_COLON}"
    rf"|(?:expect|check|verify|assert){_EMPHASIS} that |expect{_EMPHASIS} (?:[-–—] )?)",
    re.I,
)
_TRAILING_CHECK = re.compile(rf"(?: (?:->|=>|[-–—→])|[,;])? {_EMPHASIS}expect(?:ed)?{_COLON}", re.I)
_CAPTURE = re.compile(rf"{_EMPHASIS}capture\b([^:：]{{0,100}}?){_COLON}", re.I)
_LET = re.compile(rf"{_EMPHASIS}let{_EMPHASIS}\s([^=]{{1,100}})=(.*)", re.I | re.S)
_OPEN = re.compile(
    rf"{_EMPHASIS}open(?:{_COLON}|{_EMPHASIS} )(?:\[[^\]]*\]\((\S+)\)|(\S+?))\.?", re.I
)
_ADDRESS = re.compile(r"/|\.\.?/|[a-z][a-z0-9+.-]*://|about:|data:", re.I)
_NAME = re.compile(r"[^\W\d]\w{0,99}")
_QUOTES = ('""', "''", "``", "“”", "‘’", "<>")


class Unreadable(ValueError):
    """What is wrong with a line. Whoever knows the file and line adds them."""


@frozen
class FlowStep:
    """A step of a flow. A capture keeps its text as the variable ``into``.

    The text of an ``open`` step is an address. ``line`` is its line in its file, if it has one.
    """

    kind: Literal["do", "check", "capture", "open"]
    step: Step
    into: str | None = None
    line: int = field(default=0, eq=False)

    @property
    def text(self) -> str:
        return self.step.text

    @property
    def is_address(self) -> bool:
        """Whether it opens an address whatever its values are, and so needs no playbook."""
        return self.kind == "open" and is_address(self.text)

    @property
    def key(self) -> StepKey:
        """Its playbook's key. ``Open {name}`` has one if the value turns out to be no address."""
        if self.kind == "open":
            return StepKey.of("do", f"Open {self.text}")
        return StepKey.of(self.kind, self.text)

    def __str__(self) -> str:
        flags = "Optional: " * self.step.optional + "Agent: " * self.step.always_agent
        start = {
            "do": "",
            "check": "Expect: ",
            "capture": f"Capture {self.into}: ",
            "open": "Open ",
        }
        return f"{flags}{start[self.kind]}{self.text}"


@frozen
class Let:
    """A variable and its template."""

    name: str
    template: str
    line: int = 0


Statement = FlowStep | Let


def is_address(text: str) -> bool:
    return _ADDRESS.match(text) is not None


def has_keyword(text: str) -> bool:
    """Whether a line says what it is, and so needs no bullet."""
    text = " ".join(text.split())
    return any(p.match(text) for p in (_FLAG, _DO, _CHECK, _CAPTURE, _LET)) or bool(_address(text))


def is_let(text: str) -> bool:
    return _LET.match(text) is not None


def announces_checks(text: str) -> bool:
    """Whether it is ``Expect:`` alone, before a list of what is expected."""
    return _CHECK.fullmatch(" ".join(text.split())) is not None


def as_check(text: str) -> str:
    """The line for a text that stands where an expectation belongs."""
    return text if has_keyword(text) and not _address(text) else f"Expect: {text}"


def read_statements(text: str, line: int = 0) -> list[Statement]:
    """What a line says: one statement, or a step and its expectations. Raises ``Unreadable``."""
    if let := _LET.match(text.strip()):
        return [Let(_name(let[1], "Let"), _unquoted(let[2].strip()), line)]
    text = " ".join(text.split())
    pieces, start, quotes, counted = [], 0, 0, 0
    for found in _TRAILING_CHECK.finditer(text):
        quotes += sum(text.count(mark, counted, found.start()) for mark in '"“”`')
        counted = found.start()
        if quotes % 2 == 0 and not text[start : found.start()].rstrip("*_").endswith(":"):
            pieces.append(text[start : found.start()])
            start = found.end()
    first, *checks = *pieces, text[start:]
    return [_step(first, line), *(_step(f"Expect: {check}", line) for check in checks)]


def _step(text: str, line: int) -> FlowStep:
    flags, at = set(), 0
    while flag := _FLAG.match(text, at):
        flags.add(flag[1].lower())
        at = flag.end()
    text = text[at:]
    kind: Literal["do", "check", "capture", "open"] = "do"
    into = None
    if keyword := _DO.match(text):
        pass
    elif keyword := _CHECK.match(text):
        kind = "check"
    elif keyword := _CAPTURE.match(text):
        kind, into = "capture", _name(keyword[1], "Capture")
    elif not flags and (address := _address(text)):
        kind, text = "open", address
    text = text[keyword.end() :] if keyword else text
    if not text:
        raise Unreadable("this step is empty. Say what to do or expect, or remove it.")
    step = Step(text, always_agent="agent" in flags, optional="optional" in flags)
    return FlowStep(kind, step, into, line)


def _address(text: str) -> str | None:
    found = _OPEN.fullmatch(text)
    address = _unquoted(found[1] or found[2]) if found else ""
    return address if is_address(address) or address.startswith("{") else None


def _name(text: str, keyword: str) -> str:
    name = text.strip().strip("*`{}")
    if not _NAME.fullmatch(name):
        raise Unreadable(
            f'{keyword} needs the name of a variable, and "{name}" is not one. Use one word, such '
            'as order_number. If this is an ordinary step, begin it with "Do:".'
        )
    return name


def _unquoted(text: str) -> str:
    quoted = len(text) > 1 and text[0] + text[-1] in _QUOTES and text[-1] not in text[1:-1]
    return text[1:-1] if quoted and (text[0] != "<" or is_address(text[1:])) else text
