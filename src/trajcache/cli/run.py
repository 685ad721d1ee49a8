"""``trajcache run``."""

from collections.abc import Sequence
from typing import get_args

import click

from trajcache.cli.options import RUNNING, Project, examples, with_project
from trajcache.cli.outcome import Export, export_option, see_through, verbose_option
from trajcache.core.steps import Mode


@click.command(
    epilog=examples(
        "run flows --model anthropic:claude-sonnet-5-6",
        "run flows/add_customer.md --cache-only --repeat 2",
        "run --plan nightly --export junit=results.xml",
        "run flows --agent my_agent:act --var user=ada",
    )
)
@click.argument("paths", nargs=-1, metavar="[PATH]...")
@click.option("--cache-only", is_flag=True, help="Use no agent, and stop at the first miss.")
@click.option(
    "--mode", type=click.Choice(get_args(Mode), case_sensitive=False), help="Default: auto."
)
@click.option("--plan", metavar="NAME", help="A plan in the settings, in the place of paths.")
@click.option(
    "--repeat",
    type=click.IntRange(1, 10_000),
    default=1,
    metavar="N",
    help="Run each flow N times.",
)
@click.option("--trigger", metavar="WORD", help="What started the run, such as scheduled.")
@click.option("--queue", is_flag=True, help="Wait for an exclusive device that is taken.")
@export_option
@verbose_option
@with_project(RUNNING)
def run(
    project: Project,
    paths: tuple[str, ...],
    cache_only: bool,
    mode: Mode | None,
    plan: str | None,
    repeat: int,
    trigger: str | None,
    queue: bool,
    exports: Sequence[Export],
    verbose: bool,
) -> None:
    """Run flow files and folders, or else the project's flows.

    Exits 0 for a pass, 1 for a failed run and 2 for a wrong call. A cache-only run is a real run:
    it writes to the app and deletes from it.
    """
    if cache_only and mode not in (None, "cache-only"):
        raise click.UsageError(f"Give --cache-only or --mode {mode}, not both.")
    see_through(
        project,
        lambda runner: runner.replace(mode="cache-only" if cache_only else mode).run(
            paths or None,
            plan=plan,
            device=project.device,
            trigger=trigger,
            repeat=repeat,
            queue=queue,
        ),
        exports,
        verbose=verbose,
    )
