"""A run as a zip of its folder."""

import os
import shutil
from collections.abc import Iterator
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

from trajcache.exporters import explanation
from trajcache.exporters.chapters import is_own
from trajcache.exporters.output import Destination, replacing
from trajcache.exporters.run_reports import (
    DEVELOPER_REPORT,
    SUMMARY,
    developer_report,
    summary_markdown,
)
from trajcache.runs import Entry, Result, Run, RunStore
from trajcache.runs.layout import file_of


class ZipExporter:
    """The run's folder, with an up-to-date summary and ``report.html``.

    Unpacked into a folder of runs, it is a run there. The zip of one test is a run of that test
    alone, with nothing of the others.
    """

    label, suffix = "Zip", ".zip"

    def export(self, run: Run, path: Destination) -> Path:
        from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

        with TemporaryDirectory() as scratch, replacing(path) as file:
            narrowed = run.narrowed_to
            source = _alone(run, Path(scratch)) if narrowed else run
            top = f"{run.id}_{run.entries[0].id}" if narrowed else run.id
            fresh = {
                SUMMARY: summary_markdown(source),
                DEVELOPER_REPORT: developer_report(source),
            }
            with ZipFile(file, "w", ZIP_DEFLATED, strict_timestamps=False) as archive:
                for name, text in fresh.items():
                    archive.writestr(f"{top}/{name}", text)
                for member in _files(source.folder):
                    name = member.relative_to(source.folder).as_posix()
                    if name not in fresh and member.suffix != ".zip":
                        packing = ZIP_STORED if member.suffix in (".jpg", ".png") else None
                        archive.write(member, f"{top}/{name}", packing)
        return Path(path)


def _files(folder: Path) -> Iterator[Path]:
    """Locks and drafts are hidden files, and are left out, as links are."""
    with os.scandir(folder) as found:
        entries = sorted(found, key=lambda entry: entry.name)
    for entry in entries:
        if not entry.name.startswith("."):
            if entry.is_dir(follow_symlinks=False):
                yield from _files(Path(entry))
            elif entry.is_file(follow_symlinks=False):
                yield Path(entry)


def _alone(test: Run, scratch: Path) -> Run:
    """A copy of the run with one test in it, since its conversation also holds the others'."""
    header, (entry,) = test.header, test.entries
    kept = ("trigger", "metadata", "plan", "device", "mode", "base_url", "directory", "variables")
    result = entry if isinstance(entry, Result) else None
    started = result.started if result else header.started
    details = {name: getattr(header, name) for name in kept}
    known = Entry(entry.name, entry.role, entry.file, entry.device, entry.id)
    with RunStore(scratch).start(entry.name, tests=[known], started=started, **details) as run:
        if test.phases:
            phase = run.test(run.entries[0], started=started)
            for event in test.events():
                phase.emit(event)
            if result:
                phase.finish(result.status, result.reason, seconds=result.seconds)
                _copy_report(test.folder, entry.id, run.folder, phase.entry.id)
        ended = started + timedelta(seconds=test.seconds)
        return run.finish(finished=ended, interrupted=result is None)


def _copy_report(source: Path, id: str, target: Path, new_id: str) -> None:
    pairs = [(source / id / explanation.FILE, target / new_id / explanation.FILE)]
    for ending in ("report.md", "report.json"):
        pairs.append((file_of(source, id, ending), file_of(target, new_id, ending)))
    for old, new in pairs:
        if is_own(old):
            shutil.copyfile(old, new)
