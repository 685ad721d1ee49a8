"""TiddlyWiki's own server, and a flow on it. The tiddlers that the server holds are the judge."""

import re
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import httpx

from tests.other_apps.installing import from_npm
from tests.other_apps.serving import served_by
from tests.other_apps.teacher import Teacher

OLD, NEW = "5.1.23", "5.4"
BYSTANDERS = {"Welcome": "Start here.", "Recipes": "Soups and stews.", "Recipes to try": "Dal."}


class Wiki:
    def __init__(self, url):
        self.url = url

    def tiddlers(self):
        """The fields of every tiddler that is not the system's own, by title."""
        folder = f"{self.url}/recipes/default/tiddlers"
        with httpx.Client(trust_env=False, timeout=60) as client:
            titles = [each["title"] for each in client.get(f"{folder}.json").json()]
            found = {t: client.get(f"{folder}/{t}") for t in titles if not t.startswith("$:/")}
        return {title: answer.json() for title, answer in found.items() if answer.is_success}

    def once_saved(self, page, is_saved):
        """The page saves in its own time: wait for ``is_saved``, then give the tiddlers."""
        deadline = time.monotonic() + 60
        while not is_saved(tiddlers := self.tiddlers()) and time.monotonic() < deadline:
            page.wait_for_timeout(200)
        return tiddlers


@contextmanager
def running(release):
    program = from_npm(f"tiddlywiki-{release}", f"tiddlywiki@{release}") / ".bin/tiddlywiki"
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run([program, folder, "--init", "server"], check=True, capture_output=True)
        (tiddlers := Path(folder, "tiddlers")).mkdir()
        opened = " ".join(f"[[{title}]]" for title in BYSTANDERS)
        for n, (title, text) in enumerate({**BYSTANDERS, "$:/DefaultTiddlers": opened}.items()):
            (tiddlers / f"{n}.tid").write_text(f"title: {title}\n\n{text}")
        with served_by([program, folder, "--listen", "port={port}"]) as url:
            yield Wiki(url)


teacher = Teacher()


def _tiddler(page, title):
    return page.locator(f'.tc-tiddler-view-frame[data-tiddler-title="{title}"]')


def _editor(page):
    return page.locator(".tc-tiddler-edit-frame")


def _text_field(page):
    return _editor(page).frame_locator("iframe").locator("textarea")


def _save(page):
    return "click", _editor(page).get_by_title("Confirm changes to this tiddler")


@teacher.knows("Start a new tiddler with the title {title} and the text {text}")
def start_tiddler(page, title, text):
    yield "click", page.get_by_title("Create a new tiddler")
    yield "fill", _editor(page).locator("input.tc-titlebar"), title
    yield "fill", _text_field(page), text


@teacher.knows("Tag it {tag} and save it")
def tag_and_save(page, tag):
    yield "fill", page.get_by_placeholder("tag name"), tag
    yield "click", _editor(page).locator(".tc-edit-add-tag").get_by_text(re.compile(r"^\s*add\s*$"))
    yield _save(page)


@teacher.knows("The tiddler {title} says {text}")
def says(page, title, text):
    yield "expect", _tiddler(page, title).locator(".tc-tiddler-body"), text


@teacher.knows("Close the tiddler {title}")
def close(page, title):
    yield "click", _tiddler(page, title).get_by_title("Close this tiddler")


@teacher.knows("Search for {title} and open it")
def search(page, title):
    yield "fill", page.locator(".tc-sidebar-search input[type=search]"), title
    yield "click", page.locator(".tc-search-drop-down").get_by_role("link", name=title).first


@teacher.knows("Change the text of the tiddler {title} to {text}")
def rewrite(page, title, text):
    yield "click", _tiddler(page, title).get_by_title("Edit this tiddler")
    yield "fill", _text_field(page), text
    yield _save(page)


@teacher.knows("The text of the tiddler {title}")
def text_of(page, title):
    yield "read", _tiddler(page, title).locator(".tc-tiddler-body")


@teacher.knows("Delete the tiddler {title}")
def delete(page, title):
    yield "click", _tiddler(page, title).get_by_title("More actions")
    yield "answer_dialog", True
    yield "click", _tiddler(page, title).get_by_title("Delete this tiddler")


def flow(agent, wiki, number):
    """Write a tiddler among others that are open, find it again, rewrite it and delete it."""
    title, tag = f"Recipes for week {number + 10}", f"kitchen{number}"
    text, new_text = f"Buy {number + 100} leeks.", f"Roast {number + 200} beets."
    before = wiki.tiddlers()

    agent.open("/")
    agent.do(start_tiddler, title=title, text=text)
    agent.do(tag_and_save, tag=tag)
    agent.check(says, title=title, text=text)
    agent.do(close, title=title)
    agent.do(search, title=title)
    agent.do(rewrite, title=title, text=new_text)
    assert agent.capture(text_of, title=title) == new_text
    saved = wiki.once_saved(agent.page, lambda now: now.get(title, {}).get("text") == new_text)
    assert (saved[title]["text"], saved[title]["tags"]) == (new_text, tag)

    agent.do(delete, title=title)
    assert wiki.once_saved(agent.page, lambda now: now == before) == before
