"""What optimisation drops from a trajectory, and above all what it does not."""

import pytest

from trajcache.authoring.optimisation.shortening import shortened
from trajcache.playbooks import Action, Condition, Outcome, Target, Trajectory, Write


def link(name, **outcome):
    return Action("click", Target("button", name, role="link"), outcome=Outcome(**outcome))


def button(name, **outcome):
    return Action("click", Target("button", name, role="button"), outcome=Outcome(**outcome))


def fill(name, text):
    return Action("fill", Target("field", name), text)


SAVE = button("Save", writes=(Write("POST", "/new", 2),))
BACK = Action("back")
LOOK = Action("expect", Target("heading", "Help"), condition=Condition("visible"))

# Each action stands beside the address on which it is done. "-" marks those that must go.
SHORTENED = {
    "away and back": [("-/", link("Help")), ("-/help", link("Home")), ("/", SAVE)],
    "by the back button": [("-/", link("Help")), ("-", BACK), ("/", SAVE)],
    "a form that is cancelled": [
        ("-/", link("Import")),
        ("-/import", fill("Name", "x")),
        ("-/import", button("Cancel")),
        ("/", SAVE),
    ],
    "a dialog that is cancelled": [
        ("-/", button("Options", dialog="opened")),
        ("-/", button("Cancel", dialog="closed")),
        ("/", SAVE),
    ],
    "a walk before an address": [
        ("-/", link("Help", path="/help")),
        ("", Action("goto", argument="/new")),
        ("/new", SAVE),
    ],
    "a corrected field": [
        ("-/", fill("Name", "x")),
        ("/", fill("City", "y")),
        ("/", fill("Name", "{name}")),
    ],
    "a link followed twice": [("/", link("Users")), ("-/users", link("Users")), ("/users", SAVE)],
    "a form that is filled again after a detour": [
        ("-/", fill("Name", "{name}")),
        ("-/", link("Help")),
        ("-/help", link("Home")),
        ("/", fill("Name", "{name}")),
    ],
}
KEPT = {
    "two clicks on plus": [("/", button("Plus")), ("/", button("Plus")), ("/", SAVE)],
    "two clicks on a link that stays": [("/", link("More")), ("/", link("More")), ("/", SAVE)],
    "turning pages": [("/?p=1", link("Next")), ("/?p=2", link("Next")), ("/?p=3", SAVE)],
    "a write on the way": [("/", link("New")), ("/new", SAVE), ("/", button("Done"))],
    "a form kept with no request": [
        ("/", link("New")),
        ("/new", fill("Name", "x")),
        ("/new", link("Done")),
        ("/", SAVE),
    ],
    "a link that deletes": [("/", link("Ann")), ("/ann", link("Delete")), ("/", SAVE)],
    "a check on the way": [
        ("/", link("Help")),
        ("/help", LOOK),
        ("/help", link("Home")),
        ("/", SAVE),
    ],
    "a place that the step names": [("/", link("Terms")), ("/terms", link("Home")), ("/", SAVE)],
    "a detour that empties a form": [
        ("/", fill("Name", "x")),
        ("/", link("Help")),
        ("/help", link("Home")),
        ("/", SAVE),
    ],
    "a dialog that is applied": [
        ("/", button("Options", dialog="opened")),
        ("/", button("OK", dialog="closed")),
        ("/", SAVE),
    ],
    "a field used between two fills": [
        ("/", fill("Tag", "x")),
        ("/", button("Add")),
        ("/", fill("Tag", "y")),
    ],
    "a link that may send a form": [
        ("/", fill("Name", "x")),
        ("/", link("Continue", path="/thanks")),
        ("", Action("goto", argument="/list")),
    ],
    "the only use of a value": [("/", fill("Name", "{name}")), ("/", fill("Name", "x"))],
    "addresses that are not known": [("", link("Help")), ("", link("Home")), ("", SAVE)],
}


@pytest.mark.parametrize("name", [*SHORTENED, *KEPT])
def test_only_what_makes_no_difference_is_dropped(name):
    walk = (SHORTENED | KEPT)[name]
    trajectory = Trajectory(tuple(action for _, action in walk))

    short = shortened("Read the terms and save", trajectory, [at.lstrip("-") for at, _ in walk])

    assert short.actions == tuple(action for at, action in walk if not at.startswith("-"))
