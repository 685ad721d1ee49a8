"""The docs' examples run, page by page, on the demo app; and the docs' links lead somewhere."""

import re
from pathlib import Path

import pytest

from trajcache.testing import demo

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLE = re.compile(r"^(<!-- not run: .+ -->\n)?```python\n((?s:.*?))^```", re.MULTILINE)


def examples(path):
    """Each example, padded so that a traceback gives its line in the page."""
    text = path.read_text("utf-8")
    found = (each for each in EXAMPLE.finditer(text) if not each[1])
    return ["\n" * text.count("\n", 0, each.start(2)) + each[2] for each in found]


@pytest.mark.parametrize("path", list(filter(examples, PAGES)), ids=lambda path: path.name)
def test_the_examples_run(path, page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with demo.serve() as app:
        page.goto(app.url)
        names = {
            "__name__": "docs",
            "page": page,
            "model": demo.scripted_model(),
            "base_url": app.url,
        }
        for example in examples(path):
            exec(compile(example, path, "exec", dont_inherit=True), names)


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_the_links_lead_somewhere(path):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", path.read_text("utf-8"), flags=re.DOTALL)
    links = re.findall(r"\]\((?!https?:|#)([^)#]+)", prose)
    assert [link for link in links if not (path.parent / link).exists()] == []


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text("utf-8")
    assert [path.name for path in PAGES[1:] if f"docs/{path.name}" not in readme] == []
