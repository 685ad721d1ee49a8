"""Values that reach the page and nothing else."""

import base64
import html
import json
import re
from typing import Any, cast
from urllib.parse import quote, quote_plus

import attrs

from trajcache.core.errors import UsageError

MASK = "[secret]"
_START = 8
_SHORT = 4
"""A secret shorter than this is masked only where it stands alone, or little text would be left."""
_SURROGATE = re.compile("[\ud800-\udfff]")


class Secret:
    """A value that is typed into the page, and is in no playbook, prompt, log, report or error."""

    __slots__ = ("_value",)

    def __init__(self, value: str | Secret) -> None:
        if not isinstance(value, str | Secret):
            raise UsageError(
                f"Secret() takes text, not {type(value).__name__}. "
                "If it comes from an environment variable, check that the variable is set."
            )
        self._value: str = value.reveal() if isinstance(value, Secret) else value

    def reveal(self) -> str:
        """The text itself."""
        return self._value

    def __repr__(self) -> str:
        return f"Secret({MASK})"

    def __str__(self) -> str:
        return MASK

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Secret) and other._value == self._value

    def __hash__(self) -> int:
        return hash(self._value)


Value = str | Secret


def reveal(value: Value) -> str:
    """The text of a value, secret or not."""
    return value.reveal() if isinstance(value, Secret) else value


def is_unicode(text: str) -> bool:
    """False for what Python makes of bytes in another encoding, as in an environment variable."""
    return not _SURROGATE.search(text)


def _spellings(given: str) -> set[str]:
    secret = _SURROGATE.sub("\ufffd", given)
    return {
        given,
        secret,
        " ".join(secret.split()),
        quote(secret),
        quote(secret, safe=""),
        quote(secret, safe="!'()*"),
        quote(secret, safe="!#$%&()*+,/:;=?@[\\]^|{}`"),
        quote_plus(secret),
        quote_plus(secret, safe="*").replace("~", "%7E"),
        html.escape(secret),
        html.escape(secret, quote=False),
        html.escape(secret, quote=False).replace('"', "&quot;"),
        json.dumps(secret)[1:-1],
        json.dumps(secret, ensure_ascii=False)[1:-1],
        repr(secret)[1:-1],
        base64.b64encode(secret.encode()).decode().rstrip("="),
    } - {""}


class Redactor:
    """Masks the secrets that it has been told of, as they are and as pages and URLs encode them."""

    def __init__(self) -> None:
        self._secrets: set[str] = set()
        self._kept = {MASK}
        self._pattern: re.Pattern[str] | None = None

    def __len__(self) -> int:
        return len(self._secrets)

    def add(self, secret: Value, name: str = "") -> None:
        """Mask ``secret`` from now on. The placeholder ``{name}`` is left as it is."""
        text = reveal(secret)
        kept = {f"{{{name}}}"} if name else set()
        if not text.strip() or (text in self._secrets and kept <= self._kept):
            return
        self._secrets.add(text)
        self._kept |= kept
        spellings = sorted({s for known in self._secrets for s in _spellings(known)}, key=len)
        choices = (
            re.escape(s) if len(s) >= _SHORT else rf"(?<!\w){re.escape(s)}(?!\w)"
            for s in reversed(spellings)
        )
        # A long text that was cut short for a message may end in the first part of a secret.
        cut = (
            f"{re.escape(s[:_START])}[^…]{{0,{len(s)}}}…" for s in self._secrets if len(s) > _START
        )
        # The mask is matched and kept, so that masking twice changes nothing.
        self._pattern = re.compile("|".join((*map(re.escape, self._kept), *choices, *cut)), re.I)

    def finds(self, text: str) -> bool:
        """Whether a secret is legible in ``text``."""
        return self.text(text) != text

    def text(self, text: str) -> str:
        if self._pattern is None:
            return text
        return self._pattern.sub(lambda found: found[0] if found[0] in self._kept else MASK, text)

    def mask_error(self, error: BaseException) -> None:
        """Mask an error's message in place, and the messages of the errors behind it."""
        seen: list[BaseException] = []
        each: BaseException | None = error
        while each is not None and each not in seen:
            seen.append(each)
            if self.finds(str(each)):
                each.args = self.data(each.args)
                vars(each).update(
                    {k: self.text(v) for k, v in vars(each).items() if isinstance(v, str)}
                )
            each = each.__cause__ or each.__context__

    def data[T](self, value: T) -> T:
        """A copy of a record, tuple, list or mapping with its free text masked."""
        return cast("T", self._walk(value)) if self._pattern else value

    def _walk(self, value: Any) -> Any:
        if isinstance(value, str):
            return self.text(value)
        if isinstance(value, Secret):
            return MASK
        if isinstance(value, tuple | list):
            return type(value)(map(self._walk, value))
        if isinstance(value, dict):
            return {self._walk(key): self._walk(item) for key, item in value.items()}
        if not attrs.has(type(value)):
            return value
        changes = {}
        for field in attrs.fields(type(value)):
            old = getattr(value, field.name)
            if old and field.name not in _FIXED_WORDS and (new := self._walk(old)) != old:
                changes[field.alias] = new
        return attrs.evolve(value, **changes) if changes else value


_FIXED_WORDS = frozenset(
    "kind verb source status part test answer purpose level mode origin change proof stale digest "
    "screenshot picture raw id call_id stop trajectory".split()
)
"""Fields that hold one of our own words or hashes, which a secret may happen to equal."""
