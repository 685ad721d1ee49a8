"""An exporter for CTRF, the Common Test Report Format (https://ctrf.io).

Run it with ``python ctrf_exporter.py RUN_FOLDER report.ctrf.json``. To make it a format of the
command line and the viewer, name it in your package's ``pyproject.toml``:

    [project.entry-points."trajcache.exporters"]
    ctrf = "ctrf_exporter:CtrfExporter"
"""

import json
import sys
from collections import Counter
from pathlib import Path

from trajcache.runs import Entry, Result, Run

STATUSES = {
    "PASSED": "passed",
    "WARNING": "passed",
    "FAILED": "failed",
    "BROKEN": "failed",
    "SKIPPED": "skipped",
}


class CtrfExporter:
    label = "CTRF"
    suffix = ".ctrf.json"

    def export(self, run: Run, path: Path) -> None:
        tests = [describe(test) for test in run.tests]
        counts = Counter(test["status"] for test in tests)
        start = round(run.started.timestamp() * 1000)
        summary = {
            "tests": len(tests),
            **{name: counts[name] for name in ("passed", "failed", "skipped", "pending", "other")},
            "start": start,
            "stop": start + round(run.seconds * 1000),
        }
        report = {
            "reportFormat": "CTRF",
            "specVersion": "0.0.0",
            "results": {"tool": {"name": "trajcache"}, "summary": summary, "tests": tests},
        }
        Path(path).write_text(json.dumps(report, indent=2), encoding="utf-8")


def describe(test: Entry) -> dict[str, object]:
    if not isinstance(test, Result):
        # A test that the run never reached must not look harmless.
        return {"name": test.name, "status": "failed", "duration": 0, "message": "Not executed"}
    described = {
        "name": test.name,
        "status": STATUSES[test.status],
        "rawStatus": test.status,
        "duration": round(test.seconds * 1000),
        "message": test.reason,
        "filePath": test.file,
        "device": test.device,
    }
    return {key: value for key, value in described.items() if value is not None}


if __name__ == "__main__":
    folder, output = sys.argv[1:]
    CtrfExporter().export(Run(folder), Path(output))
