"""Waiting for a target, in the page or in its frames."""

import time
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from attrs import define, evolve, frozen

from trajcache.browsers.frames import placement
from trajcache.browsers.opening import Opening, adopt_earlier_requests
from trajcache.browsers.script import Answer, DocumentReplaced
from trajcache.browsers.tabs import Tabs
from trajcache.browsers.wire import result_of
from trajcache.core import templates
from trajcache.core.actions import LOOKING, Snapshot, Target
from trajcache.core.addresses import path_fits, path_of
from trajcache.core.browser import Command, Found, NotFound, Search, Wanted
from trajcache.core.comparison import Element
from trajcache.core.pictures import Point
from trajcache.core.secrets import Value, reveal

_SLICE = 0.25
"""Seconds that one call waits in the page before the network and the clock are looked at again."""
_GRACE = 1.0
"""Seconds for which a page that is doing nothing visible may still be about to."""


@define
class Handle:
    """An element, by its frame and reference. ``prepared`` is set once its guard is up."""

    frame: Any
    reference: str
    target: dict[str, Any] | None = None
    at: tuple[float, float] = (0, 0)
    prepared: dict[str, Any] | None = None


@frozen
class Ahead:
    """A target that was found in the last call of the action before it."""

    want: dict[str, Any]
    answer: Answer


def rendered(target: Target, values: Mapping[str, Value]) -> dict[str, Any]:
    """A target as the page's script takes it: patterns with this run's values in them."""
    fields = {
        "kind": target.kind,
        "name": templates.pattern(target.name, values),
        "valued": bool(templates.names(target.name)),
        "icon": target.icon,
        "within": templates.pattern(target.within, values),
        "hint": target.hint,
        "row_hint": target.row_hint,
        "among": target.among,
        "exact": target.exact,
        "plain": target.plain,
        "anchors": [
            {
                "part": anchor.part,
                "text": templates.pattern(anchor.text, values),
                "column": templates.pattern(anchor.column, values),
                "loose": anchor.loose,
            }
            for anchor in target.anchors
        ],
    }
    given = {"position": target.position, "in_dialog": target.in_dialog}
    return {k: v for k, v in fields.items() if v} | {
        k: v for k, v in given.items() if v is not None
    }


def timer_rounds(command: Command) -> int:
    """A recording waits longer, lest a late save be taken for the next action's outcome."""
    return (2 if command.learn else 1) if command.timers else 0


def preparation(command: Command) -> dict[str, Any]:
    """What the page needs to get ready for a command. Text to be typed is not among it."""
    typed = command.learn and command.verb in ("fill", "type") and not command.secret
    return {
        "timers": timer_rounds(command),
        "watch": command.watch,
        "typed": command.text if typed else "",
        "text": command.text if command.verb in ("select", "set_checked") else "",
    }


def want_of(wanted: Wanted, values: Mapping[str, Value]) -> dict[str, Any]:
    action = wanted.action
    target = rendered(action.target, values) if action.target else {"kind": "page"}
    if wanted.handle:
        target = {"kind": target["kind"], "reference": wanted.handle.reference}
    want: dict[str, Any] = {
        "target": target,
        "verb": action.verb,
        "page_text": bool(action.page_pin),
    }
    if action.verb == "select":
        want["text"] = templates.render(action.argument or "", values)
    if condition := action.condition:
        expected = templates.pattern(condition.expected, {k: reveal(v) for k, v in values.items()})
        want["condition"] = {
            "test": condition.test,
            "expected": expected,
            "absent": condition.absent,
        }
    if wanted.command and action.verb not in LOOKING:
        want["prepare"] = preparation(wanted.command)
        want["unheard"] = wanted.command.unheard
    return want


def _rests_on_everything(wanted: Wanted) -> bool:
    """Whether a page that has not finished loading could give a wrong answer, not just none."""
    condition = wanted.action.condition
    if condition is None:
        return wanted.action.verb in LOOKING
    return condition.absent or condition.test == "count"


