"""The plain path, which Firefox and WebKit take: here in a Chromium that refuses its protocol."""

import pytest
from playwright.sync_api import BrowserContext, Error

from trajcache import CachedAgent, CheckFailed, Secret
from trajcache.testing import demo


def test_a_flow_is_learned_and_replayed_without_chromiums_protocol(page, tmp_path, monkeypatch):
    refused = []

    def refuse(_context, target):
        refused.append(target)
        raise Error("CDP session is only available in Chromium")

    monkeypatch.setattr(BrowserContext, "new_cdp_session", refuse)
    monkeypatch.chdir(tmp_path)
    flows = {"Birch": {"model": demo.scripted_model()}, "Cedar": {"mode": "cache-only"}}
    with demo.serve() as app:
        for name, options in flows.items():
            page.goto(app.url)
            with CachedAgent(page, runs="runs", **options) as agent:
                agent.do("Sign in as {user} with {password}", user="ada", password=Secret("sesame"))
                agent.do("Add a customer called {name}", name=name)
                agent.check("The list shows {name}", name=name)
                number = agent.capture("The number of the customer {name}", name=name)
            assert app.customers[number].name == name
        agent = CachedAgent(page, mode="cache-only", timeout=0.2)
        with pytest.raises(CheckFailed), agent:
            agent.check("The list shows {name}", name="Nobody")
    assert refused == [page] * 3
