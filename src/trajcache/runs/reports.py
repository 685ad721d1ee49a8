"""Each test's execution report on disk: its state, its cost, and who may write it."""

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Literal, Self

from attrs import evolve, field, frozen

from trajcache.core.errors import first_line
from trajcache.runs import files
from trajcache.runs.errors import DamagedRun, RunError, explain
from trajcache.runs.layout import file_of, plain_name
from trajcache.runs.liveness import SignOfLife, is_alive
from trajcache.runs.results import total

ReportState = Literal["none", "queued", "writing", "written", "failed"]


@frozen
class Report:
    """Where a test's report stands. Tokens and ``cost`` include attempts that failed.

    ``model`` is None for a report from the template. ``cost`` is None if the price is unknown.
    """

    state: ReportState = "none"
    model: str | None = None
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float | None = 0.0
    error: str = ""
    writer: str = field(default="", repr=False, eq=False, validator=plain_name)

    @property
    def missing(self) -> bool:
        """Whether it is neither written nor on its way."""
        return self.state in ("none", "failed")


@frozen
class Draft:
    """A report's Markdown and what it took. With an ``error``, only the cost is kept."""

    text: str = ""
    model: str | None = None
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float | None = 0.0
    error: str = ""


def read_report(run: Path, id: str) -> Report:
    """A report whose writer died, or whose text is gone, has the state ``none``."""
    path = file_of(run, id, "report.json")
    try:
        if (report := files.load(path, Report)) is None:
            return Report()
        if report.state in ("queued", "writing") and not is_alive(run / f".{report.writer}"):
            # The writer may have finished and left between those two looks.
            again = files.load(path, Report) or Report()
            report = evolve(report, state="none") if again == report else again
    except DamagedRun as error:
        return Report("failed", error=str(error))
    if report.state == "written" and not file_of(run, id, "report.md").exists():
        return evolve(report, state="none")
    return report


class ReportWriter:
    """Stores the reports of one run's folder. Several may work at once, in any processes.

    What it queued counts as missing again once it is closed or its process dies.
    """

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._name = f"reports-{os.urandom(6).hex()}"
        try:
            self._sign = SignOfLife(folder / f".{self._name}")
        except OSError as error:
            raise RunError(f"Cannot write reports in {folder}: {error.strerror}") from error

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._sign.close()

    def queue(self, id: str) -> bool:
        """Mark a test's report as queued. False if it is written, or on its way already."""
        return self._claim(id, "queued") is not None

    def write(self, id: str, compose: Callable[[], Draft]) -> Report:
        """Store what ``compose`` gives. If it raises, the report has failed and says why.

        ``compose`` is not called for a report that is written, or in another writer's hands.
        """
        if (before := self._claim(id, "writing")) is None:
            return read_report(self._folder, id)
        draft = Draft()
        try:
            draft = compose()
            if not draft.error:
                text = draft.text.encode(errors="replace")
                files.write_whole(file_of(self._folder, id, "report.md"), text)
        except Exception as error:
            draft = evolve(draft, error=explain(error))
        report = Report(
            "failed" if draft.error else "written",
            draft.model,
            before.input_tokens + draft.input_tokens,
            before.output_tokens + draft.output_tokens,
            total((before.cost, draft.cost)),
            first_line(draft.error),
        )
        with suppress(OSError):  # It then counts as missing when this writer closes.
            files.save(file_of(self._folder, id, "report.json"), report)
        return report

    def _claim(self, id: str, state: ReportState) -> Report | None:
        from filelock import FileLock

        try:
            with FileLock(self._folder / ".reports.lock"):
                report = read_report(self._folder, id)
                ours = (report.state, report.writer, state) == ("queued", self._name, "writing")
                if not (report.missing or ours):
                    return None
                report = evolve(report, state=state, error="", writer=self._name)
                files.save(file_of(self._folder, id, "report.json"), report)
        except OSError as error:
            where = self._folder / id
            raise RunError(f"Cannot write a report in {where}: {error.strerror}") from error
        return report
