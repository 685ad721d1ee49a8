"""The ``agent=`` and ``tools=`` seams, which are tried through the engine on the demo app."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from functools import partial, wraps
from inspect import iscoroutinefunction
from typing import Any

from trajcache.agent.tools import host_tools
from trajcache.cached_agent import AsyncCachedAgent, CachedAgent
from trajcache.core.calls import call_here, drive
from trajcache.core.errors import CacheMiss, CheckFailed, StepFailed
from trajcache.core.model import Tool
from trajcache.core.secrets import Secret
from trajcache.core.templates import escape
from trajcache.playbooks import MemoryStore
from trajcache.testing import script
from trajcache.testing.conformance.rules import require
from trajcache.testing.demo import DemoApp, serve
from trajcache.testing.scripted import ScriptedModel

Function = Callable[..., Any]


def check_agent(agent: Function, page: Any) -> None:
    """Have ``agent`` do four steps on the demo app, and replay what it did with other values.

    The steps are "Sign in as {user} with {password}", "Add a customer called {name}", "The number
    of the customer {name}" and "The list shows {name}". The last is also asked when it is false.
    """
    drive(_check_agent(partial(CachedAgent, page), agent, page))


async def check_async_agent(agent: Function, page: Any) -> None:
    """``check_agent`` on an async page."""
    await _check_agent(partial(AsyncCachedAgent, page), agent, page)


def check_tool(tool: Function, page: Any, /, **arguments: Any) -> None:
    """Have a scripted model call ``tool`` with ``arguments``, and a replay call it again."""
    drive(_check_tool(partial(CachedAgent, page), tool, arguments))


async def check_async_tool(tool: Function, page: Any, /, **arguments: Any) -> None:
    """``check_tool`` on an async page."""
    await _check_tool(partial(AsyncCachedAgent, page), tool, arguments)


@asynccontextmanager
async def _flow(cached: Any) -> AsyncIterator[Function]:
    """Gives ``await step(kind, text, **values)`` over either kind of agent."""
    passed = False
    try:
        yield lambda kind, text, **values: call_here(partial(getattr(cached, kind), text, **values))
        passed = True
    finally:
        await call_here(partial(cached.finish, passed=passed))


async def _check_agent(make: Function, agent: Function, page: Any) -> None:
    make = partial(make, playbooks=MemoryStore(), timeout=3)
    with serve() as app:
        await call_here(page.goto, app.url)
        await _add_a_customer(make(agent=agent), app, "ada", "Zoë & Daughters")
        await call_here(page.goto, app.url)
        try:
            await _add_a_customer(make(mode="cache-only"), app, "grace", "Umbrella")
            await _lose_a_check(make(mode="cache-only", timeout=1))
        except CacheMiss as miss:
            rule = "What the agent did must replay with other values."
            raise AssertionError(f"{rule}\n{miss}") from miss
        await _lose_a_check(make(mode="off", agent=agent, timeout=1))


async def _add_a_customer(cached: Any, app: DemoApp, user: str, name: str) -> None:
    password = Secret(f"open sesame {len(user)}")
    async with _flow(cached) as step:
        await step("do", "Sign in as {user} with {password}", user=user, password=password)
        await step("do", "Add a customer called {name}", name=name)
        saved = [customer.number for customer in app.customers.values() if customer.name == name]
        require(len(saved) == 1, f"{name!r} must be added once, not {len(saved)} times.")
        number = await step("capture", "The number of the customer {name}", name=name)
        require([number] == saved, f"The capture must be {saved[0]!r}, not {number!r}.")
        await step("check", "The list shows {name}", name=name)


async def _lose_a_check(cached: Any) -> None:
    with suppress(CheckFailed):
        async with _flow(cached) as step:
            await step("check", "The list shows {name}", name="Nobody Ltd")
        raise AssertionError("A false check must fail: expect what the step says.")


async def _check_tool(make: Function, tool: Function, arguments: dict[str, Any]) -> None:
    calls = []

    @wraps(tool)
    def counted(**given: Any) -> Any:
        result = tool(**given)
        calls.append(given)
        return result

    @wraps(tool)
    async def counted_async(**given: Any) -> Any:
        return await counted(**given)

    require(tool.__doc__, "A tool needs a docstring: it is all that the model knows of it.")
    [name] = host_tools([Tool(tool.__name__, "", {})])
    literal = {key: escape(v) if isinstance(v, str) else v for key, v in arguments.items()}
    model = ScriptedModel({"Use the tool": [script.Call(name, literal)]})
    tools = [counted_async if iscoroutinefunction(tool) else counted]
    make = partial(make, playbooks=MemoryStore(), tools=tools)
    try:
        for settings in ({"model": model}, {"mode": "cache-only"}):
            async with _flow(make(**settings)) as step:
                await step("do", "Use the tool")
    except (CacheMiss, StepFailed) as error:
        raise AssertionError(f"A tool must work each time it is called.\n{error}") from error
    require(calls == [arguments] * 2, f"It must be called twice with {arguments}, not {calls}.")
