"""``trajcache view``."""

import io
import json
import re
import sys
from contextlib import nullcontext, redirect_stdout

import click

from trajcache.authoring.watching import has_a_screen
from trajcache.cli.options import Project, examples, with_project
from trajcache.viewer import serve


class _AddressAsJson(io.StringIO):
    """Stands in for stdout, and passes on only the viewer's address."""

    def __init__(self) -> None:
        super().__init__()
        self._stdout = sys.stdout

    def write(self, text: str) -> int:
        if address := re.search(r"http://\S+", text):
            print(json.dumps({"url": address[0]}), file=self._stdout, flush=True)
        return len(text)


@click.command(epilog=examples("view", "view --output runs --playbooks playbooks --port 8080"))
@click.option(
    "--port", type=click.IntRange(0, 65535), default=0, metavar="N", help="Default: any free one."
)
@click.option(
    "--open/--no-open", "open_", default=None, help="Open a browser. Default: on a desktop."
)
@with_project("model agent base_url playbooks output")
def view(project: Project, port: int, open_: bool | None) -> None:
    """Browse runs and playbooks, until Ctrl-C.

    The viewer listens on 127.0.0.1 only, and its address holds a token. The model tries custom
    prompts and helps reruns.
    """
    if open_ is None:
        open_ = sys.stdout.isatty() and has_a_screen()
    with redirect_stdout(_AddressAsJson()) if project.as_json else nullcontext():
        serve(
            project.runs,
            project.playbooks,
            model=project.runner.model or project.settings.model,
            port=port,
            open_browser=open_,
            runner=project.runner,
        )
