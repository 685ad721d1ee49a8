"""What the built-in agent has told a model so far, read back from the request alone."""

import json
import re
from contextlib import suppress

from attrs import frozen

from trajcache.core.model import Request, ToolResult, UserMessage

_STEP = re.compile(r'^<step kind="\w+">\n(.*?)\n</step>$', re.DOTALL | re.MULTILINE)
_VALUE = re.compile(r'^(\S+) = (".*")$', re.MULTILINE)
_RESULT = re.compile(r"Result: (.*)")


@frozen
class Transcript:
    """``outline`` is the newest one. ``results`` are the answers to the model's calls, in order."""

    instruction: str
    values: dict[str, str]
    optional: bool
    replayed: tuple[str, ...]
    outline: str
    results: tuple[ToolResult, ...]

    @classmethod
    def of(cls, request: Request) -> Transcript | None:
        """None if the request is not about a step."""
        texts = [
            part
            for message in request.messages
            if isinstance(message, UserMessage | ToolResult)
            for part in (message.parts if isinstance(message, UserMessage) else (message.text,))
            if isinstance(part, str)
        ]
        if not texts or not (step := _STEP.search(texts[0])):
            return None
        briefing = texts[0][step.end() :].partition("\n<page>\n")[0]
        return cls(
            instruction=step[1],
            values={k: json.loads(v) for k, v in _VALUE.findall(_between("values", briefing))},
            optional="This step is optional." in briefing,
            replayed=tuple(line[2:] for line in _between("replayed", briefing).splitlines()),
            outline=next(filter(None, (_between("page", text) for text in reversed(texts))), ""),
            results=tuple(m for m in request.messages if isinstance(m, ToolResult)),
        )


def value_in(result: ToolResult) -> str:
    """What a ``read`` or a host's tool returned."""
    with suppress(ValueError):
        if found := _RESULT.match(result.text):
            return str(json.loads(found[1]))
    return ""


def _between(tag: str, text: str) -> str:
    found = re.search(rf"^<{tag}>\n(.*?)\n</{tag}>$", text, re.DOTALL | re.MULTILINE)
    return found[1] if found else ""
