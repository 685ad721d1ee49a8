"""Any model behind a loopback HTTP server, in all three wire formats."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, Literal

from trajcache.core.calls import call_here, drive
from trajcache.core.model import Model, Purpose, Request, Tool
from trajcache.models import Anthropic, OpenAI, OpenAICompatible
from trajcache.testing import wire
from trajcache.testing.loopback import HttpRequest, HttpResponse, serving

_FORMATS = {
    "/v1/messages": (wire.read_messages, wire.write_message),
    "/v1/responses": (wire.read_responses, wire.write_response),
    "/v1/chat/completions": (wire.read_chat, wire.write_chat),
}
_BACKENDS: dict[str, Callable[..., Model]] = {
    "anthropic": Anthropic,
    "openai": OpenAI,
    "openai-compatible": OpenAICompatible,
}
_KEY = "a-key-for-loopback"


class ModelServer:
    """A running server. ``received`` holds each HTTP request as it came."""

    def __init__(self, model: Model) -> None:
        self.url = ""
        self.received: list[HttpRequest] = []
        self._model = model

    def model(
        self, provider: Literal["anthropic", "openai", "openai-compatible"], **settings: Any
    ) -> Model:
        """The real backend for ``provider``, pointed at this server."""
        settings = {"name": "scripted", "api_key": _KEY} | settings
        return _BACKENDS[provider](base_url=f"{self.url}/v1", **settings)

    @property
    def environment(self) -> dict[str, str]:
        """Variables that send "anthropic:…", "openai:…" and "openai-compatible:…" here."""
        return {
            "ANTHROPIC_BASE_URL": self.url,
            "ANTHROPIC_API_KEY": _KEY,
            "OPENAI_BASE_URL": f"{self.url}/v1",
            "OPENAI_API_KEY": _KEY,
        }

    def _answer(self, http: HttpRequest) -> HttpResponse:
        self.received.append(http)
        try:
            read, write = _FORMATS[http.path]
            body = json.loads(http.body)
            system, messages, tools = read(body)
            request = Request(
                system, tuple(messages), tuple(tools), purpose=_purpose(system, tools)
            )
            reply = drive(call_here(self._model.complete, request))
            status, answer = 200, write(reply) | {"model": body["model"]}
        except Exception as error:
            status, answer = 400, {"error": {"message": f"{type(error).__name__}: {error}"}}
        return HttpResponse(json.dumps(answer), status, {"content-type": "application/json"})


def _purpose(system: str, tools: list[Tool]) -> Purpose:
    """No wire format carries the purpose, so it is told from how each part of trajcache asks."""
    if tools:
        return "detector" if tools[0].name == "verdict" else "agent"
    return "review" if "VERDICT: YES" in system else "report"


@contextmanager
def serve_model(model: Model) -> Iterator[ModelServer]:
    """Serve a model whose ``complete`` is a plain function, until the block ends."""
    server = ModelServer(model)
    with serving(server._answer) as server.url:
        yield server
