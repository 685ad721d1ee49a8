"""The management report: one PDF over a date range, for a reader who is not an engineer."""

from pathlib import Path

from attrs import frozen

from trajcache.exporters.charts import charts
from trajcache.exporters.history import History
from trajcache.exporters.output import Destination
from trajcache.exporters.rendering import render
from trajcache.exporters.wording import say_range


@frozen
class ManagementReport:
    """Pass rate, the tests that fail or flip most, cache hits, and what was spent and saved."""

    title: str = "Test report"

    def export(self, history: History, path: Destination) -> Path:
        from trajcache.exporters.printing import print_to_pdf

        days = say_range(history.start, history.end)
        html = render(
            "management.html", title=self.title, days=days, history=history, charts=charts(history)
        )
        return print_to_pdf(html, f"{self.title} · {days}", path)
