"""The calls in a trace, each with its tab, its group and what it set off."""

import json
import os
import zipfile
import zlib
from bisect import bisect
from collections.abc import Iterator
from typing import Any

from attrs import define, field

from trajcache.core.errors import UsageError

MAX_BYTES = 2**30
MAX_LINE = 2**26

_PROMPT = 200
"""Milliseconds after an action's end within which a request is taken to be its doing."""

Json = dict[str, Any]


@define
class Call:
    """``tab`` is the id of its page, and ``url`` where that was, if the trace has snapshots."""

    id: str
    owner: str
    method: str
    params: Json
    start: float
    end: float = 0.0
    group: tuple[str, str] | None = None
    failed: bool = False
    tab: str = ""
    url: str = ""
    opened: str = ""
    download: bool = False
    question: str | None = None
    writes: list[tuple[str, str, int]] = field(factory=list)


def _records(archive: zipfile.ZipFile, suffix: str) -> Iterator[Json]:
    members = [member for member in archive.infolist() if member.filename.endswith(suffix)]
    if sum(member.file_size for member in members) > MAX_BYTES:
        raise UsageError(f"it unpacks to over {MAX_BYTES >> 30} GiB")
    for member in members:
        with archive.open(member) as file:
            while line := file.readline(MAX_LINE):
                if line.strip():
                    yield json.loads(line)


def read_trace(path: str | os.PathLike[str]) -> tuple[list[Call], list[Json], list[Json]]:
    """The calls in order of time, the browser's events, and the requests."""
    try:
        with zipfile.ZipFile(path) as archive:
            calls, events = _calls(_records(archive, ".trace"))
            requests = [_request(record["snapshot"]) for record in _records(archive, ".network")]
    except (OSError, zipfile.BadZipFile, zlib.error, RuntimeError, EOFError, UsageError) as error:
        raise unreadable(path, getattr(error, "strerror", None) or str(error)) from None
    return calls, events, requests


def unreadable(path: str | os.PathLike[str], cause: str) -> UsageError:
    return UsageError(
        f"{os.fspath(path)} cannot be read as a Playwright trace: {cause}. Record one with "
        'context.tracing.start(snapshots=True) and context.tracing.stop(path="trace.zip").'
    )


def _request(entry: Json) -> Json:
    headers = {h["name"].lower(): h["value"] for h in entry["request"].get("headers", ())}
    return {
        "time": entry.get("_monotonicTime", 0),
        "write": (entry["request"]["method"], entry["request"]["url"], entry["response"]["status"]),
        "beacon": headers.get("sec-fetch-mode") == "no-cors",
    }


def _calls(records: Iterator[Json]) -> tuple[list[Call], list[Json]]:
    calls: dict[str, Call] = {}
    events = []
    for record in records:
        kind = record.get("type")
        if kind == "before":
            call = Call(
                record["callId"],
                record["class"],
                record["method"],
                record.get("params", {}),
                record["startTime"],
            )
            call.tab = record.get("pageId", "")
            parent = calls.get(record.get("parentId", ""))
            call.group = parent.group if parent else None
            if call.method == "tracingGroup" and not call.group:
                call.group = (call.id, record.get("title") or record["apiName"])
            calls[call.id] = call
        elif kind == "after" and record["callId"] in calls:
            calls[record["callId"]].end = record["endTime"]
            calls[record["callId"]].failed = "error" in record
        elif kind == "frame-snapshot" and (shot := record["snapshot"])["callId"] in calls:
            call = calls[shot["callId"]]
            call.tab = shot["pageId"]
            call.url = call.url or (shot["frameUrl"] if shot["isMainFrame"] else "")
        elif kind == "event":
            events.append(record)
    return sorted(calls.values(), key=lambda call: call.start), events


def attribute(inputs: list[Call], events: list[Json], requests: list[Json]) -> None:
    """Give each event and write to the input that was the last before it."""
    starts = [call.start for call in inputs]
    for event in events:
        if at := bisect(starts, event["time"]):
            call, params = inputs[at - 1], event["params"]
            if event["method"] == "page":
                call.opened = params["pageId"]
            elif event["method"] == "dialog":
                call.question = params["message"]
            call.download |= event["method"] == "download"
    for request in requests:
        method, _, status = request["write"]
        at = bisect(starts, request["time"])
        is_write = method not in ("GET", "HEAD", "OPTIONS") and 200 <= status < 400
        if (
            at
            and is_write
            and not request["beacon"]
            and request["time"] < inputs[at - 1].end + _PROMPT
        ):
            inputs[at - 1].writes.append(request["write"])
