"""A replay on Django's admin: ``python -m benchmarks.django_admin``.

The flow is the tests' ``life_of_a_user``: 19 actions, 10 of which load a page, 2 checks and 2
captures. Beside the replay are the same steps in hand-written Playwright, and the limit: the app's
own time, with unchecked input at coordinates and a wait for each load. The contenders take turns in
one browser, each time with a new user, and Django's database confirms each run. A time runs from
the loaded sign-in page to the last check. The figure is the median after a round to warm up.
"""

import argparse
import itertools
import statistics
import tempfile
import time
from contextlib import contextmanager, suppress

from playwright.sync_api import expect, sync_playwright

from tests.apps.django_flow import life_of_a_user, scripted_model
from tests.support.django_admin import django_admin
from trajcache import CachedAgent
from trajcache.browsers.chromium import ensure_chromium, launch_options
from trajcache.core.secrets import reveal

# Each move is (verb, role, name, selector, the value typed). A name may be a value's placeholder.
SAVE = ("submit", "button", "Save", "[name=_save]", None)
MOVES = {
    "Sign in as {user} with {password}": [
        ("fill", "textbox", "Username:", "#id_username", "user"),
        ("fill", "textbox", "Password:", "#id_password", "password"),
        ("submit", "button", "Log in", "[type=submit]", None),
    ],
    "Open the list of users": [("submit", "link", "Users", ".model-user th a", None)],
    "Show all users": [("submit", "link", "Users", "#nav-sidebar .model-user th a", None)],
    "Add the user {name} with the password {password}": [
        ("submit", "link", "Add user", ".object-tools .addlink", None),
        ("fill", "textbox", "Username:", "#id_username", "name"),
        ("fill", "textbox", "Password:", "#id_password1", "password"),
        ("fill", "textbox", "Password confirmation:", "#id_password2", "password"),
        SAVE,
    ],
    "Give this user the first name {first}, the email {email} and staff status": [
        ("fill", "textbox", "First name:", "#id_first_name", "first"),
        ("fill", "textbox", "Email address:", "#id_email", "email"),
        ("check", "checkbox", "Staff status", "#id_is_staff", None),
        SAVE,
    ],
    "Search the users for {words}": [
        ("fill", "textbox", "Search", "#searchbar", "words"),
        ("submit", "button", "Search", "#changelist-search [type=submit]", None),
    ],
    "Delete the user {name}": [
        ("submit", "link", "{name}", ".field-username a", None),
        ("submit", "button", "Delete", ".deletelink", None),
        ("submit", "button", "Yes, I’m sure", "#content [type=submit]", None),
    ],
}
JOINED = "The time at which this user joined"
EMAIL = "The email of {name} is {email}"
FIRST_NAME = "The first name of {name}"
READS = {
    JOINED: "id_date_joined_1.value",
    EMAIL: "document.querySelector('.field-email').textContent",
    FIRST_NAME: "document.querySelector('.field-first_name').textContent",
    "The list of users does not show {name}": "result_list.textContent",
}
ACTIONS = sum(map(len, MOVES.values())) + len(READS)
FIND = """([selector, types]) => {
  const el = document.querySelector(selector);
  el.scrollIntoView({block: 'nearest'});
  if (types) el.focus();
  const box = el.getBoundingClientRect();
  return [box.x + box.width / 2, box.y + box.height / 2];
}"""


def read_by_hand(page, step, v):
    if step == JOINED:
        return page.locator("#id_date_joined_1").input_value()
    row = page.locator("#result_list").get_by_role("row").filter(has_text=v["name"])
    if step == FIRST_NAME:
        return row.locator(".field-first_name").inner_text()
    if step == EMAIL:
        return expect(row.locator(".field-email")).to_have_text(v["email"])
    return expect(page.locator("#result_list")).not_to_contain_text(v["name"])


@contextmanager
def by_hand(page):
    def run(_kind, step, v):
        if step in READS:
            return read_by_hand(page, step, v)
        for verb, role, name, _, key in MOVES[step]:
            target = page.get_by_role(role, name=name.format_map(v), exact=True).last
            if verb == "fill":
                target.fill(reveal(v[key]))
            else:
                target.check() if verb == "check" else target.click()
        return None

    yield run


@contextmanager
def unchecked(page):
    def run(_kind, step, v):
        if step in READS:
            return page.evaluate(READS[step])
        for verb, _, _, selector, key in MOVES[step]:
            x, y = page.evaluate(FIND, [selector, verb == "fill"])
            if verb == "fill":
                page.keyboard.insert_text(reveal(v[key]))
            elif verb == "check":
                page.mouse.click(x, y)
            else:
                with page.expect_event("load"):
                    page.mouse.click(x, y)
        return None

    yield run


def cached(**options):
    @contextmanager
    def contender(page):
        with CachedAgent(page, **options) as agent:
            yield lambda kind, step, v: getattr(agent, kind)(step, **v)

    return contender


def timed(contender, page, admin, number):
    page.context.clear_cookies()
    page.goto(admin.url)
    flow, result = life_of_a_user(admin, number), None
    began = time.perf_counter()
    with contender(page) as run, suppress(StopIteration):
        while True:
            result = run(*flow.send(result))
    return (time.perf_counter() - began) * 1000 / ACTIONS


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    ensure_chromium()
    numbers = itertools.count(1)
    with (
        sync_playwright() as playwright,
        django_admin() as admin,
        tempfile.TemporaryDirectory() as folder,
    ):
        browser = playwright.chromium.launch(**launch_options())
        contenders = {
            "Playwright": by_hand,
            "trajcache": cached(playbooks=folder, mode="cache-only"),
            "unchecked input": unchecked,
        }
        pages = {name: browser.new_page() for name in contenders}
        learner = cached(playbooks=folder, model=scripted_model())
        timed(learner, pages["trajcache"], admin, next(numbers))
        rounds = [
            {
                name: timed(each, pages[name], admin, next(numbers))
                for name, each in contenders.items()
            }
            for _ in range(options.rounds + 1)
        ]
    times = {name: statistics.median(each[name] for each in rounds[1:]) for name in contenders}
    print(f"Django {admin.version}, ms per action, check or capture")
    for name, took in times.items():
        speed, over = times["Playwright"] / took, took / times["unchecked input"]
        print(f"  {name:18}{took:8.1f}  {speed:5.2f}x Playwright  {over:5.2f}x the limit's time")


if __name__ == "__main__":
    main()
