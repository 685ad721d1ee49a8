"""``trajcache playbooks``: export and import."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import click

from trajcache import authoring
from trajcache.authoring import Revision
from trajcache.cli import progress
from trajcache.cli.failures import exit_unless
from trajcache.cli.options import FILE, RUNNING, Project, examples, with_project
from trajcache.cli.outcome import run_as_json
from trajcache.cli.output import say, say_json
from trajcache.exporters import say_count
from trajcache.exporters.output import write_text
from trajcache.flows import find_flows
from trajcache.flows.flow import shown
from trajcache.playbooks import file_name


def revisions_as_json(revisions: Iterable[Revision]) -> list[dict[str, Any]]:
    return [{"step": r.key.text, "file": file_name(r.key), "diff": r.diff} for r in revisions]


@click.command(
    epilog=examples(
        "playbooks export flows/checkout checkout.zip",
        "playbooks export flows/add_customer.md test_add_customer.py",
    )
)
@click.argument("flows", nargs=-1, required=True, metavar="FLOW...")
@click.argument("path", type=FILE)
@with_project("base_url var secret playbooks")
def export(project: Project, flows: tuple[str, ...], path: Path) -> None:
    """Write flows as a bundle (.zip) or a pytest file (.py).

    A bundle holds the flows and their playbooks, for `import`. The pytest file needs only
    Playwright.
    """
    settings, suffix = project.settings, path.suffix.lower()
    if suffix == ".zip":
        bundle = authoring.export_bundle(project.playbooks, flows, path)
        counts = say_count(len(bundle.tests), "flow"), say_count(len(bundle.playbooks), "playbook")
        format, holds = "bundle", " and ".join(counts)
    elif suffix == ".py":
        flow, *others = find_flows(flows)
        if others:
            raise click.UsageError("A pytest file holds one flow. Export each to its own.")
        source = authoring.export_pytest(
            project.playbooks,
            flow,
            base_url=project.runner.base_url or settings.base_url,
            values={**settings.variables, **project.values},
        )
        write_text(path, [source])
        format, holds = "pytest", flow.name
    else:
        raise click.UsageError(f"End with the file to write, a .zip or a .py, and not {path}.")
    if project.as_json:
        say_json({"path": path, "format": format})
    else:
        say(f"Wrote {path}: {holds}.")


@click.command("import", epilog=examples("playbooks import checkout.zip --allow APP_PASSWORD"))
@click.argument("bundle", type=FILE)
@click.option(
    "--allow",
    multiple=True,
    metavar="NAME",
    help="An environment variable that it may read, or one of uploads, agent and tools.",
)
@with_project(RUNNING)
def import_(project: Project, bundle: Path, allow: tuple[str, ...]) -> None:
    """Install a bundle's playbooks, if its flows pass on your app.

    Its flows are run for real, cache-only, on a fork of the playbooks.
    """
    with progress.shown(as_json=project.as_json) as listener:
        runner = project.runner.replace(on_progress=listener)
        imported = authoring.import_bundle(bundle, runner, allow=allow, device=project.device)
    if project.as_json:
        told = {"installed": imported.installed, "reason": imported.reason}
        changes = revisions_as_json(imported.revisions)
        say_json(told | {"revisions": changes, "run": run_as_json(project, imported.run)})
    else:
        count = say_count(len(imported.revisions), "playbook")
        say(f"\nInstalled: {count} changed." if imported.installed else "\nNothing was installed.")
        say(f"Run: {shown(imported.run.folder)}")
    exit_unless(imported.installed)


COMMANDS = (export, import_)
