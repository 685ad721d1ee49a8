"""Rule 10: what only serves a widget does not hold a replay up, and its look-alikes still do.

Each page sends whether its timer or animation was still under way when "Save" was clicked.
"""

import pytest

from tests.support.late import script, sent
from tests.support.markup import button, page_of

SAVE = button("Save", "send(state)")


def rippling(kind="ink-ripple", also="", first=""):
    """A button whose two timers fade something in it, and then remove that."""
    return page_of(
        "<button id=add>Add</button><p id=said></p>",
        SAVE,
        script(f"""let state = 'during';
        add.onclick = () => {{
          const dot = add.appendChild(document.createElement('span'));
          dot.className = '{kind}';
          setTimeout(() => {{
            dot.style.opacity = 0;
            setTimeout(() => {{ dot.remove(); state = 'after'; {also} }}, 250);
          }}, 300);
          {first}
        }}"""),
    )


def state_at_saving(bench, page, **options):
    return sent(bench, page, "Add", "Save", step="Add and save", **options)[-1]


@pytest.mark.parametrize("first", ["", "send('added')"], ids=["alone", "beside a request"])
def test_timers_that_only_drew_a_ripple_are_not_waited_for(bench, first):
    assert state_at_saving(bench, rippling(first=first)) == "during"


NO_RIPPLES = {
    "a spinner": {"kind": "spinner"},
    "a text": {"also": "said.append('Added')"},
    "an attribute": {"also": "said.title = 'Added'"},
    "a request": {"also": "fetch('/')"},
    "another timer": {"also": "setTimeout(() => {}, 10)"},
}


@pytest.mark.parametrize("change", NO_RIPPLES.values(), ids=NO_RIPPLES)
def test_timers_that_did_anything_else_are(bench, change):
    assert state_at_saving(bench, rippling(**change)) == "after"


def test_so_is_a_ripples_timer_whose_code_has_changed(bench):
    changed = rippling(also="window.held = 1")
    assert state_at_saving(bench, changed, taught_on=rippling()) == "after"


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
    assert state_at_saving(bench, page) == state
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
    assert state_at_saving(bench, page) == state


LISTENERS = {
    "the root, capturing": ("document.documentElement", "true", "during"),
    "the root": ("document.documentElement", "false", "after"),
    "the document, capturing": ("document", "true", "after"),
}


@pytest.mark.parametrize(("where", "captures", "state"), LISTENERS.values(), ids=LISTENERS)
def test_a_timer_that_is_set_as_a_click_passes_the_root_is_not_waited_for(
    bench, where, captures, state
):
    page = page_of(
        "<button>Add</button>",
        SAVE,
        script(f"""let state = 'during';
        {where}.addEventListener('click', () => setTimeout(() => state = 'after', 450), {captures})"""),
    )
    assert state_at_saving(bench, page) == state
