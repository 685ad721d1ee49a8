"""``nox`` runs the linters and the tests. ``nox --list`` shows the rest."""

import os
import shutil
from itertools import chain

import nox

nox.needs_version = ">=2026.12"
nox.options.default_venv_backend = "uv|virtualenv"
nox.options.sessions = ["check"]

PAGE_SCRIPT = "src/trajcache/browsers/page"
GET_A_BROWSER = "from trajcache.browsers.chromium import ensure_chromium; ensure_chromium()"


def prepare(session: nox.Session, *options: str) -> None:
    session.install(*options, "-e", ".[test]")
    session.run("python", "-c", GET_A_BROWSER)


def run_linters(session: nox.Session) -> None:
    session.run("ruff", "check", ".")
    session.run("ruff", "format", "--check", ".")
    session.run("mypy")
    session.run("lint-imports")
    if shutil.which("npx") is None and "CI" not in os.environ:
        session.warn("Node.js 26 is not installed, so the page's script is not checked.")
        return
    npx = ("npx", "--yes", "--package")
    session.run(
        *npx, "@biomejs/biome@2.6.13", "biome", "check", "--error-on-warnings", external=True
    )
    session.run(*npx, "typescript@7.1", "tsc", "-p", f"{PAGE_SCRIPT}/jsconfig.json", external=True)


def run_tests(session: nox.Session) -> None:
    # The tests spend much of their time waiting, so there are more workers than cores.
    workers = str((os.cpu_count() or 1) + 1)
    session.run("pytest", "-q", "-n", workers, "--dist", "worksteal", *session.posargs)


@nox.session
def check(session: nox.Session) -> None:
    """The linters, then the tests."""
    prepare(session)
    run_linters(session)
    run_tests(session)


@nox.session
def lint(session: nox.Session) -> None:
    """ruff, mypy, import-linter, and the linter and type checker of the page's script."""
    session.install("-e", ".[test]")
    run_linters(session)


@nox.session(python=["3.14", "3.15"])
def tests(session: nox.Session) -> None:
    """The tests, in real Chromium, on the oldest and the newest Python."""
    prepare(session)
    run_tests(session)


@nox.session(python="3.14", venv_backend="uv")
def lowest(session: nox.Session) -> None:
    """The tests, on the lowest declared version of each dependency, those of the extras too."""
    project = nox.project.load_toml()["project"]
    extras = (needs for name, needs in project["optional-dependencies"].items() if name != "test")
    declared = chain(project["dependencies"], *extras)
    prepare(session, *(each.replace(">=", "==") for each in declared))
    run_tests(session)


@nox.session
def apps(session: nox.Session) -> None:
    """Flows on MUI, TiddlyWiki, Wagtail and Django, 20 times and across releases. Needs npm."""
    prepare(session)
    files = "tests/other_apps/test_other_apps.py", "tests/apps", "tests/flows/test_scale.py"
    session.run("pytest", "-v", *files, *session.posargs, env={"TRAJCACHE_THOROUGH": "1"})


# atheris has no build for Python 3.15.
@nox.session(python="3.14")
def fuzz(session: nox.Session) -> None:
    """Fuzz our own parsers with atheris, for three minutes each."""
    session.install("-e", ".", "atheris")
    for name in session.posargs or ("template", "markdown", "csv", "playbook", "snippet"):
        session.run("python", "-m", "fuzz.parsers", name)


@nox.session
def live(session: nox.Session) -> None:
    """Try the model backends against a server that you run: `nox -s live -- URL`."""
    session.install("-e", ".")
    session.run("python", "-m", "tests.models.live_server", *session.posargs)


@nox.session
def demo(session: nox.Session) -> None:
    """Learn, replay and repair a flow on the bundled app."""
    session.install("-e", ".[viewer]")
    session.run("python", "-m", "trajcache.testing.demo", *session.posargs)


@nox.session
def bench(session: nox.Session) -> None:
    """Replay beside hand-written Playwright. `nox -s bench -- NAME ...` runs another benchmark."""
    prepare(session)
    name, *arguments = session.posargs or ["replay"]
    session.run("python", "-m", f"benchmarks.{name}", *arguments)
