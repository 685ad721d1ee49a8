"""``trajcache init``."""

from pathlib import Path

import click

from trajcache import authoring
from trajcache.cli.options import FOLDER, Project, examples, with_project
from trajcache.cli.output import say, say_json

_NEXT = """
Start your app, then learn the first flow in one of two ways:
  trajcache run{model}
  trajcache record flows
From then on it needs no model:
  trajcache run --cache-only"""


@click.command(epilog=examples("init", "init e2e --base-url http://localhost:3000"))
@click.argument("folder", type=FOLDER, default=".")
@click.option(
    "--base-url",
    metavar="URL",
    default="http://localhost:8000",
    show_default=True,
    help="Where the app is.",
)
@click.option("--model", metavar="PROVIDER:NAME", help="The model that learns and repairs.")
@with_project()
def init(project: Project, folder: Path, base_url: str, model: str | None) -> None:
    """Add a first flow, settings and a .gitignore line. What is there stays."""
    written = authoring.init_project(folder, base_url=base_url, model=model)
    if project.as_json:
        say_json({"written": written})
        return
    say("\n".join(f"Wrote to {path}" for path in written) or "Everything is there already.")
    say(_NEXT.format(model="" if model else " --model anthropic:claude-sonnet-5-6"))
