"""A run as JSON. docs/exporters.md describes the shape."""

from datetime import datetime
from pathlib import Path
from typing import Any

from attrs import fields, frozen

from trajcache.core.steps import StepResult
from trajcache.exporters.chapters import Chapter, chapters
from trajcache.exporters.output import Destination, replacing
from trajcache.runs import Result, Run, Tally, Totals, files
from trajcache.runs.results import total

FORMAT = 1
"""Keys may be added within a format. It changes when one is removed or changes its meaning."""


@frozen
class _Test:
    id: str
    name: str
    role: str
    file: str | None
    device: str | None


@frozen
class _Report:
    state: str
    model: str | None
    input_tokens: int
    output_tokens: int
    cost: float | None
    error: str


@frozen
class _Result(_Test):
    status: str
    reason: str
    logged_error: str
    started: datetime
    seconds: float
    cost: float | None
    totals: Totals
    steps: tuple[StepResult, ...]
    report: _Report
    pictures: list[str]


@frozen
class _Run:
    format: int
    id: str
    name: str
    kind: str
    trigger: str
    plan: str | None
    device: str | None
    mode: str | None
    base_url: str | None
    rerun_of: str | None
    metadata: dict[str, Any]
    state: str
    passed: bool
    result_line: str
    error: str
    started: datetime
    finished: datetime | None
    seconds: float
    cost: float | None
    cost_with_reports: float | None
    tally: Tally
    totals: Totals
    results: list[_Result]
    not_executed: list[_Test]
    setups_and_teardowns: list[_Result]


def _shaped(shape: type[Any], source: object, **given: object) -> Any:
    """A ``shape`` whose fields, unless given, are the attributes of ``source`` of the same name."""
    names = (field.name for field in fields(shape) if field.name not in given)
    return shape(**{name: getattr(source, name) for name in names}, **given)


def _result(chapter: Chapter, result: Result) -> Any:
    pictures = [f"{result.id}/{name}" for name in chapter.screenshots()]
    report = _shaped(_Report, chapter.report)
    return _shaped(_Result, result, status=chapter.status, report=report, pictures=pictures)


class JsonExporter:
    """The run's results, steps and costs as one JSON object."""

    label, suffix = "JSON", ".json"

    def export(self, run: Run, path: Destination) -> Path:
        told = chapters(run)
        results = [_result(chapter, chapter.result) for chapter in told if chapter.result]
        document = _shaped(
            _Run,
            run,
            format=FORMAT,
            plan=run.header.plan,
            mode=run.header.mode,
            base_url=run.header.base_url,
            rerun_of=run.header.rerun_of,
            cost_with_reports=total(chapter.cost_with_report for chapter in told),
            results=[result for result in results if result.role == "test"],
            not_executed=[_shaped(_Test, test) for test in run.not_executed],
            setups_and_teardowns=[result for result in results if result.role != "test"],
        )
        with replacing(path) as file:
            file.write(files.to_json(files.converter().unstructure(document), 2) + b"\n")
        return Path(path)
