"""Where a frame lies on the page, and the text that holds it."""

from typing import Any

from attrs import frozen

from trajcache.browsers.script import DocumentReplaced, Script
from trajcache.browsers.wire import PlaywrightError, result_of


@frozen
class Placement:
    """``x`` and ``y`` turn the frame's coordinates into the page's.

    ``reference`` is its element.
    """

    x: float = 0
    y: float = 0
    around: tuple[str, ...] = ()
    shown: bool = True
    clear: bool = True
    scrolled: bool = False
    reference: str = ""


async def placement(
    script: Script, frame: Any, point: tuple[float, float] | None = None
) -> Placement:
    """With a ``point`` in the frame, also bring it into view and see that nothing covers it."""
    parent = frame.parent_frame
    if parent is None:
        return Placement()
    try:
        element = await result_of(frame.frame_element())
        here = (await script.call_on(element, parent, "frame", point=point)).result
        await result_of(element.dispose())
    except PlaywrightError as error:
        raise DocumentReplaced from error
    x, y = here["origin"]
    outer = await placement(script, parent, point and (point[0] + x, point[1] + y))
    return Placement(
        x + outer.x,
        y + outer.y,
        (*here["around"], *outer.around),
        here["shown"] and outer.shown,
        here["clear"] and outer.clear,
        here["scrolled"] or outer.scrolled,
        here["reference"],
    )
