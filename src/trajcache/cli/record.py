"""``trajcache record``."""

from functools import partial

import click

from trajcache import authoring
from trajcache.cli.options import Project, examples, with_project
from trajcache.cli.outcome import see_through
from trajcache.cli.output import say


@click.command(epilog=examples("record flows/add_customer.md", "record flows/login.md --again"))
@click.argument("flows", nargs=-1, required=True, metavar="FLOW...")
@click.option("--again", is_flag=True, help="Do every step, also those that could be replayed.")
@with_project("base_url var secret device timeout playbooks output")
def record(project: Project, flows: tuple[str, ...], again: bool) -> None:
    """Do the steps of a flow yourself, in a browser. No model is needed.

    Each step that cannot be replayed is shown here. Do it, then press Enter. For a check or a
    capture, click on what it is about. Type fail to give up. Steps are saved if the flow passes.
    """
    tell = partial(say, err=project.as_json)
    start = partial(authoring.record, flows, again=again, device=project.device, tell=tell)
    see_through(project, start, live=False)
