"""The loop: ask the model, run its calls, show it the result."""

from collections.abc import Callable
from typing import Any

from attrs import evolve

from trajcache.agent import tools
from trajcache.agent.moves import checked_arguments, host_move, own_move
from trajcache.agent.prompts import briefing, quoted, system_prompt
from trajcache.agent.view import View, first_look
from trajcache.core.actions import LOOKING, Verb
from trajcache.core.browser import Observation
from trajcache.core.calls import Ask
from trajcache.core.errors import ActionError, StepFailed, TrajcacheError
from trajcache.core.events import AgentPrompted, AgentSaid, Event, ToolCalled
from trajcache.core.model import Message, Reply, Request, ToolCall, ToolResult, UserMessage
from trajcache.core.task import AgentTask, Move

_FRUITLESS_TURNS = 5
"""How many turns in a row may pass without one call that works."""
_LONGEST_WAIT = 10.0
_LONGEST_RESULT = 20_000
_ANSWERS: dict[str, tuple[Verb, ...]] = {"check": ("expect", "judge"), "capture": ("read", "judge")}


async def run_agent(task: AgentTask, ask: Ask, emit: Callable[[Event], None]) -> None:
    """Do ``task`` with the model behind ``ask``. Returning means that it is done.

    Raises what ``task`` and ``ask`` raise, and ``StepFailed`` if the model refuses or is stuck.
    """
    await _Conversation(task, emit, await first_look(task)).hold(ask)


