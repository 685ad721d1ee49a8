"""What a detector is asked, and what it answers."""

from typing import Literal

from attrs import field, frozen

from trajcache.core.actions import Action, Kind, Snapshot
from trajcache.core.pictures import Point
from trajcache.core.steps import StepKind


@frozen
class Element:
    """The one element that fits a target's description. ``around`` is the text that holds it."""

    kind: Kind
    name: str = ""
    around: tuple[str, ...] = ()


@frozen
class Difference:
    """One way in which things are not as they were recorded.

    - ``alternatives``: what the agent chose among reads differently (rule 6).
    - ``text``: what the agent declared that it relied on reads differently (rule 6).
    - ``page``: the page reads differently, and text with no source is to be typed (rule 7).
    - ``value``: a value that is never typed has changed (rule 8, for points).
    - ``section``: the section around the element has another title. This alone is harmless.
    """

    kind: Literal["alternatives", "text", "page", "value", "section"]
    reason: str


@frozen
class Comparison:
    """A recorded action beside the screen as it is now. It is plain data, with secrets masked.

    ``element`` is None where the action is at a point or has no target. ``current.screenshot`` is
    there if the detector sets ``needs_screenshot``. ``typed_at`` holds the recorded coordinates of
    the fields that this flow has typed values into: the screen is expected to differ there.
    ``trajectory`` (a digest) and ``number`` (from 1) say which action of the playbook this is.
    """

    step: str
    action: Action
    recorded: Snapshot = Snapshot()
    current: Snapshot = Snapshot()
    values: dict[str, str] = field(factory=dict)
    element: Element | None = None
    differences: tuple[Difference, ...] = ()
    typed_at: tuple[Point, ...] = ()
    kind: StepKind = "do"
    flow: str = ""
    trajectory: str = ""
    number: int = 1


@frozen
class Verdict:
    """A detector's answer. Only a hit acts. ``point`` is where a recorded point is now."""

    answer: Literal["hit", "miss", "unsure"]
    reason: str = ""
    point: Point | None = None

    @classmethod
    def hit(cls, reason: str = "", *, point: Point | None = None) -> Verdict:
        return cls("hit", reason, point)

    @classmethod
    def miss(cls, reason: str) -> Verdict:
        return cls("miss", reason)

    @classmethod
    def unsure(cls, reason: str, *, point: Point | None = None) -> Verdict:
        return cls("unsure", reason, point)

    @property
    def is_hit(self) -> bool:
        return self.answer == "hit"

    def __bool__(self) -> bool:
        return self.is_hit
