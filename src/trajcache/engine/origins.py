"""Where a flow may act, and where it may type a secret."""

import re
from collections.abc import Iterable
from urllib.parse import urljoin

from trajcache.core.addresses import origin_of
from trajcache.core.errors import ActionError, UsageError

_URL = re.compile(r"https?://[^\s\"'<>]+")


class Origins:
    """Secrets go to the flow's first HTTP origin and to those that the host allows.

    Actions may also happen wherever the host itself has sent the page, or a step's text points.
    """

    def __init__(self, allowed: Iterable[str], base_url: str | None) -> None:
        self.first: str | None = None
        self._base_url = base_url
        self._trusted: set[str] = set()
        for url in (*allowed, *filter(None, [base_url])):
            if (origin := origin_of(url)) is None:
                raise UsageError(
                    f"{url!r} is not an origin. Write it as https://host or https://host:port."
                )
            self._trusted.add(origin)
        self._visitable = set(self._trusted)
        self._left_at: str | None = None

    def begin_step(self, url: str, texts: Iterable[str]) -> None:
        origin = origin_of(url)
        if origin != self._left_at:
            self.admit(url)
        self._visitable.update(
            filter(None, (origin_of(u.rstrip(".,;)")) for t in texts for u in _URL.findall(t)))
        )

    def end_step(self, url: str) -> None:
        self._left_at = origin_of(url)

    def admit(self, url: str) -> None:
        if origin := origin_of(url):
            self._visitable.add(origin)
            if self.first is None:
                self.first = origin
                self._trusted.add(origin)

    def absolute(self, address: str, current: str) -> str:
        """An address as a URL. One with no host is on the app's origin."""
        if re.match(r"[a-z][a-z+]*://|about:blank$", address, re.IGNORECASE):
            return address
        if re.match(r"[a-z][a-z+-]*:(?!\d)", address, re.IGNORECASE):
            raise ActionError(f"{address!r} is not a web address.")
        if re.match(r"(localhost|[\w.-]+:\d+)(/|$)", address):
            return f"http://{address}"
        base = self._base_url or (current if origin_of(current) == self.first else self.first)
        if not base or not origin_of(base):
            raise ActionError(
                f"{address!r} has no host, and the page is not on the app yet. "
                "Give a whole URL, or set base_url."
            )
        return urljoin(base, address)

    def check_visit(self, url: str) -> None:
        """Before the browser is sent somewhere."""
        if origin_of(url) is None:
            raise ActionError(f"{url!r} is not an http or https address.")
        if not self._visitable:
            self.admit(url)
        self.check_action(url)
        if self.first is None:
            self.admit(url)

    def check_action(self, url: str) -> None:
        if (origin := origin_of(url)) and origin not in self._visitable:
            raise ActionError(
                f"{origin} is not an allowed origin. Add it to allowed_origins to act there."
            )

    def check_secret(self, url: str) -> None:
        """``url`` is that of the frame typed into. A screen has none."""
        if url and origin_of(url) not in self._trusted and (self.first or origin_of(url)):
            raise ActionError(
                f"A secret is typed only on {self.first}, and this is "
                f"{origin_of(url) or 'a page with no origin'}. "
                "Add it to allowed_origins if it should have the secret."
            )
