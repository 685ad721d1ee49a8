"""Flows in Markdown, as people type it: ``1.Open``, ``•`` and ``Step 2:`` are list items too.

A line that may or may not be a step is refused, since a step that is dropped can pass a test
that should fail, and a remark that is taken for a step acts on the app.
"""

import re
from typing import Literal

from attrs import define, field

from trajcache.flows import tables
from trajcache.flows.outline import MARKER, Outline, is_teardown, words
from trajcache.flows.statements import announces_checks, as_check, has_keyword, is_let

_UNREAD = re.compile(
    r"\A\s*---\n(?:[\w-]+:.*\n)(?:.*\n){0,50}?---[ \t]*$|<!--(?s:.*?)(?:-->|(?P<open>\Z))", re.M
)
"""Front matter and comments."""
_HEADING = re.compile(r"(#{1,6})(?!\d)(.*)")
_UNDERLINE = re.compile(r"=+|-{2,}")
_RULE = re.compile(r"([-*_=] ?){3,}")
_FENCE = re.compile(r"```(?!.*`)|~~~")
_NOTES = re.compile(r"notes?|description|about|comments?|references?|see also|purpose|summary")
_CHECKS = re.compile(r"expect(ed|ations?)?( results?| outcomes?)?")
_UNCLEAR = re.compile(r"pre ?conditions?|prerequisites?|post ?conditions?|(test )?data")
_OPENING = re.compile(r"^(test )?(steps|set ?up|before)$")
_PLAIN = re.compile(r"(test )?steps|variables")

_Section = Literal["steps", "checks", "notes", "unclear"]


@define
class _Item:
    line: int
    indent: int
    number: int | None
    parts: list[str]
    marked: bool
    has_children: bool = False


