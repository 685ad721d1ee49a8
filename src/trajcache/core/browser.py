"""The browser seam: observe, locate, perform, screenshot."""

from collections.abc import Awaitable, Mapping
from typing import Any, Literal, Protocol

from attrs import field, frozen

from trajcache.core.actions import Action, NativeDialog, Verb
from trajcache.core.comparison import Element
from trajcache.core.pictures import Picture, Point
from trajcache.core.secrets import Value


@frozen
class Observation:
    """What an agent sees.

    ``text`` is an outline of the page, a line per thing, such as ``[e12] button "Save"``; ``e12``
    is an element reference. A screen with no elements has ``pixels_only`` set and no outline.
    """

    url: str = ""
    title: str = ""
    text: str = ""
    width: int = 0
    height: int = 0
    tabs: tuple[str, ...] = ()
    pixels_only: bool = False
    picture: Picture | None = None


@frozen
class Wanted:
    """An action whose target is looked for, on pages whose path fits the pattern ``path``.

    While recording, ``handle`` is the element that the agent pointed at. ``command`` is given if it
    is sure to follow, so that the backend can get ready for it in the same call.
    """

    action: Action
    path: str | None = None
    handle: Any = None
    command: Command | None = None


@frozen
class Search:
    """Find the first of ``wanted`` whose target is ready, waiting up to ``timeout`` seconds.

    With ``stop_if_covered``, a covered target is reported without waiting that long, and with
    ``stop_if_settled``, an absent one as soon as the page has nothing more on its way.
    """

    wanted: tuple[Wanted, ...]
    values: Mapping[str, Value] = field(factory=dict)
    timeout: float = 10.0
    stop_if_covered: bool = False
    stop_if_settled: bool = False


@frozen
class Found:
    """The target of ``wanted[index]``. ``handle`` is the backend's own, and comes back to it.

    A backend with no elements gives the recorded point, and a detector says where that is now.
    The other fields say how the element and its surroundings read, for pins and checks, and
    ``streams`` which requests of a newly opened page were waited for in vain.
    """

    index: int = 0
    point: Point | None = None
    element: Element | None = None
    url: str = ""
    title: str = ""
    origin: str = ""
    handle: Any = None
    within: str = ""
    alternatives: str = ""
    page_text: str = ""
    text: str = ""
    held: bool = True
    streams: tuple[str, ...] = ()


@frozen
class NotFound:
    """Why no target is ready, in a person's words. It speaks of ``wanted[index]``."""

    cause: Literal["elsewhere", "absent", "ambiguous", "covered", "unready"]
    reason: str
    index: int = 0
    url: str = ""


@frozen
class Command:
    """One input. ``text`` is the action's argument with this run's values, secrets included.

    A backend with no elements acts at ``found.point``, and ends a drag at ``to.point``.
    The last fields are for a backend that follows an action's effects: whether it is being
    recorded, what is expected to follow, and which texts to look out for. ``press_only`` says that
    its target is known to go while the button is down. ``then`` is the search that is sure to
    follow if the input does nothing but its work. If it is ``unheard``, nobody will ask what is
    around its target.
    """

    verb: Verb
    found: Found | None = None
    text: str | None = field(default=None, repr=False)
    to: Found | None = None
    keys: bool = False
    last_key: bool = False
    secret: bool = False
    native_dialog: NativeDialog | None = field(default=None, repr=False)
    timeout: float = 10.0
    learn: bool = False
    timers: bool = False
    follow_tab: bool = False
    navigates: bool = False
    press_only: bool = False
    unheard: bool = False
    then: Search | None = field(default=None, repr=False)
    watch: tuple[str, ...] = ()
    streams: tuple[str, ...] = ()


class Browser(Protocol):
    """Something with a screen. With an async host, each method may be a coroutine function."""

    def observe(self, find: str | None = None) -> Observation | Awaitable[Observation]:
        """The screen as it is. With ``find``, a long outline is cut down to what has that text."""

    def locate(self, search: Search) -> Found | NotFound | Awaitable[Found | NotFound]:
        """Find a target without acting on it."""

    def perform(self, command: Command) -> Awaitable[None] | None:
        """Send real input. Raises ``ActionError`` if it could not be delivered."""

    def screenshot(self) -> bytes | Awaitable[bytes]:
        """The screen as a PNG, in the pixels that points are given in."""
