"""A model that follows scripts, and aims only at what the outline that it was sent shows."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from attrs import evolve

from trajcache.core import templates
from trajcache.core.errors import ModelError
from trajcache.core.model import Purpose, Reply, Request, ToolCall, Usage
from trajcache.testing import outline
from trajcache.testing.script import Call, Place
from trajcache.testing.transcript import Transcript, value_in

Answer = str | Reply | Callable[[Request], str | Reply]

_ANSWERS: dict[Purpose, Answer] = {
    "review": "A scripted model approves every replay.\nVERDICT: YES",
    "detector": "UNSURE: a scripted model cannot judge a screen",
    "report": "This report was written by a scripted model.",
}
_SEARCHES = ("look", "wait", "wait")
"""What it tries, in order, before it gives up on a target."""


class ScriptedModel:
    """A stand-in for a language model, for tests and demonstrations.

    ``scripts`` maps a step, with ``{placeholders}`` for whatever varies, to the calls that do it
    (see ``trajcache.testing.script``). It makes one call a turn and then says ``done``. After a
    partial replay it goes on from where that stopped. It fails the step if it has no script, if a
    target is missing or ambiguous, or if a call gives an error.

    ``replies`` answers by a request's purpose: a text, a ``Reply``, a function of the request, or
    a list of those to give in order, the last for ever. By default it approves each review, and is
    unsure as a detector. ``requests`` holds all that it was asked. Each call costs ``cost``.
    """

    name = "scripted"

    def __init__(
        self,
        scripts: Mapping[str, Sequence[Call]] | None = None,
        *,
        replies: Mapping[Purpose, Answer | list[Answer]] | None = None,
        cost: float | None = 0.0,
    ) -> None:
        self.scripts = dict(scripts or {})
        self.replies = {**_ANSWERS, **(replies or {})}
        self.cost = cost
        self.requests: list[Request] = []

    def __repr__(self) -> str:
        return "ScriptedModel()"

    def complete(self, request: Request) -> Reply:
        self.requests.append(request)
        reply = self._fixed(request) if request.purpose in self.replies else self._next(request)
        return evolve(
            reply,
            model=reply.model or self.name,
            cost=self.cost if reply.cost is None else reply.cost,
            usage=_estimate(request, reply) if reply.usage == Usage() else reply.usage,
        )

    def _fixed(self, request: Request) -> Reply:
        answer = self.replies[request.purpose]
        if isinstance(answer, list):
            asked = sum(earlier.purpose == request.purpose for earlier in self.requests)
            answer = answer[min(asked, len(answer)) - 1]
        given = answer(request) if callable(answer) else answer
        return Reply(given) if isinstance(given, str) else given

    def _next(self, request: Request) -> Reply:
        if (heard := Transcript.of(request)) is None:
            raise ModelError(
                "ScriptedModel was asked about something other than a step. "
                f"Give it replies={{{request.purpose!r}: ...}}."
            )
        for step in sorted(self.scripts, key=_wording, reverse=True):
            if (values := _values_in(heard, step)) is not None:
                return Reply(tool_calls=(_Turn(self.scripts[step], values, heard).call(),))
        reason = f'the scripted model has no script for "{heard.instruction}"'
        return Reply(tool_calls=(ToolCall("fail", "fail", {"reason": reason}),))


def _wording(step: str) -> int:
    return sum(len(part) for part in templates.parse(step) if isinstance(part, str))


def _values_in(heard: Transcript, step: str) -> dict[str, str] | None:
    """The values with which ``step`` reads as the instruction. A secret's is its placeholder."""
    parts = templates.parse(" ".join(step.split()))
    names = [part.name for part in parts if not isinstance(part, str)]
    for known in (heard.values, {}):
        pattern = "".join(
            r"\s+".join(map(re.escape, part.split(" ")))
            if isinstance(part, str)
            else f"({re.escape(known[part.name]) if part.name in known else '.*?'})"
            for part in parts
        )
        if found := re.fullmatch(rf"\s*{pattern}\s*", heard.instruction, re.DOTALL):
            return heard.values | dict(zip(names, found.groups(), strict=True))
    return None


