"""What the viewer's tests share: a playbook for the sample runs, and ways to find things."""

import re

from playwright.sync_api import expect as _expect

from tests.support.sample_runs import BUTTON, FIELD, screen
from trajcache.playbooks import Action, FolderStore, Playbook, Snapshot, Target, Trajectory

STEP = "Add a customer called Acme"


def expect(found):
    """Playwright's ``expect``, with the patience that a busy machine needs."""
    _expect.set_options(timeout=30_000)
    return _expect(found)


def sample_playbook(step=STEP, thought="The form is filled in, so I save it."):
    """The playbook that the sample runs replay, saved in the project."""
    name = Snapshot("/customers", screenshot=screen(), coordinates=FIELD)
    save = Snapshot("/customers", "", screen(typed="Acme"), thought, BUTTON)
    recorded = Trajectory(
        (
            Action("fill", Target("field", "Name"), "Acme", pre_check_snapshot=name),
            Action("click", Target("button", "Save"), pre_check_snapshot=save),
        )
    )
    by_hand = Trajectory((Action("click", Target("button", "Quick add")),))
    proven = Trajectory(recorded.actions, proof=recorded.digest)
    playbook = Playbook("do", step, (proven, by_hand))
    FolderStore("playbooks").update(playbook.key, lambda _: playbook)
    return playbook


def listed(page):
    """The names in the list of runs."""
    return page.locator(".run-head .name")


def link(within, name):
    return within.get_by_role("link", name=name, exact=isinstance(name, str))


def button(within, name):
    return within.get_by_role("button", name=name, exact=isinstance(name, str))


def tab(page, name):
    return link(page.locator(".tabs"), name)


def menu(page, name):
    page.locator(".menu > summary", has_text=name).click()
    return page.locator(".menu[open]")


def crawl(client, start=("/?more=100", "/playbooks", "/dashboard")):
    """Every page that links lead to, downloads apart, as a mapping from address to answer."""
    answers, waiting = {}, list(start)
    while waiting:
        address = waiting.pop()
        if address not in answers and not re.search(r"/export/|\.pdf|/static/", address):
            answer = answers[address] = client.get(address)
            if answer.mimetype == "text/html":
                waiting += re.findall(r'(?:href|src)="(/[^"#]*)', answer.text.replace("&amp;", "&"))
            answer.close()
    return answers