@define
class _Reader:
    outline: Outline
    section: _Section = "steps"
    heading: str = ""
    teardown_level: int = 0
    preamble: int = 0
    """The line of the first step, unless its heading says that steps follow."""
    section_has_steps: bool = False
    after_blank: bool = True
    item: _Item | None = None
    prose: tuple[int, str] | None = None
    table: list[tables.Row] = field(factory=list)

    def read(self, lines: list[str]) -> None:
        fence = 0
        for number, line in enumerate(lines, 1):
            text = line.strip()
            below = lines[number].strip() if number < len(lines) else ""
            if _FENCE.match(text):
                fence = 0 if fence else self._open_fence(number)
            elif not fence:
                self._line(number, len(line) - len(line.lstrip()), text, below)
            self.after_blank = not text
        if fence:
            raise self.outline.error(fence, "this code block is never closed.")
        self._end_section()

    def _line(self, number: int, indent: int, text: str, below: str) -> None:
        if "|" in text and (self.table or re.fullmatch(r"[ :]*(\|[ :]*)?-[-: ]*\|[-|: ]*", below)):
            cells = re.split(r"(?<!\\)\|", text.removeprefix("|"))
            cells = [re.sub(r"<br ?/?>", "\n", cell).replace("\\|", "|") for cell in cells]
            self.table.append((number, cells))
            return
        self._end_table()
        if not text or text.startswith(">") or _RULE.fullmatch(text) or _UNDERLINE.fullmatch(text):
            return
        marker = MARKER.match(text)
        goes_on = self.item is not None and indent > self.item.indent
        if heading := _HEADING.match(text):
            self._heading(number, len(heading[1]), re.sub(r"\s#+$", "", heading[2]).strip())
        elif marker:
            count = int(marker["number"]) if marker["number"] else None
            self._list_item(_Item(number, indent, count, [text[marker.end() :]], marked=True))
        elif not goes_on and (is_teardown(text) or _PLAIN.fullmatch(words(text))):
            self._heading(number, 2, text)
        elif has_keyword(text):
            self._begin(_Item(number, indent, None, [text], marked=False))
        elif self.item and goes_on:
            self.item.parts.append(text)
        elif _UNDERLINE.fullmatch(below) and self.after_blank:
            self._heading(number, 1 if below[0] == "=" else 2, text)
        elif self.section != "notes":
            self._end_item()
            self.prose = self.prose or (number, text)

    def _open_fence(self, number: int) -> int:
        if self.section != "notes" and (self.item or self.outline.has_steps):
            cause = "a code block is no step. Write it into a step, or move it under ## Notes."
            raise self.outline.error(number, cause)
        return number

    def _heading(self, number: int, level: int, text: str) -> None:
        self._end_section()
        outline, name = self.outline, words(text)
        first = not (outline.title or outline.has_steps or self.heading)
        self.heading, self.section, self.section_has_steps = text, "steps", False
        if first and level == 1:
            outline.title = " ".join(text.split())
        elif is_teardown(text) or re.match(r"tear ?down\b", name):
            outline.in_teardown, self.teardown_level, self.preamble = True, level, 0
        elif _NOTES.fullmatch(name):
            self.section = "notes"
        elif _UNCLEAR.fullmatch(name) or (outline.in_teardown and level <= self.teardown_level):
            self.section = "unclear"
        elif _CHECKS.fullmatch(name):
            self.section = "checks"
        elif first and not _PLAIN.fullmatch(name):
            outline.title = " ".join(text.split())
        elif name.endswith("steps") and _PLAIN.fullmatch(name) and self.preamble:
            cause = f'is this a step? It stands above "{text}". Move it there, or under ## Notes.'
            raise outline.error(self.preamble, cause)
        elif level == 1 and outline.has_steps:
            cause = f'"{text}" looks like a second flow. Give it its own file, or begin it with ##.'
            raise outline.error(number, cause)

    def _list_item(self, new: _Item) -> None:
        parent, text = self.item, new.parts[0]
        if parent is None or self.section == "notes":
            return self._begin(new)
        if announces_checks(parent.parts[0]) and (
            new.indent > parent.indent or (new.indent == parent.indent and not parent.marked)
        ):
            parent.has_children = True
            return self.outline.add(as_check(text), new.line)
        counts_on = parent.number is not None and new.number == parent.number + 1
        nested = parent.marked and new.indent >= parent.indent + 2 and not counts_on
        if not nested or has_keyword(text):
            return self._begin(new)
        if not (parent.has_children or parent.parts[-1].endswith(":")):
            raise self.outline.error(
                new.line,
                "this item is indented under a step. Line it up with that step to make it a step "
                "of its own, or end that step with a colon to make it a detail.",
            )
        parent.parts[-1] += ";" * parent.has_children
        parent.parts.append(text)
        parent.has_children = True
        return None

    def _begin(self, item: _Item) -> None:
        self._end_item()
        if self.section == "notes":
            return
        if not is_let(item.parts[0]):
            self._enter_steps(item.line, introduced=item.marked)
        self.item = item

    def _enter_steps(self, line: int, *, introduced: bool) -> None:
        """Prose is a description only where it introduces a list."""
        if self.section == "unclear":
            raise self.outline.error(
                line,
                f'it is not clear whether to run what stands under "{self.heading}". '
                "Move it among the steps, or under ## Teardown or ## Notes.",
            )
        if self.section_has_steps or not introduced:
            self._refuse_prose()
        if not self.outline.has_steps and not _OPENING.search(words(self.heading)):
            self.preamble = line
        self.prose, self.section_has_steps = None, True

    def _refuse_prose(self) -> None:
        if self.prose:
            raise self.outline.error(
                self.prose[0],
                f'is "{self.prose[1][:60]}" a step? If so, give it a number or a bullet. '
                'Indent it to continue the step above, or begin it with ">" to make it a remark.',
            )

    def _end_item(self) -> None:
        item, self.item = self.item, None
        if item is None or (item.has_children and announces_checks(" ".join(item.parts))):
            return
        if text := " ".join(item.parts).strip():
            self.outline.add(as_check(text) if self.section == "checks" else text, item.line)

    def _end_table(self) -> None:
        table, self.table = self.table, []
        if not table or self.section == "notes":
            return
        self._end_item()
        if tables.is_header(table[0][1]):
            self._enter_steps(table[0][0], introduced=True)
            tables.read_rows([table[0], *table[2:]], self.outline)
        elif self.outline.has_steps:
            cause = 'this table has no "Action" column. Add one, or move it under ## Notes.'
            raise self.outline.error(table[0][0], cause)

    def _end_section(self) -> None:
        self._end_table()
        self._end_item()
        if self.outline.has_steps and self.section != "unclear":
            self._refuse_prose()
        self.prose = None


def read_markdown(text: str, outline: Outline) -> None:
    def blank(unread: re.Match[str]) -> str:
        if unread["open"] is not None:
            line = text.count("\n", 0, unread.start()) + 1
            raise outline.error(line, "this comment is never closed. End it with -->.")
        return "\n" * unread[0].count("\n")

    lines = _UNREAD.sub(blank, text).split("\n")
    _Reader(outline).read([re.sub(r"^\s+", lambda m: m[0].expandtabs(4), line) for line in lines])
