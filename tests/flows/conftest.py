import pytest

from tests.flows import shop
from trajcache.flows import Runner


@pytest.fixture
def runner(site, tmp_path, monkeypatch):
    """Runs flows on the shop, one at a time and in this process, from an empty project."""
    shop.install(site)
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("CI", raising=False)
    monkeypatch.setenv("SHOP_PASSWORD", shop.PASSWORD)
    (tmp_path / "pyproject.toml").touch()
    # Starting a browser takes longer than most of these tests, so one is left to close when idle.
    monkeypatch.setattr("trajcache.flows.crew.close_idle_stages", lambda: None)
    return Runner(agent=shop.clerk, base_url=site.url, workers=0, timeout=5)
