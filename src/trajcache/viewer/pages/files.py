"""A run's folder: its files, its exports, and the way to it on the desktop."""

import io
import re
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from flask import Blueprint, Response, abort, request, send_file

from trajcache import exporters
from trajcache.core.errors import UsageError
from trajcache.runs import Run
from trajcache.viewer.offers import Offers
from trajcache.viewer.pages.runs import run_page
from trajcache.viewer.workspace import workspace

routes = Blueprint("files", __name__, url_prefix="/runs/<run_id>")

_PICTURES = {".png": "image/png", ".jpg": "image/jpeg"}
_TEXTS = (".json", ".jsonl", ".md")
_LONGEST_TEXT = 2 * 1024 * 1024


def inside(run: Run, path: Path) -> Path:
    """``path``, if it is a visible part of the run's folder once links are followed."""
    try:
        found = path.resolve(strict=True)
        parts = found.relative_to(run.folder.resolve()).parts
    except OSError, ValueError, RuntimeError:
        abort(404, f"The run {run.id} has no such file.")
    if any(part.startswith(".") for part in parts):
        abort(404, f"The run {run.id} has no such file.")
    return found


def text_of(file: Path) -> str:
    if not file.is_file() or file.stat().st_size > _LONGEST_TEXT:
        raise UsageError(f"{file.name} is not a text of up to 2 MB. Open it from its folder.")
    return file.read_text("utf-8-sig", errors="replace")


def _padded(name: str) -> str:
    """Sorts ``screenshot_2`` before ``screenshot_10``."""
    return re.sub(r"\d+", lambda number: number[0].zfill(9), name)


def download(name: str, media_type: str, write: Callable[[Path], object]) -> Response:
    """The file that ``write`` makes at the path that it is given, as an attachment."""
    with TemporaryDirectory() as folder:
        write(path := Path(folder, name))
        return send_file(io.BytesIO(path.read_bytes()), media_type, True, name)


@routes.get("/files")
def folder(run_id: str) -> str:
    run = workspace().runs.get(run_id)
    top = run.folder.resolve()
    here = inside(run, top / request.args.get("in", ""))
    shown = (path for path in here.iterdir() if path.name[0] != "." and not path.is_symlink())
    ordered = sorted(shown, key=lambda path: (path.is_file(), _padded(path.name)))
    files = [(p.relative_to(top), p.stat().st_size if p.is_file() else None) for p in ordered]
    return run_page("files.html", run, here=here, below=here != top, files=files)


@routes.get("/files/<path:name>")
def content(run_id: str, name: str) -> Response:
    """Pictures and plain text are shown. All else is a download, so it is never a page here."""
    run = Run(workspace().runs.folder / run_id)
    if run_id.startswith(".") or "\\" in run_id or not run.header:
        abort(404)
    file = inside(run, run.folder / name)
    if not file.is_file():
        abort(404)
    shown = _PICTURES.get(file.suffix, "text/plain" if file.suffix in _TEXTS else None)
    response = send_file(file, shown or "application/octet-stream", as_attachment=not shown)
    response.headers["Cache-Control"] = "private, no-cache"
    return response


@routes.get("/export/<name>")
def export(run_id: str, name: str) -> Response:
    run = workspace().runs.get(run_id)
    test = run.find(request.args["test"]) if request.args.get("test") else None
    offers, format = Offers(run, test), exporters.find_format(name)
    if refusal := offers.export():
        raise UsageError(f"{refusal} Export it when it has ended.")
    # A download is one file, and Markdown would put its pictures beside it.
    write = exporters.MarkdownExporter(pictures=False) if name == "markdown" else format
    stem = f"{run.id}_{test.id}" if test else run.id
    return download(
        stem + format.suffix, format.media_type, lambda path: write.export(offers.subject, path)
    )


@routes.post("/folder")
def open_folder(run_id: str) -> tuple[str, int]:
    run = workspace().runs.get(run_id)
    if (reveal := workspace().reveal) is None:
        raise UsageError(Offers(run).folder())
    reveal(run.folder / "run.json")
    return "", 204
