"""Recording: a person does each step in the browser, in the place of an agent."""

import os
import sys


def has_a_screen() -> bool:
    """Whether a browser's window could be shown."""
    return sys.platform != "linux" or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY")))
