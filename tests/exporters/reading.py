"""Reading exports back as their readers would."""

from lxml import html
from markdown_it import MarkdownIt
from pypdf import PdfReader

_GITHUB_LIKE = MarkdownIt("commonmark").enable(["table", "strikethrough"])


def rendered(markdown):
    """The page that a viewer which allows raw HTML makes of it."""
    return html.fragment_fromstring(_GITHUB_LIKE.render(markdown), create_parent="div")


def rows(markdown):
    return [
        [cell.text_content() for cell in row] for row in rendered(markdown).xpath(".//tbody/tr")
    ]


def pdf_text(path):
    return " ".join(" ".join(page.extract_text() for page in PdfReader(path).pages).split())
