"""What the three backends share: an address, a key, a price, and errors that say what to do."""

from __future__ import annotations

import os
from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, ClassVar
from urllib.parse import urlsplit

from attrs import evolve

from trajcache.core.errors import ModelError, UsageError
from trajcache.core.model import Reply, Request, Usage
from trajcache.core.secrets import Redactor, Secret, Value, reveal
from trajcache.models.prices import Price, listed_cost

if TYPE_CHECKING:
    from trajcache.models.transport import Failure


class HostedModel(ABC):
    """A model behind an HTTP API. It can be pickled, and shared between threads.

    Without ``api_key``, the key is read from ``key_variable`` (by default the vendor's usual one)
    at each call, so a run that only replays needs none. ``timeout`` is in seconds, for each of
    1 + ``retries`` tries. ``price`` replaces the listed price. ``options`` are added to each
    request's body, and ``headers`` to its headers.
    """

    _vendor: ClassVar[str | None] = None
    _path: ClassVar[str]
    _url_variable: ClassVar[str] = ""
    _default_url: ClassVar[str] = ""
    _key_variables: tuple[str, ...] = ()

    def __init__(
        self,
        name: str,
        *,
        base_url: str | None = None,
        api_key: Value | None = None,
        key_variable: str | None = None,
        price: Price | None = None,
        timeout: float = 300.0,
        retries: int = 4,
        options: Mapping[str, Any] | None = None,
        headers: Mapping[str, Value] | None = None,
    ) -> None:
        if not isinstance(name, str) or not name.strip():
            raise UsageError(f"{type(self).__name__}() needs the name of a model, not {name!r}.")
        self.name = name.strip()
        self.base_url = self._checked_url(
            base_url or os.environ.get(self._url_variable) or self._default_url
        )
        self.price = price
        self.timeout = timeout
        self.retries = retries
        self.options = dict(options or {})
        self._api_key = Secret(api_key) if api_key else None
        self._headers = {name: Secret(value) for name, value in (headers or {}).items()}
        if key_variable:
            self._key_variables = (key_variable,)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.name!r})"

    def complete(self, request: Request) -> Reply:
        """The model's next turn. Raises ``ModelError`` if it cannot be had."""
        from trajcache.models.transport import Failure, post

        body = self._body(request) | self.options
        try:
            answer = post(
                self.base_url + self._path,
                self._all_headers(),
                body,
                timeout=self.timeout,
                retries=self.retries,
            )
        except Failure as failure:
            said = f"answered {failure.status}" if failure.status else "did not answer"
            raise self._error(said, str(failure), self._advice(failure)) from None
        try:
            reply = self._reply(answer)
        except LookupError, TypeError, AttributeError, ValueError:
            advice = f"Check that base_url leads to a server that offers {self._path}."
            raise self._error("sent something that is not a reply", str(answer), advice) from None
        model = answer.get("model") or self.name
        return evolve(reply, model=model, cost=self._cost(reply.usage, model))

    @abstractmethod
    def _body(self, request: Request) -> dict[str, Any]:
        """The request in this API's format."""

    @abstractmethod
    def _reply(self, answer: dict[str, Any]) -> Reply:
        """The reply in an answer of this API."""

    def _api_headers(self) -> dict[str, str]:
        return {}

    def _checked_url(self, url: str) -> str:
        url = url.strip().rstrip("/").removesuffix(self._path)
        try:
            parts = urlsplit(url)
            usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            usable = False
        if not usable:
            variable = f" (or {self._url_variable})" if self._url_variable else ""
            raise UsageError(
                f"{type(self).__name__}({self.name!r}) needs a base_url{variable} that starts with "
                "http:// or https://, such as http://localhost:8080/v1."
            )
        return url

    def _key(self) -> Secret | None:
        keys = (self._api_key or "", *(os.environ.get(name, "") for name in self._key_variables))
        return next((Secret(reveal(key).strip()) for key in keys if reveal(key).strip()), None)

    def _all_headers(self) -> dict[str, str]:
        headers = self._api_headers()
        if key := self._key():
            headers["authorization"] = f"Bearer {key.reveal()}"
        elif self._key_variables:
            raise ModelError(
                f"{self!r} has no API key. Set {self._key_variables[0]}, or pass api_key=. "
                'To replay with no model at all, use mode="cache-only".'
            )
        headers |= {name.lower(): value.reveal() for name, value in self._headers.items()}
        for name in headers:
            if not (headers[name].isascii() and headers[name].isprintable()):
                raise ModelError(
                    f"{self!r} cannot send its {name} header: the key or value holds a line break "
                    "or a character that is not ASCII. Copy it again."
                )
        return headers

    def _cost(self, usage: Usage, model: str) -> float | None:
        if usage == Usage():
            return None
        if self.price:
            return self.price.of(usage)
        return listed_cost(usage, model, vendor=self._vendor, url=self.base_url)

    def _advice(self, failure: Failure) -> str:
        if failure.status is None:
            return "Check the address, and that the server is running and can be reached."
        if failure.out_of_money:
            return (
                "The account has no credit left or has reached its limit: add credit or raise it."
            )
        if failure.status in (401, 403):
            given = self._api_key or not self._key_variables
            source = "api_key=" if given else self._key_variables[0]
            return f"Check the key in {source}, and that it may use this model."
        if failure.unknown_model:
            return f"Check that this server has a model named {self.name!r}, and the base URL."
        if failure.passing:
            wait = f"in {failure.pause:.0f} seconds" if failure.pause else "later"
            return f"Try again {wait}."
        return "Check that this model accepts tools, pictures and any options= given."

    def _error(self, what: str, detail: str, advice: str) -> ModelError:
        redactor = Redactor()
        for secret in (self._key() or "", *self._headers.values()):
            redactor.add(secret)
        host = urlsplit(self.base_url).netloc.rpartition("@")[2]
        detail = " ".join(redactor.text(detail).split())[:600]
        return ModelError(f"{self!r} at {host} {what}: {detail}\n  next: {advice}")
