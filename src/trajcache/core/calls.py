"""One engine for sync and async hosts.

The engine is written as coroutines that never touch asyncio. Whatever it calls in a host's code
goes through a ``Caller``. Under a sync host nothing suspends, so ``drive`` runs it to its end.
"""

import inspect
from collections.abc import Awaitable, Callable, Coroutine
from typing import Any, Protocol, cast

from trajcache.core.errors import UsageError
from trajcache.core.model import Model, Reply, Request


def drive[T](coroutine: Coroutine[Any, Any, T]) -> T:
    """The result of a coroutine that never suspends."""
    try:
        coroutine.send(None)
    except StopIteration as stop:
        return cast("T", stop.value)
    coroutine.close()
    raise UsageError(
        "A function given to CachedAgent is waiting on asyncio. "
        "Give it a plain function, or use AsyncCachedAgent."
    )


class Caller(Protocol):
    """Calls a host's function, plain or async, without blocking an async host's loop."""

    async def __call__[T](self, function: Callable[..., T | Awaitable[T]], /, *args: Any) -> T: ...


async def call_here[T](function: Callable[..., T | Awaitable[T]], /, *args: Any) -> T:
    """The ``Caller`` of a sync host: the function runs on this thread."""
    result = function(*args)
    return cast("T", await result if inspect.isawaitable(result) else result)


class Ask(Protocol):
    """Asks the agent's model, or another. Secrets are masked, and the step's budget is kept."""

    async def __call__(self, request: Request, model: Model | None = None, /) -> Reply: ...
