"""Lines, tables and JSON. Text from a page or a file can neither style nor steer the terminal."""

import json
import sys
from collections.abc import Iterable, Sequence
from typing import Any

import click

from trajcache.exporters import one_line, printable

COLOURS = {
    **dict.fromkeys(("PASSED", "proven", "promoted"), "green"),
    **dict.fromkeys(("WARNING", "RUNNING", "candidate", "needs review"), "yellow"),
    **dict.fromkeys(("FAILED", "BROKEN", "INTERRUPTED", "stale", "blocked"), "red"),
}


def say(text: str = "", *, err: bool = False, colour: str | None = None) -> None:
    click.secho(printable(text), err=err, fg=colour)


def say_headed(word: str, text: str, *, err: bool = False) -> None:
    """One line that begins with a status."""
    head = click.style(f"{word:<7}", fg=COLOURS.get(word), bold=True)
    click.echo(f"{head}  {one_line(text)}", err=err)


def say_fields(fields: Iterable[tuple[str, object]]) -> None:
    """A name and its value on each line, which is never wrapped. Empty values are left out."""
    for name, value in fields:
        if value:
            say(f"  {name + ':':<10}{' '.join(str(value).splitlines())}")


def say_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Columns on a terminal. In a pipe, each row is one line of cells with tabs between."""
    cells = [[one_line(cell) for cell in row] for row in rows]
    if not sys.stdout.isatty():
        for row in cells:
            click.echo("\t".join(row))
        return
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    table = Table(*(Column(name, overflow="fold") for name in header), box=None, pad_edge=False)
    for row in cells:
        table.add_row(*(Text(cell, COLOURS.get(cell, "")) for cell in row))
    Console().print(table)


def say_code(code: str, language: str = "python") -> None:
    """Coloured on a terminal. In a pipe it is UTF-8, byte for byte, ready to be read back."""
    if not sys.stdout.isatty():
        click.echo(code.encode(errors="backslashreplace"), nl=False)
        return
    from rich.console import Console
    from rich.syntax import Syntax

    coloured = Syntax("", language, theme="ansi_dark").highlight(printable(code))
    Console().print(coloured, soft_wrap=True, end="")


def say_json(data: Any) -> None:
    """``data`` may hold attrs records, paths and times."""
    from trajcache.runs.files import converter

    click.echo(json.dumps(data, indent=2, default=lambda value: _plain(converter(), value)))


def _plain(converter: Any, value: object) -> object:
    plain = converter.unstructure(value)
    return str(value) if plain is value else plain
