"""The filters that templates use. Whatever they print is text, unless it is made here."""

import json
from datetime import date, datetime

from jinja2 import Environment
from markupsafe import Markup
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from trajcache import exporters
from trajcache.core import templates
from trajcache.core.wording import say_action
from trajcache.exporters.compiled import CompiledTemplates
from trajcache.runs import Run
from trajcache.viewer import comparisons, listing, pictures
from trajcache.viewer.workspace import name_of


def teach(environment: Environment) -> None:
    environment.bytecode_cache = CompiledTemplates(__file__)
    environment.trim_blocks = environment.lstrip_blocks = True
    environment.finalize = lambda value: exporters.printable(value) if type(value) is str else value
    environment.filters.update(
        cost=exporters.say_cost,
        duration=exporters.say_duration,
        share=exporters.say_share,
        counted=exporters.say_count,
        source=exporters.say_source,
        sources=exporters.say_sources,
        savings=exporters.say_savings,
        verdict=exporters.verdict_of,
        # A device that the whole run shares is in its heading, and tells no test apart.
        titled=lambda chapter, run: chapter.title.removesuffix(f" ({run.device})"),
        chapters=exporters.chapters,
        said=say_action,
        shown=lambda template, values=None: templates.show(template, values or {}),
        parts=templates.parse,
        figure=pictures.of_run,
        recorded_in=pictures.of_action,
        sentence=lambda text: text[:1].upper() + text[1:],
        slug=lambda word: word.lower().replace(" ", "-"),
        number="{:,}".format,
        json=lambda value, indent=None: json.dumps(value, ensure_ascii=False, indent=indent),
        python=lambda code: Markup(highlight(code, PythonLexer(), HtmlFormatter(nowrap=True))),
        day=_day,
        clock=lambda time: f"{time.astimezone():%H:%M}",
        moment=_moment,
        tone=_tone,
        key=comparisons.key_of,
        lineage=comparisons.lineage,
        file_stem=name_of,
    )
    environment.globals.update(
        PERIODS=listing.PERIODS,
        KINDS=listing.KINDS,
        OUTCOMES=listing.OUTCOMES,
        BATCH=listing.BATCH,
        CAP=listing.CAP,
        zip=zip,
    )


def _day(day: date) -> str:
    today = date.today()
    words = f"{day:%A} {day.day} {day:%B}" + (f" {day.year}" if day.year != today.year else "")
    return {0: "Today", 1: "Yesterday"}.get((today - day).days, words)


def _moment(time: datetime) -> str:
    time = time.astimezone()
    return f"{time.day} {time:%b %Y, %H:%M:%S}"


def _tone(run: Run) -> str:
    """The run's verdict, with a pass that has something to look at told apart."""
    return "WARNING" if run.passed and run.tally.warnings else exporters.verdict_of(run)