class Locating:
    """One search."""

    def __init__(self, tabs: Tabs, search: Search) -> None:
        self._tabs = tabs
        self._search = search
        self._wants = [want_of(wanted, search.values) for wanted in search.wanted]
        self._paths = [w.path and templates.pattern(w.path, search.values) for w in search.wanted]
        streams = [
            templates.pattern(path, search.values)
            for wanted in search.wanted
            for path in (wanted.action.pre_check_snapshot or Snapshot()).streams
        ]
        self._opening = Opening(tabs, streams)
        self._began = time.monotonic()
        self._hovered = 0.0
        self._looks = 0
        self._scrolling = False
        self._hopeless = False

    @property
    def _elapsed(self) -> float:
        return time.monotonic() - self._began

    async def result(self, ahead: Ahead | None = None) -> Found | NotFound:
        search, traffic = self._search, self._tabs.traffic
        if ahead and self._wants == [ahead.want] and self._is_here(0, ahead.answer.url):
            page = self._tabs.live()
            if found := await self._read(page, page.main_frame, [0], ahead.answer):
                return found
        await self._let_it_open()
        quiet = any(map(_rests_on_everything, search.wanted))
        while quiet and traffic.awaited(any_cause=True) and self._elapsed < search.timeout:
            await self._tabs.wire.wait(_SLICE)
        url = self._tabs.live().url
        while True:
            await self._let_it_open()
            last = self._elapsed >= search.timeout
            try:
                outcome, url = await self._look(url, last)
            except DocumentReplaced:
                outcome, url = None, self._tabs.live().url
                await self._tabs.wire.wait(0.01)
            if outcome is None:
                if self._elapsed > search.timeout + _GRACE:
                    return NotFound("unready", "the page keeps loading", url=url)
            elif isinstance(outcome, Found):
                loading = quiet and not last and traffic.awaited(any_cause=True)
                if loading:
                    await self._tabs.wire.wait(_SLICE)
                elif (outcome.held or last) and not self._opening.goes_on():
                    return evolve(outcome, streams=traffic.long_polls())
            elif self._scrolling and self._elapsed < search.timeout * 3:
                continue
            elif last or self._hopeless or self._stops_early(outcome):
                return outcome

    async def _let_it_open(self) -> None:
        """The time that this takes is not the search's own."""
        began = time.monotonic()
        await self._opening.end()
        self._began += time.monotonic() - began

    def _stops_early(self, outcome: NotFound) -> bool:
        if outcome.cause == "covered":
            return self._search.stop_if_covered
        settled = not self._tabs.traffic.awaited(any_cause=True)
        if outcome.cause == "elsewhere" and not self._search.stop_if_settled:
            return settled and self._elapsed > 2 * _GRACE
        return self._search.stop_if_settled and outcome.cause in ("absent", "elsewhere") and settled

    async def _look(self, url: str, last: bool) -> tuple[Found | NotFound | None, str]:
        """One slice of waiting. It gives None if the page is between two places."""
        page = self._tabs.live()
        here = [i for i in range(len(self._wants)) if self._is_here(i, url)]
        framed = [i for i in here if self._is_framed(i)]
        top = [i for i in here if i not in framed]
        failure: Found | NotFound | None = None
        for index in framed:
            failure = await self._look_in_frames(page, index, last)
            if isinstance(failure, Found) and failure.held:
                return failure, url
        brief = last or framed or self._search.stop_if_settled or self._search.stop_if_covered
        wait = 0 if brief and not self._looks else min(_SLICE, self._search.timeout - self._elapsed)
        if not top:
            answer = await self._tabs.script.call(page.main_frame, "state", wait=40, until="change")
            if answer.url != url or answer.result["leaving"] or answer.result["loading"]:
                return None, answer.url
            reason = f"the page is {path_of(url)}"
            return failure or NotFound("elsewhere", reason, url=url), url
        traffic = self._tabs.traffic
        unheard, traffic.has_heard_all = not traffic.has_heard_all, True
        answer = await self._ask(page.main_frame, top, wait, last, url=url, unheard_so_far=unheard)
        cause = answer.result.get("cause")
        if cause == "opening":
            self._looks = 0
            await adopt_earlier_requests(self._tabs)
        if cause == "leaving":
            await self._tabs.wire.wait(0.05)
            if self._elapsed > _GRACE and not self._tabs.traffic.awaited(any_cause=True):
                await self._tabs.script.call(page.main_frame, "state", until="stay")
        if cause in ("leaving", "moved", "opening"):
            return None, answer.url
        return await self._read(page, page.main_frame, top, answer), answer.url

    def _is_here(self, index: int, url: str) -> bool:
        path = self._paths[index]
        return not path or path_fits(path, url)

    def _is_framed(self, index: int) -> bool:
        wanted = self._search.wanted[index]
        if wanted.handle:
            return wanted.handle.frame.parent_frame is not None
        return bool(wanted.action.target and wanted.action.target.in_frame)

    async def _ask(
        self, frame: Any, indexes: list[int], wait: float, last: bool, **more: Any
    ) -> Answer:
        self._looks += 1
        wants = more.pop("wants", None) or [self._wants[i] for i in indexes]
        search = self._search
        return await self._tabs.script.call(
            frame,
            "locate",
            wanted=wants,
            wait=max(wait, 0) * 1000,
            first=self._looks == 1,
            patient=self._elapsed < min(_GRACE, search.timeout),
            may_hover=not self._hovered or self._elapsed - self._hovered > _GRACE,
            may_scroll=self._elapsed > _SLICE / 2 and not search.stop_if_settled,
            explain=last or search.stop_if_settled,
            **more,
        )

    async def _look_in_frames(self, page: Any, index: int, last: bool) -> Found | NotFound | None:
        wanted = self._search.wanted[index]
        fitting: list[tuple[Any, dict[str, Any], Answer]] = []
        failure = NotFound("absent", "no frame has it", index, page.url)
        for frame in [wanted.handle.frame] if wanted.handle else page.frames[1:]:
            with suppress(DocumentReplaced):
                if not frame.url or not (place := await placement(self._tabs.script, frame)).shown:
                    continue
                want: dict[str, Any] = {**self._wants[index], "prepare": None}
                want["target"] = {**want["target"], "outer": place.around}
                answer = await self._ask(frame, [index], 0, last, wants=[want], limit=2)
                if answer.result.get("cause") != "absent" or answer.result.get("hover"):
                    fitting.append((frame, want["target"], answer))
                elif not failure.reason.startswith("the "):
                    failure = evolve(failure, reason=answer.result.get("reason") or failure.reason)
        ready = [
            each for each in fitting if "page is still" not in each[2].result.get("reason", "")
        ]
        if len(ready) > 1:
            return NotFound("ambiguous", f"{len(ready)} frames have it", index, page.url)
        if not ready or ready[0][2].result.get("cause") == "leaving":
            return failure
        frame, target, answer = ready[0]
        outcome = await self._read(page, frame, [index], answer)
        if isinstance(outcome, Found):
            outcome.handle.target = target
        return outcome

    async def _read(
        self, page: Any, frame: Any, indexes: list[int], answer: Answer
    ) -> Found | NotFound | None:
        result = answer.result
        index = indexes[result["index"]]
        action = self._search.wanted[index].action
        self._scrolling, self._hopeless = result.get("scrolling"), result.get("hopeless")
        spot = result.get("hover") if "handle" not in result else result
        x, y = (spot["x"], spot["y"]) if spot else (0, 0)
        if spot and frame.parent_frame:
            place = await placement(
                self._tabs.script, frame, None if action.verb in LOOKING else (x, y)
            )
            x, y = x + place.x, y + place.y
            if not place.clear:
                return NotFound("covered", "its frame is covered", index, page.url)
            if place.scrolled or result.get("scrolled"):
                # The browser routes input to frames by what it last painted.
                await self._tabs.script.call(page.main_frame, "state", until="frame")
                await self._tabs.script.call(page.main_frame, "state", until="frame")
        if "handle" not in result:
            if spot and (not self._hovered or self._elapsed - self._hovered > _GRACE):
                self._hovered = self._elapsed
                await result_of(page.mouse.move(x, y))
                return None
            return NotFound(result["cause"], result.get("reason", ""), index, page.url)
        prepared = result if "readiness" in result else None
        target = action.target
        return Found(
            index=index,
            point=Point(round(x), round(y)),
            element=target and Element(target.kind, result["name"], tuple(result["around"])),
            url=page.url if frame.parent_frame else answer.url,
            title=answer.title,
            origin=answer.origin,
            handle=Handle(frame, result["handle"], self._wants[index]["target"], (x, y), prepared),
            within=result["within"],
            alternatives=result["alternatives"],
            page_text=result["page_text"],
            text=result.get("text", ""),
            held=result["held"],
        )
