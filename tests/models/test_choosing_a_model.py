import pickle
import subprocess
import sys

import pytest

from trajcache.core.errors import ModelError, UsageError
from trajcache.models import (
    Anthropic,
    OpenAI,
    OpenAICompatible,
    Price,
    Request,
    UserMessage,
    resolve_model,
)
from trajcache.testing import ScriptedModel

HELLO = Request("", (UserMessage(("Hello",)),))
USED = {
    "content": [],
    "usage": {"input_tokens": 1000, "output_tokens": 100, "cache_read_input_tokens": 2000},
}


@pytest.mark.parametrize(
    ("spec", "backend", "name", "url"),
    [
        ("anthropic:claude-sonnet-5-6", Anthropic, "claude-sonnet-5-6", "api.anthropic.com"),
        (" OpenAI: gpt-5.5 ", OpenAI, "gpt-5.5", "api.openai.com/v1"),
        ("ollama:qwen3:8b", OpenAICompatible, "qwen3:8b", "localhost:11434/v1"),
        ("openrouter:qwen/qwen3", OpenAICompatible, "qwen/qwen3", "openrouter.ai/api/v1"),
        ("gemini:gemini-2.5-pro", OpenAICompatible, "gemini-2.5-pro", "/v1beta/openai"),
    ],
)
def test_a_spec_picks_a_backend_and_needs_no_key(spec, backend, name, url):
    model = resolve_model(spec)
    assert (type(model), model.name) == (backend, name)
    assert model.base_url.endswith(url)


@pytest.mark.parametrize(
    ("spec", "advice"),
    [
        ("antropic:claude-x", "Did you mean 'anthropic:claude-x'?"),
        ("claude-sonnet-5-6", "Did you mean 'anthropic:claude-sonnet-5-6'?"),
        ("openai/gpt-5.5", "Did you mean 'openai:gpt-5.5'?"),
        ("anthropic:", 'Write "provider:name"'),
        ("", "one of anthropic, openai"),
        ("openai-compatible:qwen", "Set OPENAI_BASE_URL"),
        (42, "complete(request)"),
        (Anthropic, "complete(request)"),
    ],
)
def test_a_bad_spec_is_refused_at_once(spec, advice):
    with pytest.raises(UsageError) as raised:
        resolve_model(spec)
    assert advice in str(raised.value)


@pytest.mark.parametrize("url", [None, "localhost:8080/v1", "http://", "http://localhost:port"])
def test_a_compatible_model_needs_an_address(url):
    with pytest.raises(UsageError, match="needs a base_url"):
        OpenAICompatible("qwen", base_url=url)


def test_a_hosts_own_model_is_taken_as_it_is():
    model = ScriptedModel()
    assert resolve_model(model) is model


@pytest.mark.parametrize(("fixture", "vendor"), [("claude", "ANTHROPIC"), ("gpt", "OPENAI")])
def test_the_key_is_needed_only_at_a_call(request, monkeypatch, fixture, vendor):
    provider = request.getfixturevalue(fixture)
    monkeypatch.setenv(f"{vendor}_BASE_URL", provider.url)
    model = resolve_model(f"{vendor}:some-model")
    with pytest.raises(ModelError, match=f"Set {vendor}_API_KEY"):
        model.complete(HELLO)
    assert not provider.requests

    monkeypatch.setenv(f"{vendor}_API_KEY", "from-the-environment")
    model.complete(HELLO)
    assert provider.requests[0].headers["authorization"] == "Bearer from-the-environment"
    assert b"from-the-environment" not in pickle.dumps(model)


def test_the_openai_key_does_not_go_to_another_server(local, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "for-openai-alone")
    monkeypatch.setenv("OLLAMA_HOST", local.url.removeprefix("http://").removesuffix("/v1"))
    for model in (OpenAICompatible("qwen", base_url=local.url), resolve_model("ollama:qwen")):
        model.complete(HELLO)
        assert "authorization" not in local.requests[-1].headers


def test_a_model_that_has_been_used_can_be_pickled(provider):
    model = provider.model()
    model.complete(HELLO)
    assert pickle.loads(pickle.dumps(model)).complete(HELLO).text == "Hi"
    assert provider.requests[-1].headers["authorization"] == f"Bearer {provider.key}"


def test_a_listed_model_has_a_cost_and_an_unlisted_one_has_none(claude):
    claude.answers += [USED, USED]
    listed = claude.model("claude-haiku-4-5").complete(HELLO)
    assert listed.cost == pytest.approx((1000 * 1 + 100 * 5 + 2000 * 0.1) / 1e6)
    assert claude.model("home-made").complete(HELLO).cost is None


def test_the_hosts_price_comes_before_the_listed_one(claude):
    claude.answers.append(USED)
    reply = claude.model("claude-haiku-4-5", price=Price(10, 20, cache_read=2)).complete(HELLO)
    assert reply.cost == pytest.approx((1000 * 10 + 100 * 20 + 2000 * 2) / 1e6)


def test_without_the_price_list_the_cost_is_unknown(claude, monkeypatch):
    monkeypatch.setitem(sys.modules, "genai_prices", None)
    claude.answers.append(USED)
    assert claude.model("claude-haiku-4-5").complete(HELLO).cost is None


def test_choosing_a_model_loads_nothing_heavy():
    code = (
        "import sys, trajcache.agent, trajcache.models as m; m.resolve_model('openai:x');"
        "print(*{'httpx', 'genai_prices', 'PIL'} & sys.modules.keys())"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""
