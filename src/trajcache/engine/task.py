"""``Task``: one step, as an agent sees it, and the only way in which an agent acts."""

import os
import re
from collections.abc import Awaitable, Callable, Coroutine, Mapping, Sequence
from typing import Any, cast

from attrs import evolve

from trajcache.core.actions import NativeDialog, State, Verb
from trajcache.core.browser import Observation
from trajcache.core.errors import (
    ActionError,
    CheckFailed,
    Miss,
    StepFailed,
    TrajcacheError,
    UsageError,
)
from trajcache.core.events import CheckEvaluated
from trajcache.core.model import Tool
from trajcache.core.secrets import Secret, Value
from trajcache.core.steps import StepKind
from trajcache.core.task import Expectation, Move, MoveResult
from trajcache.engine.context import StepContext
from trajcache.engine.recorder import Recorder
from trajcache.engine.tools import as_tool

Runner = Callable[[Coroutine[Any, Any, Any]], Any]
"""Turns one of the engine's coroutines into what the agent's kind of code expects."""


def _text(value: object) -> Value:
    if value is None or isinstance(value, re.Pattern):
        raise UsageError(f"A task takes text or a Secret here, not {type(value).__name__}.")
    return value if isinstance(value, Secret) else str(value)


class _Task[Done, Text, Seen, Acted]:
    """The verbs, once for both kinds of host.

    A target is a Playwright locator, an element reference from ``observe()``, or a point ``(x,
    y)``. A verb that cannot be done raises ``ActionError``, and the agent may try something else.
    Any other error ends the step, even if the agent catches it. Returning means that the step is
    done.
    """

    def __init__(
        self,
        context: StepContext,
        recorder: Recorder | None,
        run: Runner,
        *,
        replayed: Sequence[str] = (),
        remaining: Sequence[str] = (),
        miss: Miss | None = None,
    ) -> None:
        self.replayed = tuple(replayed)
        """What a replay has already done in this step, a sentence per action."""
        self.remaining = tuple(remaining)
        """What the replay would have done next."""
        self.miss = miss
        """Why the replay stopped, or why there was none."""
        self.ended_by: TrajcacheError | None = None
        self.when_over: Callable[[], object] = lambda: None
        self._context = context
        self._recorder = recorder
        self._run = run
        self._thought = ""
        self._answer: NativeDialog | None = None

    @property
    def instruction(self) -> str:
        """The step with this run's values in it. A secret stays as its ``{placeholder}``."""
        return self._context.instruction

    @property
    def kind(self) -> StepKind:
        return self._context.kind

    @property
    def values(self) -> Mapping[str, Value]:
        """The step's values, as text or ``Secret``. A macro's is under ``"@name"``."""
        return {name: self._context.own[name] for name in self._context.given}

    @property
    def page(self) -> Any:
        """The Playwright page of the current tab, or the host's own ``Browser``."""
        return self._context.browser.page

    @property
    def optional(self) -> bool:
        return self._context.step.optional

    @property
    def verify_outcome(self) -> bool:
        return self._context.step.verify_outcome

    @property
    def rules(self) -> str:
        """The host's standing advice."""
        return self._context.settings.rules

    @property
    def earlier_steps(self) -> Sequence[str]:
        return tuple(self._context.flow.earlier_steps)

    @property
    def tools(self) -> Sequence[Tool]:
        """The host's tools, as a model is told of them."""
        return [as_tool(name, tool) for name, tool in self._context.settings.tools.items()]

    def think(self, thought: str) -> None:
        """Say why the next action is taken. It is kept as that action's ``last_agent_thought``."""
        self._thought = thought

    def answer_dialog(self, accept: bool = True, text: str | None = None) -> None:
        """Answer the native ``confirm`` or ``prompt`` that the next action opens.

        Else it is dismissed.
        """
        self._answer = NativeDialog(accept, text=text)

    def observe(self, *, picture: bool = False, find: str | None = None) -> Seen:
        """The page's outline, with secrets masked. ``find`` picks what to keep of a long page."""
        return cast("Seen", self._run(self._observe(picture, find)))

    def act(self, move: Move) -> Acted:
        """Any verb, as data."""
        return cast("Acted", self._run(self._act(move)))

    def click(self, target: Any) -> Done:
        """A tab that the click opens becomes the current one, and a download is waited for."""
        return self._do("click", target)

    def double_click(self, target: Any) -> Done:
        return self._do("double_click", target)

    def right_click(self, target: Any) -> Done:
        return self._do("right_click", target)

    def hover(self, target: Any) -> Done:
        return self._do("hover", target)

    def fill(self, target: Any, text: object) -> Done:
        """Make a field hold ``text``, which may be a ``Secret``."""
        return self._do("fill", target, _text(text))

    def type(self, text: object, target: Any = None) -> Done:
        """Send text key by key, to the target or to what has the focus. Nothing is cleared."""
        return self._do("type", target, _text(text))

    def select(self, target: Any, label: object) -> Done:
        """Choose an option of a native select. For any other, click it and then the option."""
        return self._do("select", target, _text(label))

    def set_checked(self, target: Any, on: bool = True) -> Done:
        return self._do("set_checked", target, "on" if on else "off")

    def press(self, key: str, target: Any = None) -> Done:
        """Press a key, such as "Enter" or "Control+a", on the target or on what has the focus."""
        return self._do("press", target, key)

    def drag(self, target: Any, to: Any) -> Done:
        return self._do("drag", target, to=to)

    def upload(
        self, target: Any, path: str | os.PathLike[str] | Sequence[str | os.PathLike[str]]
    ) -> Done:
        """Give files to a file input, or to the chooser that clicking the target opens."""
        paths = path if isinstance(path, list | tuple) else [path]
        return self._do("upload", target, "\n".join(str(_text(each)) for each in paths))

    def scroll(self, target: Any = None, dx: float = 0, dy: float = 600) -> Done:
        """Turn the wheel over the target, or over the middle of the page."""
        return self._do("scroll", target, f"{dx},{dy}")

    def goto(self, url: str) -> Done:
        return self._do("goto", text=url)

    def back(self) -> Done:
        return self._do("back")

    def reload(self) -> Done:
        return self._do("reload")

    def switch_tab(self, number: int) -> Done:
        """Tabs count from 0, the host's own page, in the order in which they opened."""
        return self._do("switch_tab", text=str(number))

    def close_tab(self) -> Done:
        return self._do("close_tab")

    def expect(
        self,
        target: Any = None,
        text: object = None,
        *,
        absent: bool = False,
        count: int | None = None,
        value: object = None,
        state: State | None = None,
        url: str | None = None,
    ) -> Done:
        """Answer a check. With only a target: it is visible. With no target: of the page.

        ``count`` counts the target's rows or items, and ``absent`` turns the expectation round.
        One that is false raises ``CheckFailed``.
        """
        texts = (None if each is None else _text(each) for each in (text, value))
        expectation = Expectation(next(texts), absent, count, next(texts), state, url)
        return self._do("expect", target, expectation=expectation)

    def read(self, target: Any, part: str | None = None) -> Text:
        """The target's text, or the ``part`` of it that is wanted.

        A capture's answer is its last read.
        """
        return cast("Text", self._run(self._value_of(Move("read", target, part))))

    def depends_on(self, target: Any) -> Done:
        """Declare what a decision rested on.

        The step then replays only while that reads the same.
        """
        return self._do("depends_on", target)

    def judge(self, answer: str) -> Done:
        """Pass a check, or answer a capture, by judgement.

        Such a step needs the agent every time.
        """
        return self._do("judge", text=answer)

    def call(self, tool: str | Callable[..., Any], /, **arguments: Any) -> Any:
        """Call one of the host's ``tools``. A replay calls it again, with that run's values."""
        named = [name for name, each in self._context.settings.tools.items() if each == tool]
        name = tool if isinstance(tool, str) else next(iter(named), getattr(tool, "__name__", ""))
        return self._run(self._value_of(Move("tool", text=name, arguments=arguments)))

    def wait(self, seconds: float) -> Done:
        """Let the page work. This is not recorded: a replay waits for its next target."""
        return cast("Done", self._run(self._context.browser.pause(seconds)))

    def fail(self, reason: str) -> Done:
        """Give up. Raises ``CheckFailed`` in a check, and ``StepFailed`` in any other step."""
        return cast("Done", self._run(self._fail(reason)))

    def _do(self, verb: Verb, target: Any = None, text: Value | None = None, **more: Any) -> Done:
        return cast(
            "Done", self._run(self._value_of(Move(verb, target, text, **more), wanted=False))
        )

    async def _value_of(self, move: Move, *, wanted: bool = True) -> Any:
        result = await self._act(move)
        return result.value if wanted else None

    async def _act(self, move: Move) -> MoveResult:
        if self.ended_by:
            raise self.ended_by
        if self._recorder is None:
            raise UsageError("This task is over. Act on a task only while the agent is doing it.")
        move = evolve(
            move,
            thought=move.thought or self._thought,
            native_dialog=move.native_dialog or self._answer,
        )
        self._thought, self._answer = "", None
        try:
            return await self._recorder.act(move)
        except TrajcacheError as error:
            self._context.flow.redactor.mask_error(error)
            if not isinstance(error, ActionError):
                self.ended_by = error
            raise

    async def _observe(self, picture: bool, find: str | None) -> Observation:
        context = self._context
        terms = context.sources.terms()
        seen = context.flow.redactor.data(
            await context.browser.observe(find, (*terms.values, *terms.names))
        )
        if not (picture or seen.pixels_only):
            return seen
        return evolve(
            seen, picture=await context.flow.picture("exact" if seen.pixels_only else "fresh")
        )

    async def _fail(self, reason: str) -> None:
        context = self._context
        if context.kind == "check":
            context.checks += 1
            picture = await context.flow.evidence("fresh")
            context.flow.emit(
                CheckEvaluated(self.instruction, False, reason, judged=True, picture=picture)
            )
            self.ended_by = CheckFailed(f'"{self.instruction}" does not hold: {reason}')
        else:
            self.ended_by = StepFailed(f'The agent could not do "{self.instruction}": {reason}')
        raise self.ended_by

    def end(self) -> None:
        """For the engine: the agent has returned, or has been cancelled and must not act again."""
        self._recorder = None
        self.when_over()


class Task(_Task[None, str, Observation, MoveResult]):
    """What a sync host's agent is given."""


class AsyncTask(
    _Task[Awaitable[None], Awaitable[str], Awaitable[Observation], Awaitable[MoveResult]]
):
    """What an async host's agent is given: the same verbs, awaited."""
