"""Finding out what an agent pointed at: a locator, an element reference or a point."""

import re
import time
from contextlib import suppress
from typing import Any

import attrs

from trajcache.browsers.frames import placement
from trajcache.browsers.locating import Handle
from trajcache.browsers.script import Answer, DocumentReplaced, gone
from trajcache.browsers.tabs import Tabs
from trajcache.browsers.wire import PlaywrightError, is_playwright, result_of
from trajcache.core.actions import Anchor, Condition, Target, Verb
from trajcache.core.elements import Survey, Terms
from trajcache.core.errors import ActionError, TargetMissing, first_line
from trajcache.core.pictures import Point

_REFERENCE = re.compile(r"\[?(?:f(\d+))?(e\d+)\]?")


def survey_from(result: dict[str, Any], frame: Any, url: str) -> Survey:
    """What the page's script said of an element in ``frame``."""
    target = result.get("target")
    if target:
        anchors = tuple(Anchor(**anchor) for anchor in target.get("anchors", ()))
        known: dict[str, Any] = {
            key: value for key, value in target.items() if key in attrs.fields_dict(Target)
        }
        known.update(anchors=anchors, in_frame=frame.parent_frame is not None)
        target = Target(**known)
    return Survey(
        target,
        handle=Handle(frame, result["reference"]),
        url=url,
        alternatives=result.get("alternatives"),
        stale=tuple(result["stale"]),
        condition=Condition(**result["condition"]) if "condition" in result else None,
        vacuous=result.get("vacuous", False),
        pointed=Handle(frame, result["pointed"]) if "pointed" in result else None,
        password=result["password"],
        keys=result["keys"],
        last_key=not result["keys"],
        options=tuple(result["options"]) if result["native"] else None,
        page_text=result.get("page_text", ""),
    )


class Surveyor:
    """``frames`` are those of the last observation, which references such as ``f1e3`` count in."""

    def __init__(self, tabs: Tabs) -> None:
        self.frames: list[Any] = []
        self._tabs = tabs

    async def survey(
        self, pointer: Any, verb: Verb, terms: Terms, condition: Condition | None, timeout: float
    ) -> Survey:
        deadline = time.monotonic() + timeout
        about = {
            "verb": verb,
            "terms": attrs.asdict(terms),
            "condition": condition and attrs.asdict(condition),
        }
        while True:
            with suppress(DocumentReplaced):
                await self._tabs.script.call(
                    self._tabs.live().main_frame, "state", wait=timeout * 1000
                )
                frame, answer = await self._ask(
                    pointer, about, max(deadline - time.monotonic(), 0.05)
                )
                result = answer.result
                if result.get("missing") and isinstance(pointer, tuple | list):
                    point = Point(round(pointer[0]), round(pointer[1]))
                    return Survey(Target("point"), point=point, url=self._tabs.live().url)
                if result.get("missing") and isinstance(pointer, str):
                    raise ActionError(
                        f"{pointer} is no longer on the page. Look at the page again."
                    )
                if "reference" in result:
                    return await self._survey_of(frame, result, verb)
            if time.monotonic() > deadline:
                raise TargetMissing("That element is not visible.")
            await self._tabs.wire.sleep(0.03)

    async def source_of(self, text: str, into: Survey, terms: Terms) -> Survey | None:
        frame = into.handle.frame if into.handle else self._tabs.live().main_frame
        reference = into.handle.reference if into.handle else ""
        with suppress(DocumentReplaced):
            answer = await self._tabs.script.call(
                frame, "source", text=text, handle=reference, terms=attrs.asdict(terms)
            )
            if answer.result and answer.result.get("target"):
                return await self._survey_of(frame, answer.result, "read")
        return None

    async def _with_outer(self, frame: Any, about: dict[str, Any]) -> dict[str, Any]:
        around = (await placement(self._tabs.script, frame)).around
        return about | {"terms": about["terms"] | {"outer": around}}

    async def _ask(self, pointer: Any, about: dict[str, Any], timeout: float) -> tuple[Any, Answer]:
        script, frame = self._tabs.script, self._tabs.live().main_frame
        if is_playwright(pointer, "Locator") or is_playwright(pointer, "ElementHandle"):
            return await self._ask_by_locator(pointer, about, timeout)
        if isinstance(pointer, str):
            named = _REFERENCE.fullmatch(pointer.strip())
            if not named or int(named[1] or 0) > len(self.frames):
                raise ActionError(
                    f"{pointer!r} is not an element reference. A target is a reference from "
                    'observe(), such as "e12", a Playwright locator, or a point (x, y).'
                )
            frame = self.frames[int(named[1]) - 1] if named[1] else frame
            about = await self._with_outer(frame, about) | {"reference": named[2]}
            return frame, await script.call(frame, "survey", **about)
        if pointer is not None and not (
            isinstance(pointer, tuple | list)
            and [isinstance(n, int | float) for n in pointer] == [True, True]
        ):
            raise ActionError(
                f"A target is a locator, a reference or a point, not {type(pointer).__name__}."
            )
        while True:
            place = await placement(script, frame)
            point = pointer and (pointer[0] - place.x, pointer[1] - place.y)
            answer = await script.call(
                frame, "survey", point=point, **await self._with_outer(frame, about)
            )
            if "frame" not in answer.result:
                return frame, answer
            inner = [
                f
                for f in frame.child_frames
                if (await placement(script, f)).reference == answer.result["frame"]
            ]
            if not inner:
                raise DocumentReplaced
            frame = inner[0]

    async def _ask_by_locator(
        self, locator: Any, about: dict[str, Any], timeout: float
    ) -> tuple[Any, Answer]:
        element = locator
        try:
            if is_playwright(locator, "Locator"):
                element = await result_of(locator.element_handle(timeout=timeout * 1000))
            frame = await result_of(element.owner_frame())
        except PlaywrightError as error:
            if self._tabs.current.is_closed():
                raise gone(error) from None
            if "Timeout" in first_line(error):
                advice = (
                    " To expect absence, give the place and the text." if about["condition"] else ""
                )
                raise TargetMissing(f"No element fits that locator.{advice}") from None
            raise ActionError(first_line(error)) from None
        if frame is None:
            raise DocumentReplaced
        if frame.page in self._tabs.open:
            self._tabs.current = frame.page
        answer = await self._tabs.script.call_on(
            element, frame, "survey", **await self._with_outer(frame, about)
        )
        if element is not locator:
            with suppress(PlaywrightError):
                await result_of(element.dispose())
        return frame, answer

    async def _survey_of(self, frame: Any, result: dict[str, Any], verb: Verb) -> Survey:
        survey = survey_from(result, frame, self._tabs.live().url)
        if verb != "fill" or survey.keys:
            return attrs.evolve(survey, last_key=False)
        keys, delegated = await self._key_listeners(frame, result["reference"])
        return attrs.evolve(survey, keys=keys, last_key=delegated and not keys)

    async def _key_listeners(self, frame: Any, reference: str) -> tuple[bool, bool]:
        """Whether the field, and whether anything around it, listens to keys.

        Only Chromium can tell. Elsewhere every key is typed, which is slower and always right.
        """
        listeners = await self._tabs.script.inspect(frame, "keyListeners", handle=reference)
        return (listeners["own"], listeners["delegated"]) if listeners else (True, False)
