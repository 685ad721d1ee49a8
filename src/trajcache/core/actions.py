"""An action, the description of its target, and what must follow it.

Every text here that came from a page or an agent is a template (see ``core.templates``).
"""

from collections.abc import Iterable
from typing import Any, Literal

from attrs import field, frozen

from trajcache.core import templates
from trajcache.core.pictures import Picture, Point

Verb = Literal[
    # Input to a target.
    "click", "double_click", "right_click", "hover", "fill", "type", "select", "set_checked",
    "press", "drag", "upload", "scroll",
    # The browser itself.
    "goto", "back", "reload", "switch_tab", "close_tab",
    # Looking, with no input.
    "expect", "read", "depends_on",
    # A host's tool, and a step that only a model can answer.
    "tool", "judge",
]  # fmt: skip
LOOKING: frozenset[Verb] = frozenset({"expect", "read", "depends_on"})
SETTING: frozenset[Verb] = frozenset({"fill", "select", "set_checked"})
"""Verbs that state the whole value of a control."""
WITHOUT_A_TARGET: frozenset[Verb] = frozenset(
    {"goto", "back", "reload", "switch_tab", "close_tab", "tool", "judge"}
)
TARGET_OPTIONAL: frozenset[Verb] = frozenset({"press", "type", "scroll", "expect"})
_WITH_AN_ARGUMENT = "fill type select set_checked press upload goto switch_tab tool".split()

Kind = Literal[
    # Controls. A link, a tab, a menu item and a clickable span are all "button".
    "button", "field", "select", "checkbox", "radio", "option", "file",
    # Things to read.
    "text", "heading", "cell", "row", "list", "table", "message", "dialog", "region", "page",
    # A place on a screen that has no element there. Its coordinates are in the snapshot.
    "point",
]  # fmt: skip

Part = Literal["row", "column", "section", "dialog", "frame", "near"]


@frozen
class Anchor:
    """A whole text that must be found around the target (rule 3).

    ``column`` is where in its row the text stood: the header, or else a hint at its place.
    With ``loose``, the row or section need only contain the text, as in a hand-written locator.
    """

    part: Part
    text: str
    column: str = ""
    loose: bool = False


@frozen
class Target:
    """A description of one element (rule 1).

    ``name`` is a control's name, or the label of something that is read. ``icon`` is a signature of
    a nameless control's picture, or of a named picture's tooltip. ``within`` is the title of the
    section that it was in: it tells twins apart, and may be reworded, but the target may not have
    moved out of it. ``hint`` and ``row_hint`` are CSS selectors that help to find what has no
    words; they never overrule words.

    A choice by judgement (rule 6) has ``among``, the digest of how the alternatives read, and if
    several fit the description, its ``position`` among them.

    ``exact`` makes letter case count, ``plain`` allows an element that does not look clickable, and
    ``in_dialog`` is None in a target written by hand, which may be in one or not. ``role`` is the
    ARIA role, kept only to print the target as Playwright code. For something that is read,
    ``exact`` makes its ``hint`` required.
    """

    kind: Kind
    name: str = ""
    icon: str = ""
    anchors: tuple[Anchor, ...] = ()
    within: str = ""
    in_dialog: bool | None = None
    in_frame: bool = False
    hint: str = ""
    row_hint: str = ""
    among: str = ""
    position: int | None = None
    exact: bool = False
    plain: bool = False
    role: str = ""


Test = Literal["visible", "contains", "shows", "value", "count", "state", "url", "looks"]
State = Literal[
    "checked", "unchecked", "enabled", "disabled", "focused", "selected", "expanded", "collapsed"
]


@frozen
class Condition:
    """What a check expects of its target.

    - ``visible``: it is there. ``looks``: a point's surroundings look as they did.
    - ``contains``: its text has ``expected``, as whole words.
    - ``shows``: it, or a cell, item or line in it, reads exactly ``expected``.
    - ``value``, ``state``: a control's value, or one of ``State``.
    - ``count``: the number of rows or items in it.
    - ``url``: the page's address, less its origin, contains ``expected``. It needs no target.

    ``absent`` turns the test round.
    """

    test: Test
    expected: str = ""
    absent: bool = False


@frozen
class Write:
    """A request by which the app changed something. ``status`` is its class: 2 for 2xx."""

    method: str
    path: str
    status: int


