"""A flow: steps in order, and a teardown."""

import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from attrs import evolve, field, frozen

from trajcache.core.secrets import Secret, Value
from trajcache.core.steps import Step
from trajcache.flows.errors import FlowError
from trajcache.flows.markdown import read_markdown
from trajcache.flows.outline import Outline
from trajcache.flows.statements import FlowStep, Unreadable, read_statements
from trajcache.flows.tables import read_csv

MAX_BYTES = 5_000_000
MAX_LINES = 100_000
READERS = {".md": read_markdown, ".markdown": read_markdown, ".csv": read_csv, ".tsv": read_csv}

_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\x1a"))

StepLike = str | Step | FlowStep


def _steps(given: Iterable[StepLike]) -> tuple[FlowStep, ...]:
    if isinstance(given, str):
        raise FlowError("A flow takes a list of steps. To read Markdown, use Flow.parse(text).")
    return tuple(step for one in given for step in _read(one))


def _read(given: StepLike) -> Iterable[FlowStep]:
    if isinstance(given, FlowStep):
        yield given
        return
    if not isinstance(given, str | Step):
        raise FlowError(f"A flow's step is text or a Step, not {type(given).__name__}.")
    wanted = Step(given) if isinstance(given, str) else given
    try:
        statements = read_statements(wanted.text)
    except Unreadable as error:
        raise FlowError(f'"{wanted.text}": {error}') from None
    for found in statements:
        if not isinstance(found, FlowStep):
            raise FlowError(f'"{wanted.text}" is no step. Give it in the flow\'s variables=.')
        optional = wanted.optional or found.step.optional
        always = wanted.always_agent or found.step.always_agent
        step = evolve(wanted, text=found.text, optional=optional, always_agent=always)
        yield evolve(found, step=step)
        wanted = Step("")


def as_values(given: Mapping[str, object]) -> dict[str, Value]:
    return {name: v if isinstance(v, Secret) else str(v) for name, v in given.items()}


@frozen
class Flow:
    """One test or one job.

    A step is written as in a flow file (``"Open /customers"``, ``"Expect: the list shows {name}"``,
    ``"Capture number: its number"``), and may be wrapped in a ``Step``. A variable is a template,
    as after ``Let``, or a ``Secret``. ``rules`` is standing advice to the agent.
    """

    name: str
    steps: tuple[FlowStep, ...] = field(converter=_steps)
    teardown: tuple[FlowStep, ...] = field(default=(), converter=_steps)
    variables: dict[str, Value] = field(factory=dict, converter=as_values, hash=False)
    rules: str = ""
    file: Path | None = field(default=None, eq=False)
    lines: Mapping[str, int] = field(factory=dict, eq=False, repr=False)
    """The line of each variable."""

    @property
    def source(self) -> str:
        """How messages refer to it."""
        return shown(self.file) if self.file else f'The flow "{self.name}"'

    @classmethod
    def read(cls, path: str | os.PathLike[str]) -> Flow:
        """The flow in a Markdown or CSV file. Raises ``FlowError`` with the file, line and cause.

        It is named by its Markdown title, or else after its file.
        """
        file = Path(os.path.abspath(path))  # noqa: PTH100 (a link keeps its own folder's setup)
        outline = Outline(shown(file))
        if file.suffix.lower() not in READERS:
            raise outline.error(0, "a flow is a .md or a .csv file. Save it as one of those.")
        READERS[file.suffix.lower()](read_text(file), outline)
        return cls._of(outline, file.stem, file)

    @classmethod
    def parse(cls, markdown: str, name: str = "flow") -> Flow:
        """The flow in a Markdown text. ``name`` is used if it has no title."""
        outline = Outline(name)
        read_markdown(re.sub(r"\r\n?", "\n", markdown), outline)
        return cls._of(outline, name, None)

    @classmethod
    def _of(cls, outline: Outline, name: str, file: Path | None) -> Flow:
        if not outline.has_steps:
            raise outline.error(
                1,
                'there are no steps. Write each as a list item or a row, such as "1. Open /". '
                "If this file is no flow, begin its name with an underscore.",
            )
        lets = outline.variables.values()
        variables = {let.name: let.template for let in lets}
        lines = {let.name: let.line for let in lets}
        return cls(
            outline.title or name, outline.steps, outline.teardown, variables, "", file, lines
        )


def shown(path: Path, base: Path | None = None) -> str:
    """A path relative to ``base`` or the working directory, if it lies there."""
    base = base or Path.cwd()
    return path.relative_to(base).as_posix() if path.is_relative_to(base) else str(path)


def read_text(file: Path) -> str:
    """A UTF-8 file with its line breaks made alike. Raises ``FlowError``."""
    advice = 'this is not UTF-8 text. Save the file as UTF-8 (in Excel, "CSV UTF-8").'
    try:
        if file.stat().st_size > MAX_BYTES:
            raise FlowError.at(shown(file), 0, f"it is over {MAX_BYTES:,} bytes. Split it up.")
        text = file.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise FlowError.at(shown(file), 0, f"it cannot be read: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise FlowError.at(shown(file), line, advice) from None
    if "\0" in text:
        raise FlowError.at(shown(file), text.count("\n", 0, text.index("\0")) + 1, advice)
    if text.count("\n") > MAX_LINES:
        raise FlowError.at(shown(file), 0, f"it has over {MAX_LINES:,} lines. Split it up.")
    return text.translate(_INVISIBLE)
