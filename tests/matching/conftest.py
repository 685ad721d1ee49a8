from functools import partial

import pytest

from tests.matching.examples import Taught
from tests.matching.stage import open_stage


@pytest.fixture(scope="package")
def stage(browser):
    with open_stage(browser) as stage:
        yield stage


@pytest.fixture
def teach(stage):
    return partial(Taught, stage)
