"""The package as users get it."""

import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest
from uv import find_uv_bin

import trajcache

ROOT = Path(__file__).parent.parent
LEARN_AND_REPLAY = """
import sys
sys.path[:0] = sys.argv[1:]
from playwright.sync_api import sync_playwright
import trajcache
from trajcache.browsers.chromium import launch_options
from trajcache.testing import demo

assert trajcache.__file__.startswith(sys.argv[1])
with demo.serve() as app, sync_playwright() as playwright:
    page = playwright.chromium.launch(**launch_options()).new_page()
    runs = {"Birch": {"model": demo.scripted_model()}, "Cedar": {"mode": "cache-only"}}
    for name, options in runs.items():
        page.goto(app.url)
        with trajcache.CachedAgent(page, runs="runs", **options) as agent:
            agent.do("Sign in as {user} with {password}", user="ada", password="open sesame")
            result = agent.do("Add a customer called {name}", name=name)
        print(result.source, [*app.customers.values()][-1].name)
        assert (agent.run.folder / "report.html").exists()
"""


def run(*command, cwd=None):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_installed_outside_the_checkout_it_learns_and_replays(source, tmp_path):
    uv, site = find_uv_bin(), tmp_path / "site"
    if source == "wheel":
        run(uv, "build", "-q", "--wheel", "--python", sys.executable, "-o", tmp_path, ROOT)
        (requirement,) = tmp_path.glob("*.whl")
    elif (ROOT / ".git").exists():
        requirement = f"trajcache @ git+{ROOT.as_uri()}"
    else:
        pytest.skip("this copy is not a git checkout")
    run(
        uv,
        "pip",
        "install",
        "-q",
        "--no-deps",
        "--python",
        sys.executable,
        "--target",
        site,
        requirement,
    )
    # -S leaves out the editable install; the dependencies come from this environment.
    libraries = sysconfig.get_path("purelib")
    printed = run(sys.executable, "-S", "-c", LEARN_AND_REPLAY, site, libraries, cwd=tmp_path)
    assert printed.split() == ["agent", "Birch", "replay", "Cedar"]


def test_every_public_name_can_be_imported():
    assert all(getattr(trajcache, name).__name__ == name for name in trajcache.__all__)


def test_the_front_door_imports_nothing_heavy():
    loaded = run(
        sys.executable, "-c", "from trajcache import CachedAgent; import sys; print(*sys.modules)"
    )
    assert {"httpx", "numpy", "PIL", "jinja2", "lxml", "flask", "rich"}.isdisjoint(loaded.split())
