"""The file manager of the machine that the viewer runs on."""

from __future__ import annotations

import os
import shutil
import sys
from collections.abc import Callable
from pathlib import Path


def file_manager() -> Callable[[Path], object] | None:
    """A function that shows a file in its folder, or None if this machine has no desktop."""
    import click

    has_screen = os.getenv("DISPLAY") or os.getenv("WAYLAND_DISPLAY")
    if sys.platform in ("darwin", "win32") or (has_screen and shutil.which("xdg-open")):
        return lambda path: click.launch(str(path), locate=True)
    return None