class _Turn:
    """The next call of a script. Call ids hold its progress, so the model itself keeps none."""

    def __init__(self, script: Sequence[Call], values: dict[str, str], heard: Transcript) -> None:
        self._script = script
        self._values = values
        self._heard = heard
        self._index = self._after_replay()
        self._searches = 0
        for result in heard.results:
            _, _, role, index = result.call_id.split("_")
            self._searches = self._searches + 1 if role == "search" else 0
            self._index = int(index) + (role == "script")
            if role == "script" and (into := script[int(index)].into):
                values[into] = value_in(result)

    def call(self) -> ToolCall:
        last = self._heard.results[-1] if self._heard.results else None
        if last and last.is_error and self._script:
            error = last.text.split("\n\n")[0].removeprefix("Error: ")
            return self._made("end", "fail", reason=error)
        while self._index < len(self._script):
            call = self._script[self._index]
            found = {name: self._found(place) for name, place in call.places.items()}
            if not (unclear := [name for name, refs in found.items() if len(refs) != 1]):
                aims = {name: refs[0] for name, refs in found.items()}
                return self._made("script", call.tool, **self._arguments(call) | aims)
            if found[unclear[0]] or not call.optional:
                return self._search(call.places[unclear[0]], len(found[unclear[0]]))
            self._index += 1
        return self._made("end", "done")

    def _after_replay(self) -> int:
        index = 0
        for sentence in self._heard.replayed:
            rest = range(index, len(self._script))
            fitting = (i for i in rest if not self._script[i].optional or self._says(sentence, i))
            index = next(fitting, len(self._script)) + 1
        return index

    def _says(self, sentence: str, index: int) -> bool:
        names = (name for place in self._script[index].places.values() for name in place.names)
        return any(f"'{self._filled(name)}".casefold() in sentence.casefold() for name in names)

    def _found(self, place: Place) -> list[str]:
        if place.at:
            return [f"{place.at[0]},{place.at[1]}"]
        nodes = outline.parse(self._heard.outline)
        picked = outline.pick(nodes, place.names, place.likely_kinds, place.where, self._values)
        return [*dict.fromkeys(node.ref for node in picked)]

    def _search(self, place: Place, fits: int) -> ToolCall:
        if not fits and self._heard.optional and not self._index:
            return self._made("end", "done")
        if fits or self._searches == len(_SEARCHES):
            count = f"{fits} things" if fits else "nothing"
            reason = f"the scripted model finds {count} on the page for {self._filled(str(place))}"
            return self._made("end", "fail", reason=reason)
        if _SEARCHES[self._searches] == "wait":
            return self._made("search", "wait", seconds=0.5)
        words = place.where.get("row") or next(iter(place.names), "")
        return self._made("search", "look", find=self._filled(words.partition("{*}")[0]))

    def _arguments(self, call: Call) -> dict[str, Any]:
        aim = [name for place in call.places.values() for name in place.names[:1]]
        intent = " ".join((call.tool.replace("_", " ").capitalize(), *aim))
        return {k: self._filled(v) for k, v in ({"intent": intent} | call.arguments).items()}

    def _filled(self, value: Any) -> Any:
        return templates.show(value, self._values) if isinstance(value, str) else value

    def _made(self, role: str, tool: str, /, **arguments: Any) -> ToolCall:
        return ToolCall(f"call_{len(self._heard.results)}_{role}_{self._index}", tool, arguments)


def _estimate(request: Request, reply: Reply) -> Usage:
    """Four characters to a token."""
    return Usage(len(repr(request)) // 4, len(reply.text + repr(reply.tool_calls)) // 4 + 1)
