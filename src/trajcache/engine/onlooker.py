"""Writing down what a host's agent does to the page behind its task's back."""

import time
from pathlib import PurePath

from attrs import evolve

from trajcache.core.elements import Watchable, Watched
from trajcache.core.task import Move
from trajcache.engine import outcomes
from trajcache.engine.context import StepContext
from trajcache.engine.drafting import Drafter
from trajcache.engine.notebook import Notebook
from trajcache.engine.replay import stop_if_fate_is_unknown


class Onlooker:
    """Inside ``async with``, it watches the page for as long as the agent of a do step works."""

    def __init__(self, context: StepContext, notebook: Notebook, drafter: Drafter) -> None:
        self._context = context
        self._notebook = notebook
        self._drafter = drafter
        self._browser: Watchable | None = None

    async def __aenter__(self) -> None:
        if self._context.kind == "do" and isinstance(self._context.browser, Watchable):
            self._browser = self._context.browser
            await self.resume()

    async def __aexit__(self, _kind: object, error: BaseException | None, _trace: object) -> None:
        if self._browser and not isinstance(error, KeyboardInterrupt):
            try:
                if error is None:
                    await self.catch_up()
            finally:
                await self._browser.unwatch()

    async def resume(self) -> None:
        if self._browser:
            await self._browser.watch(self._context.sources.terms(), self._context.timeout)

    async def catch_up(self) -> None:
        """Write down what has been seen, and stop looking until ``resume``."""
        for watched in await self._browser.watched() if self._browser else ():
            await self._write(watched)

    async def _write(self, watched: Watched) -> None:
        context, notebook = self._context, self._notebook
        text = self._file_called(watched.text) if watched.verb == "upload" else watched.text
        if flaw := _flaw_in(watched, text):
            notebook.flaw = f"{flaw}. Do that through the task"
            return
        survey = evolve(watched.survey, handle=None) if watched.survey else None
        move = Move(watched.verb, text=text)
        action = await self._drafter.draft(move, survey)
        action = evolve(action, last_key=action.last_key and watched.verb == "fill")
        if watched.to:
            action = evolve(action, to=notebook.target_of(watched.to))
        action = outcomes.with_outcome(action, watched.effects, context.sources, {})
        action = notebook.write(action, move, survey, None, None)
        context.report(action, "agent", time.perf_counter(), None, None)
        stop_if_fate_is_unknown(context, action, watched.effects)

    def _file_called(self, name: str | None) -> str | None:
        """The page is told only a file's name. Its path must be one of the step's values."""
        paths = (value for value in self._context.own.values() if isinstance(value, str))
        return next((path for path in paths if PurePath(path).name == name), None)


def _flaw_in(watched: Watched, text: str | None) -> str | None:
    if watched.survey is None and watched.verb != "goto":
        return "the page was given input where it has no element"
    if watched.verb == "upload" and text is None:
        return "a file was uploaded whose path is not one of the step's values"
    if watched.effects.tab == "opened":
        return "a tab was opened, and input to it cannot be watched"
    return None
