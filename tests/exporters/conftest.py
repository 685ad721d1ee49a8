import pytest

from tests.support.sample_runs import mixed_run
from trajcache.runs import RunStore


@pytest.fixture
def store(tmp_path):
    return RunStore(tmp_path / "runs")


@pytest.fixture
def run(store):
    return mixed_run(store)
