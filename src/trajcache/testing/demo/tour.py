"""The demo: learn a flow, replay it with new data, meet a redesign, repair, replay again."""

import shlex
from importlib.util import find_spec
from pathlib import Path

import click
from attrs import frozen
from playwright.sync_api import Browser, sync_playwright
from playwright.sync_api import Error as PlaywrightError

from trajcache.browsers.chromium import ensure_chromium, launch_options
from trajcache.cached_agent import CachedAgent
from trajcache.core.errors import TrajcacheError
from trajcache.core.events import Event, Missed, StepFinished
from trajcache.core.model import Model
from trajcache.core.secrets import Secret
from trajcache.core.steps import Mode, StepKey, StepResult
from trajcache.models import resolve_model
from trajcache.playbooks import FolderStore
from trajcache.runs import RunStore
from trajcache.testing.demo.app import DemoApp, serve
from trajcache.testing.demo.scripts import scripted_model

_STEPS = (
    StepKey("do", "Sign in as {user} with {password}"),
    StepKey("do", "Add a customer called Acme {@unique}"),
    StepKey("capture", "The number of the customer Acme {@unique}"),
    StepKey("check", "Customer {number} is shown as active"),
)
_COLOURS = {"agent": "yellow", "repair": "magenta", "replay": "green"}


def new_customer(agent: CachedAgent, user: str) -> str:
    """The flow. It gives the new customer's number."""
    sign_in, add, the_number, is_active = (step.text for step in _STEPS)
    agent.do(sign_in, user=user, password=Secret("correct-horse-battery"))
    agent.do(add)
    number = agent.capture(the_number)
    agent.check(is_active, number=number)
    return number


@frozen
class _Round:
    name: str
    story: str
    user: str
    mode: Mode
    release: int


_ROUNDS = (
    _Round("learn", "Nothing is cached, so the agent does each step.", "ada", "auto", 1),
    _Round("replay", "Another user and a new customer, with no model.", "grace", "cache-only", 1),
    _Round("repair", "A redesign has moved the columns and renamed Save.", "alan", "auto", 2),
    _Round("replay-redesign", "The repair is cached too.", "edsger", "cache-only", 2),
)


@click.command()
@click.option("--model", metavar="PROVIDER:NAME", help="A real model in place of the scripted one.")
@click.option("--headed", is_flag=True, help="Show the browser.")
@click.option(
    "--folder",
    type=click.Path(file_okay=False, path_type=Path),
    default="trajcache-demo",
    show_default=True,
    help="Where to keep the runs and playbooks.",
)
def main(model: str | None, headed: bool, folder: Path) -> None:
    """Learn a flow on a bundled app, replay it with new data, and repair it after a redesign."""
    try:
        _tour(model, headed, folder)
    except (TrajcacheError, PlaywrightError, OSError) as error:
        raise click.ClickException(str(error)) from None
    runs, playbooks = (shlex.quote(str(folder / name)) for name in ("runs", "playbooks"))
    click.echo("\nTo see each run's pictures and what was learned:")
    if not find_spec("flask"):
        click.echo("  pip install flask")
    click.echo(f"  trajcache view --output {runs} --playbooks {playbooks}")


def _tour(spec: str | None, headed: bool, folder: Path) -> None:
    model = resolve_model(spec) if spec else scripted_model()
    click.echo(
        f"The model is {spec}."
        if spec
        else "The model is scripted: it needs no key, and answers at once where a real one takes\n"
        "seconds a call. The browser, the app and the cache are real.\n"
        "For a real model, add --model anthropic:claude-sonnet-5-6"
    )
    # An earlier demo's playbooks would leave nothing to learn.
    for step in _STEPS:
        FolderStore(folder / "playbooks").update(step, lambda _: None)
    ensure_chromium()
    with serve() as app, sync_playwright() as playwright:
        browser = playwright.chromium.launch(headless=not headed, **launch_options(headed=headed))
        for number, round_ in enumerate(_ROUNDS, 1):
            click.echo(f"\n{click.style(f'{number}. {round_.name}', bold=True)}: {round_.story}")
            _play(round_, app, browser, model, folder)


def _play(round_: _Round, app: DemoApp, browser: Browser, model: Model, folder: Path) -> None:
    steps: list[StepResult] = []

    def show(event: Event) -> None:
        if isinstance(event, StepFinished) and event.result.status in ("passed", "warning"):
            steps.append(event.result)
            source = click.style(f"{event.result.source:<6}", fg=_COLOURS[event.result.source])
            click.echo(f"   {source} {_spent([event.result])}  {event.result.instruction}")
        elif isinstance(event, Missed) and event.miss.action:
            click.echo(f"   miss   at action {event.miss.action}: {event.miss.found}")

    app.release = round_.release
    with browser.new_context() as context:
        page = context.new_page()
        page.goto(app.url)
        with CachedAgent(
            page,
            model=model,
            mode=round_.mode,
            playbooks=folder / "playbooks",
            runs=RunStore(folder / "runs"),
            name=round_.name,
            on_event=show,
            timeout=3,
        ) as agent:
            number = new_customer(agent, round_.user)
    saved = app.customers.get(number)
    proof = f"The app has saved {saved.name} as {number}." if saved else f"The app has no {number}."
    click.echo(f"   total  {_spent(steps)}  {proof}")


def _spent(steps: list[StepResult]) -> str:
    calls = sum(step.model_calls for step in steps)
    seconds = sum(step.seconds for step in steps)
    return f"{seconds:6.2f} s {calls:3} model call{' ' if calls == 1 else 's'}"