class _Conversation:
    """One step's messages. They are only ever added to, so that providers can cache them."""

    def __init__(self, task: AgentTask, emit: Callable[[Event], None], seen: Observation) -> None:
        self._task = task
        self._emit = emit
        self._pixels_only = seen.pixels_only
        self._own = {t.name: t for t in tools.own_tools(task.kind, pixels_only=seen.pixels_only)}
        self._hosts = tools.host_tools(task.tools)
        self._view = View.of(seen)
        self._verbs: set[Verb] = set()
        self._unseen = False
        """Whether the page may have changed since the model last saw it."""
        self._asked_for_evidence = False
        self._done = False

    async def hold(self, ask: Ask) -> None:
        system = system_prompt(self._task.kind, pixels_only=self._pixels_only)
        offered = (*self._own.values(), *(tools.offered(*item) for item in self._hosts.items()))
        opening = self._view.after(briefing(self._task))
        self._emit(AgentPrompted(system, str(opening[0])))
        messages: list[Message] = [UserMessage(opening)]
        fruitless = 0
        while not self._done:
            reply = await ask(Request(system, tuple(messages), offered))
            if reply.text.strip():
                self._emit(AgentSaid(reply.text))
            if reply.stop == "refused":
                raise self._failure("refused", reply.text)
            results = await self._run(reply)
            messages += [reply, *results] if results else [reply, _reminder(reply)]
            fruitless = 0 if any(not result.is_error for result in results) else fruitless + 1
            if fruitless == _FRUITLESS_TURNS:
                last = results[0].text.split("\n\n<page>")[0] if results else reply.text
                what = "made no call that worked" if results else "called no tool"
                raise self._failure(f"{what} in {fruitless} turns", last)

    def _failure(self, what: str, last_words: str) -> StepFailed:
        return StepFailed(
            f'The model {what}, at the step "{self._task.instruction}": '
            f"{last_words.strip()[:500] or '(it said nothing)'}\n"
            "  next: reword the step, or use a stronger model that can call tools."
        )

    async def _run(self, reply: Reply) -> list[ToolResult]:
        """Run a turn's calls until one fails or ends the step. Every call gets a result."""
        results = []
        not_run = "your reply was cut off. Be briefer." if reply.stop == "cut_off" else ""
        for call in reply.tool_calls:
            if not_run:
                result = ToolResult(call.id, f"Error: not run, because {not_run}", is_error=True)
            else:
                result = await self._attempt(call, reply)
                if result.is_error or self._done:
                    not_run = "the step is over." if self._done else "an earlier call failed."
            if self._unseen and not self._done and call is reply.tool_calls[-1]:
                result = await self._with_page(result)
            self._emit(
                ToolCalled(call.name, call.arguments, result.text, result.is_error, result.picture)
            )
            results.append(result)
        return results

    async def _attempt(self, call: ToolCall, reply: Reply) -> ToolResult:
        try:
            return await self._answer(call, reply)
        except ActionError as error:
            return ToolResult(call.id, f"Error: {error}", is_error=True)
        except TrajcacheError as error:
            self._emit(ToolCalled(call.name, call.arguments, str(error), is_error=True))
            raise

    async def _answer(self, call: ToolCall, reply: Reply) -> ToolResult:
        if call.error:
            raise ActionError(f"{call.error}. Make the call again.")
        if call.name in self._hosts:
            return ToolResult(call.id, await self._act(host_move(call, self._hosts[call.name])))
        if call.name not in self._own:
            names = ", ".join((*self._own, *self._hosts))
            raise ActionError(f"this step has no tool {call.name!r}. It has {names}.")
        arguments = checked_arguments(call, self._own[call.name])
        if call.name == "look":
            return await self._look(call, arguments)
        if call.name == "wait":
            await self._task.wait(min(max(arguments["seconds"], 0), _LONGEST_WAIT))
            self._unseen = True
        elif call.name == "fail":
            await self._task.fail(arguments["reason"])
        elif call.name == "done":
            self._finish(reply)
        else:
            move = own_move(self._own[call.name], arguments, self._view.scale)
            thought = move.thought or reply.text.strip()
            return ToolResult(call.id, await self._act(evolve(move, thought=thought)))
        return ToolResult(call.id, "OK.")

    async def _act(self, move: Move) -> str:
        try:
            result = await self._task.act(move)
        except ActionError:
            # The likeliest cause is a page that has moved on.
            self._unseen = True
            raise
        self._verbs.add(move.verb)
        self._unseen |= move.verb not in (*LOOKING, "judge")
        gives_value = move.verb in ("read", "tool")
        said = f"Result: {quoted(result.value)[:_LONGEST_RESULT]}" if gives_value else "OK."
        return "\n".join((said, *result.notes))

    def _finish(self, reply: Reply) -> None:
        task = self._task
        if answers := _ANSWERS.get(task.kind):
            if self._verbs.isdisjoint(answers) and not task.optional:
                raise ActionError(f"the {task.kind} has no answer yet. Call {answers[0]}, or fail.")
        elif self._verbs and any(call.name not in ("done", *LOOKING) for call in reply.tool_calls):
            raise ActionError("see the result of your actions first. If it is right, call done.")
        elif not (self._verbs or task.replayed or task.optional or self._asked_for_evidence):
            self._asked_for_evidence = True
            raise ActionError(
                "you have done nothing yet. Do the step, or if its result already holds, "
                "`expect` what shows that."
            )
        self._done = True

    async def _look(self, call: ToolCall, arguments: dict[str, Any]) -> ToolResult:
        view = await self._observe(arguments.get("picture", False), arguments.get("find") or None)
        return ToolResult(call.id, view.text, view.picture)

    async def _with_page(self, result: ToolResult) -> ToolResult:
        before = self._view
        view = await self._observe()
        unchanged = view.text == before.text and not self._pixels_only
        page = "The outline is unchanged." if unchanged else view.text
        return evolve(result, text=f"{result.text}\n\n{page}", picture=view.picture)

    async def _observe(self, picture: bool = False, find: str | None = None) -> View:
        picture = picture or self._pixels_only
        seen = await self._task.observe(picture=picture, find=find)
        self._view = View.of(seen, picture_wanted=picture)
        self._unseen = False
        return self._view


def _reminder(reply: Reply) -> UserMessage:
    why = (
        "Your reply was cut off. Be briefer." if reply.stop == "cut_off" else "You called no tool."
    )
    return UserMessage((f"{why} Go on with a tool call, or end the step with `done` or `fail`.",))
