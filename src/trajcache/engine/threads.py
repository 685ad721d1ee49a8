"""An async host's plain functions run on threads, and an agent's verbs come back to the loop."""

import asyncio
import inspect
from collections.abc import Awaitable, Callable, Coroutine
from concurrent.futures import Future
from typing import Any, cast


def run_on(
    loop: asyncio.AbstractEventLoop, running: set[Future[Any]], coroutine: Coroutine[Any, Any, Any]
) -> Any:
    """An async agent awaits its verbs. A plain one runs on a thread, and its verbs block there."""
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        running.add(future := asyncio.run_coroutine_threadsafe(coroutine, loop))
        future.add_done_callback(running.discard)
        return future.result()
    return coroutine


async def call_beside_the_loop[T](function: Callable[..., T | Awaitable[T]], /, *args: Any) -> T:
    """The ``Caller`` of an async host: a plain function runs on a thread."""
    is_async = inspect.iscoroutinefunction(function) or inspect.iscoroutinefunction(
        type(function).__call__
    )
    result = function(*args) if is_async else await asyncio.to_thread(function, *args)
    return cast("T", await result if inspect.isawaitable(result) else result)
