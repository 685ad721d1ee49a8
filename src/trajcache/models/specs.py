"""From ``"provider:name"`` to a model."""

import difflib
import os
from collections.abc import Callable

from trajcache.core.errors import UsageError
from trajcache.core.model import Model
from trajcache.models.anthropic import Anthropic
from trajcache.models.compatible import OpenAICompatible
from trajcache.models.openai import OpenAI


def _gemini(name: str) -> Model:
    only_google = os.getenv("GOOGLE_API_KEY") and not os.getenv("GEMINI_API_KEY")
    return OpenAICompatible(
        name,
        base_url="https://generativelanguage.googleapis.com/v1beta/openai",
        key_variable="GOOGLE_API_KEY" if only_google else "GEMINI_API_KEY",
    )


def _openrouter(name: str) -> Model:
    url = "https://openrouter.ai/api/v1"
    return OpenAICompatible(name, base_url=url, key_variable="OPENROUTER_API_KEY")


def _ollama(name: str) -> Model:
    host = os.getenv("OLLAMA_HOST", "").strip().rstrip("/") or "localhost"
    if "://" not in host:
        host = f"http://{host}" if host.rpartition(":")[2].isdigit() else f"http://{host}:11434"
    return OpenAICompatible(name, base_url=f"{host.removesuffix('/v1')}/v1")


def _compatible(name: str) -> Model:
    if not (url := os.getenv("OPENAI_BASE_URL")):
        raise UsageError(
            f"The model 'openai-compatible:{name}' has no address. "
            "Set OPENAI_BASE_URL to the server's, such as http://localhost:8080/v1."
        )
    key_variable = "OPENAI_API_KEY" if os.getenv("OPENAI_API_KEY") else None
    return OpenAICompatible(name, base_url=url, key_variable=key_variable)


_PROVIDERS: dict[str, Callable[[str], Model]] = {
    "anthropic": Anthropic,
    "openai": OpenAI,
    "gemini": _gemini,
    "openrouter": _openrouter,
    "ollama": _ollama,
    "openai-compatible": _compatible,
}
_FAMILIES = {"claude": "anthropic", "gpt": "openai", "gemini": "gemini"}


def resolve_model(spec: str | Model) -> Model:
    """The model that ``"provider:name"`` names, or ``spec`` itself if it is a model.

    A bad spec raises ``UsageError``. No key is needed and no server asked until the first call.
    """
    if not isinstance(spec, str):
        if isinstance(spec, type) or not callable(getattr(spec, "complete", None)):
            raise UsageError(
                'model= takes "provider:name" or an object with a complete(request) method, '
                f"not {spec.__name__ if isinstance(spec, type) else type(spec).__name__}."
            )
        return spec
    provider, _, name = (part.strip() for part in spec.partition(":"))
    if provider.lower() in _PROVIDERS and name:
        return _PROVIDERS[provider.lower()](name)
    guess = _what_was_meant(provider, name)
    raise UsageError(
        f"Unknown model {spec!r}. {f'Did you mean {guess!r}? ' if guess else ''}"
        f'Write "provider:name", where the provider is one of {", ".join(_PROVIDERS)}.'
    )


def _what_was_meant(provider: str, name: str) -> str | None:
    if not name:
        provider, _, name = provider.partition("/") if "/" in provider else ("", "", provider)
    close = difflib.get_close_matches(provider.lower(), _PROVIDERS, n=1)
    meant = close[0] if close else _FAMILIES.get(name.partition("-")[0])
    return f"{meant}:{name}" if meant and name not in _PROVIDERS else None
