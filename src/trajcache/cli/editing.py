"""``trajcache playbooks``: the commands that take Playwright code."""

import os
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import NamedTemporaryFile

import click
from attrs import evolve

from trajcache import authoring
from trajcache.authoring import Validation
from trajcache.cli.failures import exit_unless
from trajcache.cli.options import Project, examples, with_project
from trajcache.cli.output import say, say_json
from trajcache.core.errors import TrajcacheError, UsageError
from trajcache.exporters import say_count
from trajcache.playbooks import file_name, find, problems

trajectory_option = click.option(
    "--trajectory", metavar="NUMBER|DIGEST", help="Default: the newest that is not stale."
)
_step = click.argument("step", required=False)
_file = click.argument("file", required=False)
_against = click.option(
    "--against", metavar="RUN", help="Try the targets on the page that this run's miss kept."
)
_LONGEST = 8 * 2**20

Saver = Callable[[str, str | None], Validation]
"""Saves some code, for a step if one is named."""


def _sorted_out(step: str | None, file: str | None) -> tuple[str | None, str | None]:
    """Shown code names its own step, so a file may stand alone."""
    if step and file is None and (step == "-" or step.lower().endswith(".py")):
        return None, step
    return step, file


def _read(file: str) -> str:
    with click.open_file(file, "rb") as source:
        content = source.read(_LONGEST + 1)
    if len(content) > _LONGEST:
        raise UsageError(f"{file} is over {_LONGEST >> 20} MiB. Give the code of a few steps.")
    try:
        return str(content.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise UsageError(f"{file} is not UTF-8 text. Save it as UTF-8.") from None


def _say(project: Project, validation: Validation, *, saved: bool) -> None:
    """Says what was found and what was saved, and exits 1 if the code was refused."""
    saved = saved and validation.ok
    if project.as_json:
        steps = [
            {
                "kind": draft.key.kind,
                "step": draft.key.text,
                "file": file_name(draft.key),
                "trajectory": draft.trajectory.digest,
                "actions": len(draft.trajectory.actions),
            }
            for draft in validation.drafts
        ]
        found = {"problems": validation.problems, "sightings": validation.sightings}
        say_json({"ok": validation.ok, "saved": saved and bool(steps), "steps": steps, **found})
    else:
        say("\n".join(filter(None, (str(validation), *_verdict(validation, saved)))))
    exit_unless(validation.ok)


def _verdict(validation: Validation, saved: bool) -> list[str]:
    if not validation.ok:
        return ["The code is not valid. Nothing was saved."]
    if not validation.drafts:
        return ["The code changes nothing, so nothing was saved."]
    lines = [
        f"{'Saved as a candidate' if saved else 'Valid'}: {draft.key.text} "
        f"({say_count(len(draft.trajectory.actions), 'action')})"
        for draft in validation.drafts
    ]
    return [*lines, "A run with --cache-only proves it." * saved]


def _save(
    project: Project, step: str | None, file: str | None, trajectory: str | None, save: Saver
) -> None:
    step, file = _sorted_out(step, file)
    if file:
        _say(project, _tried(partial(save, _read(file), step)), saved=True)
        return
    if step is None:
        raise click.UsageError("Name a STEP to open in your editor, or a FILE of edited code.")
    code = authoring.show(project.playbooks, step, trajectory)
    is_attended = sys.stdin.isatty() and not project.as_json
    if not (is_attended or os.environ.get("VISUAL") or os.environ.get("EDITOR")):
        chosen = ("--trajectory", trajectory) if trajectory else ()
        verb = click.get_current_context().command.name or ""
        raise UsageError(
            "There is no terminal for an editor. Write the code to a file, change it, and name "
            f"the file:\n  {project.command('playbooks', 'show', step, *chosen)} > step.py\n"
            f"  {project.command('playbooks', verb, 'step.py')}"
        )
    while True:
        code = click.edit(code, extension=".py", require_save=False) or ""
        try:
            validation = _tried(partial(save, code, step))
            if validation.ok or not is_attended:
                break
            say(str(validation), colour="red")
            if not click.confirm("Edit it again?", default=True):
                break
        except TrajcacheError, click.Abort, KeyboardInterrupt:
            _keep(code)
            raise
    if not validation.ok:
        _keep(code)
    _say(project, validation, saved=True)


def _tried(save: Callable[[], Validation]) -> Validation:
    try:
        return save()
    except authoring.SnippetError as refusal:
        return Validation(problems=refusal.problems)


def _keep(code: str) -> None:
    with NamedTemporaryFile(
        "w", encoding="utf-8", prefix="step-", suffix=".py", delete=False
    ) as file:
        file.write(code)
    say(f"Your edit is kept in {file.name}.", err=True)


@click.command(
    epilog=examples(
        'playbooks edit "Add a customer" --against latest',
        "playbooks edit step.py",
        'playbooks edit "Add a customer" - < step.py',
    )
)
@_step
@_file
@_against
@trajectory_option
@with_project("var secret playbooks output")
def edit(
    project: Project,
    step: str | None,
    file: str | None,
    against: str | None,
    trajectory: str | None,
) -> None:
    """Change a step as Playwright code.

    The code comes from FILE (- is standard input), or else your editor opens. It is validated,
    and saved as a candidate.
    """
    store, values = project.playbooks, project.values
    run = project.run(against) if against else None

    def save(code: str, step: str | None) -> Validation:
        checked = authoring.validate(store, code, step, values=values, against=run)
        if not checked.ok:
            return checked
        return evolve(checked, drafts=authoring.commit(store, code, step, values=values).drafts)

    _save(project, step, file, trajectory, save)


@click.command(epilog=examples('playbooks replace "Add a customer" step.py'))
@_step
@_file
@trajectory_option
@with_project("var secret playbooks")
def replace(project: Project, step: str | None, file: str | None, trajectory: str | None) -> None:
    """Make some code a step's only trajectory. Proven ones go too.

    The code comes from FILE, or else your editor opens. `restore` undoes this.
    """

    def save(code: str, step: str | None) -> Validation:
        return authoring.replace(project.playbooks, code, step, values=project.values)

    _save(project, step, file, trajectory, save)


@click.command(epilog=examples('playbooks restore "Add a customer"'))
@click.argument("step")
@with_project("playbooks")
def restore(project: Project, step: str) -> None:
    """Bring back what `replace` or `optimize` took out of a step."""
    playbook = authoring.restore(project.playbooks, step)
    statuses = [trajectory.status for trajectory in playbook.trajectories]
    if project.as_json:
        say_json({"step": playbook.step, "file": file_name(playbook.key), "restored": statuses})
    else:
        say(f"Restored: {playbook.step} ({', '.join(statuses)})")


@click.command(epilog=examples("playbooks validate step.py --against latest", "playbooks validate"))
@_step
@_file
@_against
@with_project("var secret playbooks output")
def validate(project: Project, step: str | None, file: str | None, against: str | None) -> None:
    """Name each problem in edited code, and save nothing. The app is not touched.

    With a STEP alone, its newest trajectory is validated. With neither, every playbook's file is.
    """
    store, (step, file) = project.playbooks, _sorted_out(step, file)
    if file is None and step is None:
        if against:
            raise click.UsageError("--against needs a STEP or a FILE to try.")
        _validate_files(project)
        return
    code = _read(file) if file else authoring.show(store, find(store, step or "").key)
    run = project.run(against) if against else None
    validation = authoring.validate(store, code, step, values=project.values, against=run)
    _say(project, validation, saved=False)


def _validate_files(project: Project) -> None:
    store = project.playbooks
    if not store.path.is_dir():
        raise UsageError(f"There is no folder {store.path}. Name the right one with --playbooks.")
    damaged = [str(error) for error in problems(store)]
    if project.as_json:
        say_json({"ok": not damaged, "damaged": damaged})
    else:
        say("\n".join(damaged) or "Every playbook can be read.")
    exit_unless(not damaged)


@click.command(
    epilog=examples(
        'playbooks author script.py --step "Add a customer called {name}" --var name=Acme',
        "playbooks author trace.zip --var user=ada --secret password=APP_PASSWORD",
        "playbooks author latest",
    )
)
@click.argument("source")
@click.option("--step", metavar="TEXT", help="The step that all of a script or a trace does.")
@click.option("--test", metavar="NAME", help="One test of a run.")
@with_project("var secret playbooks output")
def author(project: Project, source: str, step: str | None, test: str | None) -> None:
    """Make candidates from a script, a trace.zip or a past run.

    A script has a comment such as "# do: Sign in as {user}" above each step, unless you give
    --step. Give the values that it was recorded with, and they become placeholders.
    """
    store, values, suffix = project.playbooks, project.values, Path(source).suffix.lower()
    is_a_file = source == "-" or suffix in (".py", ".zip") or Path(source).is_file()
    if test if is_a_file else step:
        raise click.UsageError("--step goes with a script or a trace, and --test with a run.")

    def save() -> Validation:
        if suffix == ".zip":
            return authoring.author_trace(store, source, step, values=values)
        if is_a_file:
            return authoring.author(store, _read(source), step, values=values)
        run = project.run(source)
        return authoring.author_run(store, run.only(test) if test else run, values=values)

    _say(project, _tried(save), saved=True)


COMMANDS = (edit, validate, replace, restore, author)
