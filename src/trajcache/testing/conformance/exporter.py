"""The exporter seam."""

from __future__ import annotations

import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from trajcache.testing.conformance import samples
from trajcache.testing.conformance.rules import require

if TYPE_CHECKING:
    from trajcache.runs import Run


class Exporter(Protocol):
    def export(self, run: Run, path: Path) -> object: ...


def check_exporter(exporter: Exporter) -> None:
    """Export runs that are mixed, narrowed to one test, and empty. None may be changed by it."""
    with tempfile.TemporaryDirectory() as folder:
        for number, (case, run) in enumerate(_runs(Path(folder, "runs"))):
            path = Path(folder, f"export-{number}")
            before = _contents(run.folder)
            try:
                exporter.export(run, path)
            except Exception as error:
                raise AssertionError(f"export() raised {error!r} for {case}.") from error
            written = path.read_bytes() if path.is_file() else _contents(path)
            require(written or not run.tests, f"export() wrote nothing at its path for {case}.")
            require(path.exists(), f"export() must write its file even for {case}.")
            require(_contents(run.folder) == before, "export() must not change the run's folder.")


def _runs(folder: Path) -> Iterator[tuple[str, Run]]:
    from trajcache.runs import RunStore, Status

    store = RunStore(folder)
    names = [f"{samples.AWKWARD} {status}" for status in Status]
    with store.start("every status", tests=[*names, "never reached"]) as writer:
        for name, status in zip(names, Status, strict=True):
            test = writer.test(name)
            for event in samples.flow(passed=status.is_pass) if status != "SKIPPED" else ():
                test.emit(event)
            test.finish(status, "" if status == "PASSED" else f"{samples.AWKWARD} \x1b[0m")
        run = writer.finish(interrupted=True)
    yield "an interrupted run with a test of every status and a model of unknown price", run
    yield "one test of a run", run.only(run.results[0])
    with store.start("empty") as writer:
        empty = writer.finish(error="The browser did not start")
    yield "a run with no tests", empty


def _contents(folder: Path) -> dict[Path, bytes]:
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
