"""Rule 10: what only serves a widget does not hold a replay up, and its look-alikes still do.

Each page sends whether its timer or animation was still under way when "Save" was clicked.
"""

import pytest

from tests.support.late import doing, script
from tests.support.markup import button, page_of

SAVE = button("Save", "send(state)")


def is_outrun(bench, page, tries):
    """Whether a replay saves before the end. On a busy machine, that may take a few tries."""
    bench.run(page, "Add and save", doing("Add", "Save"))
    for _ in range(tries):
        bench.run(page, "Add and save")
        if bench.received == ["during"]:
            return True
        assert bench.received == ["after"]
    return False


END = "state = null"
FADE = "dot.classList.add('{}'); " + END
BOUND = f"setTimeout((() => {END}).bind(), {{}}); setTimeout(() => said.append('Added'), 30)"
TRAP = f"let n = 0; setInterval(() => {{{{ {{}}; if (++n > 9) {END} }}}}, 50)"
PASSING = "document.{}.addEventListener('click', () => setTimeout({}, 100), true)"
# What "Add" does, what the page has done before, and whether the timer is waited for.
TIMERS = {
    "Vuetify's ripple": (f"setTimeout(() => {{ {FADE.format('v-ripple__out')} }}, 450)", "", False),
    "Quasar's ripple": (f"setTimeout(() => {{ {FADE.format('q-ripple__out')} }}, 450)", "", False),
    "an app's ripple": (f"setTimeout(() => {{ {FADE.format('ripple')} }}, 450)", "", True),
    "MUI's ripple": (BOUND.format(550), "dot.className = 'MuiTouchRipple-ripple'", False),
    "a timer beside it": (BOUND.format(600), "dot.className = 'MuiTouchRipple-ripple'", True),
    "its like with no ripple": (BOUND.format(550), "", True),
    "MUI's focus trap": (TRAP.format("document.activeElement.tagName === 'BODY'"), "", False),
    "another look at the focus": (TRAP.format("document.activeElement"), "", True),
    "Ant Design's note": ("", PASSING.format("documentElement", f"() => {{ {END} }}"), False),
    "other work at the root": ("", PASSING.format("documentElement", f"() => void ({END})"), True),
    "its like elsewhere": ("", PASSING.format("body", f"() => {{ {END} }}"), True),
}


@pytest.mark.parametrize(("click", "before", "is_awaited"), TIMERS.values(), ids=TIMERS)
def test_only_the_timers_of_known_widgets_are_passed_over(bench, click, before, is_awaited):
    page = page_of(
        "<button id=add>Add<span id=dot></span></button><p id=said></p>",
        button("Save", "send(state ?? 'after')"),
        script(f"let state = 'during'; add.onclick = () => {{ {click} }}; {before}"),
    )
    assert is_outrun(bench, page, tries=1 if is_awaited else 20) != is_awaited


@pytest.mark.parametrize(("start", "moves"), [("scale(1)", False), ("scale(0.99)", True)])
def test_a_transform_that_goes_nowhere_is_no_movement(bench, start, moves):
    page = page_of(
        button("Add", "start()"),
        f"<div id=menu>{SAVE}</div>",
        script(f"""let state = 'during';
        const start = () => menu.animate({{transform: ['{start}', 'none']}}, 1200)
          .finished.then(() => state = 'after')"""),
    )
    assert is_outrun(bench, page, tries=1 if moves else 20) != moves
