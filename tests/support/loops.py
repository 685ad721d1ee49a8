"""Running async tests beside sync Playwright, whose thread looks like a running loop."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

from playwright.async_api import async_playwright

from trajcache.browsers.chromium import launch_options


def in_a_thread(function, *args):
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(function, *args).result()


def with_async_browser(test):
    """The result of ``await test(browser)``."""

    async def main():
        async with async_playwright() as playwright:
            return await test(await playwright.chromium.launch(**launch_options()))

    return in_a_thread(asyncio.run, main())
