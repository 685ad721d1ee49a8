import pytest

from trajcache.runs import RunStore


@pytest.fixture
def store(tmp_path, monkeypatch):
    monkeypatch.delenv("CI", raising=False)
    return RunStore(tmp_path / "runs")


@pytest.fixture
def keep(store):
    """Keeps a run of tests given as name="STATUS". A status of None is a test never reached."""

    def keep(name=None, *, details=None, **tests):
        writer = store.start(name, tests=tests, **details or {})
        for test, status in tests.items():
            if status:
                writer.test(test).finish(status, "a reason")
        return writer.finish()

    return keep
