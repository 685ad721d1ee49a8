"""What the readers of flow files have in common: list markers, sections, and their product."""

import re

from attrs import define, field

from trajcache.flows.errors import FlowError
from trajcache.flows.statements import FlowStep, Let, Unreadable, read_statements

MARKER = re.compile(
    r"(?:(?:[-*+–—]|[a-z]\))(?:\s+|$)|[•◦▪‣·●○]\s*|-(?=[^\W\d])"
    r"|(?:step\s*)?\(?(?P<number>\d{1,6})(?:\.\d{1,3}(?=[.)]))*(?:[.)](?!\d)|[:：](?!\d)|、|\s[-–—]\s)\s*)"
    r"(?:\[[ x]\]\s+)?",
    re.I,
)
"""A bullet or a number, as people type them."""


def words(text: str) -> str:
    """A heading or a column's name, without its case, spacing and decoration."""
    return " ".join(re.findall(r"[^\W_]+", text.casefold()))


def is_teardown(text: str) -> bool:
    """Whether a heading, or a row on its own, begins the teardown."""
    return re.fullmatch(r"(\d+ )?(tear ?down|clean ?up)( steps)?", words(text)) is not None


@define
class Outline:
    """A flow as it is being read."""

    source: str
    title: str = ""
    steps: list[FlowStep] = field(factory=list)
    teardown: list[FlowStep] = field(factory=list)
    variables: dict[str, Let] = field(factory=dict)
    in_teardown: bool = False

    @property
    def has_steps(self) -> bool:
        return bool(self.steps or self.teardown)

    def error(self, line: int, cause: str) -> FlowError:
        return FlowError.at(self.source, line, cause)

    def add(self, text: str, line: int) -> None:
        try:
            statements = read_statements(text, line)
        except Unreadable as error:
            raise self.error(line, str(error)) from None
        for statement in statements:
            if isinstance(statement, FlowStep):
                (self.teardown if self.in_teardown else self.steps).append(statement)
            elif self.variables.setdefault(statement.name.casefold(), statement) is not statement:
                cause = f'"{statement.name}" is set twice. Give each value a name of its own.'
                raise self.error(line, cause)
