"""Exporters by name: the built-in ones, and those of the ``trajcache.exporters`` entry points."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from attrs import field, frozen

from trajcache.core.errors import UsageError
from trajcache.exporters.archive import ZipExporter
from trajcache.exporters.documents import HtmlExporter, MarkdownExporter, PdfExporter
from trajcache.exporters.json_export import JsonExporter
from trajcache.exporters.junit import JUnitExporter
from trajcache.exporters.output import Destination, ExportError
from trajcache.runs import Run

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

GROUP = "trajcache.exporters"

_BUILT_IN: dict[str, Any] = {
    "json": JsonExporter,
    "junit": JUnitExporter,
    "pdf": PdfExporter,
    "html": HtmlExporter,
    "markdown": MarkdownExporter,
    "zip": ZipExporter,
}


class Exporter(Protocol):
    """Writes a run to a file. It may also have a ``label`` and a ``suffix``, such as ``".csv"``."""

    def export(self, run: Run, path: Path) -> object: ...


@frozen
class Format:
    """An exporter under the name by which people ask for it."""

    name: str
    label: str
    suffix: str
    _make: Callable[[], Exporter] = field(repr=False)

    @property
    def media_type(self) -> str:
        import mimetypes

        known = "text/markdown" if self.suffix == ".md" else None
        return known or mimetypes.guess_type(f"x{self.suffix}")[0] or "application/octet-stream"

    def export(self, run: Run, path: Destination) -> Path:
        """Write the run, or ``run.only(test)``. Missing folders are made."""
        target = Path(path)
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            self._make().export(run, target)
        except OSError as error:
            raise ExportError(f"Cannot write {path}: {error.strerror or error}") from error
        return target


def formats() -> dict[str, Format]:
    """Every format by its name. An entry point cannot take the name of a built-in one."""
    from importlib.metadata import entry_points

    found = {name: _format(name, exporter) for name, exporter in _BUILT_IN.items()}
    for point in entry_points(group=GROUP):
        if point.name.lower() not in found:
            found[point.name.lower()] = _installed(point)
    return found


def find_format(name: str) -> Format:
    """The format of this name, in any case. ``md`` and ``xml`` are understood too."""
    known, wanted = formats(), name.strip().lower()
    by_suffix = (format for format in known.values() if format.suffix == f".{wanted}")
    if found := known.get(wanted) or next(by_suffix, None):
        return found
    raise UsageError(f'There is no export format "{name}". Choose one of: {", ".join(known)}')


def format_for(path: Destination) -> Format:
    """The format whose suffix ends ``path``. ``.ctrf.json`` wins over ``.json``."""
    known = formats()
    fitting = [f for f in known.values() if Path(path).name.lower().endswith(f.suffix)]
    if fitting:
        return max(fitting, key=lambda format: len(format.suffix))
    raise UsageError(f"The name {path} does not say its format. Choose one of: {', '.join(known)}")


def _format(name: str, exporter: Any) -> Format:
    label, suffix = getattr(exporter, "label", name), getattr(exporter, "suffix", name)
    make = exporter if isinstance(exporter, type) else lambda: exporter
    return Format(name, label, f".{suffix.lstrip('.').lower()}", make)


def _installed(point: EntryPoint) -> Format:
    """One that is broken says so when it is used, and leaves the other formats working."""
    name = point.name.lower()
    try:
        exporter = point.load()
        if not callable(getattr(exporter, "export", None)):
            raise TypeError("it has no method export(run, path)")
        return _format(name, exporter)
    except Exception as error:
        cause = error

    def refuse() -> Exporter:
        raise ExportError(f'The format "{name}" cannot load {point.value}: {cause}') from cause

    return Format(name, name, f".{name}", refuse)
