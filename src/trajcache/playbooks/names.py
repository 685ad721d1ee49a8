"""What a step's file is called."""

import unicodedata
from functools import lru_cache

from trajcache.core.playbook import digest
from trajcache.core.steps import StepKey

_SLUG_BYTES = 64


def words(text: str) -> list[str]:
    """The runs of letters and digits in ``text``, in lower case, in any script."""
    folded = unicodedata.normalize("NFC", unicodedata.normalize("NFKC", text).lower())
    return "".join(c if unicodedata.category(c)[0] in "LMN" else " " for c in folded).split()


@lru_cache(maxsize=4096)
def file_name(key: StepKey) -> str:
    """Such as ``do-add-a-customer-3f2a9c81d0.json``.

    The hash keeps apart steps that differ only in case, in punctuation, or beyond the cut.
    """
    text = StepKey.of(key.kind, key.text).text
    slug = "-".join(words(text)).encode()[:_SLUG_BYTES].decode(errors="ignore").strip("-")
    mark = digest(f"{key.kind} {text}")[:10]
    return "-".join(filter(None, (key.kind, slug, mark))) + ".json"
