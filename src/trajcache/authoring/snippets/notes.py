"""What a replay requires that Playwright code cannot say.

Each requirement is shown in a comment. Deleting it from the comment drops the requirement, so
nothing that makes a replay miss is out of an editor's reach.
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from attrs import evolve

from trajcache.authoring.snippets.texts import quoted
from trajcache.core.actions import Action
from trajcache.core.playbook import Trajectory

LEAD = "Replay needs: "

type Note[T] = tuple[str, Callable[[T], T]]
"""A requirement's words, and how to drop it."""


def _without(part: str, **changes: Any) -> Callable[[Any], Any]:
    def drop(whole: Any) -> Any:
        inner = getattr(whole, part)
        return evolve(whole, **{part: evolve(inner, **changes)}) if inner else whole

    return drop


def _less(part: str, field: str, item: object) -> Callable[[Any], Any]:
    def drop(whole: Any) -> Any:
        rest = tuple(other for other in getattr(getattr(whole, part), field, ()) if other != item)
        return _without(part, **{field: rest})(whole)

    return drop


def of_action(action: Action) -> Iterator[Note[Action]]:
    target, outcome = action.target, action.outcome
    if target:
        if target.within and not target.within.startswith("("):
            yield f"under {quoted(target.within)}", _without("target", within="")
        if target.in_dialog and not any(anchor.part == "dialog" for anchor in target.anchors):
            yield "in a dialog", _without("target", in_dialog=None)
        for anchor in target.anchors:
            if anchor.part == "frame" or (anchor.part == "column" and target.kind != "cell"):
                yield (
                    f"in the {anchor.part} {quoted(anchor.text)}",
                    _less("target", "anchors", anchor),
                )
        if target.among:
            yield "the alternatives as recorded", _without("target", among="")
    if action.text_pin:
        yield "this text as recorded", partial(evolve, text_pin="")
    if action.page_pin:
        yield "the page as recorded", partial(evolve, page_pin="")
    if outcome.dialog:
        yield f"then a dialog {outcome.dialog}", _without("outcome", dialog=None)
    if outcome.tab == "closed":
        yield "then the tab closed", _without("outcome", tab=None)
    for text in outcome.shows:
        yield f"then {quoted(text)} shown", _less("outcome", "shows", text)
    for text in outcome.hides:
        yield f"then {quoted(text)} gone", _less("outcome", "hides", text)
    if outcome.error:
        yield "then an error message", _without("outcome", error=False)


def of_trajectory(trajectory: Trajectory) -> Iterator[Note[Trajectory]]:
    if trajectory.start.path is not None:
        yield f"to start at {quoted(trajectory.start.path)}", _without("start", path=None)
    if trajectory.start.dialog is not None:
        yield f"to start in {quoted(trajectory.start.dialog)}", _without("start", dialog=None)
    for pin in trajectory.pins:

        def unpin(whole: Trajectory, name: str = pin.name) -> Trajectory:
            return evolve(whole, pins=tuple(other for other in whole.pins if other.name != name))

        yield f"{quoted('{' + pin.name + '}')} as recorded", unpin


def comment[T](notes: Iterator[Note[T]]) -> list[str]:
    """The comment's line, or no line."""
    words = "; ".join(text for text, _ in notes)
    return [f"# {LEAD}{words}"] if words else []


def as_left[T](thing: T, notes: Iterator[Note[T]], comments: str) -> T:
    """``thing`` without the requirements that are no longer in its comments."""
    for text, drop in notes:
        if text not in comments:
            thing = drop(thing)
    return thing
