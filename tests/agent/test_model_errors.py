"""What a host sees when its model cannot be asked, through the front door."""

import pytest

from trajcache import Budget, BudgetExceeded, CachedAgent, ModelError, Secret, UsageError
from trajcache.models import Anthropic
from trajcache.testing import demo
from trajcache.testing.script import fill

SIGN_IN = "Sign in as {user} with {password}"
PASSWORD = "open sesame & co"


@pytest.fixture
def app(page):
    with demo.serve() as app:
        page.goto(app.url)
        yield app


def sign_in(agent):
    return agent.do(SIGN_IN, user="ada", password=Secret(PASSWORD))


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_missing_key_stops_only_the_step_that_needs_the_model_and_loses_nothing(
    page, app, site, tmp_path, monkeypatch
):
    monkeypatch.setenv("OPENAI_BASE_URL", site.url)
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    for _ in ("learn", "prove"):
        with CachedAgent(page, model=demo.scripted_model(), playbooks=tmp_path) as agent:
            sign_in(agent)
        page.goto(app.url)
    before = files(tmp_path)

    with CachedAgent(page, model="openai:gpt-5.5", playbooks=tmp_path) as agent:
        assert sign_in(agent).source == "replay"
        with pytest.raises(ModelError, match="Set OPENAI_API_KEY"):
            agent.do("Sign out")

    assert files(tmp_path) == before
    assert not site.posts


def test_an_unknown_provider_is_refused_before_a_run_is_started(page, tmp_path):
    with pytest.raises(UsageError, match="Did you mean 'anthropic:claude'"):
        CachedAgent(page, model="antropic:claude", runs=tmp_path / "runs")
    assert not files(tmp_path)


def test_an_unknown_model_is_named_and_no_key_or_secret_is_kept(page, app, site, tmp_path):
    site.pages["/v1/messages"] = (404, {}, '{"error": {"message": "no claude-9 for sk-test-123"}}')
    model = Anthropic("claude-9", base_url=site.url, api_key="sk-test-123")
    settings = {"playbooks": tmp_path / "playbooks", "runs": tmp_path / "runs"}
    with (
        pytest.raises(ModelError, match="has a model named 'claude-9'"),
        CachedAgent(page, model=model, **settings) as agent,
    ):
        sign_in(agent)

    assert agent.run.results[0].status == "BROKEN"
    assert not files(tmp_path / "playbooks")
    kept = b"".join(files(tmp_path).values()).decode(errors="replace") + site.posts[0][1]
    assert "claude-9" in kept
    assert "sk-test-123" not in kept
    assert PASSWORD not in kept


@pytest.mark.parametrize("budget", [Budget(turns=2), Budget(cost=0.15)])
def test_a_step_stops_when_its_budget_is_spent(page, app, tmp_path, budget):
    model = demo.scripted_model()
    model.cost = 0.1
    with (
        pytest.raises(BudgetExceeded, match="budget="),
        CachedAgent(page, model=model, playbooks=tmp_path, budget=budget) as agent,
    ):
        sign_in(agent)
    assert len(model.requests) == 2
    assert not files(tmp_path)


def test_a_secret_that_is_a_word_of_the_step_can_still_be_typed(page, app, tmp_path):
    model = demo.scripted_model()
    model.scripts[SIGN_IN][1] = fill(None, "{password}", kind="field", nth=1)
    with CachedAgent(page, model=model, playbooks=tmp_path) as agent:
        agent.do(SIGN_IN, user="ada", password=Secret("password"))
    assert page.url.endswith("/customers")
