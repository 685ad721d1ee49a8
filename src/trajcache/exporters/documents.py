"""A run as a document to read: HTML, PDF or Markdown."""

from pathlib import Path
from urllib.parse import quote

from attrs import frozen

from trajcache.exporters.figures import embedded, printed
from trajcache.exporters.output import Destination, replacing, write_text
from trajcache.exporters.rendering import about, render
from trajcache.runs import Run


class HtmlExporter:
    """``report.html`` as one file, with its pictures inside. It needs no network and no script."""

    label, suffix = "HTML", ".html"

    def export(self, run: Run, path: Destination) -> Path:
        return write_text(path, render("report.html", address=embedded, **about(run)))


class PdfExporter:
    """The summary, then each test step by step.

    In a run of more than ten, only the tests that went wrong, have a warning, were repaired or
    have a model's explanation get their steps. ``run.only(test)`` gives those of any other.
    """

    label, suffix = "PDF", ".pdf"

    def export(self, run: Run, path: Destination) -> Path:
        from trajcache.exporters.printing import print_to_pdf

        context = about(run)
        html = render("printed_run.html", address=printed, **context)
        return print_to_pdf(html, f"{context['title']} · {run.id}", path)


@frozen
class MarkdownExporter:
    """The summary, then each test step by step. Pictures go beside it, in ``<name>_files``."""

    label, suffix = "Markdown", ".md"

    pictures: bool = True

    def export(self, run: Run, path: Destination) -> Path:
        target = Path(path)

        def copied(picture: Path) -> str:
            place = f"{target.stem}_files/{picture.parent.name}/{picture.name}"
            content = picture.read_bytes()
            with replacing(target.parent / place) as file:
                file.write(content)
            return quote(place)

        address = copied if self.pictures else None
        return write_text(path, render("exported.md", address=address, **about(run)))
