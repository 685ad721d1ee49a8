"""The site that ``wagtail start`` makes, and a flow in its admin. Its database is the judge."""

import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing, contextmanager
from pathlib import Path

from tests.other_apps.installing import from_pypi, made_once
from tests.other_apps.serving import served_by
from tests.other_apps.teacher import Teacher
from trajcache import Secret

OLD, NEW = "6.3", "8.1"
EDITOR, PASSWORD = "chief.editor", "c0rrect horse&battery"
_BYSTANDERS = f"""
from django.contrib.auth.models import User
from home.models import Article, HomePage
User.objects.create_superuser({EDITOR!r}, password={PASSWORD!r})
for title in ("About us", "Harvest report", "Harvest report archive"):
    HomePage.objects.get().add_child(instance=Article(title=title))
"""
_ARTICLE = """
from django.db import models
from wagtail.admin.panels import FieldPanel
from wagtail.fields import RichTextField

class Article(Page):
    summary = models.CharField(max_length=200, blank=True)
    body = RichTextField(blank=True)
    related_page = models.ForeignKey(Page, models.SET_NULL, null=True, blank=True, related_name="+")
    content_panels = [*Page.content_panels, *map(FieldPanel, ["summary", "body", "related_page"])]
"""
_SETTINGS = "WAGTAIL_ENABLE_UPDATE_CHECK = False\nWAGTAIL_GRAVATAR_PROVIDER_URL = None\n"


class Wagtail:
    def __init__(self, url, folder):
        self.url = url
        self._folder = folder

    def _query(self, sql):
        with closing(sqlite3.connect(self._folder / "db.sqlite3")) as database:
            database.row_factory = sqlite3.Row
            return [dict(row) for row in database.execute(sql)]

    def articles(self):
        """Each article's row, by title."""
        rows = self._query(
            """SELECT page.id, page.title, page.slug, page.live, summary, body,
                      related.title AS related
               FROM home_article JOIN wagtailcore_page page ON page.id = page_ptr_id
               LEFT JOIN wagtailcore_page related ON related.id = related_page_id"""
        )
        return {row["title"]: row for row in rows}

    def history(self):
        """Everything done to pages, in order, as (action, title)."""
        rows = self._query("SELECT action, label FROM wagtailcore_pagelogentry ORDER BY id")
        return [(row["action"].removeprefix("wagtail."), row["label"]) for row in rows]


def _start_project(folder, environment):
    def python(*arguments):
        subprocess.run([sys.executable, *arguments], cwd=folder, env=environment, check=True)

    python("-m", "wagtail.bin.wagtail", "start", "news", ".")
    for path, addition in {"home/models.py": _ARTICLE, "news/settings/dev.py": _SETTINGS}.items():
        (folder / path).write_text((folder / path).read_text() + addition)
    python("manage.py", "makemigrations", "home", "-v0")
    python("manage.py", "migrate", "-v0")
    python("manage.py", "shell", "-c", _BYSTANDERS)


@contextmanager
def running(release, *, autosaves=True):
    packages = from_pypi(f"wagtail-{release}", f"wagtail=={release}.*")
    environment = os.environ | {"PYTHONPATH": str(packages)}
    project = made_once(f"{packages.name}-site", lambda draft: _start_project(draft, environment))
    with tempfile.TemporaryDirectory() as temporary:
        folder = shutil.copytree(project, Path(temporary, "site"))
        if not autosaves:
            (folder / "news/settings/local.py").write_text("WAGTAIL_AUTOSAVE_INTERVAL = 0")
        command = [sys.executable, folder / "manage.py", "runserver", "--noreload", "{port}"]
        with served_by(command, environment) as url:
            yield Wagtail(url, folder)


teacher = Teacher()


def _named(within, role, name):
    return within.get_by_role(role, name=name, exact=True)


def _row(page, title):
    return page.get_by_role("row").filter(has=_named(page, "link", title))


@teacher.knows("Sign in as {user} with {password}")
def sign_in(page, user, password):
    yield "fill", page.get_by_label("Username"), user
    yield "fill", page.locator("input[type=password]"), password
    yield "click", _named(page, "button", "Sign in")


@teacher.knows("Show the pages under Home")
def show_pages(page):
    yield "click", _named(page.locator("#wagtail-sidebar"), "button", "Pages")
    yield "click", page.locator(".c-page-explorer__item__link", has_text="Home")


@teacher.knows("Add an article with the title {title}, the summary {summary} and the body {body}")
def add_article(page, title, summary, body):
    yield "click", page.locator("header").get_by_role("link", name="Add child page").first
    yield "click", _named(page, "link", "Article")
    yield "fill", page.locator("#id_title"), title
    yield "fill", page.locator("#id_summary"), summary
    yield "fill", page.locator(".public-DraftEditor-content"), body


@teacher.knows("Choose {related} as its related page")
def choose_related(page, related):
    dialog = page.get_by_role("dialog")
    yield "click", _named(page, "button", "Choose a page")
    yield "fill", dialog.locator("#id_q"), related
    yield "click", _named(dialog, "link", related)


@teacher.knows("Publish it")
def publish(page):
    yield "click", page.locator("footer").locator(".dropdown-toggle, .w-dropdown__toggle")
    yield "click", _named(page, "button", "Publish")


@teacher.knows("The status of {title} is live")
def is_live(page, title):
    yield "expect", _row(page, title).locator("td", has=page.locator(".w-status")), "live"


@teacher.knows("The type of the page {title}")
def type_of(page, title):
    yield "read", _row(page, title).get_by_role("cell", name="Article", exact=True)


@teacher.knows("Delete the page {title}")
def delete(page, title):
    yield "click", _row(page, title).get_by_role("button", name="More")
    yield "click", _row(page, title).get_by_role("link", name="Delete")
    yield "click", _named(page, "button", "Yes, delete it")


@teacher.knows("The list of pages does not show {title}")
def is_gone(page, title):
    yield "expect", page.locator("table.listing"), title, {"absent": True}


def flow(agent, site, number):
    """Write an article that links to another, publish it and delete it."""
    title, summary = f"Harvest report {number + 1900}", f"A good year, number {number + 100}"
    body = f"We picked {number + 200} baskets."
    related = ("About us", "Harvest report", "Harvest report archive")[number % 3]
    before, history = site.articles(), site.history()

    agent.open("/admin/")
    agent.do(sign_in, user=EDITOR, password=Secret(PASSWORD))
    agent.do(show_pages)
    agent.do(add_article, title=title, summary=summary, body=body)
    agent.do(choose_related, related=related)
    agent.do(publish)
    agent.check(is_live, title=title)
    assert agent.capture(type_of, title=title) == "Article"
    article = site.articles()[title]
    assert (article["summary"], article["related"], article["live"]) == (summary, related, 1)
    assert article["slug"] == f"harvest-report-{number + 1900}"
    assert article["body"].endswith(f">{body}</p>")

    agent.do(delete, title=title)
    agent.check(is_gone, title=title)
    assert site.articles() == before
    assert {label for _, label in site.history()[len(history) :]} == {title}
