"""Holding a host's code to a rule, whether that code is plain or async."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, cast


def require(holds: object, rule: str) -> None:
    """Unlike ``assert``, this also runs under ``python -O``."""
    if not holds:
        raise AssertionError(rule)


@contextmanager
def calling() -> Iterator[Callable[..., Any]]:
    """Gives ``call(function, *args)``, which awaits whatever needs it on one loop of its own.

    That loop has its own thread, since a test's may already be running one.
    """
    with ThreadPoolExecutor(1) as thread:
        runner = asyncio.Runner()

        def call[T](function: Callable[..., T | Awaitable[T]], *args: Any) -> T:
            result = function(*args)
            if not isinstance(result, Awaitable):
                return result
            return cast("T", thread.submit(runner.run, _awaited(result)).result())

        try:
            yield call
        finally:
            thread.submit(runner.close).result()


async def _awaited[T](result: Awaitable[T]) -> T:
    return await result
