"""Real Django admin on loopback with SQLite, in a process of its own.

with django_admin() as admin:          # or django_admin("3.2")
    page.goto(admin.url)               # the sign-in page; use ADMIN and PASSWORD
    admin.users()["ann.lee"]["email"]  # the database is the judge
"""

import json
import os
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing, contextmanager
from importlib.metadata import version
from pathlib import Path

from filelock import FileLock
from uv import find_uv_bin

ADMIN = "root.keeper"
PASSWORD = "c0rrect horse&battery"
BYSTANDERS = ("ann.lee", "mary.ann.lee", "bob.stone")


class DjangoAdmin:
    """``origin`` has no path, and ``url`` is the admin's front page."""

    def __init__(self, folder):
        self._folder = folder
        self.origin = self.url = self.version = ""
        self.set_faults()

    def set_faults(self, *, saves="work", renamed=None, delay=0.0):
        """Replace the app's faults; with no arguments, mend it.

        ``saves`` of users and groups "work", "crash" with a 500, or are "lost" though the page
        says that they worked. ``renamed`` maps a button's words to new ones. Each answer waits a
        random time of up to ``delay`` seconds.
        """
        draft = self._folder / "draft.json"
        draft.write_text(json.dumps({"saves": saves, "renamed": renamed or {}, "delay": delay}))
        draft.replace(self._folder / "faults.json")

    def query(self, sql, *parameters):
        with closing(sqlite3.connect(self._folder / "db.sqlite3")) as database, database:
            database.row_factory = sqlite3.Row
            return [dict(row) for row in database.execute(sql, parameters)]

    def users(self):
        """Each user's row, by username."""
        return {user["username"]: user for user in self.query("SELECT * FROM auth_user")}

    def history(self):
        """Everything done through the admin, in order, as ("add" | "change" | "delete", name)."""
        rows = self.query("SELECT action_flag, object_repr FROM django_admin_log ORDER BY id")
        verbs = {1: "add", 2: "change", 3: "delete"}
        return [(verbs[row["action_flag"]], row["object_repr"]) for row in rows]


def _folder_with(release):
    """Where that release is installed, once per machine, beside the environment's own."""
    cache = Path(tempfile.gettempdir()) / "trajcache-test-apps"
    target = cache / f"django-{release}-py{sys.version_info.minor}"
    cache.mkdir(exist_ok=True)
    with FileLock(f"{target}.lock"):
        if not target.exists():
            draft = Path(tempfile.mkdtemp(dir=cache))
            # Django 3.2 imports two modules that Python no longer has.
            extras = ["setuptools", "legacy-cgi"]
            install = [find_uv_bin(), "pip", "install", "-q", "--python", sys.executable]
            subprocess.run(
                [*install, "--target", draft, f"django=={release}.*", *extras], check=True
            )
            draft.rename(target)
    return target


@contextmanager
def django_admin(release=None):
    """A fresh admin site with ``ADMIN`` and the ``BYSTANDERS``, on any release."""
    environment = dict(os.environ)
    if release and not version("django").startswith(f"{release}."):
        environment["PYTHONPATH"] = str(_folder_with(release))
    script = Path(__file__).with_name("django_admin_site.py")
    with tempfile.TemporaryDirectory() as folder:
        admin = DjangoAdmin(Path(folder))
        with subprocess.Popen(
            [sys.executable, "-P", script, folder, ADMIN, PASSWORD, *BYSTANDERS],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=environment,
            text=True,
        ) as process:
            started = process.stdout.readline()
            assert started, "Django did not start: see the captured stderr"
            port, admin.version = started.split()
            admin.origin = f"http://127.0.0.1:{port}"
            admin.url = f"{admin.origin}/admin/"
            yield admin