@frozen
class Outcome:
    """What followed an action when it was recorded, and must follow again (rule 9).

    ``deferred`` says that the page finished its work on a timer or a socket, so a replay waits too.
    ``error`` says that a new error message appeared: otherwise none may. ``streams`` are the paths
    of requests that stayed open, and ``press_only`` that the target acted on the button going down.
    """

    path: str | None = None
    writes: tuple[Write, ...] = ()
    dialog: Literal["opened", "closed"] | None = None
    tab: Literal["opened", "closed"] | None = None
    download: bool = False
    shows: tuple[str, ...] = ()
    hides: tuple[str, ...] = ()
    error: bool = False
    deferred: bool = False
    streams: tuple[str, ...] = ()
    press_only: bool = False


@frozen
class NativeDialog:
    """The answer to a ``confirm`` or ``prompt``. With a ``question``, no other is accepted."""

    accept: bool = True
    question: str | None = None
    text: str | None = None


@frozen
class Snapshot:
    """The screen just before an action. In a playbook, ``url`` is a path pattern with no host.

    ``streams`` are the paths of requests that a newly opened page leaves open, such as long polls.
    """

    url: str = ""
    title: str = ""
    screenshot: Picture | None = None
    last_agent_thought: str = ""
    coordinates: Point | None = None
    custom_cache_detection_instructions: str | None = None
    streams: tuple[str, ...] = ()


@frozen
class Action:
    """One interaction. An action written by hand has no ``pre_check_snapshot``.

    ``argument`` by verb: the text (fill, type), the label (select), "on" or "off" (set_checked),
    the key (press), the file (upload), "dx,dy" (scroll), the address (goto; one that starts with
    "/" is on the app's origin), the tab's number from 0 (switch_tab), the tool's name (tool, with
    ``arguments``, whose strings are templates).

    ``to`` is where a drag ends; for a point, ``to_point`` is its recorded place. A ``read`` or a
    ``tool`` keeps its text as the value ``into`` for later actions; the ``read`` with none is a
    capture's answer, and its ``argument``, if any, is the text around the answer, as in
    ``Order {*} created``. ``keys`` types a fill key by key, and ``last_key`` only its last letter.

    Pins are digests: ``text_pin`` of what the target (depends_on) or the tool gave, and
    ``page_pin`` of all that could be read when the agent chose text that has no source (rule 7).
    """

    verb: Verb
    target: Target | None = None
    argument: str | None = None
    arguments: dict[str, Any] = field(factory=dict, hash=False)
    to: Target | None = None
    to_point: Point | None = None
    condition: Condition | None = None
    into: str | None = None
    keys: bool = False
    last_key: bool = False
    secret: bool = False
    native_dialog: NativeDialog | None = None
    text_pin: str = ""
    page_pin: str = ""
    outcome: Outcome = Outcome()
    pre_check_snapshot: Snapshot | None = None

    @property
    def lacks(self) -> str | None:
        """The field that its verb needs and that it does not have, as after a careless edit."""
        needs = {
            "target": self.verb not in (*WITHOUT_A_TARGET, *TARGET_OPTIONAL),
            "argument": self.verb in _WITH_AN_ARGUMENT,
            "condition": self.verb == "expect",
            "to": self.verb == "drag",
        }
        return next((f for f, needed in needs.items() if needed and getattr(self, f) is None), None)

    @property
    def is_at_a_point(self) -> bool:
        """Whether its target is known by its pixels alone."""
        return self.target is not None and self.target.kind == "point"

    @property
    def deciding_texts(self) -> list[str]:
        """The templates that decide what is acted on, typed or expected."""
        targets = [target for target in (self.target, self.to) if target]
        dialog = self.native_dialog or NativeDialog()
        texts = [
            *(
                text
                for target in targets
                for text in (target.name, *(a.text for a in target.anchors))
            ),
            None if self.verb == "tool" else self.argument,
            self.condition.expected if self.condition else None,
            dialog.question,
            dialog.text,
            *_strings_in(self.arguments),
        ]
        return [text for text in texts if text]

    @property
    def custom_prompt(self) -> str | None:
        """The text that replaces the model detector's default context for this action."""
        snapshot = self.pre_check_snapshot
        prompt = snapshot.custom_cache_detection_instructions if snapshot else None
        return prompt if prompt and prompt.strip() else None


def _strings_in(value: Any) -> list[str]:
    if isinstance(value, dict | list | tuple):
        items = value.values() if isinstance(value, dict) else value
        return [text for item in items for text in _strings_in(item)]
    return [value] if isinstance(value, str) else []


def names_in(actions: Iterable[Action]) -> set[str]:
    """The values that the actions refer to."""
    return {
        name
        for action in actions
        for text in action.deciding_texts
        for name in templates.names(text)
    }
