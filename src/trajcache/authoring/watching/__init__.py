"""Recording: a person does each step in the browser, in the place of an agent."""

import os
import sys


def has_a_screen() -> bool:
    """Whether a window could be shown."""
    has_a_display = any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY")))
    return has_a_display or sys.platform in ("darwin", "win32")
