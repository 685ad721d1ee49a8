"""``trajcache playbooks``: looking at them and keeping them tidy."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from trajcache import authoring
from trajcache.authoring.usage import with_their_folders
from trajcache.cli import editing, sharing
from trajcache.cli.editing import trajectory_option
from trajcache.cli.options import Project, examples, with_project
from trajcache.cli.output import say, say_code, say_json, say_table
from trajcache.core.errors import UsageError
from trajcache.core.playbook import Playbook
from trajcache.core.steps import StepKey
from trajcache.core.wording import say_action
from trajcache.exporters import say_count
from trajcache.flows import Flow, Folders, find_flows
from trajcache.flows.flow import shown
from trajcache.playbooks import file_name, find, set_custom_prompt
from trajcache.runs import Run


@click.group(
    commands=[*editing.COMMANDS, *sharing.COMMANDS],
    epilog=examples("playbooks list", 'playbooks edit "Add a customer" --against latest'),
)
def playbooks() -> None:
    """List, show, edit, author and share what has been learned.

    A STEP is a step's text, its playbook's file, or a part of either.
    """


def _as_json(playbook: Playbook) -> dict[str, Any]:
    trajectories = [
        {
            "number": number,
            "digest": each.digest,
            "status": each.status,
            "origin": each.recording.origin,
            "start": each.start.path,
            "pinned": each.pinned,
            "actions": [say_action(action) for action in each.actions],
        }
        for number, each in enumerate(playbook.trajectories, 1)
    ]
    names = {"kind": playbook.kind, "step": playbook.step, "file": file_name(playbook.key)}
    return names | {"trajectories": trajectories, "replaced": len(playbook.replaced)}


@playbooks.command("list", epilog=examples("playbooks list", "playbooks list --status candidate"))
@click.argument("text", default="")
@click.option("--status", type=click.Choice(("candidate", "proven", "stale")))
@with_project("playbooks")
def list_(project: Project, text: str, status: str | None) -> None:
    """List each step's trajectories, newest first. TEXT is part of a step."""
    found = [
        playbook
        for playbook in project.playbooks.list()
        if text.casefold() in playbook.step.casefold()
        and (status is None or any(each.status == status for each in playbook.trajectories))
    ]
    if project.as_json:
        say_json([*map(_as_json, found)])
    elif found:
        rows = (
            (playbook.kind, playbook.step, str(number), each.status, str(len(each.actions)))
            for playbook in found
            for number, each in enumerate(playbook.trajectories, 1)
            if status in (None, each.status)
        )
        say_table(("Kind", "Step", "Trajectory", "Status", "Actions"), rows)
    else:
        say(f"No playbooks were found in {shown(project.playbooks.path)}.", err=True)


@playbooks.command(epilog=examples('playbooks show "Add a customer" > step.py'))
@click.argument("step")
@trajectory_option
@with_project("playbooks")
def show(project: Project, step: str, trajectory: str | None) -> None:
    """Print a trajectory as Playwright code."""
    playbook = find(project.playbooks, step)
    code = authoring.show(project.playbooks, playbook.key, trajectory)
    if project.as_json:
        say_json(_as_json(playbook) | {"code": code})
    else:
        say_code(code)


@playbooks.command(
    epilog=examples(
        'playbooks prompt "Pay the invoice"',
        'playbooks prompt "Pay the invoice" 2 "The total must be in euros."',
        'playbooks prompt "Pay the invoice" 2 --clear',
    )
)
@click.argument("step")
@click.argument("action", type=click.IntRange(1), required=False)
@click.argument("text", required=False)
@click.option("--clear", is_flag=True, help="Remove the action's prompt.")
@trajectory_option
@with_project("playbooks")
def prompt(
    project: Project,
    step: str,
    action: int | None,
    text: str | None,
    clear: bool,
    trajectory: str | None,
) -> None:
    """Show or set an action's custom prompt.

    ACTION counts from 1. A model then judges by TEXT alone whether that action may be replayed,
    in cache-only too.
    """
    if clear and (action is None or text):
        raise click.UsageError("--clear takes an action's number, and no text.")
    playbook = find(project.playbooks, step)
    chosen = authoring.choose(playbook, trajectory)
    if action and (text is not None or clear):
        chosen = set_custom_prompt(project.playbooks, playbook.key, chosen.digest, action, text)
    rows = [
        {"action": number, "description": say_action(each), "prompt": each.custom_prompt}
        for number, each in enumerate(chosen.actions, 1)
        if action in (None, number)
    ]
    if action and not rows:
        raise UsageError(
            f"There is no action {action}: choose one from 1 to {len(chosen.actions)}."
        )
    if project.as_json:
        say_json(rows)
    else:
        cells = ([str(cell or "") for cell in row.values()] for row in rows)
        say_table(("Action", "Does", "Custom prompt"), cells)


@playbooks.command(epilog=examples("playbooks prune", "playbooks prune --used-by flows --dry-run"))
@click.option(
    "--used-by",
    multiple=True,
    metavar="PATH|RUN",
    help="Also delete every playbook that none of these flows and runs uses.",
)
@click.option("--replaced", is_flag=True, help="Also forget what restore could bring back.")
@click.option("--dry-run", is_flag=True, help="Only say what would go.")
@with_project("playbooks output")
def prune(project: Project, used_by: tuple[str, ...], replaced: bool, dry_run: bool) -> None:
    """Remove stale trajectories."""
    users = [*_users(project, used_by)] if used_by else None
    pruned = authoring.prune(project.playbooks, used_by=users, replaced=replaced, dry_run=dry_run)
    if project.as_json:
        say_json({"pruned": pruned, "dry_run": dry_run})
        return
    for each in pruned:
        what = "the playbook" if each.deleted else f"{each.trajectories} of its trajectories"
        say(f"{each.key.text}: {what}")
    say(f"{'Would prune' if dry_run else 'Pruned'} {say_count(len(pruned), 'playbook')}.")


def _users(project: Project, given: tuple[str, ...]) -> Iterator[Flow | Run | StepKey]:
    yield from (StepKey.of("do", step) for step in project.settings.interruptions)
    for each in given:
        path = Path(each).absolute()
        is_an_id = each in ("latest", "last") or (project.runs.folder / each / "run.json").exists()
        if is_an_id or (path / "run.json").exists():
            yield project.run(each)
        else:
            yield from with_their_folders(find_flows(path), Folders([path]))
