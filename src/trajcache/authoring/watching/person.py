"""A person as the agent."""

import threading
from collections.abc import Callable
from contextlib import suppress
from queue import Empty, SimpleQueue

from trajcache.authoring.watching.pointing import Pick, Pointing
from trajcache.core import templates
from trajcache.core.errors import ActionError
from trajcache.engine.task import Task

_GIVING_UP = "fail"


class Person:
    """An agent that asks. The engine records what the person does to the page meanwhile.

    ``listen`` gives the person's next line, or None if there will be no more. It blocks on a
    thread of its own, because the page is watched only while the agent waits on its task.
    """

    def __init__(self, tell: Callable[[str], object], listen: Callable[[], str | None]) -> None:
        self.interrupted = threading.Event()
        self._tell = tell
        self._listen = listen
        self._lines: SimpleQueue[str | None] = SimpleQueue()
        self._is_listening = False

    def __call__(self, task: Task) -> None:
        self._tell(f"\n{task.kind.capitalize()}: {task.instruction}")
        for done in task.replayed:
            self._tell(f"  Already done: {done}")
        if task.miss and task.miss.trajectory:
            self._tell(f"  The replay stopped: {task.miss.found}")
        for due in task.remaining:
            self._tell(f"  It would have gone on to: {due}")
        if task.kind == "do":
            needless = " If there is nothing to do, just press Enter." * task.optional
            self._answer(task, f"Do it in the browser, then press Enter here.{needless}")
            return None
        while True:
            try:
                return self._check(task) if task.kind == "check" else self._capture(task)
            except ActionError as error:
                self._tell(f"  {error}")

    def _check(self, task: Task) -> None:
        pick = None
        while not isinstance(pick, Pick):
            pick = self._point(task, "Click on what this is about: a list, a cell, a message.")
        while isinstance(pick, Pick):
            self._expect(task, pick)
            pick = self._point(task, "Click on more that must hold, or press Enter to go on.")

    def _expect(self, task: Task, pick: Pick) -> None:
        likely = pick.selection or _value_in(task, pick.text)
        default = f'"{likely}"' if likely else "being there is enough"
        answer = self._answer(
            task, f'What must it show? Type TEXT or "not TEXT", or press Enter for: {default}.'
        )
        absent = answer.casefold().startswith("not ")
        typed = answer[len("not ") * absent :].strip()
        if len(typed) > 1 and typed[0] == typed[-1] == '"':
            typed = typed[1:-1]
        names = templates.names(typed)
        is_template = names and all(name in task.values for name in names)
        text = templates.render(typed, task.values) if is_template else typed or likely or None
        if pick.is_field:
            task.expect(pick.element, value=text, absent=absent)
        else:
            task.expect(pick.element, text, absent=absent)

    def _capture(self, task: Task) -> None:
        pick = None
        while not isinstance(pick, Pick):
            pick = self._point(task, "Click on it, or select the part of a text that is wanted.")
        part = pick.selection if pick.selection != pick.text else None
        self._tell(f'  It reads "{task.read(pick.element, part or None)}".')

    def _point(self, task: Task, request: str) -> Pick | str:
        """What the person clicks on, or the line that they type instead."""
        with Pointing(task.page) as pointing:
            self._tell(f"  {request}")
            while (line := self._heard(task)) is None:
                if pick := pointing.picked():
                    return pick
        return line

    def _answer(self, task: Task, request: str) -> str:
        self._tell(f"  {request}")
        while (line := self._heard(task)) is None:
            pass
        return line

    def _heard(self, task: Task) -> str | None:
        """Let the page work for a moment, and give the line that has been typed by then."""
        if not self._is_listening:
            self._is_listening = True
            threading.Thread(target=self._hear_one_line, daemon=True).start()
        task.wait(0.1)
        if self.interrupted.is_set() or task.page.is_closed():
            self.interrupted.clear()
            task.fail("the recording was stopped")
        with suppress(Empty):
            line = self._lines.get_nowait()
            self._is_listening = False
            if line is None or line.strip().casefold() == _GIVING_UP:
                task.fail("the person gave up" if line else "there is no more input")
            return (line or "").strip()
        return None

    def _hear_one_line(self) -> None:
        line = None
        try:
            line = self._listen()
        finally:
            self._lines.put(line)


def _value_in(task: Task, text: str) -> str:
    """The step's value that the check is most likely about: the last that the element shows."""
    values = [value for value in task.values.values() if isinstance(value, str) and value]
    return next((v for v in reversed(values) if v.casefold() in text.casefold()), "")
