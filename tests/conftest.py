"""``page``, ``context`` and ``browser`` are pytest-playwright's, on this machine's Chromium."""

import pytest
from hypothesis import settings

from tests.support.site import serve
from trajcache.browsers.chromium import launch_options

pytest_plugins = ["pytester"]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def browser_type_launch_args(browser_type_launch_args):
    return {
        **browser_type_launch_args,
        **launch_options(headed=browser_type_launch_args.get("headless") is False),
    }


@pytest.fixture
def site():
    with serve() as site:
        yield site
