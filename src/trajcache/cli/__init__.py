"""The ``trajcache`` command. Only the command that is asked for is imported."""

from difflib import get_close_matches
from importlib import import_module
from typing import Any

import click

_COMMANDS = {
    "init": "Add a first flow, settings and a .gitignore line.",
    "run": "Run flows, and exit 0 if they pass.",
    "runs": "List, show, rerun, export and prune past runs.",
    "playbooks": "List, show, edit, author and share what has been learned.",
    "record": "Do the steps of a flow yourself, in a browser.",
    "optimize": "Repair and shorten what a flow has cached.",
    "view": "Browse runs and playbooks.",
}

_EXAMPLES = """\b
Examples:
  trajcache init --base-url http://localhost:8000
  trajcache run flows --model anthropic:claude-sonnet-5-6
  trajcache run flows --cache-only
  trajcache playbooks edit "Add a customer"

Exit status: 0 for a pass, 1 for a failure, 2 for a wrong call, 130 after Ctrl-C.
"""


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [*_COMMANDS]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        name = "optimize" if cmd_name == "optimise" else cmd_name
        if name not in _COMMANDS:
            return None
        command: click.Command = getattr(import_module(f"{__name__}.{name}"), name)
        return command

    def resolve_command(self, ctx: click.Context, args: list[str]) -> Any:
        try:
            return super().resolve_command(ctx, args)
        except click.UsageError as error:
            # Click 8.2 suggests nothing, and later ones only commands that have been imported.
            for near in get_close_matches(args[0], _COMMANDS, 1):
                ctx.fail(f"{error.message} Did you mean {near!r}?")
            raise

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([*_COMMANDS.items()])

    def invoke(self, ctx: click.Context) -> Any:
        from trajcache.cli.failures import explained

        with explained(as_json="--json" in ctx.args):
            return super().invoke(ctx)


@click.group(
    cls=_Commands, epilog=_EXAMPLES, context_settings={"help_option_names": ["-h", "--help"]}
)
@click.version_option(package_name="trajcache", message="trajcache %(version)s")
def main() -> None:
    """Learn a browser step once with an agent, then replay it with no model.

    Defaults come from [tool.trajcache] in pyproject.toml. Every command has --help and --json.
    """
