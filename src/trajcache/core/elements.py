"""What a browser with elements offers beyond the ``Browser`` seam: descriptions and effects."""

from collections.abc import Callable
from typing import Any, Literal, Protocol, runtime_checkable

from attrs import field, frozen

from trajcache.core.actions import Condition, Target, Verb
from trajcache.core.browser import Command, Found, NotFound, Observation, Search
from trajcache.core.pictures import Picture, Point


@frozen
class Terms:
    """What an instruction says, for the page to look for around a target (rule 3).

    ``values`` are the spellings of its values, ``names`` its own names and numbers, and ``words``
    its other words that mean something. ``known`` are values of earlier steps, and ``typed`` the
    texts that this step has typed. ``judged`` says that it has a word such as "cheapest".
    """

    values: tuple[str, ...] = ()
    names: tuple[str, ...] = ()
    words: tuple[str, ...] = ()
    known: tuple[str, ...] = ()
    typed: tuple[str, ...] = ()
    judged: bool = False


@frozen
class Survey:
    """What an agent pointed at. Its texts are the page's own, not yet templates.

    ``target`` is None if no description fits this element alone. ``alternatives`` is set if the
    choice must be pinned. ``stale`` are typed values that were on the element before the typing.
    ``vacuous`` says that the condition could not fail. For an expectation whose target became the
    list around what was pointed at, ``pointed`` is the handle of the latter.
    """

    target: Target | None
    handle: Any = None
    point: Point | None = None
    url: str = ""
    alternatives: str | None = None
    stale: tuple[str, ...] = ()
    condition: Condition | None = None
    vacuous: bool = False
    pointed: Any = None
    password: bool = False
    keys: bool = False
    last_key: bool = False
    options: tuple[str, ...] | None = None
    page_text: str = ""


@frozen
class SentWrite:
    """A write request that an action set off. With no ``status``, no answer came.

    It is ``abandoned`` if the page itself went elsewhere without waiting for the answer, and
    ``stray`` if nothing of the action can have set it off just then, as with a poll.
    """

    method: str
    url: str
    status: int | None = None
    abandoned: bool = False
    stray: bool = False


@frozen
class SeenDialog:
    """A native dialog that an action opened. ``by_host`` says that the host's handler answered."""

    type: str
    question: str
    accepted: bool
    by_host: bool = False


@frozen
class PageState:
    """``dialog`` is the open dialog's title, and ``shown`` the watched texts that are showing."""

    url: str = ""
    dialog: str | None = None
    errors: tuple[str, ...] = ()
    shown: tuple[str, ...] = ()


@frozen
class Effects:
    """All that has followed an action so far."""

    before: PageState = PageState()
    after: PageState = PageState()
    writes: tuple[SentWrite, ...] = ()
    streams: tuple[str, ...] = ()
    native_dialogs: tuple[SeenDialog, ...] = ()
    tab: Literal["opened", "closed"] | None = None
    downloads: tuple[str, ...] = ()
    deferred: bool = False
    press_only: bool = False
    needless: bool = False


@frozen
class Watched:
    """Input that reached the page without going through a task. ``to`` is where a drag ended.

    ``survey`` is None for a ``goto``, and where there was no element to describe.
    """

    verb: Verb
    survey: Survey | None
    text: str | None = field(default=None, repr=False)
    to: Survey | None = None
    effects: Effects = Effects()


Reveals = Callable[[str], bool]
"""Says whether a text shows a secret."""


@runtime_checkable
class Watchable(Protocol):
    """A browser that can hear of input that it did not send."""

    async def watch(self, terms: Terms, timeout: float) -> None:
        """Start to listen, or go on after ``watched``."""

    async def watched(self) -> list[Watched]:
        """What was heard. Listening pauses, so that a task's own input is not heard too."""

    async def unwatch(self) -> None: ...


class ElementBrowser(Protocol):
    """The browser as the engine uses it. Over a sync page, these coroutines never suspend."""

    @property
    def url(self) -> str: ...
    @property
    def page(self) -> Any: ...

    async def observe(
        self, find: str | None = None, terms: tuple[str, ...] = ()
    ) -> Observation: ...

    async def locate(self, search: Search) -> Found | NotFound: ...

    async def perform(self, command: Command) -> None: ...

    async def effects(self, wait: float = 0.0) -> Effects:
        """Wait for what the last command set off. With ``wait``, first for something to change."""

    async def survey(
        self, pointer: Any, verb: Verb, terms: Terms, condition: Condition | None, timeout: float
    ) -> Survey:
        """Describe what an agent pointed at. Raises ``ActionError`` if that is not one element."""

    async def source_of(self, text: str, into: Survey, terms: Terms) -> Survey | None:
        """The one element that shows ``text``, which the agent may have copied from it."""

    async def is_labelled(self, text: str, words: tuple[str, ...], into: Survey) -> bool:
        """Whether the page shows ``text`` under a label that has one of ``words``."""

    async def picture(
        self, quality: Literal["exact", "fresh", "any"], reveals: Reveals | None
    ) -> Picture | None:
        """The screen as a PNG, as a JPEG, or as last painted. None while a secret is legible."""

    async def structure(self) -> str | None:
        """The page as inert HTML."""

    async def pause(self, seconds: float) -> None: ...

    def meanwhile(self, work: Callable[[], None]) -> None:
        """Do ``work`` now, or as soon as there is nothing to do but wait for the page."""

    async def rest(self) -> None:
        """A step is over: take down any guard, so that the host's own input gets through."""

    async def close(self) -> None:
        """Leave nothing behind on the host's page."""
