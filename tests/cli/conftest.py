import json
import shlex

import pytest
from click.testing import CliRunner

from trajcache.cli import main


@pytest.fixture
def project(tmp_path, monkeypatch):
    """An empty folder to work in."""
    monkeypatch.chdir(tmp_path)
    for name in ("EDITOR", "VISUAL", "GITHUB_STEP_SUMMARY"):
        monkeypatch.delenv(name, raising=False)
    return tmp_path


@pytest.fixture
def trajcache(project):
    """Runs a command line in this process, and insists on its exit status and on no traceback."""

    def run(line, status=0, stdin=None):
        result = CliRunner().invoke(main, shlex.split(line), stdin, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return json.loads(result.stdout) if "--json" in line else result.output

    return run
