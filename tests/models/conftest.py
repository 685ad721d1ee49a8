import json

import pytest

from trajcache.models import Anthropic, OpenAI, OpenAICompatible

KEY = "sk-test-0123456789abcdef"
BACKENDS = {
    "anthropic": (Anthropic, "/v1/messages", {"content": [{"type": "text", "text": "Hi"}]}),
    "openai": (
        OpenAI,
        "/v1/responses",
        {"output": [{"type": "message", "content": [{"type": "output_text", "text": "Hi"}]}]},
    ),
    "compatible": (
        OpenAICompatible,
        "/v1/chat/completions",
        {"choices": [{"message": {"content": "Hi"}}]},
    ),
}


class Provider:
    """A loopback server that gives queued answers and then says Hi, and a backend aimed at it.

    An answer is a body, (status, body, headers), or None to drop the connection.
    """

    key = KEY

    def __init__(self, site, name):
        self.backend, path, self._hi = BACKENDS[name]
        self.url = f"{site.url}/v1"
        self.answers = []
        self.requests = []
        site.pages[path] = self._answer

    def _answer(self, request):
        self.requests.append(request)
        answer = self.answers.pop(0) if self.answers else self._hi
        if answer is None:
            return None
        status, body, headers = answer if isinstance(answer, tuple) else (200, answer, {})
        return status, headers, body if isinstance(body, str) else json.dumps(body)

    def model(self, name="some-model", **settings):
        return self.backend(name, **{"base_url": self.url, "api_key": KEY} | settings)

    @property
    def body(self):
        return json.loads(self.requests[-1].body)


@pytest.fixture(autouse=True)
def _no_real_accounts(monkeypatch):
    for vendor in ("ANTHROPIC", "OPENAI", "GEMINI", "GOOGLE", "OPENROUTER", "OLLAMA"):
        for setting in ("API_KEY", "AUTH_TOKEN", "BASE_URL", "HOST", "ORG_ID", "PROJECT_ID"):
            monkeypatch.delenv(f"{vendor}_{setting}", raising=False)


@pytest.fixture(params=BACKENDS)
def provider(request, site):
    return Provider(site, request.param)


@pytest.fixture
def claude(site):
    return Provider(site, "anthropic")


@pytest.fixture
def gpt(site):
    return Provider(site, "openai")


@pytest.fixture
def local(site):
    return Provider(site, "compatible")
