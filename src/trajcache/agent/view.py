"""The page as the model sees it."""

import io
import math

from attrs import frozen

from trajcache.agent.prompts import quoted
from trajcache.core.browser import Observation
from trajcache.core.pictures import Picture
from trajcache.core.task import AgentTask

_LONGEST_OUTLINE = 60_000
_LONGEST_EDGE = 1568
_MOST_PIXELS = 1_150_000
"""Providers shrink a larger picture without saying so, and the model's points are then wrong."""


@frozen
class View:
    """``scale`` is the size of ``picture`` over that of the screen."""

    text: str
    picture: Picture | None
    scale: float

    @classmethod
    def of(cls, seen: Observation, *, picture_wanted: bool = False) -> View:
        scale = _scale(seen.width, seen.height)
        size = round(seen.width * scale), round(seen.height * scale)
        lines = [f"address: {quoted(seen.url[:500])}"] if seen.url else []
        if seen.title:
            lines.append(f"title: {quoted(seen.title[:200])}")
        if len(seen.tabs) > 1:
            lines += [f"tab {number}: {quoted(tab[:200])}" for number, tab in enumerate(seen.tabs)]
        if seen.picture and seen.width:
            lines.append(f"picture: {size[0]} by {size[1]} pixels")
        elif (picture_wanted or seen.pixels_only) and not seen.picture:
            lines.append("picture: withheld, because a secret can be read on the screen")
        if not seen.pixels_only:
            lines.append(_shortened(seen.text).replace("</", "<\\/") or "(nothing)")
        picture = _resized(seen.picture, size) if seen.picture and scale < 1 else seen.picture
        return cls("\n".join(("<page>", *lines, "</page>")), picture, scale)

    def after(self, text: str) -> tuple[str | Picture, ...]:
        """The parts of a message that says ``text`` and then shows this."""
        said = f"{text}\n\n{self.text}"
        return (said, self.picture) if self.picture else (said,)


async def first_look(task: AgentTask) -> Observation:
    """The page, with a picture only if it has no outline."""
    seen = await task.observe()
    return await task.observe(picture=True) if seen.pixels_only and not seen.picture else seen


def _shortened(outline: str) -> str:
    if len(outline) <= _LONGEST_OUTLINE:
        return outline
    kept = outline[:_LONGEST_OUTLINE].rsplit("\n", 1)[0]
    return f"{kept}\n(The outline is cut short here.)"


def _scale(width: int, height: int) -> float:
    if not width or not height:
        return 1.0
    return min(1.0, _LONGEST_EDGE / max(width, height), math.sqrt(_MOST_PIXELS / (width * height)))


def _resized(picture: Picture, size: tuple[int, int]) -> Picture:
    from PIL import Image

    if (data := picture.read()) is None:
        return picture
    smaller = io.BytesIO()
    Image.open(io.BytesIO(data)).resize(size, Image.Resampling.LANCZOS).save(smaller, "PNG")
    return Picture.of(smaller.getvalue())
