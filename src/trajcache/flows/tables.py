"""Flows as rows with an action and an expected column: CSV files, and Markdown tables."""

import csv
import difflib
import io
import re
from collections.abc import Iterable, Iterator, Sequence

from trajcache.flows.outline import MARKER, Outline, is_teardown, words
from trajcache.flows.statements import as_check, has_keyword, is_let

Row = tuple[int, Sequence[str]]
"""A row's first line, and its cells."""

_ACTION = (
    r"(test |step |user )?actions?( s)?",
    r"instructions?|step description",
    r"(test )?steps?",
)
"""The names of the action column, likeliest first: beside Action, Step holds a number."""
_EXPECTED = re.compile(r"expect(ed|s|ations?)?( ?(results?|outcomes?|behaviou?r|output))?( s)?")
_DATA = re.compile(r"(test |input )?(data|values?|inputs?)")
_TEST = re.compile(r"test( case)?( name| id)?|scenario|flow")
_NOTHING = {"", "-", "–", "—", "n/a", "none"}
_SEPARATORS = ",;\t|"
_ROWS_ABOVE_HEADER = 50
_MOST_COLUMNS = 200


def _action_columns(cells: Sequence[str]) -> list[int]:
    names = [words(cell) for cell in cells]
    found = ([i for i, name in enumerate(names) if re.fullmatch(p, name)] for p in _ACTION)
    return next(filter(None, found), [])


def is_header(cells: Sequence[str]) -> bool:
    return bool(_action_columns(cells))


def read_csv(text: str, outline: Outline) -> None:
    """The header decides the separator. What stands above it is a title, or variables."""
    lines = list(io.StringIO(text))
    headers = []
    for index, line in enumerate(lines[:_ROWS_ABOVE_HEADER]):
        for separator in _SEPARATORS:
            cells = next(
                csv.reader([line[:10_000]], delimiter=separator, skipinitialspace=True), []
            )
            if is_header(cells):
                # A title may be "Steps", so a row that also has Expected goes before it.
                has_expected = any(_EXPECTED.fullmatch(words(cell)) for cell in cells)
                headers.append((not has_expected, index, -len(cells), _SEPARATORS.index(separator)))
    if not headers:
        raise outline.error(
            1,
            'no row names an "Action" column. Add the header "Action,Expected". '
            "If this file is no flow, begin its name with an underscore.",
        )
    _, index, _, choice = min(headers)
    separator = _SEPARATORS[choice]
    for number, line in enumerate(lines[:index], 1):
        if is_let(line.lstrip('" ')):
            _, row = next(_rows([line], number, separator, outline))
            outline.add(separator.join(filter(None, row)), number)
    read_rows(_rows(lines[index:], index + 1, separator, outline), outline)


def _rows(lines: list[str], first: int, separator: str, outline: Outline) -> Iterator[Row]:
    # Spaces after a closing quote are padding, which the strict reader would refuse.
    padding = re.compile(rf'(?<=") +(?={re.escape(separator)}|$)')
    unpadded = (padding.sub("", line) for line in lines)
    reader = csv.reader(unpadded, delimiter=separator, skipinitialspace=True, strict=True)
    line = first
    try:
        for cells in reader:
            yield line, cells
            line = first + reader.line_num
    except csv.Error as error:
        raise outline.error(
            line,
            f"the quotes in this row do not pair up ({error}). "
            'Put the whole cell in quotes, and double those inside it: "Press ""Save""".',
        ) from None


def read_rows(table: Iterable[Row], outline: Outline) -> None:
    """The first row is the header. Columns for numbers, notes and the like are passed over."""
    rows = iter(table)
    line, header = next(rows)
    width = max(i for i, cell in enumerate(header) if cell.strip()) + 1
    if width > _MOST_COLUMNS:
        raise outline.error(line, f"a table has at most {_MOST_COLUMNS} columns. Remove some.")
    header = header[:width]
    names = [words(cell) for cell in header]
    action, expected = _columns(header, line, outline)
    data, test = ([bool(kind.fullmatch(name)) for name in names] for kind in (_DATA, _TEST))
    tests: dict[int, str] = {}
    for line, row in rows:
        cells = [cell.strip() for cell in row] + [""] * (width - len(row))
        is_header_again = all(words(cell) == name for cell, name in zip(cells, names, strict=False))
        if not any(cells) or (is_header_again and not any(cells[width:])) or _is_comment(cells):
            continue
        if any(cells[width:]):
            cause = "this row has more cells than the header. Put quotes round a cell that has"
            raise outline.error(line, f"{cause} the separator in it, or name every column.")
        for column, cell in enumerate(cells[: min(width, len(row))]):
            if data[column] and cell.lower() not in _NOTHING:
                cause = f'the column "{header[column]}" is not read, so "{cell}" would be lost.'
                raise outline.error(line, f"{cause} Write the value into the action.")
            if test[column] and cell and tests.setdefault(column, cell) != cell:
                raise outline.error(
                    line, f'"{cell}" is a second test. Give each a file of its own.'
                )
        wanted = "" if expected is None else cells[expected]
        if is_teardown(cells[action]) and not wanted:
            outline.in_teardown = True
            continue
        others = (cell for i, cell in enumerate(cells) if cell and i not in (action, expected))
        outline.in_teardown |= any(map(is_teardown, others))
        for text in _items(cells[action]):
            if not words(text).strip("0123456789 "):
                cause = f'"{text}" is no action. Name the column that holds the actions "Action".'
                raise outline.error(line, cause)
            outline.add(text, line)
        for text in _items(wanted):
            outline.add(as_check(text), line)


def _is_comment(cells: Sequence[str]) -> bool:
    return cells[0].startswith("# ") and not is_teardown(cells[0])


def _columns(header: Sequence[str], line: int, outline: Outline) -> tuple[int, int | None]:
    names = [words(cell) for cell in header]
    actions = _action_columns(header)
    if not actions:
        # Its first line alone read as a header.
        raise outline.error(line, 'the "Action" cell runs on past its line. Check its quotes.')
    expected = [i for i, name in enumerate(names) if _EXPECTED.fullmatch(name)]
    for found in (actions, expected):
        if len(found) > 1:
            first, second = (header[i].strip() for i in found[:2])
            raise outline.error(line, f'the columns "{first}" and "{second}" are alike. Keep one.')
    for name, cell in zip(names, header, strict=True):
        alike = ("expected", "expected result", "result", "check", "verify", "assertion", "outcome")
        if not expected and ("expect" in name or difflib.get_close_matches(name, alike, 1, 0.75)):
            cause = f'the column "{cell.strip()}" would not be checked. Name it "Expected",'
            raise outline.error(line, f'{cause} or "Notes" if it holds no expectations.')
    return actions[0], next(iter(expected), None)


def _items(cell: str) -> list[str]:
    """A cell's statements: a line with a bullet or keyword begins one, and others go on."""
    items: list[list[str]] = []
    for line in filter(None, (line.strip() for line in cell.split("\n"))):
        marker = MARKER.match(line)
        if marker or not items or has_keyword(line):
            items.append([])
        items[-1].append(line[marker.end() :] if marker else line)
    return [text for item in items if (text := " ".join(item)).lower() not in _NOTHING]
