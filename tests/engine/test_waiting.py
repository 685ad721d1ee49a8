"""Rules 9 and 10: a replay waits for what its action caused, and checks that it followed."""

import time

import pytest

from tests.support.late import late
from tests.support.markup import button, clicks, named, page_of
from trajcache import CacheMiss


@pytest.mark.parametrize(
    "first",
    [
        button("Next", "location = '/two'"),
        "<form action=/two><button>Next</button></form>",
        button("Next", "setTimeout(() => location = '/two', 200)"),
        button("Next", "fetch('/two').then(r => r.text()).then(t => document.body.innerHTML = t)"),
    ],
    ids=["script", "form", "timer", "fetch"],
)
def test_after_a_slow_navigation_the_second_click_lands_on_the_second_page(bench, first):
    bench.site.pages["/two"] = late(page_of(button("Next", "send('second')")), 0.4)
    for agent in (clicks("Next", "Next"), None):
        bench.run(page_of(first), "Go on twice", agent)
        assert bench.received == ["second"]


def test_a_debounced_search_is_waited_for_before_its_results_are_used(bench):
    bench.site.pages["/find"] = lambda request: time.sleep(0.1) or (200, {}, request.query["q"])
    page = page_of(
        "<label>Search <input id=q></label>",
        button("Export", "send(found)"),
        """<script>let found = 'everything', timer; q.oninput = () => { clearTimeout(timer);
        timer = setTimeout(async () => found = await (await fetch('/find?q=' + q.value)).text(), 250) }</script>""",
    )

    def agent(task):
        task.fill(task.page.get_by_label("Search"), "Ann")
        task.click(named(task, "Export"))

    bench.run(page, "Export {name}", agent, name="Ann")
    bench.run(page, "Export {name}", name="Bob")
    assert bench.received == ["Bob"]


def test_a_strict_policy_polls_a_stream_and_a_clock_do_not_hold_a_replay_up(bench):
    script = """
    const send = what => fetch('/api', {method: 'POST', body: what});
    for (const b of document.querySelectorAll('button')) b.onclick = () => send(b.textContent);
    setInterval(() => fetch('/status?t=' + Date.now()), 40);
    (async () => { for (;;) await fetch('/updates') })();
    (function tick() { clock.textContent = performance.now(); setTimeout(tick, 20) })();"""
    html = "<p id=clock></p><button>One</button><button>Two</button><script src=/app.js></script>"
    bench.site.pages |= {
        "/app.js": (200, {"Content-Type": "text/javascript"}, script),
        "/status": late("ok", 0.06),
        "/updates": late("ok", 60),
    }
    page = (200, {"Content-Security-Policy": "default-src 'self'"}, html)
    bench.run(page, "Do both", clicks("One", "Two"))
    result = bench.run(page, "Do both", options={"timeout": 30})
    assert bench.received == ["One", "Two"]
    assert result.seconds < 5, "a request that never ends was waited for"


def test_a_beacon_that_fails_does_not_count(bench):
    page = page_of(
        button("Save", "send('Save'); send('x', '/collect'); navigator.sendBeacon('/b')")
    )
    bench.site.pages |= {"/collect": (500, {}, ""), "/b": (500, {}, "")}
    bench.run(page, "Save it", clicks("Save"))
    assert bench.run(page_of(button("Save")), "Save it").source == "replay"


DIALOG = "<dialog open id=d><p>Sure?</p>{}</dialog>"
BROKEN = {
    "no request": (button("Save"), button("Save", ";"), "did not send POST /api"),
    "refused": (button("Save"), button("Save", "fetch('/api', {method: 'DELETE'})"), "DELETE /api"),
    "another path": (button("Save", "location = '/done'"), button("Save", "location = '/login'"), "the page is /login"),
    "dialog stays": (DIALOG.format(button("Save", "d.close()")), DIALOG.format(button("Save", ";")), "still open"),
    "error shows": (button("Save", ";"), "<p class=error id=e></p>" + button("Save", "e.innerText = 'Too late'"), "Too late"),
    "alert shows": (button("Save", ";"), button("Save", "alert('Too late')"), "Too late"),
}  # fmt: skip


@pytest.mark.parametrize(("good", "bad", "says"), BROKEN.values(), ids=BROKEN)
def test_what_followed_the_recording_must_follow_again(bench, good, bad, says):
    bench.site.pages |= {"/done": "Done", "/login": "Sign in"}
    bench.site.pages["/api"] = lambda request: (403 if request.method == "DELETE" else 200, {}, "")
    bench.run(page_of(good), "Save it", clicks("Save"))
    with pytest.raises(CacheMiss, match=says):
        bench.run(page_of(bad), "Save it", options={"timeout": 1})


def test_a_value_that_appeared_must_appear_again(bench):
    def agent(task):
        task.fill(task.page.get_by_label("Name"), task.values["name"])
        task.click(named(task, "Add"))

    def page(script):
        return "<label>Name <input id=n></label><ul id=names></ul>" + button("Add", script)

    bench.run(page("names.append(n.value)"), "Add {name}", agent, name="Ann")
    bench.run(page("names.append(n.value)"), "Add {name}", name="Bob")
    with pytest.raises(CacheMiss, match="does not show 'Bob'"):
        bench.hurried(page(";"), "Add {name}", name="Bob")


@pytest.mark.parametrize(
    "listens",
    [
        "box.onchange = () => setTimeout(note)",
        "box.parentNode.onclick = () => requestAnimationFrame(note)",
        "addEventListener('input', e => e.target == box && setTimeout(note))",
        "field.onblur = () => requestAnimationFrame(note)",
    ],
    ids=["the box", "its label", "the window", "the field before"],
)
def test_what_the_page_puts_off_after_a_tick_is_done_before_the_next_click(bench, listens):
    controls = (
        "<label>Name <input id=field></label><label><input type=checkbox id=box> Urgent</label>"
    )
    state = "<script>let noted; const note = () => noted = box.checked; %s</script>"

    def agent(task):
        task.fill(task.page.get_by_label("Name"), "Ann")
        task.set_checked(task.page.get_by_label("Urgent"), True)
        task.click(named(task, "Save"))

    bench.run(page_of(controls, button("Save", "send(box.checked)")), "Add Ann as urgent", agent)
    bench.run(
        page_of(controls, button("Save", "send(noted)"), state % listens), "Add Ann as urgent"
    )
    assert bench.received == ["true"]


def test_a_router_that_draws_after_it_has_changed_the_path_gets_the_text_in_its_new_view(bench):
    view = "<label>Note <input></label>" + button(
        "Save", "send(document.querySelector('input').value)"
    )
    page = page_of(
        button("Next", "history.pushState(0, '', '/two'); setTimeout(() => v.innerHTML += '')"),
        f"<div id=v>{view}</div>",
    )

    def agent(task):
        task.click(named(task, "Next"))
        task.fill(task.page.get_by_label("Note"), task.values["note"])
        task.click(named(task, "Save"))

    for teacher, note in ((agent, "first"), (None, "second")):
        bench.run(page, "Go on and note {note}", teacher, note=note)
        assert bench.received == [note]
