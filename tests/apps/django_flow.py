"""A user's life in Django admin, as a flow, and the scripts by which a model learns it."""

from contextlib import suppress

from tests.support.django_admin import ADMIN, PASSWORD
from trajcache import AsyncCachedAgent, CachedAgent, Secret
from trajcache.testing import ScriptedModel
from trajcache.testing.script import click, expect, fill, read, set_checked

USER_PASSWORD = "n3w-user's pa55 phrase"
SAVE = click(("Save", "Store"))
SCRIPTS = {
    "Sign in as {user} with {password}": [
        fill("Username", "{user}"),
        fill("Password", "{password}"),
        click("Log in"),
    ],
    "Open the list of users": [click("Users")],
    "Show all users": [click("Users", nth=-1)],
    "Add the user {name} with the password {password}": [
        click("Add user"),
        fill("Username", "{name}"),
        fill("Password", "{password}"),
        fill("Password confirmation", "{password}"),
        SAVE,
    ],
    "The time at which this user joined": [read("Time", kind="field", after="Date joined")],
    "Give this user the first name {first}, the email {email} and staff status": [
        fill("First name", "{first}"),
        fill("Email address", "{email}"),
        set_checked("Staff status"),
        SAVE,
    ],
    "Search the users for {words}": [
        fill(None, "{words}", kind="field", after="Add user"),
        click("Search", kind="button"),
    ],
    "The email of {name} is {email}": [
        expect(text="{email}", row="{name}", column="Email address")
    ],
    "The first name of {name}": [read(row="{name}", column="First name")],
    "Delete the user {name}": [
        click("{name}", kind="link", within="table"),
        click("Delete"),
        click("Yes, I’m sure"),
    ],
    "The list of users does not show {name}": [
        expect(text="{name}", absent=True, kind="table", nth=-1)
    ],
}


def scripted_model():
    return ScriptedModel(SCRIPTS)


def life_of_a_user(admin, number):
    """The flow, as a generator of (kind, step, values) that is sent each step's result.

    So one text serves sync and async agents. After each write it asks Django's database.
    """
    name, first, email = f"user.{number}.x", f"Zoë{'a' * (number % 5)}", f"n{number}@example.test"
    before = admin.users()

    yield "do", "Sign in as {user} with {password}", {"user": ADMIN, "password": Secret(PASSWORD)}
    yield "do", "Open the list of users", {}
    step = "Add the user {name} with the password {password}"
    yield "do", step, {"name": name, "password": Secret(USER_PASSWORD)}
    joined = yield "capture", "The time at which this user joined", {}
    step = "Give this user the first name {first}, the email {email} and staff status"
    yield "do", step, {"first": first, "email": email}
    yield "do", "Search the users for {words}", {"words": name}
    yield "check", "The email of {name} is {email}", {"name": name, "email": email}
    shown = yield "capture", "The first name of {name}", {"name": name}
    user = admin.users()[name]
    assert (user["first_name"], user["email"], user["is_staff"]) == (first, email, 1)
    assert (user["last_name"], user["is_superuser"], user["is_active"]) == ("", 0, 1)
    assert (shown, joined) == (first, user["date_joined"][11:19])

    yield "do", "Delete the user {name}", {"name": name}
    yield "do", "Show all users", {}
    yield "check", "The list of users does not show {name}", {"name": name}
    assert admin.history()[-3:] == [("add", name), ("change", name), ("delete", name)]
    assert admin.users() | {ADMIN: None} == before | {ADMIN: None}


def run(page, admin, number, **settings):
    """Run the flow on a sync page, and give the events."""
    events = []
    page.context.clear_cookies()
    page.goto(admin.url)
    flow, result = life_of_a_user(admin, number), None
    with CachedAgent(page, on_event=events.append, **settings) as agent, suppress(StopIteration):
        while True:
            kind, step, values = flow.send(result)
            result = getattr(agent, kind)(step, **values)
    return events


async def run_async(page, admin, number, **settings):
    events = []
    await page.context.clear_cookies()
    await page.goto(admin.url)
    flow, result = life_of_a_user(admin, number), None
    async with AsyncCachedAgent(page, on_event=events.append, **settings) as agent:
        with suppress(StopIteration):
            while True:
                kind, step, values = flow.send(result)
                result = await getattr(agent, kind)(step, **values)
    return events
