"""The file manager of the machine that the viewer runs on."""

import shutil
import sys
from collections.abc import Callable
from pathlib import Path

from trajcache.authoring.watching import has_a_screen


def file_manager() -> Callable[[Path], object] | None:
    """A function that shows a file in its folder, or None if this machine has no desktop."""
    import click

    if has_a_screen() and (sys.platform in ("darwin", "win32") or shutil.which("xdg-open")):
        return lambda path: click.launch(str(path), locate=True)
    return None
