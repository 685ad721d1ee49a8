"""Running flows with a person at the browser."""

from collections.abc import Callable, Iterable

from attrs import evolve

from trajcache.authoring.watching import has_a_screen
from trajcache.authoring.watching.person import Person
from trajcache.core.errors import UsageError
from trajcache.flows import Progress, Runner, Stopping
from trajcache.flows.folders import FlowLike
from trajcache.runs import Run


def _line_from_stdin() -> str | None:
    # Unbuffered, since a thread that waits inside sys.stdin's lock would crash Python's exit.
    with open(0, "rb", buffering=0, closefd=False) as stdin:
        return stdin.readline().decode(errors="replace") or None


def record(
    flows: FlowLike | Iterable[FlowLike],
    runner: Runner | None = None,
    *,
    again: bool = False,
    device: str | None = None,
    tell: Callable[[str], object] = print,
    listen: Callable[[], str | None] = _line_from_stdin,
) -> Run:
    """Run flows in a visible browser, and have a person do each step that cannot be replayed.

    With ``again``, the person does every step. What they did is saved if the flow passes, and no
    model is asked. ``tell`` shows them a line; ``listen`` gives their next, or None at the end.
    """
    runner = runner or Runner()
    settings = runner.settings
    is_remote = settings.device_named(device or settings.device).endpoint
    if not (is_remote or has_a_screen()):
        raise UsageError(
            "Recording needs a screen, and DISPLAY is not set. Record on a desktop, or write the "
            "steps as Playwright code and use `trajcache playbooks author`."
        )
    person, listener = Person(tell, listen), runner.on_progress

    def on_progress(progress: Progress) -> None:
        if isinstance(progress, Stopping):
            person.interrupted.set()
        if listener:
            listener(progress)

    return runner.replace(
        agent=person,
        model=None,
        mode="refresh" if again else "auto",
        headed=True,
        workers=0,
        executor=None,
        on_progress=on_progress,
        settings=evolve(settings, model=None),
    ).run(flows, device=device, trigger="record")
