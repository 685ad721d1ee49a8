"""``trajcache runs``."""

import re
from collections.abc import Sequence
from datetime import timedelta
from pathlib import Path
from typing import Any, get_args

import click
from attrs import asdict
from attrs.filters import exclude

from trajcache import exporters
from trajcache.cli.failures import exit_unless
from trajcache.cli.options import FILE, RUNNING, Project, examples, with_project
from trajcache.cli.outcome import Export, export_option, say_outcome, see_through, verbose_option
from trajcache.cli.output import say, say_headed, say_json, say_table
from trajcache.cli.progress import result_lines
from trajcache.exporters import say_cost, say_count, say_duration, say_source
from trajcache.flows.flow import shown
from trajcache.models import resolve_model
from trajcache.runs import Run, RunOutcome

_run = click.argument("reference", metavar="[RUN]", default="latest")
_test = click.option("--test", metavar="NAME", help="One test of the run, by its name or id.")
_since = click.option("--since", metavar="WHEN", help='Such as 2027-01-31, today or "last 7 days".')
_until = click.option(
    "--until", metavar="WHEN", help='Such as "2027-01-31 10:30". Both ends count.'
)


@click.group(epilog=examples("runs list --outcome failures", "runs show latest"))
def runs() -> None:
    """List, show, rerun, export and prune past runs.

    A RUN is an id, a run's folder, or the word latest.
    """


def _narrowed(project: Project, reference: str, test: str | None) -> Run:
    run = project.run(reference)
    return run.only(test) if test else run


@runs.command("list", epilog=examples("runs list", "runs list checkout --since today --json"))
@click.argument("text", required=False)
@_since
@_until
@click.option("--outcome", "outcomes", multiple=True, type=click.Choice(get_args(RunOutcome)))
@click.option("--kind", "kinds", multiple=True, type=click.Choice(("plan", "test")))
@click.option("--trigger", "triggers", multiple=True, metavar="WORD", help="Such as CI or manual.")
@click.option(
    "--limit", type=click.IntRange(0), default=20, metavar="N", help="Default: 20. 0 is all."
)
@with_project("output")
def list_(
    project: Project,
    text: str | None,
    since: str | None,
    until: str | None,
    limit: int,
    **filters: Any,
) -> None:
    """List runs, newest first. TEXT is part of a plan's or a test's name."""
    found = project.runs.search(text, start=since, end=until, **filters)
    listed = found[: limit or None]
    for damage in project.runs.damaged():
        say(f"Warning: {damage.reason}", err=True)
    if project.as_json:
        names = "id name folder kind trigger state passed result_line started seconds cost".split()
        say_json([{name: getattr(run, name) for name in names} for run in listed])
    elif listed:
        say_table(("Run", "Outcome", "Name", "Result", "Time", "Cost"), map(_row, listed))
    else:
        say(f"No runs were found in {shown(project.runs.folder)}.", err=True)
    if len(listed) < len(found):
        say(f"{len(listed):,} of {len(found):,} runs. --limit 0 lists them all.", err=True)


def _row(run: Run) -> Sequence[str]:
    verdict = "PASSED" if run.passed else "FAILED" if run.state == "finished" else run.state.upper()
    return run.id, verdict, run.name, run.result_line, say_duration(run.seconds), say_cost(run.cost)


@runs.command(epilog=examples("runs show", "runs show 2027-01-02_09-30-00 --test login"))
@_run
@_test
@verbose_option
@with_project("playbooks output")
def show(project: Project, reference: str, test: str | None, verbose: bool) -> None:
    """Show a run's results and misses. With --test, also each step."""
    run = _narrowed(project, reference, test)
    if not project.as_json:
        say(f"{run.name} ({run.trigger}, {run.started:%Y-%m-%d %H:%M})")
        for result in run.all_results:
            say("\n".join(result_lines(result)))
            for step in result.steps if verbose or test else ():
                say(f"{'':9}{exporters.one_line(step.instruction)} ({say_source(step)})")
        for entry in run.not_executed:
            say_headed("NOT RUN", entry.name)
    say_outcome(project, run)


