"""Rule 10: what only serves a widget does not hold a replay up, and its look-alikes still do.

Each page sends whether its timer or animation was still under way when "Save" was clicked.
"""

import pytest

from tests.support.late import script, sent
from tests.support.markup import button, page_of

SAVE = button("Save", "send(state)")
DOT = "position: absolute; width: 9px; height: 9px; border-radius: 50%; pointer-events: none"
SPREADING = "{transform: ['scale(0)', 'scale(1)']}"


def with_a_long_timer(dot=DOT, frames=SPREADING, parent="add", lasting=1400):
    """The short timer draws text, so that the recording has long ones waited for too."""
    return page_of(
        "<button id=add>Add</button><p id=said></p>",
        SAVE,
        script(f"""let state = 'during';
        add.onclick = () => {{
          const dot = {parent}.appendChild(document.createElement('span'));
          dot.style = '{dot}';
          dot.animate({frames}, {lasting});
          setTimeout(() => state = 'after', 1400);
          setTimeout(() => said.append('Added'), 30);
        }}"""),
    )


def test_the_timer_that_ends_a_ripple_is_not_waited_for(bench):
    assert sent(bench, with_a_long_timer(), "Add", "Save", step="Add and save") == ["during"]


NO_RIPPLES = {
    "a progress bar": {"dot": DOT.replace("50%", "0")},
    "a spinner": {"frames": "{transform: ['rotate(0)', 'rotate(1turn)']}"},
    "a dot elsewhere": {"parent": "said"},
    "a ripple of another length": {"lasting": 550},
}


@pytest.mark.parametrize("change", NO_RIPPLES.values(), ids=NO_RIPPLES)
def test_a_timer_beside_anything_else_is(bench, change):
    page = with_a_long_timer(**change)
    assert sent(bench, page, "Add", "Save", step="Add and save") == ["after"]


@pytest.mark.parametrize(("look", "state"), [("document.activeElement", "during"), ("", "after")])
def test_an_interval_is_followed_only_until_it_shows_itself_to_be_a_focus_trap(bench, look, state):
    page = page_of(
        button("Add", "start()"),
        SAVE,
        script(f"""let state = 'before', ticks = 0;
        const start = () => setInterval(() => {{
          {look}; state = ++ticks < 10 ? 'during' : 'after';
        }}, 50)"""),
    )
    assert sent(bench, page, "Add", "Save", step="Add and save") == [state]
    getter = "Object.getOwnPropertyDescriptor(Document.prototype, 'activeElement').get"
    assert "native code" in bench.page.evaluate(f"String({getter})")


@pytest.mark.parametrize(("start", "state"), [("scale(1)", "during"), ("scale(0.99)", "after")])
def test_a_transform_that_goes_nowhere_is_no_movement(bench, start, state):
    page = page_of(
        button("Add", "start()"),
        f"<div id=menu>{SAVE}</div>",
        script(f"""let state = 'during';
        const start = () => menu.animate({{transform: ['{start}', 'none']}}, 1200)
          .finished.then(() => state = 'after')"""),
    )
    assert sent(bench, page, "Add", "Save", step="Add and save") == [state]
