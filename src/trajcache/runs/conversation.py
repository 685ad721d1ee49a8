"""The lines of ``conversation.jsonl``, and how they are read back as events."""

import json
from collections.abc import Callable, Iterator
from functools import lru_cache, reduce
from itertools import islice
from pathlib import Path
from typing import Any, cast

from attrs import field, frozen

from trajcache.core import events
from trajcache.core.events import Event
from trajcache.core.pictures import Picture
from trajcache.core.secrets import MASK
from trajcache.core.steps import StepResult
from trajcache.runs import files
from trajcache.runs.layout import CONVERSATION, is_plain
from trajcache.runs.results import Role, Status

SHORT_MASK = b"\x7f"
"""Stands for ``[secret]`` in a line that was masked after it was written, and had no room."""

_UNREADABLE = (ValueError, KeyError, TypeError, AttributeError, RecursionError)


@frozen
class PhaseStarted(Event):
    """A test, setup or teardown began."""

    name: str
    role: Role
    file: str | None


@frozen
class PhaseFinished(Event):
    """A test, setup or teardown got its result."""

    status: Status
    reason: str


_EVENTS: dict[str, type[Event]] = {
    kind.__name__: kind
    for kind in (*vars(events).values(), PhaseStarted, PhaseFinished)
    if isinstance(kind, type) and issubclass(kind, Event)
}


@frozen
class Moment:
    """An event and the id of its phase. Give ``cursor`` as ``after=`` to read on from here."""

    phase: str
    event: Event
    cursor: int


@frozen
class _PictureFile:
    run: Path
    name: str

    @property
    def path(self) -> Path:
        return self.run / self.name

    def __call__(self) -> bytes | None:
        try:
            return None if self.path.is_symlink() else self.path.read_bytes()
        except OSError:
            return None


def picture_path(picture: Picture | None) -> Path | None:
    """The file of a picture that was read from a run."""
    source = picture.source if picture else None
    return source.path if isinstance(source, _PictureFile) else None


def _way_to_own_picture(kind: type[Event]) -> tuple[str, ...]:
    """The fields that lead to it, in an event and in its line alike."""
    is_comparison = issubclass(kind, events.Compared)
    return ("comparison", "current", "screenshot") if is_comparison else ("picture",)


def picture_of(event: Event) -> Picture | None:
    """An event's own picture: the screen as it was then."""
    found: Any = event
    for name in _way_to_own_picture(type(event)):
        found = getattr(found, name, None)
    return cast("Picture | None", found)


def file_for(name: str) -> str:
    """The file name of a picture that is not its event's own screenshot."""
    return f"picture_{name}"


@lru_cache(256)
def line_start(phase: str) -> bytes:
    """What each line of a phase begins with, so that other lines are passed over unparsed."""
    return files.to_json({"phase": phase})[:-1] + b","


def encode(
    phase: str, event: Event, screenshot: str | None, on_picture: Callable[[Picture], object]
) -> bytes:
    """One line, without its line break. ``screenshot`` is the file of its own picture."""
    files.on_picture.set(on_picture)
    head = {"phase": phase, "event": type(event).__name__, "time": event.time}
    body = files.converter(terse=True).unstructure(event)
    line = files.to_json(head | body | ({"screenshot": screenshot} if screenshot else {}))
    return line.replace(SHORT_MASK, rb"\u007f")


def _parse(line: bytes) -> Any:
    return json.loads(line.replace(SHORT_MASK, MASK.encode()).decode())


def decode(run: Path, line: bytes) -> tuple[str, Event] | None:
    """A line's phase and event. None if it is torn, or of a kind that a later release added."""

    def picture(name: str) -> Picture:
        own = reduce(lambda part, key: part.get(key, {}), _way_to_own_picture(kind), data)
        file = data.get("screenshot") if name == own else None
        file = file or file_for(name)
        safe = is_plain(file) and is_plain(data["phase"])
        return Picture(name, _PictureFile(run, f"{data['phase']}/{file}") if safe else None)

    try:
        data = _parse(line)
        kind = _EVENTS[data["event"]]
        files.picture_named.set(picture)
        return data["phase"], files.converter().structure(data, kind)
    except _UNREADABLE:
        return None


def step_results(run: Path, phase: str, start: int) -> Iterator[StepResult]:
    """The results of a phase's steps, from an offset on. Their trajectories are not built."""
    for line in phase_lines(run, phase, (start, None), events.StepFinished):
        try:
            result = files.converter().structure(_parse(line)["result"], StepResult)
        except _UNREADABLE:
            continue
        yield result


def lines(run: Path, start: int = 0, end: int | None = None) -> Iterator[tuple[bytes, int]]:
    """Each whole line between two offsets, and the offset after it."""
    try:
        file = (run / CONVERSATION).open("rb")
    except FileNotFoundError:
        return
    with file:
        position = file.seek(start)
        for line in file:
            if not line.endswith(b"\n") or (end is not None and position >= end):
                return
            position += len(line)
            yield line, position


@frozen
class Phase:
    """One test, setup or teardown in the conversation. ``status`` is None until it has ended.

    ``count`` is the number of its events, and ``tool_calls`` that of its agent's tool calls.
    """

    id: str
    name: str
    role: Role
    file: str | None
    status: Status | None
    tool_calls: int
    count: int
    _run: Path = field(repr=False)
    _span: tuple[int, int | None] = field(repr=False)

    def events(
        self, *kinds: type[Event], skip: int = 0, limit: int | None = None
    ) -> Iterator[Event]:
        """Its events in order, or those of the given classes. Only those yielded are parsed."""
        found = phase_lines(self._run, self.id, self._span, *kinds)
        for line in islice(found, skip, None if limit is None else skip + limit):
            if decoded := decode(self._run, line):
                yield decoded[1]


def phase_lines(
    run: Path, phase: str, span: tuple[int, int | None], *kinds: type[Event]
) -> Iterator[bytes]:
    """The lines of a phase that hold the engine's events, or those of ``kinds``."""
    start = line_start(phase)
    names = [kind.__name__ for kind in kinds] or _EVENTS.keys() - {"PhaseStarted", "PhaseFinished"}
    starts = tuple(start + f'"event":"{name}"'.encode() for name in names)
    return (line for line, _ in lines(run, *span) if line.startswith(starts))
