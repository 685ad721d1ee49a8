"""Printing a page to PDF with Chromium."""

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

from trajcache.browsers.chromium import launch_options
from trajcache.core.errors import first_line
from trajcache.exporters.output import Destination, ExportError, replacing, write_text
from trajcache.exporters.rendering import render


def print_to_pdf(html: Iterable[str], footer: str, path: Destination) -> Path:
    """It works from any thread, also one that holds a sync page or runs an event loop."""
    with replacing(path) as file, TemporaryDirectory() as folder:
        source = write_text(Path(folder, "page.html"), html)
        foot = "".join(render("footer.html", words=footer))
        # Playwright refuses to start a second time on one thread.
        with ThreadPoolExecutor(1) as thread:
            file.write(thread.submit(_print, source, foot).result())
    return Path(path)


def _print(source: Path, footer: str) -> bytes:
    from playwright.sync_api import Error, sync_playwright

    try:
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(**launch_options())
            page = browser.new_page(java_script_enabled=False, offline=True)
            page.goto(source.as_uri(), timeout=0)
            return page.pdf(
                prefer_css_page_size=True,
                print_background=True,
                display_header_footer=True,
                header_template="<span></span>",
                footer_template=footer,
                outline=True,
                tagged=True,
            )
    except Error as error:
        raise ExportError(
            f"Chromium could not print the PDF: {first_line(error.message)}. If it is not "
            "installed, run `playwright install chromium` or set TRAJCACHE_CHROMIUM to its path."
        ) from error
