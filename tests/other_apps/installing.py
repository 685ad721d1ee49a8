"""Other people's apps, installed once per machine into a folder outside the project."""

import subprocess
import sys
import tempfile
from pathlib import Path

from filelock import FileLock
from uv import find_uv_bin

CACHE = Path(tempfile.gettempdir()) / "trajcache-test-apps"


def made_once(name, make):
    """The folder of that name in the cache. If it is missing, ``make`` fills an empty one."""
    target = CACHE / name
    CACHE.mkdir(exist_ok=True)
    with FileLock(f"{target}.lock"):
        if not target.exists():
            draft = Path(tempfile.mkdtemp(dir=CACHE))
            make(draft)
            draft.rename(target)
    return target


def _installed(name, *command):
    """``command`` ends with the option that takes the folder."""
    return made_once(name, lambda draft: subprocess.run([*command, draft], check=True))


def from_npm(name, *packages):
    """The ``node_modules`` folder that holds these packages."""
    options = ("--no-audit", "--no-fund", "--ignore-scripts")
    return _installed(name, "npm", "install", *packages, *options, "--prefix") / "node_modules"


def from_pypi(name, *packages):
    """A folder for ``PYTHONPATH`` that holds these packages."""
    install = (find_uv_bin(), "pip", "install", "--compile-bytecode", "--python", sys.executable)
    return _installed(f"{name}-py{sys.version_info.minor}", *install, *packages, "--target")
