"""The ``cached_agent`` fixture. Until a test asks for it, nothing is imported, read or written."""

from __future__ import annotations

import threading
from collections.abc import Generator, Iterator
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from trajcache import CachedAgent
    from trajcache.pytest_plugin.attempt import Attempt
    from trajcache.pytest_plugin.invocation import Invocation

_INVOCATION = pytest.StashKey["Invocation"]()
_ATTEMPT = pytest.StashKey["Attempt"]()
_CHANNEL = "trajcache_channel"
_lock = threading.Lock()


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("trajcache", "trajcache (defaults come from [tool.trajcache])")
    group.addoption(
        "--trajcache-mode",
        choices=("auto", "cache-only", "refresh", "off"),
        help="cache-only fails at the first step that cannot be replayed. Default: auto.",
    )
    group.addoption(
        "--trajcache-model", metavar="PROVIDER:NAME", help="The model that learns and repairs."
    )
    group.addoption("--trajcache-playbooks", metavar="DIR", help="Default: playbooks.")
    group.addoption("--trajcache-output", metavar="DIR", help="Where runs go. Default: runs.")
    group.addoption(
        "--trajcache-read-only", action="store_true", help="Read playbooks, and change none."
    )


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line(
        "markers", "cached_agent_args(**arguments): arguments for this test's CachedAgent"
    )


@pytest.fixture(scope="session")
def cached_agent_args() -> dict[str, Any]:
    """Arguments for ``CachedAgent``. Override this to give your own agent, tools or detector."""
    return {}


@pytest.fixture
def cached_agent(
    page: Any,
    base_url: str | None,
    cached_agent_args: dict[str, Any],
    request: pytest.FixtureRequest,
) -> Iterator[CachedAgent]:
    """A ``CachedAgent`` on ``page``. What it learns is saved only if the test passes."""
    from trajcache import TrajcacheError

    marks = reversed(list(request.node.iter_markers("cached_agent_args")))
    arguments = cached_agent_args | {k: v for mark in marks for k, v in mark.kwargs.items()}
    arguments.setdefault("base_url", base_url or None)
    try:
        attempt = _attempt(request.node)
        agent = attempt.begin(page, arguments)
    except TrajcacheError as error:
        raise pytest.fail.Exception(f"trajcache: {error}", pytrace=False) from None
    yield agent
    attempt.let_go_of_the_page()


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport(
    item: pytest.Item, call: pytest.CallInfo[None]
) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    report = yield
    if _ATTEMPT in item.stash or _asks_for_it(item):
        from trajcache import TrajcacheError

        try:
            attempt = _attempt(item)
        except TrajcacheError:
            # The fixture has met the same error, and has failed the test with it.
            return report
        attempt.hear(report, call)
        if report.when == "teardown":
            del item.stash[_ATTEMPT]
            attempt.conclude()
    return report


@pytest.hookimpl(optionalhook=True)
def pytest_configure_node(node: Any) -> None:
    """Give each xdist worker on this machine a line on which to ask for the one run."""
    if node.gateway.spec.popen:
        channel = node.workerinput[_CHANNEL] = node.gateway.newchannel()
        channel.setcallback(lambda tests: channel.send(_answer(node.config, tests)))


@pytest.hookimpl(trylast=True)
def pytest_sessionfinish(session: pytest.Session) -> None:
    if invocation := session.config.stash.get(_INVOCATION, None):
        invocation.finish()


def pytest_terminal_summary(
    terminalreporter: pytest.TerminalReporter, config: pytest.Config
) -> None:
    if invocation := config.stash.get(_INVOCATION, None):
        for line in invocation.closing_lines:
            terminalreporter.write_line(f"trajcache: {line}")


def _asks_for_it(item: pytest.Item) -> bool:
    """A project's own fixture of the same name is not ours, unless it builds on ours."""
    info = getattr(item, "_fixtureinfo", None)
    for definition in reversed(info.name2fixturedefs.get("cached_agent", ()) if info else ()):
        if "cached_agent" not in definition.argnames:
            return bool(definition.func.__module__ == __name__)
    return False


def _invocation(config: pytest.Config) -> Invocation:
    from trajcache.pytest_plugin.invocation import Invocation

    if _INVOCATION not in config.stash:
        config.stash[_INVOCATION] = Invocation(config)
    return config.stash[_INVOCATION]


def _attempt(item: pytest.Item) -> Attempt:
    from trajcache.pytest_plugin.attempt import Attempt

    if _ATTEMPT not in item.stash:
        invocation = _invocation(item.config)
        channel = getattr(item.config, "workerinput", {}).get(_CHANNEL)
        tests = (each.nodeid for each in item.session.items if _asks_for_it(each) or each is item)
        run = invocation.join(channel, tests) if channel else invocation.start(tests)
        item.stash[_ATTEMPT] = Attempt(invocation, run.test(item.nodeid))
    return item.stash[_ATTEMPT]


def _answer(config: pytest.Config, tests: list[str]) -> tuple[str, str]:
    """The run's id, or why there is none. Each worker's question comes on a thread of its own."""
    try:
        with _lock:
            return _invocation(config).start(tests).id, ""
    except Exception as error:
        return "", str(error)
