"""``trajcache optimize``."""

from collections.abc import Sequence
from typing import Any

import click

from trajcache import authoring
from trajcache.authoring import Optimization, Suggestion
from trajcache.cli import progress
from trajcache.cli.failures import exit_unless
from trajcache.cli.options import RUNNING, Project, examples, with_project
from trajcache.cli.outcome import say_misses
from trajcache.cli.output import say, say_code, say_headed, say_json, say_table
from trajcache.cli.sharing import revisions_as_json
from trajcache.flows import find_flows


@click.command(
    epilog=examples(
        "optimize flows/add_customer.md",
        "optimize --suggest",
        "optimize --suggested --model anthropic:claude-sonnet-5-6",
    )
)
@click.argument("paths", nargs=-1, metavar="[FLOW]...")
@click.option("--suggest", is_flag=True, help="Only list the flows that are worth it. Run nothing.")
@click.option("--suggested", is_flag=True, help="Optimise only the flows that --suggest lists.")
@click.option("--dry-run", is_flag=True, help="Run the flow and show the diff, but change nothing.")
@click.option("--accept", is_flag=True, help="Promote what passes, even if it would need review.")
@with_project(RUNNING)
def optimize(
    project: Project, paths: tuple[str, ...], suggest: bool, suggested: bool, **choices: bool
) -> None:
    """Learn what flows lack, repair what misses, and drop detours and repeats.

    Each flow is run for real, three times or more, on a fork of the playbooks. Exits 0 if each
    was promoted or is unchanged, and 1 if any is blocked or needs review.
    """
    if suggest or suggested:
        suggestions = authoring.what_to_optimize(paths or None, project.runner)
        flows = [*{id(each.flow): each.flow for each in suggestions}.values()]
        if suggest or not flows:
            _say_suggestions(project, suggestions)
            return
    elif paths:
        flows = find_flows(paths)
    else:
        raise click.UsageError("Name the flows, or use --suggest to see which are worth it.")
    endings = []
    for flow in flows:
        with progress.shown(as_json=project.as_json) as listener:
            runner = project.runner.replace(on_progress=listener)
            endings.append(authoring.optimize(flow, runner, device=project.device, **choices))
        if not project.as_json:
            _say_ending(project, endings[-1])
    if project.as_json:
        say_json([*map(_as_json, endings)])
    exit_unless(all(ending.status in ("promoted", "unchanged") for ending in endings))


def _say_suggestions(project: Project, suggestions: Sequence[Suggestion]) -> None:
    rows = [{"flow": s.flow.source, "cause": s.cause, "detail": s.detail} for s in suggestions]
    if project.as_json:
        say_json(rows)
    elif rows:
        say_table(("Flow", "Cause", "Why"), ([*row.values()] for row in rows))
    else:
        say("No flow needs optimising.", err=True)


def _say_ending(project: Project, ending: Optimization) -> None:
    if ending.status == "blocked":
        say_misses(project, ending.runs[-1])
    if ending.diff:
        say()
        say_code(ending.diff, "diff")
    say()
    say_headed(ending.status, f"{ending.flow}: {ending.reason}")
    if ending.status == "needs review" and not ending.rolled_back:
        say("Nothing was changed. To promote it, run this with --accept and no --dry-run.")


def _as_json(ending: Optimization) -> dict[str, Any]:
    told = {name: getattr(ending, name) for name in ("flow", "status", "reason", "rolled_back")}
    changes = revisions_as_json(ending.revisions)
    return told | {"revisions": changes, "runs": [run.id for run in ending.runs]}
