"""What can be done from a run, and why not."""

import re
from functools import cached_property
from pathlib import Path

from attrs import frozen

from trajcache.core.errors import TrajcacheError, UsageError
from trajcache.runs import Entry, Result, Run
from trajcache.viewer.workspace import workspace

_SOURCE_NAME = re.compile(r".+\.(md|markdown|csv|tsv)|test_.*\.py|.*_test\.py", re.IGNORECASE)


@frozen
class Offers:
    """For a run, or one ``test`` of it. Each method gives the reason against, or nothing."""

    run: Run
    test: Entry | None = None

    @cached_property
    def subject(self) -> Run:
        return self.run.only(self.test) if self.test else self.run

    @property
    def reportable(self) -> list[Result]:
        return [r for r in self.subject.all_results if r.role == "test" or r.status.is_failure]

    def rerun(self, *, only_failed: bool = False) -> str:
        """A device that is not known is no reason against: the viewer asks for one."""
        if self.run.state == "running":
            return "The run is still going."
        if self.test and self.test.role != "test":
            return f"A {self.test.role} is rerun with the tests that it belongs to."
        try:
            runner = workspace().runner()
            test = self.test.id if self.test else None
            any_device = next(iter(runner.settings.devices), None)
            refusal = runner.rerun_refusal(
                self.run, only_failed=only_failed, test=test, device=any_device
            )
        except TrajcacheError as error:
            return str(error)
        return (refusal or "").replace(f"Cannot rerun {self.run.id}:", "Cannot rerun:")

    def export(self) -> str:
        if self.test and self.subject.all_results:
            return ""
        return "The run is still going." if self.run.state == "running" else ""

    def reports(self) -> str:
        states = {self.run.report(result).state for result in self.reportable}
        if states & {"none", "failed"}:
            return ""
        if not states:
            return "A report is for a test that has ended, or a setup or teardown that went wrong."
        if states != {"written"}:
            return "Writing has begun."
        return "The report is written." if self.test else "Every report is written."

    def folder(self) -> str:
        return "" if workspace().reveal else "The viewer has no desktop to open a folder on."

    def source(self) -> str:
        try:
            self.source_file()
        except UsageError as error:
            return str(error)
        return ""

    def source_file(self) -> Path:
        """The test's flow file. A run may come from anywhere, so what it names is not trusted."""
        if self.test is None or not self.test.file:
            raise UsageError("This flow was written in Python, so the run names no file.")
        name = self.test.file.partition("::")[0]
        here = workspace().directory.resolve()
        projects = (here, workspace().runs.folder.resolve().parent)
        try:
            starts = (Path(self.run.header.directory or here), *projects)
            places = [(start / name).resolve() for start in starts]
            present = [place for place in places if place.is_file()]
        except OSError, ValueError, RuntimeError:
            present = []
        for place in present:
            inside = (place.relative_to(p) for p in projects if place.is_relative_to(p))
            visible = any(all(part[0] != "." for part in path.parts) for path in inside)
            if visible and _SOURCE_NAME.fullmatch(place.name):
                return place
        raise UsageError(f"{name} is not among this project's flows. It may have been moved.")
