"""What a new project begins with."""

import json
import os
import re
import tomllib
from pathlib import Path

from trajcache.core.errors import UsageError
from trajcache.flows import Settings
from trajcache.flows.flow import READERS, read_text
from trajcache.models import resolve_model

_FLOW = """\
# The home page opens

> Each list item is a step, in plain language. "Expect:" makes it a check, and what varies goes in
> {placeholders}. Steps under a "## Teardown" heading run even if the flow fails.

1. Open /
   Expect: the page shows its main heading
"""


def init_project(
    folder: str | os.PathLike[str] = ".",
    *,
    base_url: str = "http://localhost:8000",
    model: str | None = None,
) -> list[Path]:
    """Add settings, a first flow and a ``.gitignore`` line where missing, and say which files.

    Nothing that is there is changed or removed.
    """
    if not re.match(r"https?://\S+$", base_url):
        raise UsageError(f'The base URL "{base_url}" is not an address such as http://localhost.')
    if model:
        resolve_model(model)
    folder = Path(folder)
    pyproject, ignore = folder / "pyproject.toml", folder / ".gitignore"
    settings = Settings.load(pyproject) if pyproject.is_file() else Settings(directory=folder)
    additions = {}
    if "trajcache" not in tomllib.loads(_text(pyproject)).get("tool", {}):
        chosen = f"model = {json.dumps(model)}" if model else '# model = "provider:name"'
        address = json.dumps(base_url, ensure_ascii=False)
        additions[pyproject] = f"[tool.trajcache]\nbase-url = {address}\n{chosen}\n"
    flows = folder / "flows"
    if settings.flows == ("flows",) and not any(f.suffix in READERS for f in flows.rglob("*")):
        additions[flows / "home_page.md"] = _FLOW
    runs = settings.runs.strip("/")
    if runs not in (line.strip(" /") for line in _text(ignore).splitlines()):
        additions[ignore] = f"/{runs}/\n"
    for path, text in additions.items():
        _append(path, text)
    return [*additions]


def _text(path: Path) -> str:
    return read_text(path) if path.exists() else ""


def _append(path: Path, text: str) -> None:
    """After a blank line, and with the line breaks that the file has."""
    old = path.read_bytes() if path.exists() else b""
    gap = "" if not old else "\n" if old.endswith(b"\n") else "\n\n"
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a", encoding="utf-8", newline="\r\n" if b"\r\n" in old else "\n") as file:
        file.write(gap + text)
