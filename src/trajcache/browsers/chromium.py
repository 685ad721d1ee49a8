"""Finding a Chromium to launch, and getting one if there is none."""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

from trajcache.core.errors import BrowserError

_NAMES = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")
_QUIET = ("--disable-background-networking", "--disable-component-update", "--disable-sync")


def _on_this_machine(headed: bool = False) -> str | None:
    # The shell, which Playwright itself would use, starts and opens pages several times faster.
    names = _NAMES if headed else ("chromium-headless-shell", *_NAMES)
    return os.environ.get("TRAJCACHE_CHROMIUM") or next(
        filter(None, map(shutil.which, names)), None
    )


def launch_options(*, headed: bool = False) -> dict[str, Any]:
    """Arguments for ``playwright.chromium.launch``.

    They pick the browser in ``TRAJCACHE_CHROMIUM``, else one on PATH, else Playwright's own.
    Say ``headed`` if it is to be launched with ``headless=False``.
    """
    return {"executable_path": _on_this_machine(headed), "args": list(_QUIET)}


def ensure_chromium() -> None:
    """Get a Chromium if there is none: Playwright's download, else the system package when root."""
    if _on_this_machine():
        return
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        if Path(playwright.chromium.executable_path).exists():
            return
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    has_apt = is_root and shutil.which("apt-get") is not None
    libraries = ["--with-deps"] if has_apt else []
    if _succeeds(sys.executable, "-m", "playwright", "install", *libraries, "chromium"):
        return
    if (
        has_apt
        and _succeeds("apt-get", "update")
        and _succeeds("apt-get", "install", "-y", "chromium")
    ):
        return
    raise BrowserError(
        "No Chromium was found, and none could be installed. Run `playwright install chromium`, "
        "install your system's chromium package, or set TRAJCACHE_CHROMIUM to a browser's path."
    )


def _succeeds(*command: str) -> bool:
    return subprocess.run(command, check=False).returncode == 0