@runs.command(epilog=examples("runs rerun --failed", "runs rerun 2027-01-02_09-30-00 --test login"))
@_run
@click.option("--failed", "--only-failed", is_flag=True, help="Only the FAILED and BROKEN tests.")
@_test
@click.option("--queue", is_flag=True, help="Wait for an exclusive device that is taken.")
@export_option
@verbose_option
@with_project(RUNNING)
def rerun(
    project: Project,
    reference: str,
    failed: bool,
    test: str | None,
    queue: bool,
    exports: Sequence[Export],
    verbose: bool,
) -> None:
    """Repeat a run: its tests, order, device and mode."""
    run = project.run(reference)
    see_through(
        project,
        lambda runner: runner.rerun(
            run, only_failed=failed, test=test, device=project.device, queue=queue
        ),
        exports,
        verbose=verbose,
    )


@runs.command(epilog=examples("runs report", "runs report --test login --model openai:gpt-5"))
@_run
@_test
@with_project("model output")
def report(project: Project, reference: str, test: str | None) -> None:
    """Write the execution reports that a run lacks.

    Without --model or a report-model setting they come from a template, at no cost.
    """
    run = _narrowed(project, reference, test)
    model = project.runner.model or project.settings.report_model
    tried = exporters.write_missing_reports(run, resolve_model(model) if model else None)
    reports = [(r, run.report(r)) for r in run.all_results if run.report(r).state != "none"]
    if project.as_json:
        say_json(
            [
                {
                    "test": r.name,
                    "file": run.report_file(r),
                    **asdict(its, filter=exclude("writer")),
                }
                for r, its in reports
            ]
        )
    else:
        rows = ((r.name, its.state, its.error or shown(run.report_file(r))) for r, its in reports)
        say_table(("Test", "State", "Report"), rows)
    exit_unless(all(each.state == "written" for each in tried))


@runs.command(
    epilog=examples("runs export latest results.xml", "runs export latest login.pdf --test login")
)
@click.argument("reference", metavar="RUN")
@click.argument("path", type=FILE)
@click.option(
    "--format", "name", metavar="FORMAT", help="Default: the one that PATH's suffix means."
)
@_test
@with_project("output")
def export(
    project: Project, reference: str, path: Path, name: str | None, test: str | None
) -> None:
    """Write a run as junit, json, html, markdown, pdf or zip.

    An installed exporter is a format too.
    """
    format = exporters.find_format(name) if name else exporters.format_for(path)
    format.export(_narrowed(project, reference, test), path)
    if project.as_json:
        say_json({"path": path, "format": format.name})
    else:
        say(f"Wrote {path} ({format.label}).", err=True)


@runs.command(epilog=examples("runs management march.pdf --since 2027-03-01 --until 2027-03-31"))
@click.argument("path", type=FILE, default="management_report.pdf")
@_since
@_until
@click.option("--title", default="Test report", help="The report's heading.")
@with_project("output")
def management(
    project: Project, path: Path, since: str | None, until: str | None, title: str
) -> None:
    """Write a PDF of pass rates, cache hits and costs over time."""
    history = exporters.History.read(project.runs, start=since, end=until)
    exporters.ManagementReport(title).export(history, path)
    if project.as_json:
        say_json(
            {"path": path, "start": history.start, "end": history.end, "headline": history.headline}
        )
    else:
        say(f"{history.headline}\nWrote {path}.")


def _age(_: click.Context, __: click.Parameter, given: str | None) -> timedelta | None:
    if given is None:
        return None
    found = re.fullmatch(r"(\d{1,5}) ?(h|d|w|hours?|days?|weeks?)", given.strip().lower())
    if not found:
        raise click.BadParameter("write a number and its unit, such as 12h, 30d or 4w.")
    return timedelta(hours=int(found[1]) * {"h": 1, "d": 24, "w": 168}[found[2][0]])


@runs.command(epilog=examples("runs prune --keep 100", "runs prune --older-than 30d --keep-failed"))
@click.option("--keep", type=click.IntRange(0), metavar="N", help="Keep the newest N.")
@click.option("--older-than", metavar="AGE", callback=_age, help="Keep younger ones, as in 30d.")
@click.option("--keep-failed", is_flag=True, help="Keep every run that did not pass.")
@click.option("--dry-run", is_flag=True, help="Only say which would go.")
@with_project("output")
def prune(project: Project, **rules: Any) -> None:
    """Delete the runs that no rule keeps."""
    if rules["keep"] is None and rules["older_than"] is None:
        raise click.UsageError("Say which runs to keep: give --keep, --older-than, or both.")
    ids = project.runs.prune(**rules)
    if project.as_json:
        say_json({"pruned": ids, "dry_run": rules["dry_run"]})
    else:
        verb = "Would delete" if rules["dry_run"] else "Deleted"
        say("\n".join((*ids, f"{verb} {say_count(len(ids), 'run')}.")))
