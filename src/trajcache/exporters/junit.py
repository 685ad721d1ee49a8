"""A run as JUnit XML, within Jenkins' ``junit-10.xsd``."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterator
from pathlib import Path, PurePath
from typing import TYPE_CHECKING

from trajcache.exporters.chapters import Chapter, chapters
from trajcache.exporters.output import Destination, replacing
from trajcache.exporters.text import one_line, printable
from trajcache.exporters.wording import say_duration, say_source
from trajcache.runs import Run

if TYPE_CHECKING:
    from lxml.etree import _Element

_ELEMENTS = {
    "FAILED": "failure",
    "BROKEN": "error",
    "NOT EXECUTED": "error",
    "RUNNING": "error",
    "WAITING": "error",
    "SKIPPED": "skipped",
}


class JUnitExporter:
    """One ``testsuite``, with a ``testcase`` for each test that the run was started for.

    A run that did not pass never reads as green: if no test shows why, one more case does.
    """

    label, suffix = "JUnit XML", ".xml"

    def export(self, run: Run, path: Destination) -> Path:
        from lxml import etree

        root = etree.Element("testsuites")
        suite = _add(root, "testsuite", timestamp=f"{run.started:%Y-%m-%dT%H:%M:%S}", id=run.id)
        _add_properties(suite, run)
        told = chapters(run)
        seen: Counter[tuple[str, str]] = Counter()
        for chapter in told:
            if chapter.entry.role == "test":
                _add_case(suite, run, chapter, seen)
        counts = Counter(element.tag for case in suite.iter("testcase") for element in case)
        is_skipped_test = run.narrowed_to and counts["skipped"]
        if not (run.passed or counts["failure"] or counts["error"] or is_skipped_test):
            case = _add(suite, "testcase", name="The run", classname="trajcache", time="0.000")
            _add(case, "error", message=run.result_line, type="RUN")
            counts["error"] += 1
        if around := [_outcome(chapter) for chapter in told if chapter.entry.role != "test"]:
            _add(suite, "system-out", "\n".join(around))
        totals = {
            "name": printable(run.name),
            "tests": str(len(suite.findall("testcase"))),
            "failures": str(counts["failure"]),
            "errors": str(counts["error"]),
            "time": f"{run.seconds:.3f}",
        }
        root.attrib.update(totals)
        suite.attrib.update(totals | {"skipped": str(counts["skipped"])})
        with replacing(path) as file:
            etree.ElementTree(root).write(
                file, encoding="UTF-8", xml_declaration=True, pretty_print=True
            )
        return Path(path)


def _add(parent: _Element, tag: str, text: str = "", /, **attributes: str) -> _Element:
    element = parent.makeelement(tag, {key: printable(value) for key, value in attributes.items()})
    # A page's words must not make a CI server publish a file of their choosing.
    element.text = printable(text).replace("[[ATTACHMENT|", "[ [ATTACHMENT|") or None
    parent.append(element)
    return element


def _add_properties(suite: _Element, run: Run) -> None:
    header = run.header
    known = {
        "result": run.result_line,
        "trigger": run.trigger,
        "plan": header.plan,
        "device": run.device,
        "mode": header.mode,
        "base_url": header.base_url,
        "model_calls": run.totals.model_calls,
        "cost_usd": None if run.cost is None else f"{run.cost:.4f}",
    }
    properties = _add(suite, "properties")
    for name, value in (known | {f"metadata.{k}": v for k, v in run.metadata.items()}).items():
        if value is not None:
            _add(properties, "property", name=name, value=str(value))


def _add_case(suite: _Element, run: Run, chapter: Chapter, seen: Counter[tuple[str, str]]) -> None:
    entry, result = chapter.entry, chapter.result
    source = PurePath(entry.file or "trajcache")
    places = [part for part in source.parent.parts if part not in (source.anchor, "..")]
    group = ".".join(filter(None, (*places, source.stem, entry.device or run.device)))
    # CI servers merge cases of one name, so a repeat that passed would hide one that failed.
    seen[group, entry.name] += 1
    repeat = seen[group, entry.name]
    name = entry.name if repeat == 1 else f"{entry.name} ({repeat})"
    seconds = result.seconds if result else 0.0
    case = _add(suite, "testcase", name=name, classname=group, time=f"{seconds:.3f}")
    if tag := _ELEMENTS.get(chapter.status):
        reasons = [step.reason for step in result.steps if step.reason] if result else []
        message = chapter.reason if result else f"Not executed. {chapter.reason}".strip()
        detail = next((text for text in reasons if text.startswith(message)), message)
        _add(case, tag, detail, message=message, type=chapter.status)
    output = _add(case, "system-out", "\n".join(_log(chapter)))
    output.text = "\n".join((output.text or "", *_attachments(chapter), ""))


def _outcome(chapter: Chapter) -> str:
    return one_line(f"{chapter.title}: {chapter.status}. {chapter.reason}")


def _log(chapter: Chapter) -> Iterator[str]:
    yield _outcome(chapter)
    for number, step in enumerate(chapter.result.steps if chapter.result else (), 1):
        how = f"{step.status}, {say_source(step)}, {say_duration(step.seconds)}"
        yield one_line(f"{number}. {step.instruction or step.text} ({how}) {step.reason}")


def _attachments(chapter: Chapter) -> list[str]:
    """GitLab shows only the first, and wants its path from the top of the project."""
    folder, project = chapter.folder.absolute(), os.environ.get("CI_PROJECT_DIR")
    if project and folder.is_relative_to(project):
        folder = folder.relative_to(project)
    names = chapter.screenshots()
    ordered = reversed(names) if chapter.went_wrong else names
    return [printable(f"[[ATTACHMENT|{folder}{os.sep}{name}]]") for name in ordered]
