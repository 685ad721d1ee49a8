"""Finding flows, and the setup, teardown and rules of the folders that they lie in."""

import os
import re
import tempfile
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from attrs import evolve, frozen

from trajcache.flows.errors import FlowError
from trajcache.flows.flow import READERS, Flow, read_text, shown

FlowLike = Flow | str | os.PathLike[str]

_NOT_FLOWS = {"setup", "teardown", "rules", "readme"}


@frozen
class Folder:
    """What a folder adds to the flows in it and below it."""

    path: Path
    setup: Flow | None = None
    teardown: Flow | None = None
    rules: str = ""


def listed(given: FlowLike | Iterable[FlowLike]) -> list[Flow | Path]:
    many = [given] if isinstance(given, Flow | str | os.PathLike) else given
    return [one if isinstance(one, Flow) else Path(os.path.abspath(one)) for one in many]  # noqa: PTH100


def find_flows(given: FlowLike | Iterable[FlowLike]) -> list[Flow]:
    """The flows among files, folders and ``Flow`` objects: in order, and each file once.

    A folder is searched in depth, by name. Setups, teardowns, rules, READMEs, kept runs, and what
    begins with a dot or an underscore are left out. Raises ``FlowError``.
    """
    flows = []
    seen = set()
    sources = listed(given)
    for source in sources:
        if isinstance(source, Flow):
            flows.append(source)
            continue
        if not source.exists():
            raise FlowError.at(shown(source), 0, "there is no such file or folder.")
        files = list(_files_in(source)) if source.is_dir() else [source]
        if not files:
            raise FlowError.at(shown(source), 0, "there are no flows (.md or .csv files) in it.")
        for file in files:
            if file not in seen and file.stem.lower() not in _NOT_FLOWS:
                seen.add(file)
                flows.append(Flow.read(file))
    if sources and not flows:
        raise FlowError("A setup, teardown, README or rules file is no test. Name a flow to run.")
    return flows


def _natural(path: Path) -> list[str]:
    return [
        part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", path.name.lower())
    ]


def _files_in(folder: Path, above: tuple[Path, ...] = ()) -> Iterator[Path]:
    if (real := folder.resolve()) in above or (folder / "conversation.jsonl").exists():
        return
    for path in sorted(_children(folder), key=_natural):
        if path.name.startswith((".", "_", "~$")) or path.name == "node_modules":
            continue
        if path.is_dir():
            if not (path / "pyvenv.cfg").exists():
                yield from _files_in(path, (*above, real))
        elif path.suffix.lower() in READERS and path.stem.lower() not in _NOT_FLOWS:
            yield path


def _children(folder: Path) -> list[Path]:
    try:
        return sorted(folder.iterdir())
    except OSError as error:
        raise FlowError.at(shown(folder), 0, f"it cannot be read: {error.strerror}.") from error


def _is_outside(folder: Path) -> bool:
    """Whether a ``setup.md`` here is more likely about a project than about its flows."""
    return (
        folder in (folder.parent, Path.home(), Path(tempfile.gettempdir()))
        or not os.access(folder, os.R_OK)
        or any((folder / marker).exists() for marker in ("pyproject.toml", ".git"))
    )


class Folders:
    """Reads each folder once. ``named`` are those that the caller asked to run."""

    def __init__(self, named: Collection[Path] = ()) -> None:
        self._named = named
        self._read: dict[Path, tuple[Folder, ...]] = {}

    def around(self, flow: Flow) -> tuple[Folder, ...]:
        """A flow's folders, outermost first. They end below the project's own, unless named."""
        return self._chain(flow.file.parent) if flow.file else ()

    def _chain(self, path: Path) -> tuple[Folder, ...]:
        if path not in self._read:
            above = path.parent
            ends = _is_outside(path) or (_is_outside(above) and above not in self._named)
            self._read[path] = (*(() if ends else self._chain(above)), _read_folder(path))
        return self._read[path]


def _read_folder(path: Path) -> Folder:
    files = [file for file in _children(path) if file.suffix.lower() in READERS]

    def only(stem: str) -> Path | None:
        found = [file for file in files if file.stem.lower() == stem]
        if len(found) > 1:
            cause = f"{found[0].name} and {found[1].name} are both its {stem}. Keep one."
            raise FlowError.at(shown(path), 0, cause)
        return next(iter(found), None)

    setup, teardown = (Flow.read(f) if f else None for f in (only("setup"), only("teardown")))
    if setup and setup.teardown:
        cause = "a setup has no teardown of its own. Move these steps to teardown.md beside it."
        raise FlowError.at(setup.source, setup.teardown[0].line, cause)
    if teardown:
        teardown = evolve(teardown, steps=(), teardown=teardown.steps + teardown.teardown)
    rules = only("rules")
    return Folder(path, setup, teardown, read_text(rules).strip() if rules else "")
