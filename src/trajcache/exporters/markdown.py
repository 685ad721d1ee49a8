"""Showing a summary or an execution report in a web page."""

from collections.abc import Callable
from urllib.parse import unquote, urlsplit


def markdown_to_html(text: str, address: Callable[[str], str | None]) -> str:
    """HTML with no script, no style and no outside address, whatever the Markdown holds.

    ``address`` is given the relative path of each link and picture, and gives its URL or None.
    A cell that is aligned to the right has the class ``number``.
    """
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark", {"html": False}).enable("table")
    tokens = parser.parse(text)
    for block in tokens:
        if block.attrs.pop("style", "") == "text-align:right":
            block.attrSet("class", "number")
        for token in block.children or ():
            for name in token.attrs.keys() & {"href", "src"}:
                target = str(token.attrs.pop(name))
                is_relative = not (target.startswith("/") or urlsplit(target).scheme)
                if is_relative and (url := address(unquote(target))):
                    token.attrSet(name, url)
    return str(parser.renderer.render(tokens, parser.options, {}))
