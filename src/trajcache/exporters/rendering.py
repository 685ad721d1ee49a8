"""The Jinja2 templates. Whatever one prints is text, in HTML and in Markdown alike."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from trajcache.exporters import wording
from trajcache.exporters.chapters import chapters, title_of, urgency, verdict_of
from trajcache.exporters.figures import figure
from trajcache.exporters.text import as_markdown, printable
from trajcache.runs import Run
from trajcache.runs.results import total

if TYPE_CHECKING:
    from jinja2 import Environment, Template

_FEW = 10
"""With more tests than this, ``rows`` has those that need a look first."""


@cache
def _environment(*, markdown: bool) -> Environment:
    from jinja2 import Environment, FileSystemLoader, StrictUndefined
    from markupsafe import Markup

    from trajcache.exporters.compiled import CompiledTemplates

    def as_text(value: object) -> object:
        if isinstance(value, Markup):
            return value
        return Markup(as_markdown(str(value))) if markdown else printable(str(value))

    environment = Environment(
        loader=FileSystemLoader(Path(__file__).with_name("templates")),
        bytecode_cache=CompiledTemplates(__file__),
        autoescape=True,
        finalize=as_text,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        auto_reload=False,
    )
    environment.filters.update(
        cost=lambda *costs: Markup.escape(wording.say_cost(*costs)),
        duration=wording.say_duration,
        share=wording.say_share,
        counted=wording.say_count,
        source=wording.say_source,
        sources=wording.say_sources,
        savings=wording.say_savings,
        # For our own figures in a narrow cell: a number stays on one line with its unit.
        unbroken=lambda words: Markup.escape(re.sub(r"(?<=\d) ", "\u00a0", words)),
        figure=figure,
        json=lambda value: json.dumps(value, ensure_ascii=False, default=str),
        sentence=lambda text: text[:1].upper() + text[1:],
        moment=lambda time: f"{time.day} {time:%b %Y, %H:%M:%S %Z}".strip(),
    )
    return environment


def _template(name: str) -> Template:
    return _environment(markdown=name.endswith(".md")).get_template(name)


def render(template: str, **context: Any) -> Iterator[str]:
    """The document in pieces, so that a long one is never held whole."""
    return _template(template).generate(context)


def about(run: Run) -> dict[str, Any]:
    """What every template of a run is given."""
    told = chapters(run)
    alone = told[0] if run.narrowed_to and told else None
    few = len(run.tests) <= _FEW
    return {
        "run": run,
        "title": title_of(run),
        "verdict": alone.status if alone else verdict_of(run),
        "line": alone.reason if alone else run.result_line,
        "started": alone.result.started if alone and alone.result else run.started,
        "chapters": told,
        "few": few,
        "rows": told if few else sorted(told, key=urgency),
        "cost_with_reports": total(chapter.cost_with_report for chapter in told),
    }
