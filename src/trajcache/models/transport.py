"""One POST to a model's server, tried again where that can help."""

import json
import os
import random
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from functools import cache
from typing import Any

import httpx

LONGEST_PAUSE = 120.0
"""A server that asks for a longer pause is reported, so that no run seems to hang."""

_OUT_OF_MONEY = re.compile(
    r"insufficient_quota|billing_error|hard_limit|spend[_ ]limit|API usage limits|credit balance"
)
_UNKNOWN_MODEL = re.compile(r"model_not_found|(not a valid|invalid|unknown) model", re.IGNORECASE)


class Failure(Exception):
    """The server gave no answer that can be used. ``status`` is None if it gave none at all.

    ``pause`` is how many seconds it asked for before the next try.
    """

    def __init__(self, message: str, response: httpx.Response | None = None) -> None:
        super().__init__(message)
        self.status = response.status_code if response else None
        self.pause = _pause_asked_for(response.headers) if response else None
        text = response.text if response else ""
        self.out_of_money = self.status == 402 or bool(_OUT_OF_MONEY.search(text))
        self.unknown_model = self.status == 404 or bool(_UNKNOWN_MODEL.search(text))
        self.passing = (
            (self.status is None or self.status in (408, 409, 429) or self.status >= 500)
            and not self.out_of_money
            and not (response and response.headers.get("x-should-retry") == "false")
        )


def post(url: str, headers: Mapping[str, str], body: Any, *, timeout: float, retries: int) -> Any:
    """The JSON that the server answers with. Raises the last ``Failure``."""
    # Text cut from a page may end in half of a surrogate pair, which no server accepts.
    content = re.sub(r"[\ud800-\udfff]", "\ufffd", json.dumps(body, ensure_ascii=False)).encode()
    for attempt in range(retries):
        try:
            return _post_once(url, headers, content, timeout)
        except Failure as failure:
            backoff = min(0.5 * 2**attempt, 16) * random.uniform(0.75, 1)
            pause = backoff if failure.pause is None else failure.pause
            if not failure.passing or pause > LONGEST_PAUSE:
                raise
        time.sleep(pause)
    return _post_once(url, headers, content, timeout)


@cache
def _client(process: int) -> httpx.Client:
    """One per process: a forked worker must not share its parent's connections."""
    return httpx.Client(headers={"content-type": "application/json", "user-agent": "trajcache"})


def _post_once(url: str, headers: Mapping[str, str], content: bytes, timeout: float) -> Any:
    patience = httpx.Timeout(timeout, connect=min(timeout, 10))
    try:
        response = _client(os.getpid()).post(
            url, headers=headers, content=content, timeout=patience
        )
    except httpx.RequestError as error:
        raise Failure(f"{type(error).__name__}: {error}") from None
    try:
        answer = response.json()
    except ValueError:
        raise Failure(response.text or response.reason_phrase, response) from None
    # Gemini wraps its errors in a list, and OpenRouter sends some with status 200.
    first = answer[0] if isinstance(answer, list) and answer else answer
    error_sent = first.get("error") if isinstance(first, dict) else None
    if error_sent or not response.is_success:
        message = error_sent.get("message") if isinstance(error_sent, dict) else error_sent
        raise Failure(str(message or response.text), response)
    return answer


def _pause_asked_for(headers: httpx.Headers) -> float | None:
    with suppress(KeyError, ValueError):
        return max(0.0, float(headers["retry-after-ms"]) / 1000)
    with suppress(KeyError, ValueError):
        return max(0.0, float(headers["retry-after"]))
    with suppress(KeyError, ValueError):
        return max(0.0, parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time())
    return None
