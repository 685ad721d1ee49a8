"""The ``model=`` seam."""

from trajcache.agent.prompts import system_prompt
from trajcache.agent.tools import own_tools
from trajcache.core.model import Model, Reply, Request, ToolResult, UserMessage
from trajcache.testing.conformance import samples
from trajcache.testing.conformance.rules import calling, require

_OPENING = """\
<step kind="do">
Press Save
</step>

<page>
[e1] button "Cancel"
[e2] button "Save"
</page>"""


def check_model(model: Model, *, pictures: bool = True) -> None:
    """Hold a short conversation as the built-in agent would: a tool call, its result, a question.

    That is three real calls. With ``pictures``, the result carries one.
    """
    system, tools = system_prompt("do", pixels_only=False), own_tools("do", pixels_only=False)
    opening = UserMessage((_OPENING,))
    with calling() as call:
        reply = _checked(call(model.complete, Request(system, (opening,), tools)))
        require(reply.tool_calls, "A model that is asked to press a button must call a tool.")
        for made in reply.tool_calls:
            offered = any(made.name == tool.name for tool in tools)
            require(offered, f"A call must name a tool that was offered, not {made.name!r}.")
        shot = samples.picture() if pictures else None
        results = [ToolResult(made.id, "OK.", shot) for made in reply.tool_calls]
        _checked(call(model.complete, Request(system, (opening, reply, *results), tools)))
        question = UserMessage((f"Say hello to {samples.AWKWARD}",))
        answer = _checked(call(model.complete, Request("Be brief.", (question,), purpose="report")))
        require(answer.text.strip(), "A request with no tools must be answered with text.")


def _checked(reply: Reply) -> Reply:
    require(
        isinstance(reply, Reply), f"complete() must return a Reply, not {type(reply).__name__}."
    )
    require(isinstance(reply.text, str), 'Reply.text must be a string: "" if nothing was said.')
    require(reply.stop in ("end", "cut_off", "refused"), f"Reply.stop cannot be {reply.stop!r}.")
    ids = [made.id for made in reply.tool_calls]
    require(all(ids) and len(set(ids)) == len(ids), "Each tool call must have an id of its own.")
    require(
        all(isinstance(made.arguments, dict) for made in reply.tool_calls),
        "ToolCall.arguments must be a dict. If they cannot be read, set ToolCall.error.",
    )
    usage = reply.usage
    require(
        usage.input_tokens >= usage.cache_read_tokens + usage.cache_write_tokens,
        "Usage.input_tokens must include the cached tokens.",
    )
    require(
        reply.cost is None or (isinstance(reply.cost, int | float) and reply.cost >= 0),
        "Reply.cost must be US dollars as a float, or None if unknown.",
    )
    return reply
